"""Segmentation in normalized chromaticity: r = R / (R + G + B) and g = G / (R + G + B).

Black has no chromaticity: it is left out of patches and is never selected.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segcore import checks, inline
from segcore.checks import InputError
from segcore.colors import SLAB, ColorTable
from segcore.patches import PatchesLike, patch_mask
from segcore.photo import Photo, PhotoLike, as_photo
from segcore.threads import frozen, kernel, slices

SIGMA_FLOOR = 0.001  # lets a flat patch select its own color
DEFAULT_SIGMAS = math.sqrt(-2 * math.log(1 - 0.9973))  # this contour holds 99.73% of a 2-D Gaussian
LADDER_SIGMAS = (1.0, 2.0, 3.4, 5.0, 8.0)
WRITE_UP_LADDER = (1e-6, 1e-12, 1e-18, 1e-24, 1e-30)
MAX_BINS = 256
GRAY_RADIUS = 0.02  # in the rg plane; a white wall under ordinary light stays within it
LOG10_E = math.log10(math.e)


def rg(colors: np.ndarray) -> np.ndarray:
    """(r, g) of uint8 colors: (h, w, 3) gives (h, w, 2), and (n, 3) gives (n, 2). Black gives NaN."""
    if not isinstance(colors, np.ndarray) or colors.dtype != np.uint8 or colors.shape[-1:] != (3,):
        raise InputError(f"colors must be a uint8 array of shape (..., 3), got {checks.describe(colors)}.")
    channels = np.moveaxis(colors, -1, 0).astype(np.float64, order="C")
    with np.errstate(invalid="ignore"):
        return np.moveaxis(channels[:2] / channels.sum(axis=0), 0, -1)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """Independent normal densities of r and g. `mean` and `std` are each (r, g), from `pixels` pixels."""

    mean: np.ndarray
    std: np.ndarray
    pixels: int

    @classmethod
    def fit(cls, patch_colors: ColorTable) -> Gaussian:
        table = _with_chromaticity(patch_colors)
        parts, pixels = slices(len(table), SLAB), table.pixels
        mean = sum(table.counts[part] @ rg(table.colors[part]) for part in parts) / pixels
        squares = sum(table.counts[part] @ (rg(table.colors[part]) - mean) ** 2 for part in parts)
        return cls(np.asarray(mean), np.maximum(np.sqrt(squares / max(pixels - 1, 1)), SIGMA_FLOOR), pixels)

    def __repr__(self) -> str:
        (r, g), (std_r, std_g) = self.mean, self.std
        return f"<Gaussian of {self.pixels:,} pixels: r {r:.4f} ± {std_r:.4f}, g {g:.4f} ± {std_g:.4f}>"

    def _repr_png_(self) -> bytes:
        return inline.rg_plane_png(self.selects, f"The Gaussian, out to {DEFAULT_SIGMAS:.2f} sigma")

    @property
    def peak(self) -> float:
        """The density at the mean."""
        return float(1 / (2 * math.pi * self.std[0] * self.std[1]))

    @property
    def default_threshold(self) -> float:
        return self.density_at(DEFAULT_SIGMAS)

    @property
    def is_nearly_gray(self) -> bool:
        return math.dist(self.mean, (1 / 3, 1 / 3)) < GRAY_RADIUS

    def density_at(self, sigmas: float) -> float:
        """The density on the contour this many sigmas from the mean."""
        return self.peak * math.exp(-(checks.number("sigmas", sigmas, 0, 1000) ** 2) / 2)

    def sigmas_at(self, threshold: float) -> float:
        """How far from the mean the density falls to a threshold; 0 if that is above the peak."""
        return math.sqrt(2 * max(0, math.log10(self.peak) - self._log10(threshold)) / LOG10_E)

    def ladder(self, *, write_up: bool = False) -> list[float]:
        """Five falling thresholds. The write-up's own apply to the density divided by `pixels` squared."""
        if checks.flag("write_up", write_up):
            return [threshold * self.pixels**2 for threshold in WRITE_UP_LADDER]
        return [self.density_at(sigmas) for sigmas in LADDER_SIGMAS]

    def log10_density_of(self, colors: np.ndarray) -> np.ndarray:
        """For uint8 (n, 3) colors; black gives minus infinity."""
        return self._write(checks.colors("colors", colors), np.empty(len(colors)))

    def selects(self, colors: np.ndarray, threshold: float | None = None) -> np.ndarray:
        """Which of (n, 3) colors have a density over the threshold; None takes the default."""
        return self.log10_density_of(colors) > self._log10(threshold)

    def log10_density(self, photo: PhotoLike) -> np.ndarray:
        """(h, w), for any photo. Black and transparent pixels get minus infinity."""
        return as_photo(photo).apply(self._write, np.float64, -math.inf)

    def mask(self, photo: PhotoLike, threshold: float | None = None) -> np.ndarray:
        """Bool (h, w): joint density > threshold."""
        return as_photo(photo).apply(
            lambda colors, out: np.copyto(out, self.selects(colors, threshold)), bool
        )

    def raw_view(self, photo: PhotoLike, *, scale_to: ColorTable | None = None) -> np.ndarray:
        """uint8 (h, w): the density, with 255 for the densest color of the photo, or of `scale_to`."""
        photo = as_photo(photo)
        top = _scale_table(photo, scale_to).map(lambda c: self.log10_density_of(c).max(keepdims=True)).max()
        top = top if top > -math.inf else 0.0
        return _raw_view(photo, lambda colors: np.exp((self.log10_density_of(colors) - top) / LOG10_E))

    def _write(self, colors: np.ndarray, out: np.ndarray) -> np.ndarray:
        _log10_density(frozen(colors).ravel(), *self.mean, *self.std, math.log10(self.peak), out)
        return out

    def _log10(self, threshold: float | None) -> float:
        threshold = checks.number("threshold", self.default_threshold if threshold is None else threshold, 0)
        return math.log10(threshold) if threshold else -math.inf


