"""Writing, questions and pins. These change no result, so Undo leaves them alone."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import Any

from segcore import checks
from segcore.work.document import Pin, Question
from seglab.state.dispatch import action
from seglab.state.state import State

Questions = tuple[Question, ...]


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


def _moved[T: (Pin, Question)](
    items: tuple[T, ...], id: str, among: Collection[str], by: int
) -> tuple[T, ...]:
    """With one in the place of the next or the previous of those that stand with it."""
    moved, places = list(items), [place for place, each in enumerate(items) if each.id in among]
    for here, there in pairwise(places[::-1] if by < 0 else places):
        if items[here].id == id:
            moved[here], moved[there] = items[there], items[here]
    return tuple(moved)


@action()
def move_pin(state: State, page: str, id: str, among: tuple[str, ...], by: int) -> State:
    return state.with_page(page, pins=_moved(state.work.pages[page].pins, id, among, by))


@action()
def unpin(state: State, page: str, id: str) -> State:
    return state.with_page(page, pins=tuple(each for each in state.work.pages[page].pins if each.id != id))


def _asked(state: State, page: str, own: Questions) -> Questions:
    """`own` are the exercise's, which the first change starts from. Answers and pins are never touched."""
    questions = state.work.pages[page].questions
    return own if questions is None else questions


@action()
def edit_question(state: State, page: str, own: Questions, id: str, name: str, value: str) -> State:
    change = {checks.choice("name", name, ("title", "text")): value}
    questions = (replace(each, **change) if each.id == id else each for each in _asked(state, page, own))
    return state.with_page(page, questions=tuple(questions))


@action()
def add_question(state: State, page: str, own: Questions, id: str) -> State:
    """An empty one, or with the id of one of the exercise's own, that one again."""
    asked, new = _asked(state, page, own), next((each for each in own if each.id == id), Question(id, "", ""))
    return state if any(each.id == id for each in asked) else state.with_page(page, questions=(*asked, new))


@action()
def move_question(state: State, page: str, own: Questions, id: str, by: int) -> State:
    asked = _asked(state, page, own)
    return state.with_page(page, questions=_moved(asked, id, [each.id for each in asked], by))


@action()
def remove_question(state: State, page: str, own: Questions, id: str) -> State:
    return state.with_page(page, questions=tuple(each for each in _asked(state, page, own) if each.id != id))


@action()
def reset_questions(state: State, page: str) -> State:
    return state.with_page(page, questions=None)
