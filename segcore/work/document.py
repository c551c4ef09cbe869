"""A user's work on all pages: settings, marks on photos, writing, pins and fitted models.

These are values. To change one, make a new one with `dataclasses.replace`, which checks it again.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.classes.labelling import Classes, likeness
from segcore.io.reading import read_photo
from segcore.measuring.measurement import class_marks
from segcore.model import Model
from segcore.patches import Patch
from segcore.photo import Photo, PhotoLike, as_photo
from segcore.work.marks import Contour, Marks
from segcore.work.methods import CLASSES, METHODS, Method, methods_of, run_anew
from segcore.work.settings import PAGES, ChromaticitySettings, KMeansSettings, Settings

Classifier = Classes | Model | Method
# Far beyond what a hand draws, and small enough for a browser to store and for a server to share.
MAX_PHOTOS, MAX_MARKS, MAX_POINTS, MAX_CORNERS, MAX_NOTES, MAX_PINS = 500, 2_000, 100_000, 100, 200_000, 40
MAX_TITLE, MAX_QUESTIONS = 80, 30


@dataclass(frozen=True)
class Question:
    """One with the `id` of an exercise's own question gets that one's figures."""

    id: str
    title: str
    text: str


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
    marks: dict[str, Marks]
    table: tuple[tuple[str, ...], ...] = ()  # numbers that need a file which work does not hold
    view: dict[str, tuple[float, ...]] = field(default_factory=dict)  # such as the place of a shadow

    def __post_init__(self) -> None:
        checks.integer("shown", self.shown, 0, len(self.photos) - 1)
        checks.limit("cells in a pinned table", sum(map(len, self.table)), 1000)
        checks.limit("numbers in a pinned view", sum(1 + len(each) for each in self.view.values()), 200)
        _check_marks(self.marks.values())


@dataclass(frozen=True)
class Page[S: Settings]:
    """One page's work. `models`, by method, are those that it had fitted when it was saved."""

    settings: S
    photos: tuple[str, ...] = ()
    shown: int = 0
    notes: str = ""
    models: dict[str, Model | Classes] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # the report's heading, and answers by question
    pins: tuple[Pin, ...] = ()
    questions: tuple[Question, ...] | None = None  # None takes the exercise's own

    def __post_init__(self) -> None:
        names = [name for name, kind in PAGES.items() if isinstance(self.settings, kind)]
        if not names:
            raise InputError(f"settings must be a page's settings, got {checks.describe(self.settings)}.")
        checks.integer("shown", self.shown, 0, max(0, len(self.photos) - 1))
        written = [checks.instance("notes", self.notes, str), *self.texts, *self.texts.values()]
        written += [pin.caption for pin in self.pins]
        written += [text for question in self.questions or () for text in vars(question).values()]
        checks.limit("questions on a page", len(self.questions or ()), MAX_QUESTIONS)
        checks.limit("characters of text on a page", sum(map(len, written)), MAX_NOTES)
        checks.limit("pins on a page", len(self.pins), MAX_PINS)
        for settings in (self.settings, *(pin.settings for pin in self.pins)):
            checks.instance("A pin's settings", settings, type(self.settings))
            checks.choice("method", settings.method, methods_of(*names))
        for name, model in self.models.items():
            checks.choice("A model's method", name, methods_of(*names))
            checks.instance(f"The model of {name!r}", model, Classes if name == CLASSES else Model)

    @property
    def photo(self) -> str:
        return self.photos[self.shown] if self.photos else ""


