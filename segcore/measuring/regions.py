"""Measure the connected regions of a mask."""

import math
from dataclasses import dataclass

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.objects import sizes
from segcore.objects.splitting import renumbered
from segcore.patches import point
from segcore.photo import PhotoLike, as_photo
from segcore.runlengths import RunLengths

UNITS = {"mm": 25.4, "cm": 2.54, "m": 0.0254, "µm": 25_400, "in": 1}  # how many make an inch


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


def measure_regions(photo: PhotoLike, mask: np.ndarray, *, min_area: int = 1) -> Regions:
    """Area, perimeter, centroid and mean color of each region of a bool (h, w) with `min_area` pixels."""
    photo = as_photo(photo)
    mask = checks.mask("mask", mask, photo.shape)
    min_area = checks.integer("min_area", min_area, 1)
    regions = RunLengths.of(mask if photo.opaque else mask & photo.visible).parts()
    all_areas = regions.counts()[1:]
    spans, ends = sizes.grouped(renumbered(regions, all_areas >= min_area))
    sums, total = sizes.moments(spans, ends), int(all_areas.sum())
    order, means = (
        np.argsort(-sums[:, 0], kind="stable"),
        np.c_[sums[:, 1:3], sizes.color_sums(photo, spans, ends)],
    )
    means, areas = (means / sums[:, :1])[order], sums[order, 0].astype(np.int64)
    perimeters, share = sizes.perimeters(spans, ends)[order], total / photo.visible_pixels
    return Regions(areas, perimeters, means[:, :2], means[:, 2:], total, len(all_areas), share)
