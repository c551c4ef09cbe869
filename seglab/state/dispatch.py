"""Applies actions, each of which is a function from one state to the next.

A tab numbers its actions and repeats them until they are confirmed, so each counts once and in order. An
action names the photo and the setting that it was made on.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from segcore import InputError, checks
from segcore.work import plain_data
from seglab.runtime import failures
from seglab.state import history, library
from seglab.state.state import State

Action = Mapping[str, Any]
_HANDLERS: dict[str, tuple[Callable[..., State], str]] = {}
_WORDS = {"ks": "values of k", "align": "alignment", "space": "color space", "min_area": "smallest object"}
_WORDS |= {"wholes": "what a row is", "alike": "which objects count", "split": "whether objects are parted"}
_WORDS |= {"hand_in_photo": "the handed-in photo", "hand_in_k": "the handed-in k"}
_WORDS |= {"measured": "measured classes", "among": "classes to count among", "count_threshold": "threshold"}


def action[Handler: Callable[..., State]](step: str = "") -> Callable[[Handler], Handler]:
    """With a `step`, it goes into the history under those words. In them, {} is the setting's name."""

    def register(handler: Handler) -> Handler:
        _HANDLERS[handler.__name__] = handler, step
        return handler

    return register


def apply(state: State, actions: Iterable[Action]) -> State:
    """Apply those that are new. One that cannot be applied changes nothing, and leaves a notice."""
    for each in actions:
        if each["tab"] not in state.tabs or each["number"] > state.tabs[each["tab"]].applied:
            state = replace(state, tab=each["tab"]).with_tab(applied=each["number"], told="", go_to="")
            try:
                state = _apply(state, each)
            except Exception as error:
                state = state.with_notice(failures.reported(error, "A change was not made"))
    return state


def _apply(state: State, given: Action) -> State:
    handler, what = _HANDLERS[checks.choice("An action", given.get("do"), _HANDLERS)]
    if "photo" in given and not library.knows(state, given["photo"]):  # it was removed just before
        return state
    values = {}
    for parameter in list(inspect.signature(handler).parameters.values())[1:]:
        if parameter.name in given:
            values[parameter.name] = plain_data.read_as(
                parameter.annotation, given[parameter.name], parameter.name
            )
        elif parameter.default is parameter.empty:
            raise InputError(f"The action {given['do']} lacks its {parameter.name}. Reload the page.")
    after = handler(state, **values)
    if what:
        name = str(given.get("name", ""))
        words = what.format(_WORDS.get(name, name.replace("_", " ")))
        after = history.recorded(state, after, history.step(state, words, given.get("page", "measure")))
    return with_canvases_told(state, after, state.tab if given["do"] == "draw" else "")


def with_canvases_told(before: State, after: State, up_to_date: str = "") -> State:
    """If patches have changed, each tab's canvas must load them, but for the one that changed them."""

    def patches(state: State) -> list[object]:
        marks = map(state.marks, before.work.marks | after.work.marks)
        study = state.work.pages["measure"].settings
        own = [(each.patches, each.class_patches, each.region, each.edits) for each in marks]
        return [study.region, study.in_force.object_classes, *own]

    if before.work is after.work or patches(before) == patches(after):
        return after
    tabs = {
        name: replace(tab, redraws=tab.redraws + (name != up_to_date)) for name, tab in after.tabs.items()
    }
    return replace(after, tabs=tabs)


def joined(state: State, tab: str, previous: str, applied: int, presets: dict[str, object]) -> State:
    """With a new tab, which starts from the views of the last one, or after a reload from `previous`."""
    earlier = state.tabs.get(previous) or next(reversed(state.tabs.values()), state.own_tab)
    go_to = "" if state.revision else earlier.go_to  # an opened file shows the page that it was saved on
    state = replace(state, tab=tab).with_tab(applied=applied, view=presets | earlier.view, go_to=go_to)
    arrivals = tuple(replace(each, tab=tab) if each.tab == previous else each for each in state.arrivals)
    downloads = (replace(each, tab=tab) if each.tab == previous else each for each in state.downloads)
    return replace(state, arrivals=arrivals, downloads=tuple(d for d in downloads if d.tab in state.tabs))
