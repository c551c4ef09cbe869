"""The input gate: public functions validate here, with messages that quote the bad value."""

import math
import reprlib
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and what to do."""


def describe(value: object) -> str:
    """A short quotation of any value."""
    if isinstance(value, np.ndarray):
        return f"a {value.dtype} array of shape {value.shape}"
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)


def instance[T](name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a {kind.__name__}, got {describe(value)}.")
    return value


def function[T](name: str, value: T) -> T:
    if not callable(value):
        raise InputError(f"{name} must be a function, got {describe(value)}.")
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, got {describe(value)}.")
    return bool(value)


def integer(name: str, value: Any, low: int, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number{_span(low, high)}, got {describe(value)}.")
    return int(value)


def number(name: str, value: Any, low: float = -1e300, high: float = 1e300) -> float:
    """A finite number in a closed range."""
    given: Any = value
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= given <= high:
        raise InputError(f"{name} must be a number{_span(low, high)}, got {describe(value)}.")
    return float(value)


def limit(what: str, count: int, most: int) -> None:
    if count > most:
        raise InputError(f"Work can hold {most:,} {what}, and this would have {count:,}.")


def choice(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise InputError(f"{name} must be one of {', '.join(map(repr, options))}, got {describe(value)}.")
    return value


def items(name: str, value: Any, length: int | None = None) -> list[Any]:
    """Any list-like value, as a list."""
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    if not is_array and not isinstance(value, list | tuple | set | frozenset | range):
        raise InputError(f"{name} must be a list, got {describe(value)}.")
    if length is not None and len(value) != length:
        raise InputError(f"{name} must have {length} items, got {describe(value)}.")
    return list(value)


def mask(name: str, value: object, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """A two-dimensional bool array, of this shape if one is given."""
    if (
        not isinstance(value, np.ndarray)
        or value.dtype != np.bool_
        or value.ndim != 2
        or value.shape != (shape or value.shape)
    ):
        raise InputError(f"{name} must be a bool array of shape {shape or '(h, w)'}, got {describe(value)}.")
    return value


def colors(name: str, value: object) -> np.ndarray:
    """A uint8 array of shape (n, 3)."""
    if not isinstance(value, np.ndarray) or value.dtype != np.uint8 or value.shape[1:] != (3,):
        raise InputError(f"{name} must be a uint8 array of shape (n, 3), got {describe(value)}.")
    return value


def _span(low: float, high: float) -> str:
    if high < 1e300:
        return f" from {low:,} to {high:,}"
    return f" of at least {low:,}" if low > -1e300 else ""
