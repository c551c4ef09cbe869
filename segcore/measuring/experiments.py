"""What makes a photo easy, and what the clustering costs."""

from dataclasses import dataclass
from itertools import starmap

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.colors import SLAB, ColorTable
from segcore.kmeans.runs import Runs
from segcore.photo import Photo, PhotoLike, adopt, as_photo, average_down, fit_within
from segcore.threads import in_bands, kernel, slices

WARM_LAMP = np.array([1.0, 0.8, 0.55])  # channel gains, roughly a 3000 K bulb beside daylight


def alter(photo: PhotoLike, *, resolution: float = 1, brightness: float = 1, tint: float = 0) -> Photo:
    """The photo with its sides scaled by `resolution` and its levels by `brightness`.

    `tint`, from 0 to 1, lights the right half with a warm lamp, fading in across the middle tenth.
    """
    photo = as_photo(photo)
    shape = altered_shape(photo.shape, resolution)
    brightness, tint = checks.number("brightness", brightness, 0, 1), checks.number("tint", tint, 0, 1)
    rgb, visible = _shrunk(photo, shape)
    lamp = tint * np.clip(((np.arange(shape[1]) + 0.5) / shape[1] - 0.45) / 0.1, 0, 1)
    gains = (brightness * (1 + lamp[:, None] * (WARM_LAMP - 1))).astype(np.float32).ravel()
    rows, lit = adopt(rgb).rgb.reshape(shape[0], -1), np.empty((shape[0], 3 * shape[1]), np.uint8)
    in_bands(lambda band: _scale(rows[band], gains, lit[band]), *shape)
    return adopt(lit.reshape(*shape, 3), visible)


def _shrunk(photo: Photo, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray | None]:
    """Hidden pixels add nothing to a color, and a thin visible part does not vanish."""
    if shape == photo.shape:
        return photo.rgb, photo.visible
    if photo.opaque:
        return average_down(photo.rgb, shape), None
    rows, columns = (np.arange(new) * old // new for new, old in zip(shape, photo.shape, strict=True))
    sums = np.empty((*shape, 4), np.float32)
    for row, band in enumerate(np.split(np.arange(photo.shape[0]), rows[1:])):
        seen = photo.visible[band, :, None]
        sums[row] = np.add.reduceat(np.dstack([photo.rgb[band] * seen, seen]).sum(axis=0), columns)
    return (sums[..., :3] / np.maximum(sums[..., 3:], 1) + 0.5).astype(np.uint8), sums[..., 3] > 0


def altered_shape(shape: tuple[int, int], resolution: float) -> tuple[int, int]:
    return fit_within(shape, max(1, round(max(shape) * checks.number("resolution", resolution, 0.001, 1))))


@kernel
def _scale(rows: np.ndarray, gains: np.ndarray, out: np.ndarray) -> None:
    for y in range(len(rows)):
        for i in range(len(gains)):
            out[y, i] = np.float32(rows[y, i]) * gains[i] + np.float32(0.5)


@dataclass(frozen=True)
class Separation:
    """How far the colors inside a mask lie from those outside it."""

    distance: float  # between the two mean colors, in pooled standard deviations (Mahalanobis)
    overlap: float  # the share that the two RGB histograms, of 32 bins a channel, have in common


def separation(photo: PhotoLike, mask: np.ndarray) -> Separation:
    photo = as_photo(photo)
    mask = checks.mask("mask", mask, photo.shape)
    inside = _sums(photo.colors_under(mask))
    sides = inside, [whole - part for whole, part in zip(_sums(photo.table), inside, strict=True)]
    if not all(histogram.any() for _, histogram in sides):
        raise InputError("The mask is empty or covers everything, so there are no two sides to compare.")
    (mean, spread, histogram), (other_mean, other_spread, other_histogram) = starmap(_summary, sides)
    pooled = (spread + other_spread) / 2 + np.eye(3) / 12  # rounding to whole levels is a spread too
    distance = np.sqrt((mean - other_mean) @ np.linalg.solve(pooled, mean - other_mean))
    return Separation(float(distance), float(np.minimum(histogram, other_histogram).sum()))


def _sums(table: ColorTable) -> list[np.ndarray]:
    """Over all pixels, the products of (R, G, B, 1) and the histogram. They are whole, and so exact."""
    products, histogram = np.zeros((4, 4)), np.zeros(32**3)
    for part in slices(len(table), SLAB):
        colors, counts = table.colors[part], table.counts[part]
        terms = np.c_[colors, np.ones(len(colors))]
        products += (terms.T * counts) @ terms
        histogram += np.bincount((colors >> 3) @ [1024, 32, 1], counts, 32**3)
    return [products, histogram]


def _summary(products: np.ndarray, histogram: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    means = products / (pixels := products[3, 3])
    return means[3, :3], means[:3, :3] - np.outer(means[3, :3], means[3, :3]), histogram / pixels


@dataclass(frozen=True)
class Cost:
    """What a set of runs took, beside what the direct method would need for the same steps."""

    pixels: int
    colors: int
    steps_per_run: float
    seconds: float
    table_bytes: int  # the color table, the starts and the solutions
    direct_distances: int  # pixels x k x steps, over all runs
    direct_bytes: int  # an h x w x runs array of labels


def cost(runs: Runs, table: ColorTable) -> Cost:
    runs, table = checks.instance("runs", runs, Runs), checks.instance("table", table, ColorTable)
    held = (table.colors, table.counts, runs.starts, runs.solutions.centroids)
    return Cost(
        pixels=table.pixels,
        colors=len(table),
        steps_per_run=float(runs.iterations.mean()),
        seconds=runs.seconds,
        table_bytes=sum(array.nbytes for array in held),
        direct_distances=table.pixels * runs.k * int(runs.iterations.sum()),
        direct_bytes=table.pixels * runs.runs,
    )
