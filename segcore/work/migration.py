"""One chain of steps that brings a work of any version up to date, in a file or in a browser.

A step changes plain data in place and uses no class of today's, so that it stays right when those change.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.spaces import out_of_space, rgb_to_lab

Plain = dict[str, Any]


def _each_page(work: Plain, name: str) -> list[Plain]:
    """The page and its pins, which each have settings."""
    page = work["pages"].get(name)
    return [page, *page["pins"]] if page else []


def _version_2(work: Plain) -> None:
    """Version 1 held one page, no names, and the thresholds among the settings."""
    settings, photo = work.pop("settings"), work.pop("photo")
    models: Plain = {}
    thresholds = {"log10_threshold": None, "count_threshold": 0}
    if work["page"] == "chromaticity":
        thresholds = {name: settings.pop(name) for name in thresholds}
        if (gaussian := work["gaussian"]) or work["histogram"]:
            log10, default = thresholds["log10_threshold"], 0.0027 / (2 * np.pi * np.prod(gaussian["std"]))
            models["gaussian"] = gaussian, float(default) if log10 is None else 10.0**log10, []
            models["histogram"] = work["histogram"], thresholds["count_threshold"], []
    elif solutions := work["solutions"]:
        chosen = work["marks"].get(photo, {"skin": {}})["skin"].get(str(len(solutions["centroids"][0])))
        models["kmeans"] = (
            solutions,
            settings["threshold"],
            _skin_by_color(solutions) if chosen is None else chosen,
        )
    for marks in work["marks"].values():
        marks["patches"] = [patch | {"role": ""} for patch in marks["patches"]]
        marks["skin"] = {settings.get("space", "rgb"): marks["skin"]} if marks["skin"] else {}
        marks.update(thresholds, min_area=None, strokes=[])
    photos = [digest for digest in dict.fromkeys([*work["marks"], photo]) if digest]  # in the page's order
    page = {"settings": settings, "photos": photos, "shown": photos.index(photo) if photo else 0}
    page |= {"notes": work["notes"], "texts": {}, "pins": [], "alteration": _NO_ALTERATION}
    page["models"] = {
        n: dict(zip(("fitted", "threshold", "skin"), m, strict=True)) for n, m in models.items()
    }
    work.update(pages={work["page"]: page}, names={})


_NO_ALTERATION = {"resolution": 25, "brightness": 100, "tint": 0}


def _skin_by_color(solutions: Plain) -> list[int]:
    """The clusters that version 1 suggested, and did not save. Its limits are in CIELAB and degrees."""
    colors = out_of_space(np.array(solutions["centroids"][0], float), solutions["space"])
    lightness, a, b = rgb_to_lab(colors).T
    hue, saturation = np.degrees(np.arctan2(b, a)), np.hypot(a, b) / (lightness + 16)
    plausible = (lightness > 12) & (hue > -30) & (hue < 88) & (saturation > 0.04) & (saturation < 0.9)
    if not (plausible & (a > 2.5 + 0.3 * min(a.min(), 0))).any():  # a green cast lowers the least redness
        return []
    reddest = np.where(plausible, a, 0).argmax()
    return np.flatnonzero(plausible & (a >= a[reddest] / 2) & (hue < hue[reddest] + 25)).tolist()


def _version_3(work: Plain) -> None:
    """Skin was suggested by color alone. The saved clusters become a choice, to keep the mask."""
    for page in _each_page(work, "kmeans")[:1]:
        if page["photos"] and (model := page["models"].get("kmeans")):
            blank: Plain = {
                "patches": [],
                "log10_threshold": None,
                "count_threshold": 0,
                "skin": {},
                "strokes": [],
            }
            blank |= {"corrections": [], "ruler": None, "pixel": None, "min_area": None}
            skin = work["marks"].setdefault(page["photos"][page["shown"]], blank)["skin"]
            k = str(len(model["fitted"]["centroids"][0]))
            skin.setdefault(model["fitted"]["space"], {}).setdefault(k, model["skin"])


def method_id_4(page: str, name: str) -> str:
    best = "cut_out" if page == "chromaticity" else "find_skin"
    ids = {"best": best, "cut-out": "cut_out", "skin finder": "find_skin", "own clusters": "kmeans_anew"}
    return ids.get(name, name)


def _version_4(work: Plain) -> None:
    """Methods have one id each, marks say what was meant, and Hand in has choices of its own."""
    clustering = {"runs": 100, "seed": 0, "align": "sort"}
    for page in _each_page(work, "kmeans")[:1]:
        clustering = {name: page["settings"][name] for name in clustering}
        if page["alteration"] != _NO_ALTERATION and len(page["pins"]) < 40:  # the report's figure followed it
            pin = {name: page[name] for name in ("photos", "shown", "alteration")}
            pin["marks"] = {d: dict(work["marks"][d]) for d in page["photos"] if d in work["marks"]}
            pin |= {"id": "what if", "kind": "what if", "question": "", "caption": "", "table": []}
            page["pins"].append(pin | {"settings": dict(page["settings"])})
    for name in work["pages"]:
        for part in _each_page(work, name):
            settings = part["settings"]
            settings["method"] = method_id_4(name, settings["method"])
            if name == "kmeans":
                settings.update(hand_in_photo=min(part["shown"], 1), hand_in_k=settings["k"])
            if "kind" in part:
                part["kind"] = method_id_4(name, part["kind"])
                for marks in part["marks"].values():
                    _marks_4(marks, {key: settings.get(key, value) for key, value in clustering.items()}, {})
    measures = _each_page(work, "measure")
    asked = (
        measures[0]["settings"] if measures else {"classes": [""] * 3, "measured": [2], "answer": "percent"}
    )
    for marks in work["marks"].values():
        _marks_4(marks, clustering, asked)
    for page in measures:
        _study_4(page["settings"], work["marks"])
        for model in page["models"].values():
            model.update({"specimens": []} if "taught" in model else {})
    work["title"] = ""


def scale_4(ruler: Plain | None, line: list[Any] | None = None) -> Plain:
    """A DPI was a ruler of one inch, which lay above the photo."""
    scale: Plain = {"kind": "ruler", "amount": None, "unit": "mm", "line": line, "shape": [1, 1], "card": 1}
    if ruler and list(ruler["start"]) == [0, -1]:
        return scale | {"kind": "dpi", "amount": ruler["end"][0], "unit": ruler["unit"]}
    if ruler:
        return scale | {
            "amount": ruler["length"],
            "unit": ruler["unit"],
            "line": [ruler["start"], ruler["end"]],
        }
    return scale


def _study_4(settings: Plain, marks: Plain) -> None:
    """The scale that was set last served the other photos, and so becomes the study's."""
    own, shape = marks.get(settings.pop("scale_photo"), {}), settings.pop("scale_shape")
    settings["scale"] = own["scale"] | {"shape": shape} if own.get("scale") else scale_4(None)
    own["scale"] = None
    settings.update(region={"patches": [], "shape": None}, min_area=0, wholes=False, alike=None)