@dataclass(frozen=True)
class Work:
    """Photos go by the `file_digest` of their originals. `page` names the one that the work was saved on."""

    page: str
    pages: dict[str, Page[Any]]
    names: dict[str, str] = field(default_factory=dict)
    marks: dict[str, Marks] = field(default_factory=dict)
    title: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict, compare=False, repr=False)  # stored apart

    def __post_init__(self) -> None:
        checks.choice("page", self.page, checks.instance("pages", self.pages, dict))
        for name, page in self.pages.items():
            kind = PAGES[checks.choice("A page", name, PAGES)]
            checks.instance("settings", checks.instance("A page", page, Page).settings, kind)
        checks.limit("photos", len(self.names.keys() | self.marks.keys()), MAX_PHOTOS)
        checks.limit("characters in a title", len(checks.instance("title", self.title, str)), MAX_TITLE)
        _check_marks(self.marks.values())
        regions = [
            each.region
            for each in (*self.marks.values(), *(p.settings for p in self.pages.values()))
            if hasattr(each, "region")
        ]
        _check_patches([patch for region in regions if region for patch in region.patches])
        pinned = (marks for page in self.pages.values() for pin in page.pins for marks in pin.marks.values())
        shared = {
            id(patch): patch for marks in (*self.marks.values(), *pinned) for patch in marks.all_patches
        }
        _check_patches(list(shared.values()))

    def __repr__(self) -> str:
        return f"<Work {self.title!r} on {self.page}, photos = {len(self.names)}>"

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
        """The chosen method's."""
        name, models = self.settings.method, self.pages[self.page].models
        if name in models:
            return models[name]
        if method := run_anew(name):
            raise InputError(f"The chosen method, {method.title}, has no model. Use work.mask(photo).")
        if name == CLASSES:
            raise InputError("This work has been taught nothing yet. Draw patches on at least two classes.")
        raise InputError(f"This work has no fitted colors for its chosen method, {METHODS[name].title}.")

    def classifier(self, digest: str) -> Classifier:
        """What the chosen method applies to one photo. No other method ever stands in."""
        if method := run_anew(self.settings.method):
            settings = self.pages[method.page].settings if method.page in self.pages else PAGES[method.page]()
            return method.of(settings, self.marks.get(digest, Marks()))
        return self.model

    def mask(self, photo: PhotoLike, *, digest: str | None = None) -> np.ndarray:
        """Bool (h, w): all that is not background, by the chosen method and any marks on this photo.

        A photo that the work holds is known by its pixels. One that it only names needs its `digest`.
        """
        photo = as_photo(photo)
        if digest is None:
            digest = self._by_likeness.get(likeness(photo), "")
            if not digest and run_anew(self.settings.method) and self._has_unknown_photos():
                raise InputError(
                    "This work has marks on photos that it does not hold, and this may be one of them. "
                    "Pass digest=segcore.file_digest(path)."
                )
        return classify(self.classifier(digest), photo, self.marks.get(digest, Marks()))[0] > 0

    def _has_unknown_photos(self) -> bool:
        """Whether the chosen method depends on the marks of a photo whose pixels are not here."""

        def method_for(digest: str) -> Classifier | None:
            with suppress(InputError):
                return self.classifier(digest)
            return None

        return any(method_for(each) != method_for("") for each in self.marks.keys() - self.files.keys())

    @cached_property
    def _by_likeness(self) -> dict[bytes, str]:
        marked = (digest for digest in self.files if digest in self.marks)
        return {likeness(read_photo(self.files[digest])): digest for digest in marked}


def classify(classifier: Classifier, photo: Photo, marks: Marks) -> tuple[np.ndarray, float | None]:
    """uint8 (h, w) classes, and the doubt if the classifier has a measure of it."""
    if isinstance(classifier, Classes):
        own = class_marks(marks.class_patches, photo.shape) if marks.class_patches else None
        return classifier.labels_and_doubt(photo, own)
    return classifier.mask(photo).view(np.uint8), None


def _check_marks(marks: Iterable[Marks]) -> None:
    marks = list(marks)
    _check_patches([patch for each in marks for patch in each.all_patches], sum(len(m.clicks) for m in marks))
    for each in marks:
        if isinstance(each.tolerance, Contour):
            _check_patches(list(each.tolerance.patches))


def _check_patches(patches: list[Patch], clicks: int = 0) -> None:
    corners = [len(patch.points) for patch in patches if patch.shape == "polygon"]
    checks.limit("patches and clicks", len(patches) + clicks, MAX_MARKS)
    checks.limit("points in brush strokes", sum(len(patch.points) for patch in patches), MAX_POINTS)
    checks.limit("corners in a polygon", max(corners, default=0), MAX_CORNERS)
