"""The methods written the slow, obvious way, pixel by pixel, and images to try them on."""

import io
import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies
from PIL import Image

from segcore.plain import chromaticity, kmeans


def lloyd(pixels, starts):
    """The students' script, on every pixel: labels, centroids in the order picked, and the steps."""
    pixels = pixels.reshape(-1, 3)
    return kmeans.lloyd(pixels.T.astype(float), np.ones(len(pixels), int), starts)


aligned, rg, log10_density = kmeans.aligned, chromaticity.chromaticity, chromaticity.log10_density


def bin_of(color, bins):
    total = sum(map(int, color))
    return tuple(math.floor(Fraction(int(level), total) * (bins - 1) + Fraction(1, 2)) for level in color[:2])


@strategies.composite
def images(draw):
    """Flat, black, two-color, tied, one pixel wide and noisy images."""
    levels = draw(
        strategies.sampled_from([[0], [77], [0, 255], [0, 1, 2], [0, 2, 4, 6], range(256), range(90, 110)])
    )
    height, width = draw(strategies.integers(1, 24)), draw(strategies.sampled_from([1, 2, 7, 24]))
    rng = np.random.default_rng(draw(strategies.integers(0, 10**6)))
    pixels = rng.choice(list(levels), (height, width, draw(strategies.sampled_from([1, 3, 3])))).astype(
        np.uint8
    )
    return np.broadcast_to(pixels, (height, width, 3)).copy()


def scene(height=120, width=160, seed=0):
    """A shaded, noisy skin-colored disk on blue, and its true mask."""
    rows, columns = np.indices((height, width))
    disk = np.hypot(rows - height / 2, columns - width * 0.4) < min(height, width) / 3
    colors = (
        np.where(disk[..., None], (205, 140, 110), (50, 90, 170)) * (0.8 + 0.2 * rows / height)[..., None]
    )
    noise = np.random.default_rng(seed).normal(0, 3, colors.shape)
    return (colors + noise).clip(0, 255).astype(np.uint8), disk


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **options)
    return file.getvalue()


def decoded(data, mode=None):
    return np.asarray(Image.open(io.BytesIO(data)).convert(mode))


def seeds(count):
    """Up to five tan disks in a row on blue, of which the first two touch, and their mask."""
    y, x = np.mgrid[:200, :300]
    mask = np.any([np.hypot(y - 100, x - at) < 22 for at in (50, 92, 150, 205, 260)[:count]], axis=0)
    return np.where(mask[..., None], (210, 170, 80), (90, 180, 220)).astype(np.uint8), mask
