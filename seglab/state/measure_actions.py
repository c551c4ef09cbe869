"""The Measure page's own actions."""

import re
from dataclasses import replace
from typing import Any

from segcore import InputError, Ruler, checks
from segcore.measuring.regions import UNITS
from segcore.patches import CLASS_ROLES
from segcore.work.marks import Point
from segcore.work.methods import CLASSES, METHODS
from seglab.state import fabric, library, samples
from seglab.state.dispatch import action
from seglab.state.measuring import settings_of, teachers
from seglab.state.state import MAX_BATCH, Arrival, File, State

Shape = tuple[int, int]
JOBS: dict[str, dict[str, Any]] = {
    "Disease severity": {"classes": ("Background", "Leaf", "Lesion"), "measured": (2,), "among": (1, 2)},
    "Plant cover": {"classes": ("Soil", "Plant")},
    "Object area": {"classes": ("Background", "Object"), "answer": "area"},
    "Object count": {"classes": ("Background", "Object"), "answer": "count"},
}


def _with(state: State, **changes: Any) -> State:
    return state.with_page("measure", settings=replace(settings_of(state), **changes))


@action("the choice of job")
def choose_job(state: State, value: str) -> State:
    """A new job starts clean: no patch or correction of the last one stays."""
    job = {"answer": "percent", "measured": (1,), "among": (), "reference_classes": {}} | JOBS[value]
    for digest, marks in state.work.marks.items():
        regions = tuple(patch for patch in marks.measure_patches if patch.role == "region")
        state = state.with_marks(digest, measure_patches=regions)
    return _with(state.with_page("measure", models={}), **job).with_view("class", 0)


def on_choosing(state: State, digest: str) -> State:
    """A sample brings its job and its patches, unless the user has taught something."""
    is_untaught = len(teachers(state)) == len(library.teaching_samples(state))
    if samples.job_of(digest) and is_untaught and CLASSES not in state.work.pages["measure"].models:
        state = choose_job(state, samples.job_of(digest))
        patches = state.marks(digest).measure_patches + samples.class_patches(digest)
        return state.with_marks(digest, measure_patches=patches)
    return library.for_own_photo(state)


@action("taking a photo out of the teaching")
def drop_teacher(state: State, photo: str) -> State:
    return library.without_teacher(state.with_page("measure", models={}), photo)


@action("the choice of method")
def choose_method(state: State, value: str) -> State:
    """An exercise's method comes with its photo, unless the user has one of their own here."""
    state, page = (
        _with(state, method=value),
        "" if value == CLASSES else METHODS.get(value, METHODS["kmeans"]).page,
    )
    if page and state.work.pages["measure"].photo in samples.by_digest():
        return library.place(state, "measure", 0, state.work.pages[page].photo)
    return state


@action("adding a class")
def add_class(state: State) -> State:
    names = settings_of(state).classes
    state = _with(state, classes=(*names, f"Class {len(names) + 1}"))
    return state.with_view("class", len(names))


@action("naming a class")
def name_class(state: State, index: int, value: str) -> State:
    names = dict(enumerate(settings_of(state).classes))
    if index in names:
        names[index] = value.strip()[:40] or f"Class {index + 1}"
    return _with(state, classes=tuple(names.values()))


@action("removing a class")
def remove_class(state: State, index: int, name: str) -> State:
    """With its patches. The name tells a second click on one button from a click on the next class's."""
    old = settings_of(state)
    if old.classes[index : index + 1] != (name,):
        return state
    moved = {each: each - (each > index) for each in range(-1, len(CLASS_ROLES)) if each != index}
    roles = {CLASS_ROLES[was]: CLASS_ROLES[now] for was, now in moved.items() if was >= 0}
    measured, among = (tuple(moved[i] for i in each if i in moved) for each in (old.measured, old.among))
    measured = measured or (len(old.classes) - 2,)
    state = _with(
        state.with_page("measure", models={}),
        classes=old.classes[:index] + old.classes[index + 1 :],
        measured=measured,
        among=() if among == measured else among,
        reference_classes={label: moved[i] for label, i in old.reference_classes.items() if i in moved},
    )
    for digest in {*state.work.marks, state.work.pages["measure"].photo}:
        kept = (s for s in state.marks(digest).measure_patches if s.role != CLASS_ROLES[index])
        state = state.with_marks(
            digest, measure_patches=tuple(replace(s, role=roles.get(s.role, s.role)) for s in kept)
        )
    return state


