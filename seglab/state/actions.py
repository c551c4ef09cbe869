"""Everything that a user can do, each as a function from one state to the next.

The browser numbers its actions and repeats them until they are confirmed, so each counts once and in order.
An action names the photo and the setting that it was made on.
"""

import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, get_type_hints

from segcore import InputError, Ruler, checks
from segcore.files import documents, workfile
from segcore.files.reading.header import check_file_size
from segcore.files.work import Pin
from segcore.measuring.regions import UNITS
from seglab.state import fabric, library, saving
from seglab.state.state import Arrival, Download, File, History, State, Step

MAX_BATCH = 200
MAX_WAITING = 50  # uploads, and downloads
MAX_VIEW = 5000

Action = Mapping[str, Any]
Point = tuple[float, float]
_HANDLERS: dict[str, Callable[..., State]] = {}


def _action(handler: Callable[..., State]) -> Callable[..., State]:
    _HANDLERS[handler.__name__] = handler
    return handler


def apply(state: State, actions: Iterable[Action]) -> State:
    """Apply those that are new. One that cannot be applied changes nothing, and leaves a notice."""
    for action in actions:
        if action["number"] > state.actions:
            try:
                state = _apply(state, action)
            except InputError as error:
                state = state.with_notice(str(error))
            except (KeyError, TypeError, ValueError):
                state = state.with_notice("The server did not understand a change. Reload the page.")
            state = replace(state, actions=action["number"])
    return state


def _apply(state: State, action: Action) -> State:
    handler = _HANDLERS[action["do"]]
    if "photo" in action and not library.knows(state, action["photo"]):  # it was removed just before
        return state
    wanted = list(inspect.signature(handler).parameters.values())[1:]
    return handler(state, *(documents.read_as(p.annotation, action[p.name], p.name) for p in wanted))


def _with_field(owner: Any, name: str, value: object) -> Any:
    return replace(owner, **{name: documents.read_as(get_type_hints(type(owner))[name], value, name)})


@_action
def set_setting(state: State, page: str, name: str, value: object) -> State:
    return state.with_page(page, settings=_with_field(state.work.pages[page].settings, name, value))


@_action
def set_alteration(state: State, page: str, name: str, value: int) -> State:
    return state.with_page(page, alteration=_with_field(state.work.pages[page].alteration, name, value))


@_action
def set_notes(state: State, page: str, value: str) -> State:
    return state.with_page(page, notes=value)


@_action
def write(state: State, page: str, name: str, value: str) -> State:
    texts = state.work.pages[page].texts | {name: value}
    return state.with_page(page, texts={key: text for key, text in texts.items() if text})


@_action
def pin(state: State, page: str, kind: str, table: tuple[tuple[str, ...], ...], id: str) -> State:
    now = state.work.pages[page]
    marks = {digest: state.marks(digest) for digest in now.photos}
    new = Pin(id, kind, "", "", now.settings, now.photos, now.shown, now.alteration, marks, table)
    return state.with_page(page, pins=(*now.pins, new))


@_action
def edit_pin(state: State, page: str, id: str, name: str, value: str) -> State:
    change: dict[str, Any] = {checks.choice("name", name, ("caption", "question")): value}
    pins = (replace(each, **change) if each.id == id else each for each in state.work.pages[page].pins)
    return state.with_page(page, pins=tuple(pins))


@_action
def move_pin(state: State, page: str, id: str, among: tuple[str, ...], by: int) -> State:
    """Change places with the next or the previous of the pins that stand with it."""
    pins = list(state.work.pages[page].pins)
    places = [place for place, each in enumerate(pins) if each.id in among]
    for here, there in zip(places[::by], places[::by][1:], strict=False):
        if pins[here].id == id:
            pins[here], pins[there] = pins[there], pins[here]
            break
    return state.with_page(page, pins=tuple(pins))


@_action
def unpin(state: State, page: str, id: str) -> State:
    return state.with_page(page, pins=tuple(each for each in state.work.pages[page].pins if each.id != id))


