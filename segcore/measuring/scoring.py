"""How well a mask agrees with a reference."""

from dataclasses import dataclass

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.threads import slices

BACKGROUND, UNDECIDED, OBJECT = 0, 128, 255


@dataclass(frozen=True)
class Score:
    """Pixel counts, and the usual ratios. With nothing to get right, a ratio is 0."""

    hits: int
    extra: int
    missed: int

    @property
    def iou(self) -> float:
        return _ratio(self.hits, self.hits + self.extra + self.missed)

    @property
    def precision(self) -> float:
        return _ratio(self.hits, self.hits + self.extra)

    @property
    def recall(self) -> float:
        return _ratio(self.hits, self.hits + self.missed)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.hits, 2 * self.hits + self.extra + self.missed)


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def score_mask(mask: np.ndarray, reference: np.ndarray) -> Score:
    """Score bool (h, w) against a bool, or a uint8 of 255 object, 0 background and others not scored."""
    mask = checks.mask("mask", mask)
    if getattr(reference, "dtype", None) not in (bool, np.uint8) or reference.shape != mask.shape:
        raise InputError(
            f"reference must be a bool or uint8 array of shape {mask.shape}, "
            f"got {checks.describe(reference)}."
        )
    hits = extra = wanted = 0
    for rows in slices(len(mask), 64):
        truth = reference[rows] == (True if reference.dtype == bool else OBJECT)
        hits += int(np.count_nonzero(mask[rows] & truth))
        extra += int(np.count_nonzero(mask[rows] & (reference[rows] == BACKGROUND)))
        wanted += int(np.count_nonzero(truth))
    return Score(hits, extra, wanted - hits)
