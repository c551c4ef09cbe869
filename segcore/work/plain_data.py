"""Between dataclasses and the plain data of JSON, by their type annotations.

A document lists each distinct patch once, under "patches", and names it wherever it is used. So a pin costs
no copy of its strokes.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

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

MAX_BYTES = 20 * 2**20
MAX_VALUES = 1_200_000  # parsed, a value takes up to 40 times the room that it does in the text


def to_json(value: object, default: Callable[[Any], object] | None = None) -> str:
    return json.dumps(value, default=default or _plain, separators=(",", ":"))


def to_document(value: object, **heading: object) -> str:
    """A dataclass's fields after the heading's, and then the table of their patches."""
    names: dict[int, str] = {}
    table: dict[str, str] = {}

    def named(part: object) -> object:
        if not isinstance(part, Patch):
            return _plain(part)
        if id(part) not in names:
            text = to_json(part)
            table[names.setdefault(id(part), hashlib.sha256(text.encode()).hexdigest()[:10])] = text
        return names[id(part)]

    body = to_json(heading | _plain(value), named)
    return body[:-1] + ',"patches":{' + ",".join(f'"{name}":{text}' for name, text in table.items()) + "}}"


def _plain(value: Any) -> Any:
    if isinstance(value, Histogram):
        counts = value.counts
        return {"bins": value.bins, "cells": np.c_[np.argwhere(counts), counts[counts > 0]]}
    if is_dataclass(value):
        kind: Any = Classes if isinstance(value, Classes) else type(value)  # less the marks that taught it
        return {name: getattr(value, name) for name in hints(kind)}
    return value.tolist()


def parse(text: str | bytes) -> Any:
    """JSON of a bounded size, in which no name is given twice."""
    data = text.encode() if isinstance(text, str) else text
    if len(data) > MAX_BYTES or sum(map(data.count, b",[{")) > MAX_VALUES:
        raise InputError(f"It has over {MAX_BYTES // 2**20} MB of text or {MAX_VALUES:,} values, too many.")
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError("It is damaged, or is not saved work.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for name, value in pairs:
        if name in given:
            raise InputError(f"{checks.describe(name)} is given twice.")
        given[name] = value
    return given


def _hints(kind: Any) -> dict[str, Any]:
    """The types of a dataclass's stored fields, which are those that count in comparing it."""
    types = get_type_hints(kind)
    return {each.name: types[each.name] for each in fields(kind) if each.compare}


hints: Callable[[Any], dict[str, Any]] = cache(_hints)


def read[T](kind: type[T], document: Mapping[str, Any]) -> T:
    """What `to_document` was given. Raises `InputError` if anything is missing or out of range."""
    return read_as(kind, document, "The content", read_as(dict[str, Patch], document.get("patches", {})))


def read_as(kind: Any, value: Any, name: str = "A value", patches: dict[Any, Patch] | None = None) -> Any:
    """`patches` holds those read so far, by name or by themselves, so that equal ones are shared."""
    patches = {} if patches is None else patches
    kind = kind.__bound__ if isinstance(kind, TypeVar) else kind
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Union:
        if value is None and NoneType in arguments:
            return None
        return read_as(_likeliest(arguments, value), value, name, patches)
    if origin is dict:
        entries = checks.instance(name, value, dict).items()
        return {key: read_as(arguments[1], item, name, patches) for key, item in entries}
    if origin is tuple:
        items = checks.items(name, value, None if ... in arguments else len(arguments))
        kinds = arguments[:1] * len(items) if ... in arguments else arguments
        return tuple(read_as(each, item, name, patches) for each, item in zip(kinds, items, strict=True))
    if is_dataclass(origin or kind):
        try:
            return _dataclass(origin or kind, value, name, patches)
        except KeyError as error:
            raise InputError(f"{error} is missing.") from error
    if kind is float:
        checks.number(name, value)
        return value
    return checks.integer(name, value, -(2**63), 2**63) if kind is int else checks.instance(name, value, kind)


def _dataclass(kind: Any, value: Any, name: str, patches: dict[Any, Patch]) -> object:
    if kind is Patch and isinstance(value, str):
        return patches[value]
    given = checks.instance(name, value, dict)
    if kind is Patch:  # it checks itself
        patch = Patch(**{each: given[each] for each in hints(Patch)})
        return patches.setdefault(patch, patch)
    if kind in _READERS:
        return _READERS[kind](given)
    # Every field is required: a default in place of a lost one would change the mask.
    return kind(**{each: read_as(hint, given[each], each, patches) for each, hint in hints(kind).items()})


def _likeliest(kinds: tuple[Any, ...], value: object) -> Any:
    """The tuple for a list, and for an object the dataclass with most of its fields."""

    def fit(kind: Any) -> float:
        if not is_dataclass(kind := get_origin(kind) or kind):
            return (kind is tuple) == isinstance(value, list) and not isinstance(value, dict | str)
        names = {"cells"} if kind is Histogram else hints(kind).keys()
        return 0.5 + (len(names & value.keys()) if isinstance(value, dict) else 0)

    return max((kind for kind in kinds if kind is not NoneType), key=fit)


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


def _classes(given: dict[str, Any]) -> Classes:
    listed = checks.items("specimens", given["specimens"])
    specimens = _array("specimens", listed, (-1, 4), 0.0, MAX_PIXELS) if listed else np.empty((0, 4))
    parts = (read_as(hints(Classes)[name], given[name], name) for name in ("taught", "light", "scorer"))
    return Classes(*parts, specimens)  # type: ignore[call-arg]


_READERS: dict[type, Callable[[dict[str, Any]], object]] = {
    Gaussian: _gaussian,
    Histogram: _histogram,
    Solutions: _solutions,
    Scorer: _scorer,
    Light: _light,
    Classes: _classes,
}
