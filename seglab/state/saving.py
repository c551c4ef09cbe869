"""Between a visitor's state and a file of saved work."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from segcore import Classes, InputError, Marks, Model, Page, Work
from seglab.state import library, samples
from seglab.state.measuring import own_teachers
from seglab.state.state import State, first_state

# A file sets the marks of the pages that it holds. Of the shared marks, it sets only those that it has.
PAGE_MARKS = {
    "chromaticity": ("patches", "log10_threshold", "count_threshold"),
    "kmeans": ("skin", "corrections"),
    "measure": ("strokes",),
}
SHARED_MARKS = ("ruler", "pixel", "min_area")
ONE_LINE_TEXTS = ("name", "title", "date")
MAX_REPLACED = 20


def used_pages(state: State) -> list[str]:
    def is_used(page: str) -> bool:
        return state.work.pages[page] != first_state().work.pages[page] or any(
            getattr(marks, name) != getattr(samples.opening_marks(digest), name)
            for digest, marks in state.work.marks.items()
            for name in PAGE_MARKS[page]
        )

    return list(filter(is_used, state.work.pages))


def saved(state: State, page: str, models: Mapping[str, dict[str, Model | Classes]]) -> Work:
    """Pages that were never used are left out, so that opening the file does not reset them."""
    kept = {name: each for name, each in state.work.pages.items() if name in (page, *used_pages(state))}
    pages = {name: replace(each, models=models.get(name) or each.models) for name, each in kept.items()}
    shown = {digest: state.marks(digest) for each in pages.values() for digest in each.photos}
    names = {digest: each.name for digest in shown if (each := state.source(digest)).title} | state.work.names
    return Work(page, pages, names, state.work.marks | shown)


def opened(state: State, work: Work, file_name: str) -> State:
    """Add saved work to the state. What that replaces is kept, for `switch_back`."""
    present, first = state.work, first_state().work
    pages, names = dict(present.pages), dict(present.names)
    for name, page in work.pages.items():
        slots = len(first.pages[name].photos)
        photos = (page.photos if page.shown < slots else page.photos[page.shown :])[:slots]
        pages[name] = replace(
            page,
            photos=photos + present.pages[name].photos[len(photos) :],
            shown=page.shown if page.shown < slots else 0,
            **_writing(page, present.pages[name]),
        )
    for digest, name in work.names.items():
        if digest not in names and digest not in samples.by_digest():
            names[digest] = library.distinct_name(name, names.values())
    marks = {
        digest: _merged(
            state.marks(digest), each, work, [name for name in SHARED_MARKS if getattr(each, name)]
        )
        for digest, each in work.marks.items()
    }
    if "measure" in work.pages:  # other photos' patches would teach along with the file's
        others = (photo.digest for photo in own_teachers(state) if photo.digest not in marks)
        marks |= {digest: replace(state.marks(digest), strokes=()) for digest in others}

    before = {digest: state.marks(digest) for digest in marks if library.knows(state, digest)}
    loses_marks = any(
        getattr(old, name) not in (getattr(marks[digest], name), getattr(samples.opening_marks(digest), name))
        for digest, old in before.items()
        for name in vars(old)
    )
    loses_settings = any(
        getattr(present.pages[name], part) not in (getattr(page, part), getattr(first.pages[name], part))
        for name, page in pages.items()
        for part in ("settings", "alteration")
    )
    if loses_marks or loses_settings:
        if len(state.replaced) >= MAX_REPLACED:
            raise InputError(f"Close the message about the {MAX_REPLACED} files before it, and try again.")
        state = replace(state, replaced=(*state.replaced, _part(state, work, before)))
    state = _adopt(state, replace(present, pages=pages, names=names, marks=present.marks | marks))
    return state.with_notice(f"Opened {file_name}.", "info")


def switch_back(state: State) -> State:
    """What was replaced last comes back. What gives way goes to the end of the line, so nothing is lost."""
    if not state.replaced:
        return state
    *others, earlier = state.replaced
    present = state.work
    pages = {
        name: replace(page, notes=now.notes, texts=now.texts, pins=now.pins)
        for name, page in earlier.pages.items()
        for now in [present.pages[name]]
    }
    marks = {
        digest: _merged(state.marks(digest), each, earlier, SHARED_MARKS)
        for digest, each in earlier.marks.items()
    }
    work = Work(present.page, present.pages | pages, earlier.names | present.names, present.marks | marks)
    return replace(_adopt(state, work), replaced=(_part(state, earlier, marks), *others))


def _part(state: State, like: Work, digests: Iterable[str]) -> Work:
    """The pages that `like` has, less their writing, which is never replaced, and these photos' marks."""
    pages = {name: replace(state.work.pages[name], notes="", texts={}, pins=()) for name in like.pages}
    return Work(like.page, pages, state.work.names, {digest: state.marks(digest) for digest in digests})


def _adopt(state: State, work: Work) -> State:
    after = replace(state, work=work, redraws=state.redraws + 1)
    for digest in work.marks:
        for page in ("chromaticity", "measure"):
            after = after.with_undo_for(state, page, digest)
    return after


def _merged(present: Marks, given: Marks, work: Work, shared: Iterable[str]) -> Marks:
    names = [*(name for page in work.pages for name in PAGE_MARKS[page]), *shared]
    return replace(present, **{name: getattr(given, name) for name in names})


def _writing(page: Page, other: Page) -> dict[str, Any]:
    """The notes, answers and pins of both."""
    texts = {
        name: _joined(
            page.texts.get(name, ""), other.texts.get(name, ""), " / " if name in ONE_LINE_TEXTS else "\n\n"
        )
        for name in page.texts | other.texts
    }
    pins = {pin.id: pin for pin in page.pins}
    for pin in other.pins:
        pins[pin.id] = replace(
            pins.get(pin.id, pin), caption=_joined(pins.get(pin.id, pin).caption, pin.caption)
        )
    return {"notes": _joined(page.notes, other.notes), "texts": texts, "pins": tuple(pins.values())}


def _joined(notes: str, present: str, between: str = "\n\n") -> str:
    """What the user has typed here is never thrown away."""
    return notes if present in notes else present if notes in present else notes + between + present
