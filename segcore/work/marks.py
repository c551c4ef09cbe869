"""What the user marked on one photo, and the settings that belong to that photo alone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import Clustering
from segcore.measuring.edits import Edit
from segcore.measuring.regions import Ruler
from segcore.measuring.settings import Region, Scale
from segcore.networks.corrections import Click, Correction, clicks_among
from segcore.patches import CLASS_ROLES, Patch
from segcore.photo import MAX_PIXELS

MAX_SIGMAS = 20
OWN_SETTINGS = ("scale", "region", "min_area")


@dataclass(frozen=True)
class Contour:
    """A tolerance from before format 4: as many sigmas as this density is on the Gaussian of `patches`."""

    log10_density: float
    patches: tuple[Patch, ...]

    def __post_init__(self) -> None:
        checks.number("log10_density", self.log10_density, -40, 6)


@dataclass(frozen=True)
class SkinChoice:
    """The skin for one `k`: the part of the photo that these `clusters` of this `clustering` cover."""

    k: int
    clustering: Clustering
    clusters: tuple[int, ...]

    def __post_init__(self) -> None:
        checks.integer("k", self.k, 2, MAX_K)
        for cluster in self.clusters:
            checks.integer("A skin cluster", cluster, 0, self.clustering.k - 1)


@dataclass(frozen=True)
class Marks:
    patches: tuple[Patch, ...] = ()
    tolerance: float | Contour | None = None  # in sigmas; None takes the default contour
    count_threshold: int = 0
    skin: tuple[SkinChoice, ...] = ()  # a k that has none takes the suggestion
    corrections: tuple[Correction, ...] = ()  # for `find_skin`
    scale: Scale | None = None  # None takes the study's, as for `min_area` and `region`
    pixel: tuple[int, int] | None = None  # the row and column to look into
    min_area: int | None = None
    class_patches: tuple[Patch, ...] = ()  # these teach
    region: Region | None = None
    edits: tuple[Edit, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.tolerance, Contour | None):
            checks.number("tolerance", self.tolerance, 0, MAX_SIGMAS)
        checks.integer("count_threshold", self.count_threshold, 0, 2**31)
        checks.integer("The number of skin choices", len(self.skin), 0, 2 * MAX_K)
        for row, column, *_ in (*self.clicks, self.pixel or (0, 0)):
            checks.integer("row", row, 0, MAX_PIXELS)
            checks.integer("column", column, 0, MAX_PIXELS)
        if self.min_area is not None:
            checks.integer("The smallest object", self.min_area, 0, MAX_PIXELS)
        if any(patch.role for patch in self.patches):
            raise InputError("The exercises' patches have no role.")
        if any(patch.background or patch.role not in CLASS_ROLES for patch in self.class_patches):
            raise InputError(
                'Each of class_patches needs a class as its role. Their background is "class 0".'
            )

    @property
    def ruler(self) -> Ruler | None:
        """Of this photo's own line or DPI."""
        return self.scale.ruler() if self.scale else None

    @property
    def clicks(self) -> list[Click]:
        return clicks_among(self.corrections)

    @property
    def all_patches(self) -> list[Patch]:
        marks = *self.patches, *self.class_patches, *self.corrections, *(edit.patch for edit in self.edits)
        return [each for each in marks if isinstance(each, Patch)]

    def skin_for(self, k: int, space: str) -> SkinChoice | None:
        """Before format 4, each color space had a choice of its own."""
        choices = [choice for choice in self.skin if choice.k == k]
        return min(choices, key=lambda choice: choice.clustering.space != space, default=None)

    def cropped(self, rows: slice, columns: slice) -> Marks:
        """For that part of the photo as a photo of its own. It keeps the patches that reach into the part."""
        shape = rows.stop - rows.start, columns.stop - columns.start

        def moved(marks: Iterable[Correction]) -> tuple:
            kept: list[Correction] = []
            for mark in marks:
                if isinstance(mark, Patch):
                    *linear, x, y = mark.matrix
                    patch = replace(mark, matrix=(*linear, x - columns.start, y - rows.start))
                    kept += [patch] if patch.cover(shape)[1].any() else []
                elif rows.start <= mark[0] < rows.stop and columns.start <= mark[1] < columns.stop:
                    kept.append((mark[0] - rows.start, mark[1] - columns.start, mark[2]))
            return tuple(kept)

        scale, tolerance = self.scale, self.tolerance
        if scale and scale.line:
            start, end = map(tuple, np.subtract(scale.line, (columns.start, rows.start)).tolist())
            scale = replace(scale, line=(start, end), shape=shape)
        if isinstance(tolerance, Contour):
            tolerance = replace(tolerance, patches=moved(tolerance.patches))
        patches, corrections = moved(self.patches), moved(self.corrections)
        return Marks(patches, tolerance, self.count_threshold, (), corrections, scale)
