"""Writing and pins. These change no result, so Undo leaves them alone."""

from dataclasses import replace
from typing import Any

from segcore import checks
from segcore.work.document import Pin
from seglab.state.dispatch import action
from seglab.state.state import State


@action()
def set_notes(state: State, page: str, value: str) -> State:
    return state.with_page(page, notes=value)


@action()
def write(state: State, page: str, name: str, value: str) -> State:
    texts = state.work.pages[page].texts | {name: value}
    return state.with_page(page, texts={key: text for key, text in texts.items() if text})


@action()
def pin(
    state: State,
    page: str,
    kind: str,
    table: tuple[tuple[str, ...], ...],
    id: str,
    method: str = "",
    views: tuple[str, ...] = (),
) -> State:
    """`views` names those of the tab's lists of numbers that the figure depends on."""
    now = state.work.pages[checks.choice("page", page, ("chromaticity", "kmeans"))]
    marks = {
        digest: replace(state.marks(digest), class_patches=(), region=None, edits=()) for digest in now.photos
    }
    settings = replace(now.settings, method=method or now.settings.method)
    view = {name: state.numbers(name) for name in views}
    new = Pin(id, kind, "", "", settings, now.photos, now.shown, marks, table, view)
    return state.with_page(page, pins=(*now.pins, new)).with_tab(told="Pinned. Caption it under Hand in.")


@action()
def edit_pin(state: State, page: str, id: str, name: str, value: str) -> State:
    change: dict[str, Any] = {checks.choice("name", name, ("caption", "question")): value}
    pins = (replace(each, **change) if each.id == id else each for each in state.work.pages[page].pins)
    return state.with_page(page, pins=tuple(pins))


@action()
def move_pin(state: State, page: str, id: str, among: tuple[str, ...], by: int) -> State:
    """Change places with the next or the previous of the pins that stand with it."""
    pins = list(state.work.pages[page].pins)
    places = [place for place, each in enumerate(pins) if each.id in among]
    for here, there in zip(places[::by], places[::by][1:], strict=False):
        if pins[here].id == id:
            pins[here], pins[there] = pins[there], pins[here]
            break
    return state.with_page(page, pins=tuple(pins))


@action()
def unpin(state: State, page: str, id: str) -> State:
    return state.with_page(page, pins=tuple(each for each in state.work.pages[page].pins if each.id != id))
