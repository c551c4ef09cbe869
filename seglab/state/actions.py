"""Everything that a user can do, each as a function from one state to the next.

The browser numbers its actions and repeats them until they are confirmed, so each counts once and in order.
An action names the photo and the setting that it was made on.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, get_type_hints

from segcore import InputError, MeasureSettings, Patch, checks
from segcore.best.corrections import Correction
from segcore.files import documents, workfile
from segcore.files.reading.header import check_file_size
from segcore.files.work import Pin
from seglab.state import fabric, library, measure_actions, measuring, saving
from seglab.state.state import Arrival, Download, File, History, State, UndoStep

MAX_WAITING = 50  # uploads, and downloads
MAX_VIEW = 5000

Action = Mapping[str, Any]
Point = tuple[float, float]
_HANDLERS: dict[str, Callable[..., State]] = {each.__name__: each for each in measure_actions.HANDLERS}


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
    if isinstance(now.settings, MeasureSettings):
        raise ValueError(page)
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
    if not library.knows(state, value):
        return state
    state = library.place(state, page, slot, value)
    return measure_actions.on_choosing(state, value) if page == "measure" else state


@_action
def open_from_batch(state: State, file: str) -> State:
    arrivals = tuple(Arrival(each, "photo", "measure", 0) for each in state.batch if each.id == file)
    state = library.claim(measuring.with_teacher_kept(state), "measure", 0).with_view("tab measure", "")
    return replace(state, arrivals=state.arrivals + arrivals)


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
            {"photo": check_file_size, "work": workfile.check_work_size}[purpose](file.size)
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
def draw(
    state: State,
    page: str,
    photo: str,
    window: fabric.Window,
    removed: tuple[dict, ...],
    added: tuple[dict, ...],
) -> State:
    if added and added[0]["type"] == "Line":
        line = fabric.to_line(added[0], window)
        return replace(
            measure_actions.lay_line(state, photo, line) if line else state, redraws=state.redraws + 1
        )
    marks = state.drawing(page, photo)
    if (patches := fabric.edited(marks.patches, window, removed, added)) == marks.patches:
        return state
    return state.with_drawing(page, photo, marks.with_patches(patches)).with_undo_for(state, page, photo)


@_action
def clear(state: State, page: str, photo: str, roles: tuple[str, ...]) -> State:
    marks = state.drawing(page, photo)
    kept = tuple(patch for patch in marks.patches if patch.role not in roles)
    cleared = state.with_drawing(page, photo, marks.with_patches(kept))
    return replace(cleared.with_undo_for(state, page, photo), redraws=state.redraws + 1)


@_action
def undo(state: State, page: str, photo: str) -> State:
    return _retrace(state, page, photo, "undo", "redo")


@_action
def redo(state: State, page: str, photo: str) -> State:
    return _retrace(state, page, photo, "redo", "undo")


def _retrace(state: State, page: str, photo: str, taken_from: str, added_to: str) -> State:
    steps = dict(vars(state.history(page, photo)))
    if not steps[taken_from]:
        return state
    old = state.drawing(page, photo)
    new = steps[taken_from][-1].apply(old)
    steps[taken_from], steps[added_to] = (
        steps[taken_from][:-1],
        (*steps[added_to], UndoStep.between(new, old)),
    )
    state = state.with_history(page, photo, History(**steps)).with_drawing(page, photo, new)
    return replace(state, redraws=state.redraws + 1)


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
    return _corrected(state, photo, (int(value[1]), int(value[0]), not selected))


@_action
def retouch(state: State, photo: str, value: tuple[Point, ...], width: float, is_skin: bool) -> State:
    return _corrected(state, photo, Patch("brush", points=value, width=width, background=not is_skin))


def _corrected(state: State, photo: str, new: Correction) -> State:
    made = state.marks(photo).corrections
    return (
        state if made[-1:] == (new,) else _with_corrections(state, photo, (*made, new), ())
    )  # a double click


@_action
def undo_correction(state: State, photo: str) -> State:
    made = state.marks(photo).corrections
    return _with_corrections(state, photo, made[:-1], made[-1:] + state.undone.get(photo, ()))


@_action
def redo_correction(state: State, photo: str) -> State:
    undone = state.undone.get(photo, ())
    return _with_corrections(state, photo, state.marks(photo).corrections + undone[:1], undone[1:])


def _with_corrections(
    state: State, photo: str, made: tuple[Correction, ...], undone: tuple[Correction, ...]
) -> State:
    return replace(state.with_marks(photo, corrections=made), undone=state.undone | {photo: undone})


@_action
def download(state: State, page: str, what: str, options: dict[str, object], id: str) -> State:
    checks.choice("page", page, state.work.pages)
    moment = State(
        state.work, 0, state.files, state.references, state.batch, state.batch_references, state.view
    )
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
    return replace(state, replaced=()) if keep else saving.switch_back(state)
