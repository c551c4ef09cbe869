"""What the user marked on one photo, and the settings that belong to that photo alone."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import Clustering
from segcore.measuring.regions import Ruler
from segcore.networks.corrections import Click, Correction, clicks_among
from segcore.patches import Patch
from segcore.photo import MAX_PIXELS

Point = tuple[float, float]
MAX_SIGMAS = 20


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
    ruler: Ruler | None = None
    pixel: tuple[int, int] | None = None  # the row and column to look into
    min_area: int | None = None  # of an object; None goes by the typical one
    measure_patches: tuple[Patch, ...] = field(default=(), kw_only=True)  # each has a role
    line: tuple[Point, Point] | None = field(default=None, kw_only=True)  # a ruler that has no length yet

    def __post_init__(self) -> None:
        if not isinstance(self.tolerance, Contour | None):
            checks.number("tolerance", self.tolerance, 0, MAX_SIGMAS)
        checks.integer("count_threshold", self.count_threshold, 0, 2**31)
        checks.integer("The number of skin choices", len(self.skin), 0, 2 * MAX_K)
        for row, column, *_ in (*self.clicks, self.pixel or (0, 0)):
            checks.integer("row", row, 0, MAX_PIXELS)
            checks.integer("column", column, 0, MAX_PIXELS)
        if self.min_area is not None:
            checks.integer("The smallest object", self.min_area, 1, MAX_PIXELS)
        if any(patch.role for patch in self.patches):
            raise InputError("Only measure_patches have a role.")
        if any(patch.background or not patch.role for patch in self.measure_patches):
            raise InputError('Each of measure_patches needs a role, and its background is "class 0".')

    @property
    def clicks(self) -> list[Click]:
        return clicks_among(self.corrections)

    @property
    def all_patches(self) -> list[Patch]:
        marks = *self.patches, *self.measure_patches, *self.corrections
        return [each for each in marks if isinstance(each, Patch)]

    def skin_for(self, k: int, space: str) -> SkinChoice | None:
        """Before format 4, each color space had a choice of its own."""
        choices = [choice for choice in self.skin if choice.k == k]
        return min(choices, key=lambda choice: choice.clustering.space != space, default=None)

    def cropped(self, rows: slice, columns: slice) -> "Marks":
        """For that part of the photo as a photo of its own. It keeps whatever reaches into the part."""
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

        ruler, tolerance = self.ruler, self.tolerance
        if ruler and not ruler.dpi:
            start, end = np.subtract((ruler.start, ruler.end), (columns.start, rows.start)).tolist()
            ruler = replace(ruler, start=start, end=end)
        if isinstance(tolerance, Contour):
            tolerance = replace(tolerance, patches=moved(tolerance.patches))
        lists = {name: moved(getattr(self, name)) for name in ("patches", "corrections", "measure_patches")}
        return replace(self, **lists, tolerance=tolerance, ruler=ruler, skin=(), pixel=None, line=None)  # type: ignore[arg-type]