@dataclass(frozen=True, eq=False)
class Histogram:
    """`counts[r_bin, g_bin]` of the patch pixels."""

    counts: np.ndarray

    @classmethod
    def fit(cls, patch_colors: ColorTable, bins: int = 32) -> Histogram:
        bins, table = checks.integer("bins", bins, 2, MAX_BINS), _with_chromaticity(patch_colors)
        counts = np.bincount(_cells(table.colors, bins), table.counts, bins * bins)
        return cls(frozen(counts.reshape(bins, bins), np.int64))

    def __repr__(self) -> str:
        filled = f"{np.count_nonzero(self.counts):,} of {self.bins} x {self.bins} bins"
        return f"<Histogram of {self.counts.sum():,} pixels in {filled}>"

    def _repr_png_(self) -> bytes:
        return inline.rg_plane_png(self.count_of, "The bins with patch pixels; brighter ones hold more")

    @property
    def bins(self) -> int:
        return len(self.counts)

    def bin_of(self, colors: np.ndarray) -> np.ndarray:
        """(r_bin, g_bin) of uint8 (n, 3) colors that are not black, as (n, 2)."""
        return np.stack(np.divmod(_cells(checks.colors("colors", colors), self.bins), self.bins), axis=1)

    def count_of(self, colors: np.ndarray) -> np.ndarray:
        """The count in the bin of each of (n, 3) colors; black gives 0."""
        return self._write(checks.colors("colors", colors), np.empty(len(colors), np.int32))

    def selects(self, colors: np.ndarray, threshold: float = 0) -> np.ndarray:
        return self.count_of(colors) > math.floor(checks.number("threshold", threshold, 0))

    def backproject(self, photo: PhotoLike) -> np.ndarray:
        """int32 (h, w), for any photo: each pixel takes the count of its bin."""
        return as_photo(photo).apply(self._write, np.int32)

    def mask(self, photo: PhotoLike, threshold: float = 0) -> np.ndarray:
        """Bool (h, w): count > threshold."""
        return as_photo(photo).apply(
            lambda colors, out: np.copyto(out, self.selects(colors, threshold)), bool
        )

    def raw_view(self, photo: PhotoLike, *, scale_to: ColorTable | None = None) -> np.ndarray:
        """uint8 (h, w): the count, with 255 for the highest one in the photo, or in `scale_to`."""
        photo = as_photo(photo)
        top = max(1, self.count_of(_scale_table(photo, scale_to).colors).max())
        return _raw_view(photo, lambda colors: self.count_of(colors) / top)

    def _write(self, colors: np.ndarray, out: np.ndarray) -> np.ndarray:
        _look_up(frozen(colors).ravel(), self.bins, frozen(self.counts, np.int32).ravel(), out)
        return out


