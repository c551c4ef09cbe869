"""The chromaticity page's fitted colors and its three methods."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

import segcore
from segcore import ChromaticitySettings, Gaussian, Histogram, Patch, Photo
from seglab import cache
from seglab.methods import Method, Rule, Sketch, Sweep, lent_code
from seglab.photos import Source
from seglab.session import Desk

Patches = tuple[Patch, ...]


def marked(
    patches: Patches, shape: tuple[int, int], size: tuple[int, int], background: bool = False
) -> np.ndarray:
    """The pixels under the patches of a photo of `shape`, on a copy of it of `size`."""
    if size != shape:
        scales = (size[1] / shape[1], size[0] / shape[0]) * 3
        patches = tuple(replace(patch, matrix=tuple(np.multiply(patch.matrix, scales))) for patch in patches)
    return segcore.rasterize(patches, size, background=background)


def _patches_code(patches: Patches) -> str:
    lines = ""
    for patch in patches:
        given = ", ".join(f"{name}={value!r}" for name, value in vars(patch).items() if value)
        lines += f"    segcore.Patch({given}),\n"
    return f"patches = [\n{lines}]\ninside = segcore.rasterize(patches, photo.shape)\n"


@dataclass(frozen=True, eq=False)
class ByColor(Method):
    """A textbook method. With no patches, its model is lent by saved work."""

    patches: Patches
    model: Gaussian | Histogram
    threshold: float

    def mask(self, photo: Photo) -> np.ndarray:
        return self.model.mask(photo, self.threshold)

    def sketch(self) -> Sketch:
        view = self.source.view
        selected = view.table.map(lambda colors: self.model.selects(colors, self.threshold))
        return Sketch(self.mask(view.preview), view.table.share(selected))

    def raw_view(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """The 0-255 view at most `side` long, and which of its pixels are visible."""
        view = self.source.view
        small = view.preview.sampled(side)
        return self.model.raw_view(small, scale_to=view.table), small.visible

    def rules(self) -> list[Rule]:
        return [Rule(f"The fitted colors: {self.title.lower()}", self.key, self.mask)]


@dataclass(frozen=True, eq=False)
class Parametric(ByColor):
    model: Gaussian
    follows_fit: bool = False
    title = "Parametric"

    @property
    def inputs(self) -> Hashable:
        return self.patches, *self.model.mean, *self.model.std, self.threshold, self.follows_fit

    def redo(self, altered: Photo, shape: tuple[int, int]) -> np.ndarray:
        if not self.patches:
            return self.mask(altered)
        gaussian = segcore.fit_gaussian(altered, marked(self.patches, shape, altered.shape))
        return gaussian.mask(altered, None if self.follows_fit else self.threshold)

    def code(self) -> str:
        threshold = "gaussian.default_threshold" if self.follows_fit else repr(self.threshold)
        own = f"gaussian = segcore.fit_gaussian(photo, inside)\nmask = gaussian.mask(photo, {threshold})"
        return _patches_code(self.patches) + own if self.patches else lent_code()

    def sweep(self) -> Sweep:
        levels = np.array([math.log10(self.model.density_at(sigmas)) for sigmas in np.linspace(12, 0, 61)])
        return Sweep(
            "log10 of the density threshold",
            levels,
            math.log10(self.threshold),
            lambda colors: self.model.log10_density_of(colors) > levels[:, None],
        )


@dataclass(frozen=True, eq=False)
class NonParametric(ByColor):
    model: Histogram
    title = "Non-parametric"

    @property
    def inputs(self) -> Hashable:
        return self.patches, segcore.file_digest(self.model.counts.tobytes()), self.threshold

    def redo(self, altered: Photo, shape: tuple[int, int]) -> np.ndarray:
        if not self.patches:
            return self.mask(altered)
        histogram = segcore.fit_histogram(
            altered, marked(self.patches, shape, altered.shape), self.model.bins
        )
        return histogram.mask(altered, self.threshold * altered.visible.size / math.prod(shape))

    def code(self) -> str:
        own = f"histogram = segcore.fit_histogram(photo, inside, bins={self.model.bins})\n"
        own += f"mask = histogram.mask(photo, {self.threshold})"
        return _patches_code(self.patches) + own if self.patches else lent_code()

    def sweep(self) -> Sweep:
        counts = np.unique(np.geomspace(1, self.model.counts.max() + 1, 60).astype(int)) - 1
        return Sweep(
            "Count threshold",
            counts,
            self.threshold,
            lambda colors: self.model.count_of(colors) > counts[:, None],
        )


@dataclass(frozen=True, eq=False)
class CutOut(Method):
    patches: Patches
    options: dict[str, bool]
    title = "Best mask"

    @property
    def inputs(self) -> Hashable:
        return self.patches, *self.options.items()

    def mask(self, photo: Photo) -> np.ndarray:
        return self.redo(photo, photo.shape)

    def redo(self, altered: Photo, shape: tuple[int, int]) -> np.ndarray:
        inside, outside = (marked(self.patches, shape, altered.shape, side) for side in (False, True))
        return segcore.cut_out(altered, inside, outside, **self.options)

    def code(self) -> str:
        options = "".join(f", {name}=True" for name, chosen in self.options.items() if chosen)
        return (
            f"{_patches_code(self.patches)}"
            "outside = segcore.rasterize(patches, photo.shape, background=True)\n"
            f"mask = segcore.cut_out(photo, inside, outside{options})"
        )


def textbook(desk: Desk[ChromaticitySettings]) -> tuple[Parametric, NonParametric]:
    """Both methods as the desk stands now. Raises `InputError` with the reason if there is no result."""
    source, settings = desk.source, desk.settings
    patches = tuple(patch for patch in desk.marks_on(source).patches if not patch.background)
    lender = desk.lender(source)
    if lender and lender.gaussian and lender.histogram:
        gaussian, histogram = lender.gaussian, lender.histogram
    else:
        _require_object(patches)
        colors = cache.remember(
            ("patch colors", source.digest, patches), lambda: _colors_under(source, patches)
        )
        gaussian, histogram = cache.remember(
            ("fit", source.digest, patches, settings.bins),
            lambda: (Gaussian.fit(colors), Histogram.fit(colors, settings.bins)),
        )
    threshold = settings.density_threshold
    return (
        Parametric(source, patches, gaussian, threshold or gaussian.default_threshold, threshold is None),
        NonParametric(source, patches, histogram, settings.count_threshold),
    )


def best(desk: Desk[ChromaticitySettings]) -> CutOut:
    patches = desk.marks_on(desk.source).patches
    _require_object(patches)
    options = {name: getattr(desk.settings, name) for name in ("touched_only", "fill_holes", "drop_specks")}
    return CutOut(desk.source, patches, options)


def _require_object(patches: Patches) -> None:
    if all(patch.background for patch in patches):
        raise segcore.InputError(
            "Draw a patch on the object that you want: drag across part of it on the photo."
        )


def _colors_under(source: Source, patches: Patches) -> segcore.ColorTable:
    with source.glance() as photo:
        return photo.colors_under(segcore.rasterize(patches, photo.shape))
