"""Between dataclasses and JSON, by their type annotations."""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.chromaticity import MAX_BINS, SIGMA_FLOOR, Gaussian, Histogram
from segcore.classes.labelling import MAX_CLASSES, Classes
from segcore.classes.light import Light
from segcore.classes.scorer import Scorer
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import MAX_RUNS
from segcore.kmeans.solutions import Solutions
from segcore.patches import Patch
from segcore.photo import MAX_PIXELS
from segcore.spaces import SPACES

T = TypeVar("T")


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"))


def _plain(value: Any) -> object:
    if isinstance(value, Histogram):
        counts = value.counts
        return {"bins": value.bins, "cells": np.c_[np.argwhere(counts), counts[counts > 0]]}
    if is_dataclass(value):
        kind: Any = Classes if isinstance(value, Classes) else value  # without the marks that taught it
        return {field.name: getattr(value, field.name) for field in fields(kind)}
    return value.tolist()


def read(kind: type[T], document: object) -> T:
    """Build a value from parsed JSON. Raises `InputError` if anything is missing or out of range."""
    try:
        return read_as(kind, document, "The content")
    except KeyError as error:
        raise InputError(f"{error} is missing.") from error


def read_as(kind: Any, value: Any, name: str) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        if value is None and NoneType in arguments:
            return None
        return read_as(_likeliest(arguments, value), value, name)
    if origin is dict:
        entries = checks.instance(name, value, dict).items()
        return {_key(arguments[0], key): read_as(arguments[1], item, name) for key, item in entries}
    if origin is tuple:
        items = checks.items(name, value, None if ... in arguments else len(arguments))
        kinds = arguments[:1] * len(items) if ... in arguments else arguments
        return tuple(read_as(each, item, name) for each, item in zip(kinds, items, strict=True))
    if isinstance(kind, type) and is_dataclass(kind):
        given = checks.instance(name, value, dict)
        if kind in _READERS:
            return _READERS[kind](given)
        # Every field is required: a default in place of a lost one would change the mask.
        return kind(**{field: read_as(hint, given[field], field) for field, hint in _hints(kind).items()})
    if kind is float:
        checks.number(name, value)
        return value
    return checks.integer(name, value, -(2**63), 2**63) if kind is int else checks.instance(name, value, kind)


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _likeliest(kinds: tuple[Any, ...], value: object) -> Any:
    """The tuple for a list, and of several dataclasses the one with most of these fields."""
    kinds = tuple(kind for kind in kinds if kind is not NoneType)
    kinds = tuple(kind for kind in kinds if (get_origin(kind) is tuple) == isinstance(value, list)) or kinds
    if len(kinds) == 1:
        return kinds[0]
    names = set(value) if isinstance(value, dict) else set()
    return max(kinds, key=lambda kind: len(names & ({"cells"} if kind is Histogram else _hints(kind).keys())))


def _key(kind: type, key: str) -> object:
    return read_as(kind, int(key) if kind is int and key[:18].isdecimal() else key, "A key")


def _array(name: str, value: Any, shape: tuple[int, ...], low: float, high: float) -> np.ndarray:
    """Numbers in a range, whole if `low` is an int. A side of -1 may have any length but 0."""
    try:
        array = np.array(value)
    except ValueError:  # its rows differ in length
        array = np.empty(0)
    fits = array.ndim == len(shape) and all(n in (-1, m) for n, m in zip(shape, array.shape, strict=True))
    kinds = "i" if isinstance(low, int) else "if"
    if not (fits and array.size and array.dtype.kind in kinds and low <= array.min() <= array.max() <= high):
        raise InputError(f"{name} cannot be {checks.describe(value)}.")
    return array.astype(type(low))


def _gaussian(given: dict[str, Any]) -> Gaussian:
    return Gaussian(
        _array("mean", given["mean"], (2,), 0.0, 1),
        _array("std", given["std"], (2,), SIGMA_FLOOR, 1),
        checks.integer("pixels", given["pixels"], 1, MAX_PIXELS),
    )


def _histogram(given: dict[str, Any]) -> Histogram:
    bins = checks.integer("bins", given["bins"], 2, MAX_BINS)
    cells = _array("cells", given["cells"], (-1, 3), 0, MAX_PIXELS)
    counts = np.zeros((bins, bins), np.int64)
    counts[tuple(_array("cells", cells[:, :2], (-1, 2), 0, bins - 1).T)] = cells[:, 2]
    checks.integer("The histogram's total", counts.sum(), 1)
    return Histogram(counts)


def _solutions(given: dict[str, Any]) -> Solutions:
    counts = _array("counts", given["counts"], (-1,), 1, MAX_RUNS)
    checks.integer("The number of runs", counts.sum(), 1, MAX_RUNS)
    centroids = _array("centroids", given["centroids"], (len(counts), -1, 3), 0.0, 255)
    k = checks.integer("k", centroids.shape[1], 2, MAX_K)
    precedence = _array("precedence", given["precedence"], (len(counts), k), 0, k - 1)
    if (np.sort(precedence) != np.arange(k)).any():
        raise InputError("precedence must list each cluster once.")
    return Solutions(checks.choice("space", given["space"], SPACES), centroids, precedence, counts)


def _scorer(given: dict[str, Any]) -> Scorer:
    centers = _array("centers", given["centers"], (-1, 3), -100.0, 100)
    checks.integer("The number of centers", len(centers), 1, 200)
    return Scorer(centers, _array("weights", given["weights"], (-1, 4 + len(centers)), -1e4, 1e4))


def _light(given: dict[str, Any]) -> Light:
    main = tuple(_array("main", given["main"], (-1,), 0, MAX_CLASSES - 1).tolist())
    checks.integer("The number of main classes", len(main), 1, MAX_CLASSES)
    usual = _array("usual", given["usual"], (len(main), 3), -100.0, 100)
    return Light(read_as(Scorer, given["rough"], "rough"), main, usual)


def _patch(given: dict[str, Any]) -> Patch:
    """It checks itself."""
    return Patch(**{field: given[field] for field in _hints(Patch)})


_READERS: dict[type, Callable[[dict[str, Any]], object]] = {
    Gaussian: _gaussian,
    Histogram: _histogram,
    Solutions: _solutions,
    Scorer: _scorer,
    Light: _light,
    Patch: _patch,
}
