"""Saved work of earlier versions. Version 1 held one page and no names."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.chromaticity import Gaussian, Histogram
from segcore.files import documents
from segcore.files.work import PAGES, KMeansSettings, Marks, Page, Work
from segcore.kmeans.solutions import Solutions
from segcore.measuring.regions import Ruler
from segcore.model import Model
from segcore.patches import Patch
from segcore.spaces import rgb_to_lab

# Version 1's rule for skin, in CIELAB and degrees. Its files' masks depend on these, so they never change.
_HUES, _SATURATIONS, _DARKEST = (-30, 88), (0.04, 0.9), 12
_LEAST_REDNESS, _CAST_SHARE = 2.5, 0.3  # a green cast, seen in the greenest cluster, lowers the least
_MOST_YELLOWER = 25  # than the reddest cluster


@dataclass(frozen=True)
class _Marks:
    patches: tuple[dict, ...]  # they had no role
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
        patches = tuple(documents.read(Patch, {"role": ""} | patch) for patch in each.patches)
        fields: dict[str, Any] = {"patches": patches, "skin": {space: each.skin} if each.skin else {}}
        marks[digest] = replace(thresholds, **vars(each) | fields)

    models: dict[str, Any] = {}
    if isinstance(settings, KMeansSettings):
        if old.solutions is not None:
            chosen = old.marks[old.photo].skin.get(old.solutions.k) if old.photo in marks else None
            skin = _skin_by_color(old.solutions.swatches) if chosen is None else chosen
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
    page = Page(settings, tuple(photos), shown, old.notes, models=models)
    return _with_skin_chosen(Work(old.page, {old.page: page}, {}, marks))


def from_version_2(document: dict[str, Any]) -> Work:
    return _with_skin_chosen(documents.read(Work, document))


def _with_skin_chosen(work: Work) -> Work:
    """Skin was suggested by another rule then. The saved clusters become a choice, to keep the mask."""
    page = work.pages.get("kmeans")
    model = page.models.get("kmeans") if page and page.photo else None
    if not (page and isinstance(model, Model) and isinstance(model.fitted, Solutions)):
        return work
    marks, space = work.marks.get(page.photo, Marks()), model.fitted.space
    skin = marks.skin | {space: {model.fitted.k: model.skin} | marks.skin.get(space, {})}
    return replace(work, marks=work.marks | {page.photo: replace(marks, skin=skin)})


def _skin_by_color(colors: np.ndarray) -> tuple[int, ...]:
    """The clusters that version 1 suggested, and did not save, from their (k, 3) sRGB."""
    lightness, a, b = rgb_to_lab(colors).T
    hue, saturation = np.degrees(np.arctan2(b, a)), np.hypot(a, b) / (lightness + 16)
    plausible = (lightness > _DARKEST) & _between(hue, *_HUES) & _between(saturation, *_SATURATIONS)
    if not (plausible & (a > _LEAST_REDNESS + _CAST_SHARE * min(a.min(), 0))).any():
        return ()
    reddest = np.where(plausible, a, 0).argmax()
    alike = (a >= a[reddest] / 2) & (hue < hue[reddest] + _MOST_YELLOWER)
    return tuple(np.flatnonzero(plausible & alike).tolist())


def _between(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return (values > low) & (values < high)