@action("the change of a reference's label")
def assign_label(state: State, name: str, value: int) -> State:
    return _with(state, reference_classes=settings_of(state).reference_classes | {name[:60]: value})


@action()
def add_files(state: State, to: str, value: tuple[File, ...]) -> State:
    files = getattr(state, checks.choice("to", to, ("batch", "batch_references"))) + value
    kept: dict[str, Any] = {to: tuple(sorted(files[:MAX_BATCH], key=lambda file: file.name))}
    if (extra := len(files) - MAX_BATCH) > 0:
        state = state.with_notice(f"A batch takes {MAX_BATCH:,} files; the last {extra:,} were left out.")
    return replace(state, **kept)


@action()
def empty_batch(state: State) -> State:
    return replace(state, batch=(), batch_references=())


@action()
def open_from_batch(state: State, file: str) -> State:
    state = state.with_view("tab measure", "")
    for each in state.batch:
        if each.id == file:
            state = library.expect(state, Arrival(each, "photo", "measure", 0, state.tab))
    return state


@action("the ruler")
def lay_line(state: State, photo: str, window: fabric.Window, shape: dict) -> State:
    """The old length says nothing about the new line."""
    line = fabric.to_line(shape, window)
    return state.with_marks(photo, line=line, ruler=None) if line else state


def line_of(state: State, photo: str) -> tuple[Point, Point] | None:
    marks = state.marks(photo)
    return (marks.ruler.start, marks.ruler.end) if marks.ruler and not marks.ruler.dpi else marks.line


def unit_of(state: State, photo: str) -> str:
    ruler = state.marks(photo).ruler
    return ruler.unit if ruler else state.viewing("unit", "mm")


def _with_ruler(state: State, photo: str, shape: Shape, ruler: Ruler | None) -> State:
    """It serves the photos that have none, unless it is a sample's."""
    state = state.with_marks(photo, ruler=ruler, **{"line": None} if ruler else {})
    is_shared = ruler and photo not in samples.by_digest()
    return _with(state, scale_photo=photo, scale_shape=shape, same_view=False) if is_shared else state


@action("the ruler's length")
def set_length(state: State, photo: str, shape: Shape, value: str) -> State:
    if (line := line_of(state, photo)) is None:
        return state
    unit, blank = unit_of(state, photo), state.with_marks(photo, line=line, ruler=None)
    try:
        ruler = Ruler(*line, parse_number(value), unit) if value.strip() else None
    except InputError as error:  # the old length must not stay in force behind a new, unreadable one
        return blank.with_notice(str(error))
    return _with_ruler(blank.with_view("unit", unit), photo, shape, ruler)


@action("the DPI")
def set_dpi(state: State, photo: str, shape: Shape, value: str) -> State:
    unit, blank = unit_of(state, photo), state.with_marks(photo, line=None, ruler=None)
    try:
        dpi = value.strip() and checks.number("The DPI", parse_number(value), 1, 1e7)
    except InputError as error:
        return blank.with_notice(str(error))
    return _with_ruler(blank, photo, shape, Ruler.of_dpi(dpi, unit) if dpi else None)


@action("the change of unit")
def set_unit(state: State, photo: str, value: str) -> State:
    ruler = state.marks(photo).ruler
    state = state.with_view("unit", checks.choice("unit", value, UNITS))
    if ruler:
        ruler = replace(ruler, unit=value, length=UNITS[value] if ruler.dpi else ruler.length)
    return state.with_marks(photo, ruler=ruler)


def parse_number(text: str) -> float:
    """As people type it. A number field would read 2,5 as 25."""
    if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", text):
        raise InputError(f"The comma in {text!r} could mean two things. Use a point, or no separator.")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{text!r} is not a number. Type just the number, such as 2.5.") from None
