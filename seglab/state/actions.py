"""What a user can do on any page. Measure and the report have more of their own."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from segcore import InputError, Patch, checks
from segcore.io.reading.header import check_file_size
from segcore.kmeans.runs import Clustering
from segcore.measuring.settings import Point, Shape
from segcore.networks.corrections import Correction
from segcore.work import plain_data
from segcore.work.file import check_work_size
from segcore.work.marks import SkinChoice
from seglab.state import canvas, fabric, history, library, measure_actions, report_actions, scale_actions  # noqa: F401
from seglab.state.dispatch import action
from seglab.state.state import (
    DECIMAL_COMMA,
    MAX_WAITING,
    SLOTS,
    TODAY,
    Arrival,
    Crop,
    Download,
    File,
    Reference,
    State,
    starts_view,
    step_view,
)


def _field(owner: Any, name: str, value: object) -> dict[str, Any]:
    hints = plain_data.hints(type(owner))
    return {name: plain_data.read_as(hints[checks.choice("name", name, hints)], value, name)}


@action("the change of {}")
def set_setting(state: State, page: str, name: str, value: object) -> State:
    after = state.with_settings(page, **_field(state.work.pages[page].settings, name, value))
    return after if name == "method" else library.without_opened_models(after, page)


@action()
def show_k(state: State, value: int) -> State:
    return state.with_settings("kmeans", k=value)


@action()
def switch_slot(state: State, page: str, value: int) -> State:
    return state.with_page(page, shown=value)


@action("the change of {}")
def set_mark(state: State, photo: str, name: str, value: object) -> State:
    checks.choice("name", name, ("tolerance", "count_threshold"))
    return state.with_marks(photo, **_field(state.marks(photo), name, value))


@action()
def set_view(state: State, name: str, value: object) -> State:
    checks.limit("characters in a view's setting", len(repr((name, value))), 300)
    if name.startswith("window"):
        fabric.Window(*plain_data.read_as(tuple[float, float, float, float], value))
    return state.with_view(name, value)


@action()
def set_views(state: State, values: dict[str, object]) -> State:
    for name, value in values.items():
        state = set_view(state, name, value)
    return state


@action()
def place_start(state: State, photo: str, k: int, value: Point) -> State:
    """One of the pixels that One run starts from. After k of them, a click begins anew."""
    placed = state.numbers(name := starts_view(photo))
    places = [int(x) for x in (*(placed if len(placed) < 2 * k else ()), *value[::-1])]
    return set_views(state, {name: places, step_view(photo, k): 0})


@action()
def name_work(state: State, value: str) -> State:
    return state.with_work(title=value)


@action("the choice of photo")
def choose_photo(state: State, page: str, value: str) -> State:
    """For the slot that is shown by now, even if the page has not caught up with a switch."""
    slot = state.work.pages[page].shown
    state = library.claim(state, page, slot)
    if not library.knows(state, value):
        return state
    state = library.place(state, page, slot, value)
    return measure_actions.on_choosing(state, value) if page == "measure" else state


@action()
def remove_photo(state: State, photo: str) -> State:
    return library.remove(state, photo)


@action()
def upload(state: State, page: str, purpose: str, value: tuple[File, ...]) -> State:
    """Saved work, or photos. One is for the shown slot, and several fill the page's slots."""
    check_size = {"photo": check_file_size, "work": check_work_size}[purpose]
    state = replace(state, notices=tuple(n for n in state.notices if n.kind != "error"))
    files: list[File] = []
    for file in value:
        try:
            check_size(file.size)
            if len(state.arrivals) + len(files) >= MAX_WAITING:
                raise InputError(f"{MAX_WAITING} files are on their way already. Upload this one after them.")
            files.append(file)
        except InputError as error:
            state = state.with_notice(f"{file.name}: {error}")
    slots = (
        [] if purpose == "work" else list(range(SLOTS[page])) if files[1:] else [state.work.pages[page].shown]
    )
    for file in files:
        state = library.expect(
            state, Arrival(file, purpose, page, slots.pop(0) if slots else None, state.tab)
        )
    return state


@action()
def open_lesson(state: State, name: str, id: str) -> State:
    """As another work, unless this is the student's copy already, or that is on its way."""
    if state.origin == (origin := f"the lesson {name}"):
        return state.with_tab(go_to=state.work.page)
    on_its_way = [each.file.name for each in state.arrivals] + [each.state.origin for each in state.downloads]
    if origin in on_its_way:
        return state
    return library.expect(
        state, Arrival(File(id, origin[:255], 0), "lesson", state.work.page, None, state.tab)
    )