@_action
def set_mark(state: State, photo: str, name: str, value: object) -> State:
    checks.choice("name", name, ("log10_threshold", "count_threshold", "min_area"))
    return state.with_marks(photo, **vars(_with_field(state.marks(photo), name, value)))


@_action
def set_view(state: State, name: str, value: object) -> State:
    if len(state.view) > MAX_VIEW or len(repr((name, value))) > 300:
        raise ValueError(name)
    if name.startswith("window"):
        fabric.Window(*documents.read(tuple[float, float, float, float], value))
    return state.with_view(name, value)


@_action
def switch_slot(state: State, page: str, value: int) -> State:
    return state.with_page(page, shown=value)


@_action
def choose_photo(state: State, page: str, value: str) -> State:
    """For the slot that is shown by now, even if the page has not caught up with a switch."""
    slot = state.work.pages[page].shown
    state = library.claim(state, page, slot)
    for file in (file for batch in state.batches.values() for file in batch if file.id == value):
        return replace(state, arrivals=(*state.arrivals, Arrival(file, "photo", page, slot)))
    return library.place(state, page, slot, value) if library.knows(state, value) else state


@_action
def remove_photo(state: State, photo: str) -> State:
    return library.remove(state, photo)


@_action
def upload(state: State, page: str, purpose: str, value: tuple[File, ...]) -> State:
    """Photos, of which the first is for the shown slot, or saved work."""
    slot: int | None = state.work.pages[page].shown
    state = replace(state, notices=tuple(notice for notice in state.notices if notice.kind != "error"))
    for file in value:
        try:
            {"photo": check_file_size, "work": workfile.check_size}[purpose](file.size)
            if len(state.arrivals) >= MAX_WAITING:
                raise InputError(f"{MAX_WAITING} files are on their way already. Upload this one after them.")
        except InputError as error:
            state = state.with_notice(f"{file.name}: {error}")
            continue
        state = library.claim(state, page, slot) if purpose == "photo" else state
        state, slot = replace(state, arrivals=(*state.arrivals, Arrival(file, purpose, page, slot))), None
    return state


@_action
def set_reference(state: State, photo: str, value: tuple[File]) -> State:
    check_file_size(value[0].size)
    return replace(state, references=state.references | {photo: value[0]})


@_action
def add_to_batch(state: State, page: str, value: tuple[File, ...]) -> State:
    batch = state.batches.get(checks.choice("page", page, state.work.pages), ()) + value
    state = replace(state, batches=state.batches | {page: batch[:MAX_BATCH]})
    if (extra := len(batch) - MAX_BATCH) > 0:
        return state.with_notice(f"A batch takes {MAX_BATCH} photos; the last {extra} were left out.")
    return state


@_action
def empty_batch(state: State, page: str) -> State:
    return replace(state, batches={name: batch for name, batch in state.batches.items() if name != page})


@_action
def draw(
    state: State, photo: str, window: fabric.Window, removed: tuple[dict, ...], added: tuple[dict, ...]
) -> State:
    marks = state.marks(photo)
    if (patches := fabric.edited(marks.patches, window, removed, added)) == marks.patches:
        return state
    return state.with_marks(photo, **vars(marks.with_patches(patches))).with_undo_for(state, photo)


@_action
def clear(state: State, photo: str) -> State:
    cleared = state.with_marks(photo, **vars(state.marks(photo).with_patches(())))
    return replace(cleared.with_undo_for(state, photo), redraws=state.redraws + 1)


@_action
def undo(state: State, photo: str) -> State:
    return _retrace(state, photo, "undo", "redo")


@_action
def redo(state: State, photo: str) -> State:
    return _retrace(state, photo, "redo", "undo")


def _retrace(state: State, photo: str, taken_from: str, added_to: str) -> State:
    steps = dict(vars(state.histories.get(photo, History())))
    if not steps[taken_from]:
        return state
    old = state.marks(photo)
    new = steps[taken_from][-1].apply(old)
    steps[taken_from], steps[added_to] = steps[taken_from][:-1], (*steps[added_to], Step.between(new, old))
    state = replace(state, histories=state.histories | {photo: History(**steps)}, redraws=state.redraws + 1)
    return state.with_marks(photo, **vars(new))


