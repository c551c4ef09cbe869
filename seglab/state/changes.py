"""The difference between two states, small enough to store a hundred of."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from segcore import Marks, Page, Work
from segcore.work import plain_data
from segcore.work.settings import PAGES

_BY_FIELD = (Work, Page, Marks, *PAGES.values())
_BY_KEY = ("files", "references", "pages", "names", "marks")
_SPLICED = ("patches", "class_patches", "edits", "corrections", "photos")


@dataclass(frozen=True)
class Change:
    """`value`, as plain data, goes at `path`, or over a `span` of the list there. None drops a dict's key."""

    path: tuple[str, ...]
    value: object
    span: tuple[int, int] | None = None

    @property
    def file_id(self) -> str:
        """Of a file that this would bring back."""
        is_file = self.path[:1] in (("files",), ("references",)) and isinstance(self.value, dict)
        return str(self.value.get("id", "")) if is_file and isinstance(self.value, dict) else ""

    @property
    def text(self) -> str:
        return plain_data.to_json(self)


def between(old: Any, new: Any, path: tuple[str, ...]) -> Iterator[Change]:
    """The changes that make `new` of `old`, which both lie at `path`."""
    if old is new:
        return
    if isinstance(old, _BY_FIELD) and type(old) is type(new):
        for name in plain_data.hints(type(old)):
            yield from between(getattr(old, name), getattr(new, name), (*path, name))
    elif path[-1] in _BY_KEY:
        for key in old | new:
            yield from between(old.get(key), new.get(key), (*path, key))
    elif old != new and path[-1] in _SPLICED:
        start = _shared(old, new)
        end = _shared(old[start:][::-1], new[start:][::-1])
        yield Change(path, _plain(new[start : len(new) - end]), (start, len(old) - end))
    elif old != new:
        yield Change(path, _plain(new))


def _shared(one: Sequence[object], other: Sequence[object]) -> int:
    pairs = list(zip(one, other, strict=False))
    return next((index for index, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _plain(value: object) -> object:
    return json.loads(plain_data.to_json(value))


def applied(value: Any, changes: Sequence[Change], kind: Any = None, depth: int = 0) -> Any:
    """Each dataclass takes all of its changes at once, since it may not be valid halfway."""
    for change in (change for change in changes if len(change.path) == depth):
        given: Any = change.value
        if kind is Marks and given:  # a step may be older than some of its fields
            given = json.loads(plain_data.to_json(Marks())) | given
        new = None if given is None else plain_data.read_as(kind, given)
        return value[: change.span[0]] + new + value[change.span[1] :] if change.span else new
    groups: dict[str, list[Change]] = {}
    for change in changes:
        groups.setdefault(change.path[depth], []).append(change)
    if isinstance(value, dict):
        new = {key: applied(value.get(key), own, get_args(kind)[1], depth + 1) for key, own in groups.items()}
        return {key: item for key, item in (value | new).items() if item is not None}
    hints = plain_data.hints(type(value))
    return replace(
        value,
        **{name: applied(getattr(value, name), own, hints[name], depth + 1) for name, own in groups.items()},
    )