@action()
def crop(state: State, page: str, photo: str, window: fabric.Window, shape: dict, id: str) -> State:
    (box,) = fabric.to_patches([shape], window)
    (left, top), (right, bottom) = (ends(box.outline(), key=sum).round().tolist() for ends in (min, max))
    file = File(id, state.original(photo).file_name("crop.png"), 0)
    part = Crop(photo, (left, top, max(right - left, 1), max(bottom - top, 1)))
    return library.expect(state, Arrival(file, "photo", page, state.work.pages[page].shown, state.tab, part))


@action("the choice of reference")
def set_reference(state: State, photo: str, value: tuple[File]) -> State:
    check_file_size(value[0].size)
    return replace(state, references=state.references | {photo: Reference(**vars(value[0]))})


@action("the change of a reference's label")
def set_role(state: State, photo: str, file: str, label: str, value: int) -> State:
    if (reference := state.references.get(photo)) is None or reference.id != file:
        return state
    roles = reference.roles | {label[:20]: value}
    return replace(state, references=state.references | {photo: replace(reference, roles=roles)})


@action("the change of patches")
def draw(
    state: State,
    page: str,
    photo: str,
    size: Shape,
    window: fabric.Window,
    removed: tuple[dict, ...],
    added: tuple[dict, ...],
) -> State:
    patches = fabric.edited(canvas.drawn(state, page, photo, size), window, removed, added)
    return canvas.redrawn(state, page, photo, size, patches)


@action("clearing the patches")
def clear(state: State, page: str, photo: str, size: Shape, roles: tuple[str, ...]) -> State:
    kept = tuple(each for each in canvas.drawn(state, page, photo, size) if each.role not in roles)
    return canvas.redrawn(state, page, photo, size, kept)


@action()
def undo(state: State) -> State:
    return history.retraced(state, True)


@action()
def redo(state: State) -> State:
    return history.retraced(state, False)


@action("the choice of pixel")
def pick_pixel(state: State, photo: str, value: Point) -> State:
    return state.with_marks(photo, pixel=(int(value[1]), int(value[0])))


@action("the choice of skin clusters")
def choose_skin(state: State, photo: str, clustering: Clustering, value: tuple[int, ...] | None) -> State:
    """Clusters of the `clustering` that was on screen. None goes back to the suggestion."""
    others = tuple(choice for choice in state.marks(photo).skin if choice.k != clustering.k)
    new = () if value is None else (SkinChoice(clustering.k, clustering, tuple(sorted(value))),)
    return state.with_marks(photo, skin=others + new)


@action("using one skin for every k")
def share_skin(state: State, photo: str, clustering: Clustering) -> State:
    if not (choice := state.marks(photo).skin_for(clustering.k, clustering.space)):
        return state
    ks = state.work.pages["kmeans"].settings.ks
    return state.with_marks(photo, skin=tuple(replace(choice, k=k) for k in {*ks, choice.k}))


@action("the correction")
def correct(state: State, photo: str, value: Point, selected: bool) -> State:
    """`selected` is what the mask on screen said of that place."""
    return _corrected(state, photo, (int(value[1]), int(value[0]), not selected))


@action("the correction")
def retouch(state: State, photo: str, value: tuple[Point, ...], width: float, is_skin: bool) -> State:
    return _corrected(state, photo, Patch("brush", points=value, width=width, background=not is_skin))


def _corrected(state: State, photo: str, new: Correction) -> State:
    made = state.marks(photo).corrections
    is_double_click = made[-1:] == (new,)
    return state if is_double_click else state.with_marks(photo, corrections=(*made, new))


@action("clearing the corrections")
def clear_corrections(state: State, photo: str) -> State:
    return state.with_marks(photo, corrections=())


@action()
def download(
    state: State, page: str, what: str, options: dict[str, object], id: str, time: float = 0, zone: float = 0
) -> State:
    """`time` is the browser's clock in milliseconds, and `zone` its minutes ahead of UTC."""
    checks.choice("page", page, state.work.pages)
    moment = State(state.work, state.files, state.references, state.batch, state.batch_references)
    moment = moment.with_view(DECIMAL_COMMA, state.viewing(DECIMAL_COMMA, False))
    if time:
        seconds = checks.number("time", time, 0, 1e13) / 1000 + 60 * checks.number("zone", zone, -1440, 1440)
        moment = moment.with_view(TODAY, datetime.fromtimestamp(seconds, UTC).date().isoformat())
    wanted = Download(id, page, what, options, state.tab, moment)
    if any(replace(other, id=id) == wanted for other in state.downloads):  # an impatient second click
        return state
    if len(state.downloads) >= MAX_WAITING:
        raise InputError("Several files are being made already. Ask for this one when they have come.")
    return replace(state, downloads=(*state.downloads, wanted))


@action()
def delivered(state: State, id: str) -> State:
    return replace(state, downloads=tuple(download for download in state.downloads if download.id != id))


@action()
def dismiss(state: State, text: str) -> State:
    return replace(state, notices=tuple(notice for notice in state.notices if notice.text != text))