def fit_gaussian(photo: PhotoLike, patches: PatchesLike) -> Gaussian:
    """The mean and sample standard deviation of r and g under a bool (h, w) or a list of `Patch`."""
    return Gaussian.fit(_patch_colors(photo, patches))


def fit_histogram(photo: PhotoLike, patches: PatchesLike, bins: int = 32) -> Histogram:
    """The rg histogram of the pixels under a bool (h, w) or a list of `Patch`."""
    return Histogram.fit(_patch_colors(photo, patches), bins)


def _patch_colors(photo: PhotoLike, patches: PatchesLike) -> ColorTable:
    photo = as_photo(photo)
    return photo.colors_under(patch_mask("patches", patches, photo.shape))


def _with_chromaticity(table: ColorTable) -> ColorTable:
    if len(checks.instance("patch_colors", table, ColorTable)) == 0:
        raise InputError("The patches cover no visible pixel. Mark a part of the object.")
    black = int(not table.colors[0].any())  # black sorts first
    if len(table) == black:
        raise InputError(
            "The patches are all black. Black has no chromaticity, because r and g would be 0 / 0. "
            "Mark a part of the object that has some color."
        )
    return ColorTable(table.colors[black:], table.counts[black:])


def _scale_table(photo: Photo, scale_to: ColorTable | None) -> ColorTable:
    return photo.table if scale_to is None else checks.instance("scale_to", scale_to, ColorTable)


def _raw_view(photo: Photo, fraction: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    def write(colors: np.ndarray, out: np.ndarray) -> None:
        out[:] = 255 * np.minimum(fraction(colors), 1) + 0.5

    return photo.apply(write, np.uint8)


def _cells(colors: np.ndarray, bins: int) -> np.ndarray:
    """The flat index of each color's bin, by backprojecting the indices themselves."""
    return Histogram(np.arange(bins * bins).reshape(bins, bins)).count_of(colors)


@kernel
def _log10_density(
    rgb: np.ndarray,
    mean_r: float,
    mean_g: float,
    std_r: float,
    std_g: float,
    log10_peak: float,
    result: np.ndarray,
) -> None:
    per_r, per_g = 1 / std_r, 1 / std_g
    for i in range(len(result)):
        red, green, blue = np.float64(rgb[3 * i]), np.float64(rgb[3 * i + 1]), np.float64(rgb[3 * i + 2])
        intensity = red + green + blue
        z_r, z_g = (red / intensity - mean_r) * per_r, (green / intensity - mean_g) * per_g
        result[i] = log10_peak - (z_r * z_r + z_g * z_g) * (LOG10_E / 2) if intensity else -np.inf


@kernel
def _look_up(rgb: np.ndarray, bins: int, cells: np.ndarray, result: np.ndarray) -> None:
    """Each color's entry of a flat (bins, bins) table, and 0 for black.

    The bin floor(x (bins - 1) + 1/2) is the whole part of (2 R (bins - 1) + I) / 2 I. Both are integers
    that float32 holds exactly, and its rounded quotient never reaches the next whole number.
    """
    steps = np.float32(2 * (bins - 1))
    for i in range(len(result)):
        red, green, blue = np.float32(rgb[3 * i]), np.float32(rgb[3 * i + 1]), np.float32(rgb[3 * i + 2])
        intensity = red + green + blue
        twice = max(intensity + intensity, np.float32(1))
        r_bin, g_bin = (
            np.int32((red * steps + intensity) / twice),
            np.int32((green * steps + intensity) / twice),
        )
        result[i] = np.int32(r_bin * bins + g_bin) if intensity else np.int32(-1)
    for i in range(len(result)):
        result[i] = cells[np.uint32(result[i])] if result[i] >= 0 else 0