def strokes_4(strokes: list[Plain], asked: Plain) -> Plain:
    """The Measure page's patches were one list, and an edit was to whatever was `asked` last."""
    strokes = [patch | {"background": False} for patch in strokes]
    marks: Plain = {}
    listed = [f"class {number}" for number in range(len(asked.get("classes", ())))]
    marks["class_patches"] = [patch for patch in strokes if patch["role"] in listed]
    regions = [patch for patch in strokes if patch["role"] == "region"]
    marks["region"] = {"patches": regions, "shape": None} if regions else None
    parted = asked.get("answer") != "percent" if asked.get("split") is None else asked["split"]
    on = {
        "classes": sorted(asked.get("measured", ())) if asked.get("method", "classes") == "classes" else [1]
    }
    edits = (patch for patch in strokes if patch["role"] in ("split", "join", "remove"))
    marks["edits"] = [on | {"patch": patch, "parted": parted} for patch in edits]
    return marks


def _marks_4(marks: Plain, clustering: Plain, asked: Plain) -> None:
    marks["patches"] = [patch for patch in marks["patches"] if not patch["role"]]
    marks.update(strokes_4(marks.pop("strokes"), asked))
    marks["scale"] = scale_4(ruler) if (ruler := marks.pop("ruler")) else None
    log10, objects = marks.pop("log10_threshold"), [p for p in marks["patches"] if not p["background"]]
    marks["tolerance"] = (
        {"log10_density": log10, "patches": objects} if objects and log10 is not None else None
    )
    marks["skin"] = [
        {"k": int(k), "clustering": clustering | {"k": int(k), "space": space}, "clusters": clusters}
        for space, choices in marks["skin"].items()
        for k, clusters in choices.items()
    ]


def _version_5(work: Plain) -> None:
    """A teacher can set the questions, and a pin keeps how its view was set, What if's too."""
    for page in work["pages"].values():
        page["questions"] = None
        del page["alteration"]
        for pin in page["pins"]:
            trial = [pin["alteration"][name] for name in _NO_ALTERATION]
            pin["view"] = {"trial": trial} if pin["kind"] == "what if" else {}
            del pin["alteration"]


_STEPS: list[Callable[[Plain], None]] = [_version_2, _version_3, _version_4, _version_5]
VERSION = 1 + len(_STEPS)


def checked_version(version: object) -> int:
    if (number := checks.integer("Its version", version, 1)) > VERSION:
        raise InputError(
            f"It was saved by a newer release (format {number}; this one reads up to {VERSION}). "
            "Update the app to open it."
        )
    return number


@contextmanager
def expecting_damage() -> Iterator[None]:
    """Around work on plain data that nothing has checked yet."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{error} is missing.") from error
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError, IndexError, ArithmeticError) as error:
        raise InputError("It is damaged.") from error


def up_to_date(work: Plain, version: int) -> Plain:
    with expecting_damage(), np.errstate(all="raise"):
        for step in _STEPS[version - 1 :]:
            step(work)
    return work
