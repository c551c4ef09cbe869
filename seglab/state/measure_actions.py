"""The Measure page's own actions. `actions.py` registers them."""

import re
from dataclasses import replace
from typing import Any

from segcore import InputError, Ruler, checks
from segcore.files.plan import ANEW, FITTED
from segcore.measuring.measurement import class_strokes
from segcore.measuring.regions import UNITS
from segcore.patches import CLASS_ROLES
from seglab.state import library, samples
from seglab.state.measuring import own_teachers, settings_of
from seglab.state.state import File, State

MAX_BATCH = 1000
Point = tuple[float, float]
Shape = tuple[int, int]
JOBS: dict[str, dict[str, Any]] = {
    "Disease severity": {"classes": ("Background", "Leaf", "Lesion"), "measured": (2,), "among": (1, 2)},
    "Plant cover": {"classes": ("Soil", "Plant")},
    "Object area": {"classes": ("Background", "Object"), "answer": "area"},
    "Object count": {"classes": ("Background", "Object"), "answer": "count"},
}


def _with(state: State, **changes: Any) -> State:
    return state.with_page("measure", settings=replace(settings_of(state), **changes))


def choose_job(state: State, value: str) -> State:
    """Classes that have patches stay."""
    job: dict[str, Any] = {
        "answer": "percent",
        "measured": (1,),
        "among": (),
        "reference_classes": {},
    } | JOBS[value]
    strokes = [class_strokes(state.marks(photo.digest).strokes) for photo in own_teachers(state)]
    used = [CLASS_ROLES.index(stroke.role) for own in strokes for stroke in own]
    saved = state.work.pages["measure"].models.get("classes")
    last = max([*used, *getattr(saved, "taught", ()), 0])
    return _with(
        state,
        **job | {"classes": job["classes"] + settings_of(state).classes[len(job["classes"]) : last + 1]},
    )


def on_choosing(state: State, digest: str) -> State:
    """A sample brings its own question, until the user has taught theirs."""
    job = samples.job_of(digest)
    state = state.with_view("batch teacher", "") if job else state
    return choose_job(state, job) if job and not own_teachers(state) else state


def choose_method(state: State, value: str) -> State:
    """An exercise's method comes with its photo, unless the user has one of their own here."""
    state, page = _with(state, method=value), FITTED.get(value) or ANEW.get(value, ("",))[0]
    if page and state.work.pages["measure"].photo in samples.by_digest():
        return library.place(state, "measure", 0, state.work.pages[page].photo)
    return state


def add_class(state: State) -> State:
    names = settings_of(state).classes
    state = _with(state, classes=(*names, f"Class {len(names) + 1}"))
    return state.with_view("class", len(names))


def name_class(state: State, index: int, value: str) -> State:
    names = dict(enumerate(settings_of(state).classes))
    if index in names:
        names[index] = value.strip()[:40] or f"Class {index + 1}"
    return _with(state, classes=tuple(names.values()))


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
        kept = (s for s in state.marks(digest).strokes if s.role != CLASS_ROLES[index])
        state = state.with_marks(
            digest, strokes=tuple(replace(s, role=roles.get(s.role, s.role)) for s in kept)
        )
    histories = {key: each for key, each in state.histories.items() if not key.startswith("measure")}
    return replace(state, histories=histories, redraws=state.redraws + 1)


def assign_label(state: State, name: str, value: int) -> State:
    return _with(state, reference_classes=settings_of(state).reference_classes | {name[:60]: value})


def add_files(state: State, to: str, value: tuple[File, ...]) -> State:
    files = getattr(state, checks.choice("to", to, ("batch", "batch_references"))) + value
    kept: dict[str, Any] = {to: tuple(sorted(files[:MAX_BATCH], key=lambda file: file.name))}
    if (extra := len(files) - MAX_BATCH) > 0:
        state = state.with_notice(f"A batch takes {MAX_BATCH:,} files; the last {extra:,} were left out.")
    return replace(state, **kept)


def empty_batch(state: State) -> State:
    return replace(state.with_view("batch teacher", ""), batch=(), batch_references=())


def lay_line(state: State, photo: str, line: tuple[Point, Point]) -> State:
    """The old length says nothing about the new line."""
    return state.with_view(f"line {photo}", [*line[0], *line[1]]).with_marks(photo, ruler=None)


def line_of(state: State, photo: str) -> tuple[Point, Point] | None:
    if ruler := state.marks(photo).ruler:
        return None if dpi_of(ruler) else (ruler.start, ruler.end)
    ends: list[float] = state.viewing(f"line {photo}", [])
    return ((ends[0], ends[1]), (ends[2], ends[3])) if len(ends) == 4 else None


def dpi_of(ruler: Ruler | None) -> float | None:
    """A DPI is kept as a ruler of one inch, which lies above the photo."""
    return ruler.end[0] if ruler and ruler.start == (0, -1) else None


def unit_of(state: State, photo: str) -> str:
    ruler = state.marks(photo).ruler
    return ruler.unit if ruler else state.viewing("unit", "mm")


def _with_ruler(state: State, photo: str, shape: Shape, ruler: Ruler | None) -> State:
    """It serves the photos that have none, unless it is a sample's."""
    state = state.with_marks(photo, ruler=ruler)
    is_shared = ruler and photo not in samples.by_digest()
    return _with(state, scale_photo=photo, scale_shape=shape, same_view=False) if is_shared else state


def set_length(state: State, photo: str, shape: Shape, value: str) -> State:
    if (line := line_of(state, photo)) is None:
        return state
    unit, blank = unit_of(state, photo), lay_line(state, photo, line)
    try:
        ruler = Ruler(*line, parse_number(value), unit) if value.strip() else None
    except InputError as error:  # the old length must not stay in force behind a new, unreadable one
        return blank.with_notice(str(error))
    return _with_ruler(blank.with_view("unit", unit), photo, shape, ruler)


def set_dpi(state: State, photo: str, shape: Shape, value: str) -> State:
    unit, blank = unit_of(state, photo), state.with_view(f"line {photo}", []).with_marks(photo, ruler=None)
    try:
        dpi = value.strip() and checks.number("The DPI", parse_number(value), 1, 1e7)
    except InputError as error:
        return blank.with_notice(str(error))
    return _with_ruler(blank, photo, shape, Ruler((0, -1), (dpi, -1), UNITS[unit], unit) if dpi else None)


def set_unit(state: State, photo: str, value: str) -> State:
    ruler = state.marks(photo).ruler
    state = state.with_view("unit", checks.choice("unit", value, UNITS))
    if ruler:
        ruler = replace(ruler, unit=value, length=UNITS[value] if dpi_of(ruler) else ruler.length)
    return state.with_marks(photo, ruler=ruler)


def parse_number(text: str) -> float:
    """As people type it. A number field would read 2,5 as 25."""
    if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", text):
        raise InputError(f"The comma in {text!r} could mean two things. Use a point, or no separator.")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{text!r} is not a number. Type just the number, such as 2.5.") from None


HANDLERS = (
    *(choose_job, choose_method, add_class, name_class, remove_class, assign_label),
    *(add_files, empty_batch, set_length, set_dpi, set_unit),
)
