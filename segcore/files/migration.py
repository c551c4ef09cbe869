"""Saved work of version 1, which held one page and no names."""

from dataclasses import dataclass, replace
from typing import Any

from segcore import checks
from segcore.checks import InputError
from segcore.chromaticity import Gaussian, Histogram
from segcore.files import documents
from segcore.files.work import PAGES, KMeansSettings, Marks, Page, Work
from segcore.kmeans.solutions import Solutions
from segcore.measuring.regions import Ruler
from segcore.model import Model
from segcore.patches import Patch


@dataclass(frozen=True)
class _Marks:
    patches: tuple[Patch, ...]
    skin: dict[int, tuple[int, ...]]
    corrections: tuple[tuple[int, int, bool], ...]
    ruler: Ruler | None
    pixel: tuple[int, int] | None


@dataclass(frozen=True)
class _Thresholds:
    log10_threshold: float | None
    count_threshold: int


@dataclass(frozen=True)
class _Work:
    page: str
    photo: str
    marks: dict[str, _Marks]
    gaussian: Gaussian | None
    histogram: Histogram | None
    solutions: Solutions | None
    notes: str


def from_version_1(document: dict[str, Any]) -> Work:
    old, given = documents.read(_Work, document), document.get("settings")
    if (old.gaussian is None) != (old.histogram is None):
        raise InputError("it has only one of gaussian and histogram.")
    settings = documents.read(PAGES[checks.choice("page", old.page, ("chromaticity", "kmeans"))], given)
    if isinstance(settings, KMeansSettings):
        space, thresholds = settings.space, Marks()
    else:
        space, thresholds = "rgb", Marks(**vars(documents.read(_Thresholds, given)))
    marks = {}
    for digest, each in old.marks.items():
        fields: dict[str, Any] = vars(each) | {"skin": {space: each.skin} if each.skin else {}}
        marks[digest] = replace(thresholds, **fields)

    models: dict[str, Any] = {}
    if isinstance(settings, KMeansSettings):
        if old.solutions is not None:
            chosen = old.marks[old.photo].skin if old.photo in marks else {}
            skin = chosen.get(old.solutions.k, old.solutions.suggested_skin)
            models["kmeans"] = Model(old.solutions, settings.threshold, skin)
    elif old.gaussian and old.histogram:
        log10 = thresholds.log10_threshold
        models["gaussian"] = Model(
            old.gaussian, old.gaussian.default_threshold if log10 is None else 10**log10
        )
        models["histogram"] = Model(old.histogram, thresholds.count_threshold)

    # The marks were written in the order of the page's photos.
    photos = [digest for digest in dict.fromkeys([*marks, old.photo]) if digest]
    shown = photos.index(old.photo) if old.photo else 0
    return Work(
        old.page, {old.page: Page(settings, tuple(photos), shown, old.notes, models=models)}, {}, marks
    )
