"""A work's list of photos, which all pages share."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PureWindowsPath

from segcore import Marks, safe_stem
from segcore.patches import CLASS_ROLES
from segcore.work.document import Pin
from segcore.work.marks import OWN_SETTINGS
from seglab.state import history, samples
from seglab.state.state import Arrival, Held, State, first_state

PINS_OF_BOTH_PHOTOS = ("compare", "cost", "find_skin")
PAGE_MARKS = {
    "chromaticity": ("patches", "tolerance", "count_threshold", "pixel"),
    "kmeans": ("skin", "corrections"),
    "measure": ("class_patches", "edits", *OWN_SETTINGS),
}


def knows(state: State, digest: str) -> bool:
    return digest in samples.by_digest() or any(photo.digest == digest for photo in state.own_photos())


def digest_of(state: State, content: str) -> str:
    """Under which the work knows a file. The copy from saved work stands for its original."""
    return next((digest for digest, held in state.files.items() if held.digest == content), content)


def distinct_name(name: str, taken: Iterable[str]) -> str:
    """Numbered if need be, so that even the names of its downloads differ from every other photo's."""
    others = [*taken, *(original.name for original in samples.by_digest().values())]
    stems = {safe_stem(other).casefold() for other in others}
    first, number = (name := name[-255:] or "photo"), 1
    while safe_stem(name).casefold() in stems:
        number += 1
        name = f"{safe_stem(first)[:44]} ({number}){PureWindowsPath(first).suffix}"
    return name


def used_pages(state: State) -> list[str]:
    def is_used(page: str) -> bool:
        return state.work.pages[page] != first_state().work.pages[page] or any(
            getattr(marks, name) != getattr(first_state().marks(digest), name)
            for digest, marks in state.work.marks.items()
            for name in PAGE_MARKS[page]
        )

    return list(filter(is_used, state.work.pages))


def teachers(state: State) -> list[str]:
    """Every photo that has patches of a class, and no other. The page lists them."""
    return [digest for digest, marks in state.work.marks.items() if marks.class_patches]


def teaching_samples(state: State) -> list[str]:
    """Those that teach by the very patches that they came with."""
    return [
        each for each in teachers(state) if state.marks(each).class_patches == samples.class_patches(each)
    ]


def without_samples_teaching(state: State) -> State:
    for digest in teaching_samples(state):
        state = state.with_marks(digest, class_patches=())
    return state


def claim(state: State, page: str, slot: int | None) -> State:
    """A later choice for a slot wins over an upload that is still on its way there."""
    arrivals = (replace(a, slot=None) if (a.page, a.slot) == (page, slot) else a for a in state.arrivals)
    return replace(state, arrivals=tuple(arrivals))


def expect(state: State, arrival: Arrival) -> State:
    """A photo for a slot is a step of the history from now, so that Undo can stop it on its way."""
    state = claim(state, arrival.page, arrival.slot)
    state = replace(state, arrivals=(*state.arrivals, arrival))
    if arrival.slot is None:
        return state
    step = history.step(state, "the crop" if arrival.crop else "the choice of photo", arrival.page)
    return history.recorded(state, state, replace(step, shown=arrival.slot, arrival=arrival.file.id))


def without_opened_models(state: State, page: str) -> State:
    """An exercise's are of one photo and its settings. The Measure page's are for any."""
    return state if page == "measure" else state.with_page(page, models={})


def place(state: State, page: str, slot: int, digest: str) -> State:
    photos = state.work.pages[page].photos
    if photos[slot] == digest:
        return state
    state = state.with_page(page, photos=(*photos[:slot], digest, *photos[slot + 1 :]))
    return without_opened_models(state, page)


def with_teaching_settled(state: State, sample: str) -> State:
    """Where work does not say whether samples teach: only this one does, and only if nothing else does."""
    state = without_samples_teaching(state)
    if teachers(state) or not (patches := samples.class_patches(sample)):
        return state
    roles = CLASS_ROLES[: len(state.work.pages["measure"].settings.classes)]
    return state.with_marks(sample, class_patches=tuple(each for each in patches if each.role in roles))


def for_own_photo(state: State) -> State:
    """A sample's patches are its own demonstration. They go when the user brings a photo to teach on.

    They stay once a batch has been measured by them.
    """
    is_demonstration = teachers(state) == teaching_samples(state) and not state.batch
    return without_samples_teaching(state) if is_demonstration else state


def without_arrival(state: State, file: str) -> State:
    arrivals = tuple(each for each in state.arrivals if each.file.id != file)
    return replace(history.take_waiting(state, file)[0], arrivals=arrivals)


def add(state: State, arrival: Arrival, content: str, marks: Marks | None = None) -> State:
    """Take in a photo that has been read, with the digest of its file. A crop brings its `marks`."""
    step, state = history.take_waiting(state, arrival.file.id)[1], without_arrival(state, arrival.file.id)
    digest = digest_of(state, content)
    was_missing, before = knows(state, digest) and state.original(digest).file is None, state
    if digest not in samples.by_digest():
        names = state.work.names
        name = names.get(digest) or distinct_name(arrival.file.name, names.values())
        files = state.files | {digest: Held(arrival.file.id, content)}
        state = replace(state.with_work(names=names | {digest: name}), files=files)
    if was_missing and not arrival.crop:  # opened work has a place for it already
        photos = state.work.pages[arrival.page].photos
        if digest in photos:
            return state.with_page(arrival.page, shown=photos.index(digest))
        return state.with_notice(f"{state.original(digest).label} is back in the list of photos.", "info")
    if arrival.slot is None or step is None:
        return state
    if marks and digest not in state.work.marks:
        state = state.with_marks(digest, **vars(marks))
    # Undo takes a crop away, since it can be made again. An upload stays in the list.
    start = before if arrival.crop else state
    if arrival.page == "measure":
        state = for_own_photo(state)
    return history.recorded(start, place(state, arrival.page, arrival.slot, digest), step)


def remove(state: State, digest: str) -> State:
    def without[T](table: dict[str, T]) -> dict[str, T]:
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
    tabs = {name: replace(tab, view=without(tab.view)) for name, tab in state.tabs.items()}
    state = replace(state, files=without(state.files), references=without(state.references), tabs=tabs)
    return history.without_photo(state, digest)