@_action
def pick_pixel(state: State, photo: str, value: Point) -> State:
    return state.with_marks(photo, pixel=(int(value[1]), int(value[0])))


@_action
def choose_skin(state: State, photo: str, space: str, k: int, value: tuple[int, ...] | None) -> State:
    """None goes back to the suggestion."""
    skin = state.marks(photo).skin
    choices = {other: chosen for other, chosen in skin.get(space, {}).items() if other != k}
    skin = skin | {space: choices if value is None else choices | {k: tuple(sorted(value))}}
    return state.with_marks(photo, skin={name: choices for name, choices in skin.items() if choices})


@_action
def correct(state: State, photo: str, value: Point, selected: bool) -> State:
    """`selected` is what the mask on screen said of that place."""
    click = int(value[1]), int(value[0]), not selected
    return state.with_marks(photo, corrections=(*state.marks(photo).corrections, click))


@_action
def undo_correction(state: State, photo: str) -> State:
    return state.with_marks(photo, corrections=state.marks(photo).corrections[:-1])


@_action
def lay_line(state: State, photo: str, value: tuple[Point, Point]) -> State:
    """The old length says nothing about the new line."""
    if not math.dist(*value):
        return state
    return state.with_view(f"line {photo}", [*value[0], *value[1]]).with_marks(photo, ruler=None)


def line_of(state: State, photo: str) -> tuple[Point, Point] | None:
    if ruler := state.marks(photo).ruler:
        return ruler.start, ruler.end
    ends: list[float] = state.viewing(f"line {photo}", [])
    return ((ends[0], ends[1]), (ends[2], ends[3])) if len(ends) == 4 else None


def unit_of(state: State, photo: str) -> str:
    ruler = state.marks(photo).ruler
    return ruler.unit if ruler else state.viewing("unit", "mm")


@_action
def set_length(state: State, photo: str, value: str) -> State:
    if (line := line_of(state, photo)) is None:
        return state
    unit, blank = unit_of(state, photo), lay_line(state, photo, line)
    try:
        ruler = Ruler(*line, parse_length(value), unit) if value.strip() else None
    except InputError as error:  # the old length must not stay in force behind a new, unreadable one
        return blank.with_notice(str(error))
    return blank.with_view("unit", unit).with_marks(photo, ruler=ruler)


@_action
def set_unit(state: State, photo: str, value: str) -> State:
    ruler = state.marks(photo).ruler
    state = state.with_view("unit", checks.choice("unit", value, UNITS))
    return state.with_marks(photo, ruler=ruler and replace(ruler, unit=value))


def parse_length(text: str) -> float:
    """A length as people type it. A number field would read 2,5 as 25."""
    if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", text):
        raise InputError(f"The comma in {text!r} could mean two things. Use a point, or no separator.")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{text!r} is not a length. Type just a number, such as 2.5.") from None


@_action
def download(state: State, page: str, what: str, options: dict[str, object], id: str) -> State:
    checks.choice("page", page, state.work.pages)
    moment = State(state.work, 0, state.files, state.references, state.batches, state.view)
    wanted = Download(id, page, what, options, moment)
    if any(replace(other, id=id) == wanted for other in state.downloads):  # an impatient second click
        return state
    if len(state.downloads) >= MAX_WAITING:
        raise InputError("Several files are being made already. Ask for this one when they have come.")
    return replace(state, downloads=(*state.downloads, wanted))


@_action
def delivered(state: State, id: str) -> State:
    return replace(state, downloads=tuple(download for download in state.downloads if download.id != id))


@_action
def dismiss(state: State, text: str) -> State:
    return replace(state, notices=tuple(notice for notice in state.notices if notice.text != text))


@_action
def switch_back(state: State, keep: bool) -> State:
    """After opening a file: return to the work that it replaced, or let that go."""
    return replace(state, replaced=None) if keep else saving.switch_back(state)
