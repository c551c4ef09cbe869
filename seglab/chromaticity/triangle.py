"""Both models on the true-color rg triangle, and the bell curves over the patches' own r and g."""

import json
from functools import cache

import numpy as np
from markupsafe import Markup

import segcore
from segcore import ColorTable, Gaussian, Histogram
from segcore.inline import rg_plane
from segcore.work.methods import Parametric
from seglab.render import pictures, sketch
from seglab.render.markup import element
from seglab.render.sketch import Sketch
from seglab.state.results import Result

BARS = 40


@cache
def _backdrop() -> bytes:
    colors, is_color = rg_plane(200)
    return pictures.png(np.dstack([colors, is_color * np.uint8(255)]))


def contour(result: Result[Parametric]) -> np.ndarray:
    """(n, 2) points at which the density equals the threshold."""
    fitted, angles = result.model.fitted, np.linspace(0, 2 * np.pi, 91)
    reach = fitted.sigmas_at(result.model.threshold) * fitted.std
    return fitted.mean + reach * np.c_[np.cos(angles), np.sin(angles)]


def triangle(counts: np.ndarray, outline: np.ndarray, most: int = 0) -> Sketch:
    """Each bin of the patches is shaded, and holds a square whose area is its count out of `most`."""
    drawn, most = Sketch((460, 460), (0, 1), (0, 1), (48, 22, 14, 46)), max(most, counts.max())
    drawn.fill(_backdrop())
    drawn.axes(sketch.ticks(0, 1), sketch.ticks(0, 1), "r", "g")
    middles, half = np.argwhere(counts) / (len(counts) - 1), 0.5 / (len(counts) - 1)
    reach = half * np.sqrt(counts[counts > 0, None] / most)
    drawn.boxes(middles - half, middles + half, "#00000066")
    drawn.boxes(middles - reach, middles + reach, "#000000")
    for points in (outline.clip(0, 1), [(0.39, 0.95), (0.45, 0.95)]):
        drawn.line(points, "#ffffff", 4)
        drawn.line(points, sketch.BLUE, 2)
    drawn.text((0.48, 0.95), "The Gaussian's threshold", "l")
    drawn.boxes([(0.4, 0.85)], [(0.44, 0.89)], "#888888")
    drawn.boxes([(0.408, 0.858)], [(0.432, 0.882)], "#000000")
    drawn.text((0.48, 0.87), "Histogram bins: a full", "l")
    drawn.text((0.48, 0.82), f"square is {most:,} px", "l")
    return drawn


def probed(drawn: Sketch, fitted: Histogram) -> Markup:
    """For frontend/probe.js, with the bin of each place along an axis, and a mark to move in thousandths."""
    reds = np.arange(256, dtype=np.uint8)
    along = json.dumps(fitted.bin_of(np.c_[reds, 0 * reds, 255 - reds])[:, 0].tolist())
    parts = element("rect", width=1000, height=1000, y=-1000), element("circle", r=20)
    above = element("svg", *parts, viewBox="0 -1000 1000 1000", data_bins=along, **drawn.box)
    return drawn.svg("Both models on the rg triangle", above)


def bells(gaussian: Gaussian, patch_colors: ColorTable) -> list[Sketch]:
    places, drawings = segcore.rg(patch_colors.colors), []
    has_color = patch_colors.colors.any(axis=1)
    for name, values, mean, std in zip("rg", places[has_color].T, gaussian.mean, gaussian.std, strict=True):
        ends = mean - 4 * std, mean + 4 * std
        counts, edges = np.histogram(values, BARS, ends, weights=patch_colors.counts[has_color])
        z = np.linspace(-4, 4, 81)
        bell = gaussian.pixels * 8 / BARS * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        drawn = Sketch((300, 230), ends, (0, max(counts.max(), bell.max())), (16, 32, 16, 46))
        drawn.boxes(np.c_[edges[:-1], 0 * counts], np.c_[edges[1:], counts], "#888888")
        drawn.line(np.c_[mean + z * std, bell], sketch.BLUE, 3)
        drawn.axes(sketch.ticks(*ends, 4), {}, name, f"The patches' {name}, and its bell")
        drawings.append(drawn)
    return drawings
