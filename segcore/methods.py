"""Each way to a mask, as a value that holds all that the mask depends on besides the photo."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from segcore.best import cut_out, find_skin
from segcore.best.corrections import Correction
from segcore.checks import InputError
from segcore.chromaticity import Gaussian, Histogram
from segcore.colors import ColorTable
from segcore.kmeans.runs import Runs, cluster_colors
from segcore.kmeans.solutions import Solutions
from segcore.model import Model
from segcore.patches import Patch, rasterize
from segcore.photo import Photo
from segcore.threads import Progress

Shape = tuple[int, int]


class Method(ABC):
    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def mask(self, photo: Photo) -> np.ndarray: ...

    def resized(self, old: Shape, new: Shape) -> Self:
        """The same method for a copy of its photo at another size."""
        return self


@dataclass(frozen=True)
class _FromPatches(Method):
    patches: tuple[Patch, ...]

    def __post_init__(self) -> None:
        if all(patch.background for patch in self.patches):
            raise InputError("Draw a patch on the object that you want: drag across part of it on the photo.")

    def resized(self, old: Shape, new: Shape) -> Self:
        return replace(self, patches=tuple(patch.resized(old, new) for patch in self.patches))


@dataclass(frozen=True)
class Chromaticity(_FromPatches):
    """A model of the colors under the patches."""

    def patch_colors(self, photo: Photo) -> ColorTable:
        return photo.colors_under(rasterize(self.patches, photo.shape))

    @abstractmethod
    def model(self, patch_colors: ColorTable) -> Model: ...

    def mask(self, photo: Photo) -> np.ndarray:
        return self.model(self.patch_colors(photo)).mask(photo)


@dataclass(frozen=True)
class Parametric(Chromaticity):
    threshold: float | None  # None follows the fit
    title = "Parametric"

    def model(self, patch_colors: ColorTable) -> Model:
        gaussian = Gaussian.fit(patch_colors)
        return Model(gaussian, gaussian.default_threshold if self.threshold is None else self.threshold)


@dataclass(frozen=True)
class NonParametric(Chromaticity):
    bins: int
    threshold: float
    title = "Non-parametric"

    def model(self, patch_colors: ColorTable) -> Model:
        return Model(Histogram.fit(patch_colors, self.bins), self.threshold)

    def resized(self, old: Shape, new: Shape) -> Self:
        threshold = self.threshold * new[0] * new[1] / (old[0] * old[1])
        return replace(super().resized(old, new), threshold=threshold)


@dataclass(frozen=True)
class CutOut(_FromPatches):
    touched_only: bool
    fill_holes: bool
    drop_specks: bool
    title = "Edge-aware cut-out"

    @property
    def options(self) -> dict[str, bool]:
        return {name: value for name, value in vars(self).items() if name != "patches"}

    def mask(self, photo: Photo) -> np.ndarray:
        inside, outside = (rasterize(self.patches, photo.shape, background=side) for side in (False, True))
        return cut_out(photo, inside, outside, **self.options)


@dataclass(frozen=True)
class Clustering:
    k: int
    runs: int
    seed: int
    space: str
    align: str

    def run(self, table: ColorTable, progress: Progress | None = None) -> Runs:
        return cluster_colors(table, **vars(self), progress=progress)


@dataclass(frozen=True)
class SkinClusters(Method):
    clustering: Clustering
    skin: tuple[int, ...] | None  # None takes the suggestion
    threshold: float

    @property
    def title(self) -> str:
        return f"Skin, k = {self.clustering.k}"

    def model(self, solutions: Solutions, suggest: Callable[[], tuple[int, ...]]) -> Model:
        return Model(solutions, self.threshold, suggest() if self.skin is None else self.skin)

    def mask(self, photo: Photo) -> np.ndarray:
        solutions = self.clustering.run(photo.table).solutions
        return self.model(solutions, partial(solutions.suggest_skin, photo)).mask(photo)


@dataclass(frozen=True)
class FindSkin(Method):
    corrections: tuple[Correction, ...] = ()
    title = "Skin finder"

    def mask(self, photo: Photo) -> np.ndarray:
        return find_skin(photo, corrections=self.corrections)

    def resized(self, old: Shape, new: Shape) -> Self:
        def moved(each: Correction) -> Correction:
            if isinstance(each, Patch):
                return each.resized(old, new)
            return each[0] * new[0] // old[0], each[1] * new[1] // old[1], each[2]

        return replace(self, corrections=tuple(map(moved, self.corrections)))
