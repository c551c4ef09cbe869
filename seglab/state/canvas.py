"""Which of a work's patches lie on a page's canvas, and where each goes back to after a gesture."""

from typing import Any

from segcore import MeasureSettings, Patch
from segcore.measuring.edits import EDITS, Edit
from segcore.measuring.settings import Region, Shape
from seglab.state.state import State


def study_of(state: State) -> MeasureSettings:
    return state.work.pages["measure"].settings


def in_force(state: State, photo: str, name: str) -> Any:
    """One of `OWN_SETTINGS`: the photo's own, or else the study's."""
    own = getattr(state.marks(photo), name)
    return getattr(study_of(state), name) if own is None else own


def with_in_force(state: State, photo: str, name: str, value: object) -> State:
    """Change the one that this photo goes by."""
    if getattr(state.marks(photo), name) is None:
        return state.with_settings("measure", **{name: value})
    return state.with_marks(photo, **{name: value})


def _edits(state: State, photo: str) -> dict[Patch, Edit]:
    """Those that bear on what is asked now."""
    classes, edits = study_of(state).in_force.object_classes, state.marks(photo).edits
    return {each.patch: each for each in edits if each.classes == classes or each.patch.role == "remove"}


def drawn(state: State, page: str, photo: str, shape: Shape) -> tuple[Patch, ...]:
    marks = state.marks(photo)
    if page != "measure":
        return marks.patches
    return *marks.class_patches, *in_force(state, photo, "region").on(shape), *_edits(state, photo)


def redrawn(state: State, page: str, photo: str, shape: Shape, patches: tuple[Patch, ...]) -> State:
    if page != "measure":
        return state.with_marks(photo, patches=patches)
    asked, shown = study_of(state).in_force, _edits(state, photo)
    edits = [each for each in state.marks(photo).edits if each.patch not in shown]
    edits += [
        shown.get(each) or Edit(each, asked.object_classes, asked.parts_objects)
        for each in patches
        if each.role in EDITS
    ]
    teaching = tuple(each for each in patches if each.role not in (*EDITS, "region"))
    state = state.with_marks(photo, class_patches=teaching, edits=tuple(edits))
    region = tuple(each for each in patches if each.role == "region")
    if region == in_force(state, photo, "region").on(shape):
        return state
    is_shared = region and state.marks(photo).region is None
    return with_in_force(state, photo, "region", Region(region, shape if is_shared else None))
