"""The table of methods. Each is a value that holds all that its mask depends on besides the photo."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from segcore.checks import InputError
from segcore.chromaticity import Gaussian, Histogram
from segcore.colors import ColorTable
from segcore.kmeans.runs import Clustering
from segcore.kmeans.solutions import Solutions
from segcore.kmeans.suggestion import SEEN_SIDE, SkinSample
from segcore.model import Fitted, Model
from segcore.networks import cut_out, find_skin
from segcore.networks.corrections import Correction
from segcore.patches import Patch, rasterize
from segcore.photo import Photo, resample
from segcore.work.marks import Contour, Marks, SkinChoice
from segcore.work.settings import ChromaticitySettings, KMeansSettings

Shape = tuple[int, int]
FOLLOWED_SIDE = 200  # of the copy on which a chosen part of the photo is matched with clusters


class Colors:
    """What a method asks of a photo in order to fit its colors. The app's subclass answers from caches."""

    def __init__(self, photo: Photo) -> None:
        self._photo = photo

    def under(self, patches: tuple[Patch, ...]) -> ColorTable:
        return self._photo.colors_under(rasterize(patches, self._photo.shape))

    def solutions(self, clustering: Clustering) -> Solutions:
        return clustering.run(self._photo.table).solutions

    def small(self) -> Photo:
        return self._photo.sampled(SEEN_SIDE)

    def skin_sample(self) -> SkinSample:
        return SkinSample.of(self.small())


class Method(ABC):
    id: ClassVar[str]
    title: ClassVar[str]
    page: ClassVar[str]  # whose settings it goes by

    @classmethod
    @abstractmethod
    def of(cls, settings: Any, marks: Marks) -> Self:
        """Raises `InputError` if these marks are not enough."""

    @abstractmethod
    def mask(self, photo: Photo) -> np.ndarray: ...

    @property
    def label(self) -> str:
        return self.title

    def for_copy(self, old: Shape, new: Shape, small_mask: np.ndarray) -> Self:
        """The same method for an altered copy of the photo on which it gave about this mask."""
        return self


class ColorMethod[F: Fitted](Method):
    """One that goes by color alone, so that what it fits on one photo applies to any other."""

    @abstractmethod
    def fit(self, colors: Colors) -> Model[F]: ...

    def mask(self, photo: Photo) -> np.ndarray:
        return self.fit(Colors(photo)).mask(photo)


def _required(patches: tuple[Patch, ...]) -> tuple[Patch, ...]:
    if all(patch.background for patch in patches):
        raise InputError("Draw a patch on the object that you want.")
    return patches


def _resized(marks: tuple[Correction, ...], old: Shape, new: Shape) -> Any:
    def moved(each: Correction) -> Correction:
        if isinstance(each, Patch):
            return each.resized(old, new)
        return each[0] * new[0] // old[0], each[1] * new[1] // old[1], each[2]

    return tuple(map(moved, marks))


@dataclass(frozen=True)
class Parametric(ColorMethod[Gaussian]):
    patches: tuple[Patch, ...]
    tolerance: float | Contour | None
    id, title, page = "gaussian", "Parametric", "chromaticity"

    @classmethod
    def of(cls, settings: ChromaticitySettings, marks: Marks) -> Self:
        return cls(_required(marks.patches), marks.tolerance)

    def sigmas(self, colors: Colors) -> float | None:
        if not isinstance(contour := self.tolerance, Contour):
            return contour
        return Gaussian.fit(colors.under(contour.patches or self.patches)).sigmas_at(
            10**contour.log10_density
        )

    def fit(self, colors: Colors) -> Model[Gaussian]:
        gaussian, sigmas = Gaussian.fit(colors.under(self.patches)), self.sigmas(colors)
        return Model(gaussian, gaussian.default_threshold if sigmas is None else gaussian.density_at(sigmas))

    def for_copy(self, old: Shape, new: Shape, small_mask: np.ndarray) -> Self:
        tolerance = self.tolerance
        if isinstance(tolerance, Contour):
            tolerance = replace(tolerance, patches=_resized(tolerance.patches, old, new))
        return replace(self, patches=_resized(self.patches, old, new), tolerance=tolerance)


