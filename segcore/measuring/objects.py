"""The table of a photo's objects, and the card that gives its scale."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segcore.classes.labelling import LEFT_OUT
from segcore.measuring.edits import neighbors
from segcore.objects import sizes
from segcore.objects.ovals import ovalness
from segcore.objects.splitting import least_area
from segcore.runlengths import RunLengths

ColorSums = Callable[[np.ndarray, np.ndarray], np.ndarray]  # `sizes.color_sums` of the photo
PINHOLE = 0.04  # of its object's area at most, and smaller than any object
CARD_SHARE, CARD_OVALNESS, RIVAL = 0.001, 0.85, 0.3  # at least; a rectangle's is 0.95


@dataclass(frozen=True, eq=False)
class Objects:
    """Row i is object i + 1, in pixels."""

    class_areas: np.ndarray  # (n, classes)
    areas: np.ndarray
    perimeters: np.ndarray
    lengths: np.ndarray  # at right angles to the width
    widths: np.ndarray  # the narrowest gap that the object passes through
    centroids: np.ndarray  # (n, 2): row and column
    mean_colors: np.ndarray  # (n, 3)
    is_cut: np.ndarray  # by the frame, or by the edge of what is measured

    def __len__(self) -> int:
        return len(self.areas)


def measure_objects(numbers: RunLengths, labels: RunLengths, color_sums: ColorSums) -> Objects:
    spans, ends = sizes.grouped(_filled(numbers, least_area(numbers.shape), PINHOLE))
    sums, cut, classes = sizes.moments(spans, ends), *numbers.beside(labels)
    class_areas = np.zeros((len(sums) + 1, LEFT_OUT + 1), np.int64)
    np.add.at(class_areas, (np.maximum(cut.values, 0), classes), cut.lengths)
    is_at_edge = _is_at_frame(spans, numbers.shape)
    if (labels.values == LEFT_OUT).any():
        is_at_edge |= (labels.at_places(neighbors(spans, numbers.shape)) == LEFT_OUT).any(axis=0)
    is_cut = np.diff(np.r_[0, is_at_edge.cumsum()][ends]) > 0
    means = np.c_[sums[:, 1:3], color_sums(spans, ends)] / sums[:, :1]
    areas, outlines = sums[:, 0].astype(np.int64), sizes.perimeters(spans, ends)
    lengths, widths = sizes.extents(spans, ends).T
    return Objects(
        class_areas[1:, :LEFT_OUT], areas, outlines, lengths, widths, means[:, :2], means[:, 2:], is_cut
    )


def _is_at_frame(spans: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return (spans[0] == 0) | (spans[0] == shape[0] - 1) | (spans[1] == 0) | (spans[2] == shape[1])


def _filled(numbers: RunLengths, most: float, share: float) -> RunLengths:
    """With the holes that lie in one object, and are under `most` pixels and this `share` of it."""
    regions, values = numbers.regions(), numbers.values
    gaps = np.flatnonzero((values == 0) & ((areas := regions.counts())[regions.values] < most))
    own, sides = regions.values[gaps], values.take([gaps - 1, gaps + 1], mode="clip")
    sides[:, _is_at_frame(numbers.spans(gaps), numbers.shape)] = 0
    low, high = np.full(len(areas), np.iinfo(np.int32).max), np.zeros(len(areas), np.int32)
    np.minimum.at(low, own, sides.min(axis=0))
    np.maximum.at(high, own, sides.max(axis=0))
    around = numbers.with_values(np.maximum(values, 0)).counts()[high]
    return numbers.with_values(
        np.where(((low == high) & (areas < share * around))[regions.values], high[regions.values], values)
    )


def find_card(labels: RunLengths, card: int) -> tuple[int, str]:
    """The pixels of the one large, solid piece of a class, with any writing on it, or why there is none."""
    pieces = _filled(labels.with_values(labels.values == card).parts(), np.inf, 1)
    spans, ends = sizes.grouped(pieces)
    sums = sizes.moments(spans, ends)
    is_large = sums[:, 0] >= max(CARD_SHARE * np.prod(labels.shape), RIVAL * sums[:, 0].max(initial=0))
    cards = np.flatnonzero(is_large & (ovalness(sums) > CARD_OVALNESS))
    if len(cards) != 1:
        return 0, f"No scale: {'several cards were' if len(cards) else 'no card was'} found."
    if _is_at_frame(spans[:, ends[cards[0]] : ends[cards[0] + 1]], labels.shape).any():
        return 0, "No scale: the card touches the frame, so not all of it may be seen."
    return int(sums[cards[0], 0]), ""
