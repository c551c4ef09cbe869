"""Take the work away: a report, the code, and a file that restores it."""

import copy
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

import segcore
from segcore.files.workfile import MAX_BYTES
from seglab import report, widgets
from seglab.methods import Method
from seglab.session import Desk
from seglab.tabs.exercise import Exercise
from seglab.uploads import uploader


def script(method: Method) -> str:
    """A program that reproduces the method's mask from the photo's file."""
    return (
        f"import segcore\n\nphoto = segcore.read_photo({method.source.name!r})\n{method.code()}\n\n"
        'with open("mask.png", "wb") as file:\n    file.write(segcore.mask_png(mask))\n'
    )


def snapshot(desk: Desk) -> Desk:
    """A copy that later clicks do not change. Files and patches are immutable, and so are shared."""
    marks = {digest: replace(marks, skin=dict(marks.skin)) for digest, marks in desk.marks.items()}
    slots = [replace(slot) for slot in desk.slots]
    return replace(
        desk, settings=copy.deepcopy(desk.settings), slots=slots, marks=marks, extras=replace(desk.extras)
    )


def saved_work(exercise: Exercise, desk: Desk) -> bytes:
    marks = {
        slot.source.digest: desk.marks_on(slot.source) for slot in desk.slots if not desk.lender(slot.source)
    }
    work = segcore.Work(desk.settings, desk.source.digest, marks, notes=desk.notes)
    if lender := desk.lender(desk.source):
        work.photo, marks[lender.photo] = lender.photo, lender.marks.get(lender.photo, segcore.Marks())
    with suppress(segcore.InputError):  # work with no result yet is still worth saving
        work = replace(work, **exercise.fitted(desk))
    return segcore.save_work(work)


def open_saved(exercise: Exercise, data: bytes) -> str:
    """Put saved work on the desk and say what that did. On `InputError`, nothing has changed."""
    desk, work = exercise.desk, segcore.open_work(data)
    if type(work.settings) is not type(desk.settings):
        raise segcore.InputError("This work was saved on the other page. Open it there.")
    is_same = desk.source.digest in work.marks
    patches = work.marks[desk.source.digest].patches if is_same else ()
    has_colors = bool(work.gaussian or work.solutions)
    if is_same or has_colors:
        desk.set_patches(patches)
    desk.extras.count_thresholds.clear()
    desk.marks.update(copy.deepcopy(work.marks))
    desk.settings, desk.opened = copy.deepcopy(work.settings), work if has_colors else None
    if work.notes not in desk.notes:  # what the user has typed here is never thrown away
        desk.notes = work.notes if desk.notes in work.notes else f"{work.notes}\n\n{desk.notes}"
    if is_same:
        return "The work is restored."
    colors = "its colors are applied to this one" if has_colors else "only its settings are applied"
    return f"This work was saved with another photo, so {colors}. Choose that photo to edit it."


def lent_colors_notice(desk: Desk) -> None:
    with st.container(key="lent", horizontal=True, vertical_alignment="center"):
        if lender := desk.lender(desk.source):
            what = (
                f"For k = {lender.solutions.k}, the skin mask and maps" if lender.solutions else "The masks"
            )
            widgets.say(f"{what} use the colors of the saved work that you opened.")
            st.button("Stop using them", on_click=setattr, args=(desk, "opened", None))


@widgets.fragment  # a full rerun would replace the download buttons under the click that ends the typing
def _notes(desk: Desk) -> None:
    about = "They go into the report and the saved work, as you typed them."
    widgets.bound(st.text_area, "Your notes", desk, "notes", key=f"notes-{desk.name}", help=about)


def hand_in(exercise: Exercise) -> None:
    desk = exercise.desk

    def receive(name: str, data: bytes) -> None:
        try:
            desk.extras.message = open_saved(exercise, data), "info"
        except segcore.InputError as error:
            desk.extras.message = f"{name}: {error} Nothing was changed.", "error"

    _notes(desk)
    left, right = st.columns(2, vertical_alignment="bottom")
    with left, st.container(horizontal=True, gap="xsmall"):
        name = desk.source.file_name
        build = widgets.after_typing(lambda: report.build(exercise, snapshot(desk)))
        widgets.download("Report", name("report.html"), build, type="primary")
        build = widgets.after_typing(lambda: saved_work(exercise, snapshot(desk)))
        widgets.download("Save work", name("work.json"), build)
    with right:
        uploader("Open saved work", f"work-{desk.name}", receive, max_upload_size=MAX_BYTES // 2**20)
    if desk.extras.message:
        widgets.say(*desk.extras.message)
    st.markdown("**Show the code**")
    code = script(exercise.choose_method())
    st.code(code, wrap_lines=True, height=260)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        widgets.download("Script", name("mask.py"), code.encode)
        if desk.source.title or desk.source.from_webcam:  # the user has no copy of these
            widgets.download("Photo", desk.source.name, partial(bytes, desk.source.data))
        st.caption("Run it in the folder that holds the photo.")
