"""A user's work on all pages: settings, marks on photos, notes and fitted models. It holds no photo.

These are values. To change one, make a new one with `dataclasses.replace`, which checks it again.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from segcore import checks, methods
from segcore.best.corrections import Click, Correction, clicks_among
from segcore.checks import InputError
from segcore.chromaticity import MAX_BINS
from segcore.classes.labelling import Classes
from segcore.kmeans.alignment import ALIGNMENTS
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import MAX_RUNS, MAX_SEED
from segcore.measuring.regions import Ruler
from segcore.measuring.settings import MeasureSettings
from segcore.model import Model
from segcore.patches import Patch
from segcore.photo import MAX_PIXELS, Photo
from segcore.spaces import SPACES

LOG10_THRESHOLDS = (-40.0, 6.0)
# Far beyond what a hand draws, and small enough for a browser to store and for a server to share.
MAX_PHOTOS, MAX_MARKS, MAX_POINTS, MAX_CORNERS, MAX_NOTES, MAX_PINS = 500, 2_000, 100_000, 100, 200_000, 40


@dataclass(frozen=True)
class ChromaticitySettings:
    bins: int = 32
    write_up_ladder: bool = False
    touched_only: bool = False
    fill_holes: bool = False
    drop_specks: bool = False
    method: str = "gaussian"  # the mask to measure and hand in

    METHODS = ("gaussian", "histogram", "best")

    def __post_init__(self) -> None:
        checks.integer("bins", self.bins, 2, MAX_BINS)
        for name in ("write_up_ladder", "touched_only", "fill_holes", "drop_specks"):
            checks.flag(name, getattr(self, name))
        checks.choice("method", self.method, self.METHODS)

    def method_for(self, marks: "Marks", name: str = "") -> methods.Method:
        """The named method, or else the chosen one, for a photo with these marks."""
        patches = tuple(patch for patch in marks.patches if not patch.background)
        match checks.choice("name", name or self.method, self.METHODS):
            case "gaussian":
                log10 = marks.log10_threshold
                return methods.Parametric(patches, None if log10 is None else 10**log10)
            case "histogram":
                return methods.NonParametric(patches, self.bins, marks.count_threshold)
        return methods.CutOut(marks.patches, self.touched_only, self.fill_holes, self.drop_specks)


@dataclass(frozen=True)
class KMeansSettings:
    ks: tuple[int, ...] = (2, 3, 5)
    runs: int = 100
    seed: int = 0
    space: str = "rgb"
    align: str = "sort"
    k: int = 5  # the one whose skin mask is shown, while it is among `ks`
    threshold: float = 0.5
    method: str = "kmeans"  # the mask to measure and hand in

    METHODS = ("kmeans", "best")

    def __post_init__(self) -> None:
        ks = {checks.integer("k", k, 2, MAX_K) for k in checks.items("ks", self.ks)}
        object.__setattr__(self, "ks", tuple(sorted(ks)))
        checks.integer("runs", self.runs, 1, MAX_RUNS)
        checks.integer("seed", self.seed, 0, MAX_SEED)
        checks.choice("space", self.space, SPACES)
        checks.choice("align", self.align, ALIGNMENTS)
        checks.integer("k", self.k, 2, MAX_K)
        checks.number("threshold", self.threshold, 0, 1)
        checks.choice("method", self.method, self.METHODS)

    @property
    def required_ks(self) -> tuple[int, ...]:
        if not self.ks:
            raise InputError("Choose at least one k under Settings.")
        return self.ks

    @property
    def shown_k(self) -> int:
        return self.k if self.k in self.ks else self.required_ks[-1]

    def skin_clusters(self, marks: "Marks", k: int) -> methods.SkinClusters:
        clustering = methods.Clustering(k, self.runs, self.seed, self.space, self.align)
        return methods.SkinClusters(clustering, marks.skin.get(self.space, {}).get(k), self.threshold)

    def method_for(self, marks: "Marks", name: str = "") -> methods.Method:
        """The named method, or else the chosen one, for a photo with these marks."""
        if checks.choice("name", name or self.method, self.METHODS) == "best":
            return methods.FindSkin(marks.corrections)
        return self.skin_clusters(marks, self.shown_k)


Settings = ChromaticitySettings | KMeansSettings | MeasureSettings
PAGES: dict[str, type[Settings]] = {
    "chromaticity": ChromaticitySettings,
    "kmeans": KMeansSettings,
    "measure": MeasureSettings,
}


@dataclass(frozen=True)
class Marks:
    """What the user marked on one photo, and the settings that make sense for that photo alone."""

    patches: tuple[Patch, ...] = ()
    log10_threshold: float | None = None  # None follows the fitted Gaussian
    count_threshold: int = 0
    skin: dict[str, dict[int, tuple[int, ...]]] = field(default_factory=dict)  # by space and k, if chosen
    corrections: tuple[Correction, ...] = ()  # for `find_skin`
    ruler: Ruler | None = None
    pixel: tuple[int, int] | None = None  # the row and column to look into
    min_area: int | None = None  # of an object; None goes by the typical one
    strokes: tuple[Patch, ...] = ()  # the Measure page's patches, each with a role

    def __post_init__(self) -> None:
        if self.log10_threshold is not None:
            checks.number("log10_threshold", self.log10_threshold, *LOG10_THRESHOLDS)
        checks.integer("count_threshold", self.count_threshold, 0, 2**31)
        for space, choices in self.skin.items():
            checks.choice("space", space, SPACES)
            for k, chosen in choices.items():
                for cluster in chosen:
                    checks.integer("A skin cluster", cluster, 0, checks.integer("k", k, 2, MAX_K) - 1)
        for row, column, *_ in (*self.clicks, self.pixel or (0, 0)):
            checks.integer("row", row, 0, MAX_PIXELS)
            checks.integer("column", column, 0, MAX_PIXELS)
        if self.min_area is not None:
            checks.integer("The smallest object", self.min_area, 1, MAX_PIXELS)

    @property
    def clicks(self) -> list[Click]:
        return clicks_among(self.corrections)

    @property
    def shapes(self) -> list[Patch]:
        """The patches of every page."""
        return [each for each in (*self.patches, *self.strokes, *self.corrections) if isinstance(each, Patch)]

    def with_patches(self, patches: tuple[Patch, ...]) -> "Marks":
        """Thresholds last as long as the object patches that they were set for are all still there."""
        old = {patch for patch in self.patches if not patch.background}
        if old and old <= set(patches):
            return replace(self, patches=patches)
        return replace(self, patches=patches, log10_threshold=None, count_threshold=0)


@dataclass(frozen=True)
class Alteration:
    """How to spoil a photo on purpose, in percent."""

    resolution: int = 25
    brightness: int = 100
    tint: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            checks.integer(name, value, int(name != "tint"), 100)


@dataclass(frozen=True)
class Pin:
    """A result of some `kind`, with all that it was made from, and the `question` that it stands under."""

    id: str
    kind: str
    question: str
    caption: str
    settings: ChromaticitySettings | KMeansSettings
    photos: tuple[str, ...]
    shown: int
    alteration: Alteration
    marks: dict[str, Marks]
    table: tuple[
        tuple[str, ...], ...
    ] = ()  # numbers that need a file which work does not hold, such as scores

    def __post_init__(self) -> None:
        checks.integer("shown", self.shown, 0, len(self.photos) - 1)
        _check_limit("cells in a pinned table", sum(map(len, self.table)), 1000)


@dataclass(frozen=True)
class Page:
    """One page's work. `models`, by method, are those that the shown photo gave when it was saved."""

    settings: Settings
    photos: tuple[str, ...] = ()
    shown: int = 0
    notes: str = ""
    alteration: Alteration = Alteration()
    models: dict[str, Model | Classes] = field(default_factory=dict)
    texts: dict[str, str] = field(
        default_factory=dict
    )  # the report's name, title, date, and answers by question
    pins: tuple[Pin, ...] = ()

    def __post_init__(self) -> None:
        checks.integer("shown", self.shown, 0, max(0, len(self.photos) - 1))
        written = [checks.instance("notes", self.notes, str), *self.texts, *self.texts.values()]
        written += [pin.caption for pin in self.pins]
        _check_limit("characters of text on a page", sum(map(len, written)), MAX_NOTES)
        _check_limit("pins on a page", len(self.pins), MAX_PINS)
        for pin in self.pins:
            checks.instance("A pin's settings", pin.settings, type(self.settings))
        for name, model in self.models.items():
            checks.choice("A model's method", name, self.settings.METHODS)
            checks.instance(f"The model of {name!r}", model, Classes if name == "classes" else Model)

    @property
    def photo(self) -> str:
        return self.photos[self.shown] if self.photos else ""


