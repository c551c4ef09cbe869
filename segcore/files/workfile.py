"""The saved-work file: small, versioned JSON. docs/saved-work.md defines the format."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.chromaticity import MAX_BINS, SIGMA_FLOOR, Gaussian, Histogram
from segcore.files.work import ChromaticitySettings, KMeansSettings, Marks, Work
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import MAX_RUNS
from segcore.kmeans.solutions import Solutions
from segcore.measuring.regions import Ruler
from segcore.patches import Patch
from segcore.photo import MAX_PIXELS
from segcore.spaces import SPACES

FORMAT = "seglab-work"
VERSION = 1
MAX_BYTES = 20 * 2**20
_PAGES: dict[str, Any] = {"chromaticity": ChromaticitySettings, "kmeans": KMeansSettings}


def save_work(work: Work) -> bytes:
    work = checks.instance("work", work, Work)
    page = next(name for name, kind in _PAGES.items() if isinstance(work.settings, kind))
    fields = asdict(work)
    if work.histogram is not None:
        counts = work.histogram.counts
        fields["histogram"] = {"bins": len(counts), "cells": np.c_[np.argwhere(counts), counts[counts > 0]]}
    document = {"format": FORMAT, "version": VERSION, "page": page, **fields}
    return json.dumps(document, default=lambda array: array.tolist()).encode()


def open_work(data: bytes) -> Work:
    """Read and check the bytes of a saved file. Raises `InputError` if it is damaged, or newer than us."""
    if len(checks.instance("data", data, bytes)) > MAX_BYTES:
        raise InputError(f"This file is over {MAX_BYTES // 2**20} MB, too large to be saved work.")
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This file is damaged, or is not saved work: {error}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This file is not saved work. Choose a file that this app's Save work button made.")
    if checks.integer("The file's version", document.get("version"), 1) > VERSION:
        raise InputError(
            f"This work was saved by a newer release (format {document['version']}; this one reads up to "
            f"{VERSION}). Update the app to open it."
        )
    try:
        return _work(document)
    except KeyError as error:
        raise InputError(f"This saved work is damaged: {error} is missing.") from error
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(f"This saved work is damaged: {error}") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"{checks.describe(name)} is given twice.")
        fields[name] = value
    return fields


def _work(document: dict[str, Any]) -> Work:
    kind = _PAGES[checks.choice("page", document["page"], _PAGES)]
    gaussian, histogram, solutions = (document[name] for name in ("gaussian", "histogram", "solutions"))
    if (gaussian is None) != (histogram is None):
        raise InputError("it has only one of gaussian and histogram.")
    return Work(
        settings=_complete(kind, document["settings"]),
        photo=document["photo"],
        marks={digest: _marks(marks) for digest, marks in document["marks"].items()},
        gaussian=None if gaussian is None else _gaussian(gaussian),
        histogram=None if histogram is None else _histogram(histogram),
        solutions=None if solutions is None else _solutions(solutions),
        notes=document["notes"],
    )


def _complete(kind: Any, fields: dict[str, Any]) -> Any:
    """Build a dataclass from all of its fields: a default in place of a lost one would change the mask."""
    return kind(**{name: fields[name] for name in kind.__dataclass_fields__})


def _marks(fields: dict[str, Any]) -> Marks:
    skin = {}
    for name, chosen in fields["skin"].items():
        k = checks.integer("k", int(name), 2, MAX_K)
        skin[k] = tuple(checks.integer("A skin cluster", i, 0, k - 1) for i in checks.items("skin", chosen))
    return Marks(
        patches=tuple(_complete(Patch, patch) for patch in checks.items("patches", fields["patches"])),
        skin=skin,
        corrections=tuple(
            (*_pixel(row, column), checks.flag("is_skin", is_skin))
            for row, column, is_skin in checks.items("corrections", fields["corrections"])
        ),
        ruler=None if fields["ruler"] is None else _complete(Ruler, fields["ruler"]),
        pixel=None if fields["pixel"] is None else _pixel(*fields["pixel"]),
    )


def _pixel(row: Any, column: Any) -> tuple[int, int]:
    return checks.integer("row", row, 0, MAX_PIXELS), checks.integer("column", column, 0, MAX_PIXELS)


def _array(name: str, value: Any, shape: tuple[int, ...], low: float, high: float) -> np.ndarray:
    """Numbers in a range, whole if `low` is an int. A side of -1 may have any length but 0."""
    array = np.array(value)
    fits = array.ndim == len(shape) and all(n in (-1, m) for n, m in zip(shape, array.shape, strict=True))
    kinds = "i" if isinstance(low, int) else "if"
    if not (fits and array.size and array.dtype.kind in kinds and low <= array.min() <= array.max() <= high):
        raise InputError(f"{name} cannot be {checks.describe(value)}.")
    return array.astype(type(low))


def _gaussian(fields: dict[str, Any]) -> Gaussian:
    return Gaussian(
        _array("mean", fields["mean"], (2,), 0.0, 1),
        _array("std", fields["std"], (2,), SIGMA_FLOOR, 1),
        checks.integer("pixels", fields["pixels"], 1, MAX_PIXELS),
    )


def _histogram(fields: dict[str, Any]) -> Histogram:
    bins = checks.integer("bins", fields["bins"], 2, MAX_BINS)
    cells = _array("cells", fields["cells"], (-1, 3), 0, MAX_PIXELS)
    counts = np.zeros((bins, bins), np.int64)
    counts[tuple(_array("cells", cells[:, :2], (-1, 2), 0, bins - 1).T)] = cells[:, 2]
    return Histogram(counts)


def _solutions(fields: dict[str, Any]) -> Solutions:
    counts = _array("counts", fields["counts"], (-1,), 1, MAX_RUNS)
    checks.integer("The number of runs", counts.sum(), 1, MAX_RUNS)
    centroids = _array("centroids", fields["centroids"], (len(counts), -1, 3), 0.0, 255)
    k = checks.integer("k", centroids.shape[1], 2, MAX_K)
    precedence = _array("precedence", fields["precedence"], (len(counts), k), 0, k - 1)
    if (np.sort(precedence) != np.arange(k)).any():
        raise InputError("precedence must list each cluster once.")
    return Solutions(checks.choice("space", fields["space"], SPACES), centroids, precedence, counts)