@dataclass(frozen=True)
class NonParametric(ColorMethod[Histogram]):
    patches: tuple[Patch, ...]
    bins: int
    threshold: float
    id, title, page = "histogram", "Non-parametric", "chromaticity"

    @classmethod
    def of(cls, settings: ChromaticitySettings, marks: Marks) -> Self:
        return cls(_required(marks.patches), settings.bins, marks.count_threshold)

    def fit(self, colors: Colors) -> Model[Histogram]:
        return Model(Histogram.fit(colors.under(self.patches), self.bins), self.threshold)

    def for_copy(self, old: Shape, new: Shape, small_mask: np.ndarray) -> Self:
        threshold = self.threshold * new[0] * new[1] / (old[0] * old[1])
        return replace(self, patches=_resized(self.patches, old, new), threshold=threshold)


@dataclass(frozen=True)
class CutOut(Method):
    patches: tuple[Patch, ...]
    touched_only: bool
    fill_holes: bool
    drop_specks: bool
    id, title, page = "cut_out", "Edge-aware cut-out", "chromaticity"

    @classmethod
    def of(cls, settings: ChromaticitySettings, marks: Marks) -> Self:
        return cls(_required(marks.patches), settings.touched_only, settings.fill_holes, settings.drop_specks)

    def mask(self, photo: Photo) -> np.ndarray:
        inside, outside = (rasterize(self.patches, photo.shape, background=side) for side in (False, True))
        if not inside.any():
            raise InputError("Background patches cover every object patch. Draw a patch on the object.")
        options = {name: value for name, value in vars(self).items() if name != "patches"}
        return cut_out(photo, inside, outside, **options)

    def for_copy(self, old: Shape, new: Shape, small_mask: np.ndarray) -> Self:
        return replace(self, patches=_resized(self.patches, old, new))


@dataclass(frozen=True)
class SkinClusters(ColorMethod[Solutions]):
    clustering: Clustering
    skin: SkinChoice | np.ndarray | None  # a small mask of it will do too; None takes the suggestion
    threshold: float
    id, title, page = "kmeans", "Skin clusters", "kmeans"

    @classmethod
    def of(cls, settings: KMeansSettings, marks: Marks) -> Self:
        k = settings.shown_k
        return cls(settings.clustering(k), marks.skin_for(k, settings.space), settings.threshold)

    @property
    def label(self) -> str:
        return f"Skin, k = {self.clustering.k}"

    def fit(self, colors: Colors) -> Model[Solutions]:
        solutions, skin = colors.solutions(self.clustering), self.skin
        if skin is None:
            return Model(solutions, self.threshold, colors.skin_sample().best_clusters(solutions.votes))
        if isinstance(skin, SkinChoice) and skin.clustering == self.clustering:
            return Model(solutions, self.threshold, skin.clusters)
        small = colors.small()
        if isinstance(skin, SkinChoice):
            small = small.sampled(FOLLOWED_SIDE)
            part, threshold = colors.solutions(skin.clustering).skin_mask(small, skin.clusters), 0.5
        else:
            part, threshold = resample(skin, small.shape), self.threshold
        return Model(solutions, self.threshold, solutions.covering(small, part, threshold))

    def for_copy(self, old: Shape, new: Shape, small_mask: np.ndarray) -> Self:
        return replace(self, skin=small_mask)


@dataclass(frozen=True)
class FindSkin(Method):
    corrections: tuple[Correction, ...]
    id, title, page = "find_skin", "Skin finder", "kmeans"

    @classmethod
    def of(cls, settings: KMeansSettings, marks: Marks) -> Self:
        return cls(marks.corrections)

    def mask(self, photo: Photo) -> np.ndarray:
        return find_skin(photo, corrections=self.corrections)

    def for_copy(self, old: Shape, new: Shape, small_mask: np.ndarray) -> Self:
        return replace(self, corrections=_resized(self.corrections, old, new))


METHODS: dict[str, type[Method]] = {
    method.id: method for method in (Parametric, NonParametric, CutOut, SkinClusters, FindSkin)
}
# Measuring has two more: the classes that it teaches, and k-means run anew on every photo.
CLASSES, KMEANS_ANEW = "classes", "kmeans_anew"


def methods_of(page: str) -> list[str]:
    if page == "measure":
        return [CLASSES, *METHODS, KMEANS_ANEW]
    return [name for name, method in METHODS.items() if method.page == page]


def run_anew(name: str) -> type[Method] | None:
    """The method of this id, if it has no model to carry and so starts anew on each photo."""
    method = SkinClusters if name == KMEANS_ANEW else METHODS.get(name)
    return method if method and (name == KMEANS_ANEW or not issubclass(method, ColorMethod)) else None
