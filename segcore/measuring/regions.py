"""Measure the connected regions of a mask."""

import math
from dataclasses import dataclass

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.patches import point
from segcore.photo import Photo
from segcore.threads import frozen, kernel

UNITS = {"mm": 25.4, "cm": 2.54, "m": 0.0254, "µm": 25_400, "in": 1}  # how many make an inch

# Cauchy-Crofton: a curve's length follows from how often lines of each direction cross it. These eight
# (down, across) steps measure a straight edge at any angle to within 1.5%; counting pixel sides errs by 41%.
_STEPS = np.array([(0, 1), (1, 2), (1, 1), (2, 1), (1, 0), (2, -1), (1, -1), (1, -2)])
_GAPS = np.diff(np.arctan2(*_STEPS.T), append=math.pi)
_STEP_WEIGHTS = (_GAPS + np.roll(_GAPS, 1)) / 2 / np.hypot(*_STEPS.T)


@dataclass(frozen=True)
class Ruler:
    """A line between two (x, y) points of the photo whose real `length` is known."""

    start: tuple[float, float]
    end: tuple[float, float]
    length: float
    unit: str = "mm"

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", point(self.start))
        object.__setattr__(self, "end", point(self.end))
        checks.number("length", self.length, 1e-9, 1e9)
        checks.choice("unit", self.unit, UNITS)
        if self.start == self.end:
            raise InputError(f"The ruler starts and ends at {self.start}. Draw a longer line.")

    @property
    def per_pixel(self) -> float:
        return self.length / math.dist(self.start, self.end)

    @classmethod
    def of_dpi(cls, dpi: float, unit: str) -> "Ruler":
        """One inch, which lies above the photo."""
        return cls((0, -1), (dpi, -1), UNITS[unit], unit)

    @property
    def dpi(self) -> float | None:
        return self.end[0] if self.start == (0, -1) else None


@dataclass(frozen=True, eq=False)
class Regions:
    """8-connected regions, largest first, in pixels. The totals include regions too small to be listed."""

    areas: np.ndarray  # (n,)
    perimeters: np.ndarray  # (n,), holes included
    centroids: np.ndarray  # (n, 2): the mean row and column
    mean_colors: np.ndarray  # (n, 3)
    total_area: int
    total_regions: int
    share: float  # of the visible pixels

    def __len__(self) -> int:
        return len(self.areas)

    def columns(self, ruler: Ruler | None = None) -> dict[str, np.ndarray]:
        """The table, with real units beside the pixels if there is a ruler."""
        table = {"region": np.arange(1, len(self) + 1), "area_px": self.areas}
        table["perimeter_px"] = self.perimeters.round(1)
        if ruler is not None:
            scale = checks.instance("ruler", ruler, Ruler).per_pixel
            table[f"area_{ruler.unit}2"] = self.areas * scale**2
            table[f"perimeter_{ruler.unit}"] = self.perimeters * scale
        table |= dict(zip(("centroid_row", "centroid_column"), self.centroids.T.round(1), strict=True))
        return table | dict(zip(("mean_r", "mean_g", "mean_b"), self.mean_colors.T.round(1), strict=True))


def measure_regions(photo: Photo, mask: np.ndarray, *, min_area: int = 1) -> Regions:
    """Area, perimeter, centroid and mean color of each region of a bool (h, w) with `min_area` pixels."""
    from scipy import ndimage  # slow to import, and not needed by the main flow

    mask = checks.mask("mask", mask, checks.instance("photo", photo, Photo).shape)
    min_area = checks.integer("min_area", min_area, 1)
    labels, count = ndimage.label(mask if photo.opaque else mask & photo.visible, np.ones((3, 3)), np.int32)
    areas = count_pixels(labels, count)
    kept = np.flatnonzero(areas >= min_area)
    kept = kept[np.argsort(-areas[kept], kind="stable")]
    row_of = np.full(count + 1, -1, np.int32)
    row_of[kept] = np.arange(len(kept))
    sums = label_sums(frozen(labels), photo.rgb, row_of, len(kept))
    means, total = sums[:, :5] / areas[kept, None], int(areas.sum())
    share = total / photo.visible_pixels
    return Regions(areas[kept], sums[:, 5], means[:, :2], means[:, 2:], total, count, share)


def count_pixels(labels: np.ndarray, count: int) -> np.ndarray:
    """Of each label from 0 to `count`. Label 0 gets none."""
    return _count_pixels(frozen(labels), count)


@kernel
def _count_pixels(labels: np.ndarray, count: int) -> np.ndarray:
    areas = np.zeros(count + 1, np.int64)
    for label in labels.ravel():
        if label:
            areas[label] += 1
    return areas


@kernel
def label_sums(labels: np.ndarray, rgb: np.ndarray, row_of: np.ndarray, count: int) -> np.ndarray:
    """Per kept region: the sums of row, column, R, G and B, and the perimeter."""
    height, width = labels.shape
    sums = np.zeros((count, 6))
    for y in range(height):
        for x in range(width):
            label = labels[y, x]
            row = row_of[label]
            if row < 0:
                continue
            sums[row, 0] += y
            sums[row, 1] += x
            for channel in range(3):
                sums[row, 2 + channel] += rgb[y, x, channel]
            for step in range(len(_STEPS)):  # a line leaves a region as often as it enters it
                v, u = y + _STEPS[step, 0], x + _STEPS[step, 1]
                if v >= height or not 0 <= u < width or labels[np.uint64(v), np.uint64(u)] != label:
                    sums[row, 5] += _STEP_WEIGHTS[step]
    return sums
