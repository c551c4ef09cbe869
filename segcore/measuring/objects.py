"""The size, shape, place and color of numbered objects."""

from dataclasses import dataclass

import numpy as np
import scipy

from segcore.measuring.regions import count_pixels, label_sums
from segcore.photo import Photo
from segcore.threads import frozen, kernel, slices

PINHOLE = 0.04  # of its object's area; a larger hole is real
_TURNS = np.linspace(0, np.pi, 90, endpoint=False)
_SINES, _COSINES = np.sin(_TURNS), np.cos(_TURNS)


@dataclass(frozen=True, eq=False)
class Objects:
    """Row i is object i + 1, in pixels."""

    classes: np.ndarray
    areas: np.ndarray
    perimeters: np.ndarray
    lengths: np.ndarray  # at right angles to the width
    widths: np.ndarray  # the narrowest gap that the object passes through
    centroids: np.ndarray  # (n, 2): row and column
    mean_colors: np.ndarray  # (n, 3)
    is_cut: np.ndarray  # by the frame, or by the edge of what is measured

    def __len__(self) -> int:
        return len(self.areas)


def measure_objects(photo: Photo, numbers: np.ndarray, classes: np.ndarray, left_out: int) -> Objects:
    """From int32 (h, w) `numbers`, whose pinholes are filled in place, and uint8 (h, w) `classes`."""
    boxes = scipy.ndimage.find_objects(numbers)
    for number, box in enumerate(boxes, 1):
        _fill_pinholes(numbers[box], number)
    count, numbers = len(boxes), frozen(numbers)
    votes, spans, is_cut = _tally(numbers, frozen(classes), count, left_out)
    areas, sums = (
        votes.sum(axis=1),
        label_sums(numbers, photo.rgb, np.arange(-1, count, dtype=np.int32), count),
    )
    # From the outermost pixels' centers, an outline lies half a pixel further on each side.
    extents = (spans[..., 1] - spans[..., 0]).astype(float) + np.maximum(abs(_SINES), abs(_COSINES))
    narrowest, each = extents.argmin(axis=1), np.arange(count)
    widths, lengths = extents[each, narrowest], extents[each, narrowest - len(_TURNS) // 2]
    means = sums[:, :5] / areas[:, None]
    main = votes[:, :left_out].argmax(axis=1)
    return Objects(main, areas, sums[:, 5], lengths, widths, means[:, :2], means[:, 2:], is_cut)


def _fill_pinholes(box: np.ndarray, number: int) -> None:
    holes, count = scipy.ndimage.label(np.pad(box != number, 1, constant_values=True))
    if count > 1:
        areas = count_pixels(holes, count)
        is_small = areas < PINHOLE * (holes.size - areas.sum())
        is_small[:2] = False  # the object, and the outside
        for rows in slices(len(box), 256):
            box[rows][is_small[holes[1:-1, 1:-1][rows]] & (box[rows] == 0)] = number


@kernel
def _tally(
    numbers: np.ndarray, classes: np.ndarray, count: int, left_out: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per object: its pixels by class, its two ends along each turn, and whether it is cut."""
    height, width = numbers.shape
    votes, is_cut = np.zeros((count, left_out + 1), np.int64), np.zeros(count, np.bool_)
    spans = np.empty((count, len(_TURNS), 2), np.float32)
    spans[:, :, 0], spans[:, :, 1] = np.inf, -np.inf
    for y in range(height):
        for x in range(width):
            number = numbers[y, x]
            if number == 0:
                continue
            votes[number - 1, classes[y, x]] += 1
            is_rim = False
            for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                is_beyond = not (0 <= v < height and 0 <= u < width)
                if is_beyond or numbers[v, u] != number:
                    is_rim = True
                    if is_beyond or classes[v, u] == left_out:
                        is_cut[number - 1] = True
            for turn in range(len(_TURNS) if is_rim else 0):
                place, span = y * _SINES[turn] + x * _COSINES[turn], spans[number - 1, turn]
                span[0], span[1] = min(span[0], place), max(span[1], place)
    return votes, spans, is_cut
