"""The scale, the region and the smallest size: the study's, unless a photo is given its own."""

import re
from dataclasses import replace

from segcore import InputError, checks
from segcore.measuring.settings import Region, Scale, Shape
from segcore.work.marks import OWN_SETTINGS
from seglab.state import fabric
from seglab.state.canvas import in_force, study_of, with_in_force
from seglab.state.dispatch import action
from seglab.state.state import State


@action("the choice of whose {} counts")
def give_own(state: State, photo: str, size: Shape, name: str, value: bool) -> State:
    """A photo's own starts as the study's. Given up, it becomes the study's if that has none."""
    present = in_force(state, photo, checks.choice("name", name, OWN_SETTINGS))
    if (getattr(state.marks(photo), name) is not None) == value:
        return state
    if name == "region":
        present = Region(present.on(size), None if value else size)
    elif name == "scale" and value and present.kind == "ruler" and present.shape != size:
        present = Scale(unit=present.unit)
    elif name == "scale":
        present = replace(present, shape=size)
    if value:
        return state.with_marks(photo, **{name: present})
    study, state = study_of(state), state.with_marks(photo, **{name: None})
    has_one = {"scale": study.scale.is_set, "region": study.region.patches, "min_area": study.min_area}[name]
    return state if has_one else with_in_force(state, photo, name, present)


@action("the change of the smallest object")
def set_min_area(state: State, photo: str, value: int) -> State:
    return with_in_force(state, photo, "min_area", value)


def _changed(state: State, photo: str, **changes: object) -> State:
    return with_in_force(state, photo, "scale", replace(in_force(state, photo, "scale"), **changes))


@action("the kind of scale")
def set_scale_kind(state: State, photo: str, value: str) -> State:
    """A card is the last class that is not measured, or else a new one."""
    study, card = study_of(state), 1
    if value == in_force(state, photo, "scale").kind:
        return state
    if value == "card":
        spare = set(range(1, len(study.classes))) - {*study.measured, *study.among}
        card = max(spare, default=len(study.classes))
        if not spare:
            state = state.with_settings("measure", classes=(*study.classes, "Card")).with_view("class", card)
    return _changed(state, photo, kind=value, amount=None, line=None, card=card)


@action("the choice of the card's class")
def set_card(state: State, photo: str, value: int) -> State:
    return _changed(
        state, photo, card=checks.integer("The class", value, 1, len(study_of(state).classes) - 1)
    )


@action("the ruler")
def lay_line(state: State, photo: str, size: Shape, window: fabric.Window, shape: dict) -> State:
    """The old length says nothing about the new line, nor which photos are copies of its view."""
    if (line := fabric.to_line(shape, window)) is None:
        return state
    state = state if state.marks(photo).scale else state.with_settings("measure", same_view=False)
    return _changed(state, photo, kind="ruler", amount=None, line=line, shape=size)


@action("the scale")
def set_amount(state: State, photo: str, value: str) -> State:
    try:
        return _changed(state, photo, amount=parse_number(value) if value.strip() else None)
    except InputError as error:  # the old amount must not stay in force behind a new, unreadable one
        return _changed(state, photo, amount=None).with_notice(str(error))


@action("the change of unit")
def set_unit(state: State, photo: str, value: str) -> State:
    return _changed(state, photo, unit=value)


def parse_number(text: str) -> float:
    """As people type it. A number field would read 2,5 as 25."""
    if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", text):
        raise InputError(f"The comma in {text!r} could mean two things. Use a point, or no separator.")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{text!r} is not a number. Type just the number, such as 2.5.") from None
