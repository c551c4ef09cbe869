"""The Measure page's own actions."""

import unicodedata
from dataclasses import replace
from typing import Any

from segcore import MeasureSettings, checks
from segcore.measuring.settings import Scale
from segcore.patches import CLASS_ROLES
from segcore.work.methods import CLASSES, METHODS
from segcore.work.pairing import is_left_out
from seglab.state import library, samples
from seglab.state.canvas import study_of
from seglab.state.dispatch import action
from seglab.state.state import MAX_BATCH, Arrival, File, State

LISTS = "batch", "batch_references"
JOBS: dict[str, dict[str, Any]] = {
    "Disease severity": {"classes": ("Background", "Leaf", "Lesion"), "measured": (2,), "among": (1, 2)},
    "Plant cover": {"classes": ("Soil", "Plant")},
    "Object area": {"classes": ("Background", "Object"), "answer": "area"},
    "Object count": {"classes": ("Background", "Object"), "answer": "count"},
}


def _with(state: State, **changes: Any) -> State:
    return state.with_settings("measure", **changes)


def _with_cards(state: State, moved: dict[int, int]) -> State:
    """After the classes have `moved`. A scale whose card's class has gone is blank."""

    def followed(scale: Scale) -> Scale:
        if scale.kind != "card":
            return scale
        return replace(scale, card=moved[scale.card]) if scale.card in moved else Scale(unit=scale.unit)

    for digest, marks in state.work.marks.items():
        state = state.with_marks(digest, scale=marks.scale and followed(marks.scale))
    return _with(state, scale=followed(study_of(state).scale))


@action("the choice of job")
def choose_job(state: State, value: str) -> State:
    """A new job starts clean. Only the scale and the region stay, which are the camera's."""
    for digest in state.work.marks:
        state = state.with_marks(digest, class_patches=(), edits=(), min_area=None)
    camera = {name: getattr(study_of(state), name) for name in ("scale", "region", "same_view")}
    settings = replace(MeasureSettings(measured=(1,), among=()), **JOBS[value], **camera)
    return _with_cards(state.with_page("measure", models={}, settings=settings), {}).with_view("class", 0)


def on_choosing(state: State, digest: str) -> State:
    """A sample brings its job and its patches, unless the user has taught something."""
    is_untaught = library.teachers(state) == library.teaching_samples(state)
    if samples.job_of(digest) and is_untaught and CLASSES not in state.work.pages["measure"].models:
        state = choose_job(state, samples.job_of(digest))
        return state.with_marks(digest, class_patches=samples.class_patches(digest))
    return library.for_own_photo(state)


@action("taking a photo out of the teaching")
def drop_teacher(state: State, photo: str) -> State:
    return state.with_page("measure", models={}).with_marks(photo, class_patches=())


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
    names = study_of(state).classes
    state = _with(state, classes=(*names, f"Class {len(names) + 1}"))
    return state.with_view("class", len(names))


@action("naming a class")
def name_class(state: State, index: int, value: str) -> State:
    names = dict(enumerate(study_of(state).classes))
    if index in names:
        names[index] = value.strip()[:40] or f"Class {index + 1}"
    return _with(state, classes=tuple(names.values()))


@action("removing a class")
def remove_class(state: State, index: int, name: str) -> State:
    """With its patches. The name tells a second click on one button from a click on the next class's."""
    old = study_of(state)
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
    for digest, marks in state.work.marks.items():
        patches = (replace(p, role=roles[p.role]) for p in marks.class_patches if p.role in roles)
        edits = (replace(e, classes=tuple(moved[i] for i in e.classes if i in moved)) for e in marks.edits)
        state = state.with_marks(
            digest, class_patches=tuple(patches), edits=tuple(e for e in edits if e.classes)
        )
    return _with_cards(state, moved)


@action("the change of a reference's label")
def assign_label(state: State, name: str, value: int) -> State:
    return _with(state, reference_classes=study_of(state).reference_classes | {name[:60]: value})


@action()
def add_files(state: State, to: str, value: tuple[File, ...]) -> State:
    """One that has the name of another takes its place."""
    old = getattr(state, checks.choice("to", to, LISTS))
    new = [replace(f, name=unicodedata.normalize("NFC", f.name)) for f in value if not is_left_out(f.name)]
    names = {file.name for file in new}
    files = [*(file for file in old if unicodedata.normalize("NFC", file.name) not in names), *new]
    for count, what in (
        (len(old) + len(new) - len(files), "Replaced by a new file of the same name"),
        (len(value) - len(new), "Left out, as hidden files or earlier results"),
        (len(files) - MAX_BATCH, f"Left out, since a batch takes {MAX_BATCH:,} files"),
    ):
        state = state.with_notice(f"{what}: {count:,}.", "info") if count > 0 else state
    kept: dict[str, Any] = {to: tuple(sorted(files[:MAX_BATCH], key=lambda file: file.name))}
    return replace(state, **kept)


@action()
def remove_files(state: State, ids: tuple[str, ...]) -> State:
    kept: dict[str, Any] = {to: tuple(f for f in getattr(state, to) if f.id not in ids) for to in LISTS}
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
