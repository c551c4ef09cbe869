"""The visitor's list of photos, which all pages share."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import TypeVar

from segcore import safe_stem
from segcore.files.work import Pin
from seglab.state import samples
from seglab.state.state import Arrival, State, first_state

T = TypeVar("T")
PINS_OF_BOTH_PHOTOS = ("compare", "cost", "best")


def knows(state: State, digest: str) -> bool:
    return digest in samples.by_digest() or any(photo.digest == digest for photo in state.own_photos())


def distinct_name(name: str, taken: Iterable[str]) -> str:
    """Numbered if need be, so that even the names of its downloads differ from every other photo's."""
    others = [*taken, *(source.name for source in samples.by_digest().values())]
    stems = {safe_stem(other).casefold() for other in others}
    first, number = (name := name[-255:] or "photo"), 1
    while safe_stem(name).casefold() in stems:
        number += 1
        name = f"{safe_stem(first)[:44]} ({number}){PureWindowsPath(first).suffix}"
    return name


def claim(state: State, page: str, slot: int | None) -> State:
    """A later choice for a slot wins over an upload that is still on its way there."""
    arrivals = (replace(a, slot=None) if (a.page, a.slot) == (page, slot) else a for a in state.arrivals)
    return replace(state, arrivals=tuple(arrivals))


def place(state: State, page: str, slot: int, digest: str) -> State:
    now = state.work.pages[page]
    # An exercise's opened models are of its shown photo. The Measure page's are for any.
    keeps_models = page == "measure" or slot != now.shown or digest == now.photo
    photos = (*now.photos[:slot], digest, *now.photos[slot + 1 :])
    return state.with_page(page, photos=photos, models=now.models if keeps_models else {})


def add(state: State, arrival: Arrival, digest: str) -> State:
    """Take in a photo that has been read."""
    page = state.work.pages[arrival.page]
    was_missing = digest in page.photos and state.source(digest).file is None
    if digest not in samples.by_digest():
        names = state.work.names
        name = names.get(digest) or distinct_name(arrival.file.name, names.values())
        state = replace(
            state.with_work(names=names | {digest: name}), files=state.files | {digest: arrival.file.id}
        )
    if arrival.slot is None:
        return state
    if was_missing:  # opened work has a place waiting for it
        return state.with_page(arrival.page, shown=page.photos.index(digest))
    return place(state, arrival.page, arrival.slot, digest)


def remove(state: State, digest: str) -> State:
    def without(table: dict[str, T]) -> dict[str, T]:
        return {key: value for key, value in table.items() if not key.endswith(digest)}

    def shows_it(pin: Pin) -> bool:
        return digest in (pin.photos if pin.kind in PINS_OF_BOTH_PHOTOS else [pin.photos[pin.shown]])

    def freed(pin: Pin) -> Pin:
        photos = tuple(pin.photos[pin.shown] if each == digest else each for each in pin.photos)
        return replace(pin, photos=photos, marks=without(pin.marks))

    for name, page in state.work.pages.items():
        state = state.with_page(name, pins=tuple(freed(pin) for pin in page.pins if not shows_it(pin)))
        for slot, first in enumerate(first_state().work.pages[name].photos):
            state = place(state, name, slot, first) if page.photos[slot] == digest else state
    state = state.with_work(names=without(state.work.names), marks=without(state.work.marks))
    by_photo = "files", "references", "histories", "undone", "view"
    tables = {name: without(getattr(state, name)) for name in by_photo}
    return replace(state, **tables)  # type: ignore[arg-type]
