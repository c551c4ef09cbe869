"""A result at every position of its threshold's slider, so that the browser only has to look it up."""

from dataclasses import dataclass

import numpy as np

from segcore import Gaussian, Histogram, Model, Photo, Solutions, rg
from segcore.chromaticity import DEFAULT_SIGMAS
from segcore.photo import adopt, resample
from segcore.work.methods import Method, NonParametric, Parametric, SkinClusters
from seglab.runtime import cache
from seglab.state import results
from seglab.state.fabric import Window
from seglab.state.originals import Original, on_screen
from seglab.state.results import Result

MOST_COUNTS = 200  # a rank has to fit in a byte
HIDDEN = np.uint16(0xFFFF)  # a transparent pixel in a heat map
SLIDERS = {Gaussian: "Tolerance, σ", Histogram: "Patch pixels in a bin", Solutions: "Agreement needed"}
FARTHEST_SIGMAS = 13.5  # a density of about 1e-40 of the peak


@dataclass(frozen=True)
class SliderStep:
    threshold: float
    value: float | None  # what the slider sets
    label: str


def position_of(result: Result[Method]) -> float | None:
    """What the result's slider is set to, in the slider's own unit."""
    if isinstance(result.method, Parametric):
        return result.method.sigmas(result.colors)
    return model.threshold if (model := result.fitted) else None


def steps_of(model: Model, value: float | None) -> list[SliderStep]:
    """From the slider's left to its right. The present `value` is among them, whatever it is."""
    fitted = model.fitted
    if isinstance(fitted, Gaussian):
        found = []
        for each in {value, None, *(tenths / 10 for tenths in range(1, int(10 * FARTHEST_SIGMAS)))}:
            density = fitted.density_at(sigmas := DEFAULT_SIGMAS if each is None else each)
            label = f"{sigmas:.2f} σ{' (auto)' if each is None else ''} · density > {density:.3g}"
            found.append(SliderStep(density, each, label))
        return sorted(found, key=lambda step: (-step.threshold, step.label))
    if isinstance(fitted, Histogram):
        most = int(fitted.counts.max())
        counts = (
            np.arange(most) if most <= MOST_COUNTS else np.geomspace(1, most, MOST_COUNTS).astype(int) - 1
        )
        return [
            SliderStep(n, n, f"more than {n:,}") for n in sorted({*counts.tolist(), int(model.threshold)})
        ]
    return [
        SliderStep(p, p, f"more than {p:.0%}")
        for p in sorted({*(n / 100 for n in range(100)), model.threshold})
    ]


@dataclass(frozen=True, eq=False)
class Detail:
    """A part of the photo at the preview's size."""

    part: tuple[slice, slice]
    photo: Photo
    picture: bytes


def detail(original: Original, window: Window) -> Detail | None:
    """None if the window shows all of the photo."""
    shape = original.preview.shape
    part = window.part(shape)
    if part == (slice(0, shape[0]), slice(0, shape[1])):
        return None

    def cut() -> Detail:
        with original.briefly() as photo:
            crop = adopt(photo.rgb[part].copy(), photo.visible[part].copy())
        return Detail(part, *on_screen(crop))

    return cache.remember(("detail", original.key, part), cut)


def goes_by_chromaticity(result: Result) -> bool:
    """Such a result changes with each stroke, and is far smaller as a table by color than as a picture."""
    return isinstance(result.method, Parametric | NonParametric)


def _palette(original: Original, part: Detail | None) -> tuple[Photo, np.ndarray]:
    """The preview or a detail, and an order of its colors in which such tables compress well."""
    photo = (part or original.preview).photo

    def morton_order() -> np.ndarray:
        r, g = (np.nan_to_num(rg(photo.table.colors)) * 4095).astype(np.uint32).T
        codes = sum((r >> bit & 1) << 2 * bit + 1 | (g >> bit & 1) << 2 * bit for bit in range(12))
        return np.argsort(codes).astype(np.uint32)

    return photo, cache.remember(("palette", original.key, part and part.part), morton_order)


def places(original: Original, part: Detail | None) -> np.ndarray:
    """(h, w): where each pixel's color is in a table by color. The first place is for transparent pixels."""
    photo, order = _palette(original, part)
    return photo.paint(np.argsort(order) + 1)


def heat(result: Result, part: Detail | None) -> np.ndarray:
    """The 0-255 view, as a table by color."""
    photo, order = _palette(result.original, part)
    colors, scale = adopt(photo.table.colors[None, order]), result.original.preview.table
    return np.r_[HIDDEN, result.model.fitted.raw_view(colors, scale_to=scale)[0]].astype("<u2")


def coordinates(original: Original, part: Detail | None, bins: int) -> dict[str, np.ndarray]:
    """Tables by color: r and g in thousandths, and the two numbers of the bin as the bytes of one."""
    photo, order = _palette(original, part)
    colors = photo.table.colors[order]
    r, g = np.rint(1000 * np.nan_to_num(rg(colors))).T
    cells = np.where(colors.any(axis=1), Histogram(np.zeros((bins, bins))).bin_of(colors) @ (256, 1), HIDDEN)
    return {name: np.r_[HIDDEN, each].astype("<u2") for name, each in {"r": r, "g": g, "bin": cells}.items()}


def ranks(result: Result, thresholds: list[float], part: Detail | None) -> np.ndarray:
    """uint8: how many of the rising thresholds each pixel or color of the preview or a detail passes."""
    model, photo = result.fitted, (part or result.original.preview).photo
    if model is None and part is None:
        return result.small.mask.view(np.uint8)
    if model is None and part:
        with result.full_size(f"{result.title}: finding the mask") as (_, mask):
            return resample(mask[part.part], photo.shape).astype(np.uint8)
    assert model is not None
    if isinstance(result.method, SkinClusters):
        verdict = results.votes(result.original, result.method.clustering).preview
        return photo.paint(model.verdict_ranks(verdict, thresholds).astype(np.uint8))
    _, order = _palette(result.original, part)
    return np.r_[0, model.ranks(photo.table.colors[order], thresholds)].astype(np.uint8)


def shares(result: Result, thresholds: list[float]) -> np.ndarray:
    """The full-size mask's exact share of the photo, at each of the rising thresholds."""
    model, table = result.model, result.original.preview.table
    if isinstance(result.method, SkinClusters):
        votes = results.votes(result.original, result.method.clustering)
        passed, pixels = model.verdict_ranks(votes.by_verdict, thresholds).ravel(), votes.pixels.ravel()
    else:
        passed, pixels = table.map(lambda c: model.ranks(c, thresholds).astype(np.uint8)), table.counts
    return pixels_over(passed, pixels, len(thresholds)) / table.pixels


def pixels_over(ranks: np.ndarray, pixels: np.ndarray, count: int) -> np.ndarray:
    """How many pixels pass each of `count` rising thresholds, from how many have each of some ranks."""
    return np.bincount(ranks, pixels, count + 1)[:0:-1].cumsum()[::-1]
