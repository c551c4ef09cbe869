"""What the tabs for one photo share: the large picture, and the answer beside it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import streamlit as st
from markupsafe import Markup

from segcore import InputError, MeasureSettings, Ruler
from segcore.measuring.measurement import Measurement
from segcore.patches import CLASS_ROLES
from segcore.work.measurer import Measurer, require_answer
from segcore.work.methods import CLASSES, run_anew
from seglab.render import markup, overlays, pictures
from seglab.state import fabric, measure_actions, measuring
from seglab.state.session import MeasureSession
from seglab.ui import controls, drawing, layout, picker, scene

Found = tuple[Measurer, Measurement]


def number(value: float | None, settings: MeasureSettings, ruler: Ruler | None) -> str:
    if value is None:
        return "–"
    if settings.answer == "percent":
        return f"{value:.1f}%" if value >= 1 or not value else f"{markup.two_digits(value)}%"
    digits = f"{value:,.0f}" if value >= 1000 or isinstance(value, int) else f"{value:.4g}"
    return f"{digits} {settings.unit(ruler)}".strip()


def taught_on(session: MeasureSession) -> Markup:
    """All that the chosen method has learned from."""
    if (name := session.settings.method) != CLASSES:
        if run_anew(name):
            return controls.caption("This method starts anew on each photo.")
        exercise = measuring.lender(session.state)
        k = (
            f" at k = {exercise.settings.shown_k}"
            if exercise.name == "kmeans" and exercise.settings.ks
            else ""
        )
        return controls.caption(
            f"By the colors of {exercise.original.label}{k}, as under that page's Hand in."
        )
    teachers, is_saved = measuring.teachers(session.state), CLASSES in session.page.models
    if not teachers:
        return controls.caption("Taught as in the opened work." if is_saved else "")
    chips = (
        controls.button(
            each.label,
            {"do": "drop_teacher", "photo": each.digest},
            icon="close",
            style="chip",
            help=f"Remove the class patches of {each.label}",
        )
        for each in teachers
    )
    note = markup.notice(
        "Some of these are missing, so it goes by what was saved. Upload them to teach more.", "warning"
    )
    is_frozen = is_saved and not all(each.file for each in teachers)
    return controls.row(controls.caption("Taught on"), *chips, style="tight") + (note if is_frozen else "")


def _headline(session: MeasureSession, measurer: Measurer, result: Measurement) -> Markup:
    settings, (ruler, _) = measurer.settings, measurer.ruler(result.labels.shape)
    require_answer(settings, measurer.classifier)
    if result.problem:
        raise InputError(result.problem)
    value = number(settings.value(result.areas, result.count, ruler), settings, ruler)
    return markup.element("div", markup.tag("b", value), settings.title, class_="headline", role="status")


@contextmanager
def beside_the_photo(
    session: MeasureSession, tools: Sequence[str], roles: Sequence[str], above: object = ""
) -> Iterator[Found | None]:
    """The photo with these tools and its patches of these roles. The block goes under the answer."""
    teaches = CLASS_ROLES[0] in roles
    left, right = st.container(key="workbench").columns([64, 36], gap="medium")
    with right:
        picker.choose_photo(session)
    shape = session.original.preview.shape
    with left:
        drawing.draw_on_measure(session, tools, roles, above)
        picker.reading_notes(session)
    found = None
    try:
        found = measuring.measured(session, not teaches or session.settings.answer == "count")
        answer = _headline(session, *found)
    except InputError as error:
        answer = markup.notice(str(error), "warning")
    line = None if teaches else measure_actions.line_of(session.state, session.page.photo)

    def overlay(part: tuple[slice, slice] | None) -> bytes:
        whole = slice(0, shape[0]), slice(0, shape[1])
        image = overlays.overlay(
            found and found[1], part or whole, fabric.CANVAS_SIDE, tinted=teaches, line=line
        )
        return pictures.png(np.asarray(image))

    with left:
        scene.send(session, {}, drawing=True, roles=roles, overlay=overlay)
    with right:
        layout.panel("answer", answer)
        yield found