@dataclass(frozen=True)
class Work:
    """Photos go by `file_digest`. `page` names the one of `pages` that the work was saved on."""

    page: str
    pages: dict[str, Page]
    names: dict[str, str] = field(default_factory=dict)
    marks: dict[str, Marks] = field(default_factory=dict)

    def __post_init__(self) -> None:
        checks.choice("page", self.page, checks.instance("pages", self.pages, dict))
        for name, page in self.pages.items():
            kind = PAGES[checks.choice("A page", name, PAGES)]
            checks.instance("settings", checks.instance("A page", page, Page).settings, kind)
        pinned = [marks for page in self.pages.values() for pin in page.pins for marks in pin.marks.values()]
        patches = [patch for marks in (*self.marks.values(), *pinned) for patch in marks.shapes]
        clicks = sum(len(marks.clicks) for marks in (*self.marks.values(), *pinned))
        corners = [len(patch.points) for patch in patches if patch.shape == "polygon"]
        _check_limit("photos", len(self.names.keys() | self.marks.keys()), MAX_PHOTOS)
        _check_limit("patches and clicks", len(patches) + clicks, MAX_MARKS)
        _check_limit("points in brush strokes", sum(len(patch.points) for patch in patches), MAX_POINTS)
        _check_limit("corners in a polygon", max(corners, default=0), MAX_CORNERS)

    @property
    def settings(self) -> Settings:
        return self.pages[self.page].settings

    @property
    def photo(self) -> str:
        return self.pages[self.page].photo

    @property
    def notes(self) -> str:
        return self.pages[self.page].notes

    @property
    def model(self) -> Model | Classes:
        """The chosen method's model. A spatial method has none, and the page's first stands in for it."""
        models = self.pages[self.page].models
        for name in (self.settings.method, *self.settings.METHODS):
            if name in models:
                return models[name]
        raise InputError("This work has no fitted colors to apply.")

    def mask(self, photo: Photo) -> np.ndarray:
        return self.model.mask(photo)


def _check_limit(what: str, count: int, most: int) -> None:
    if count > most:
        raise InputError(f"Work can hold {most:,} {what}, and this would have {count:,}.")
