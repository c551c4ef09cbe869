"""What the tabs for one photo share: the large picture, and the answer beside it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import streamlit as st
from markupsafe import Markup

from segcore import InputError
from segcore.measuring.measurement import Measurement
from segcore.measuring.overlay import overlay
from segcore.patches import CLASS_ROLES
from segcore.work.measurer import Measurer, require_answer
from segcore.work.methods import CLASSES, run_anew
from seglab.render import markup, pictures
from seglab.state import canvas, fabric, measuring
from seglab.state.session import MeasureSession
from seglab.state.state import DECIMAL_COMMA
from seglab.ui import controls, drawing, layout, picker, scene

Found = tuple[Measurer, Measurement]


def number(value: float | None, unit: str) -> str:
    if value is None:
        return "–"
    if unit == "%":
        return f"{value:.1f}%" if value >= 1 or not value else f"{markup.two_digits(value)}%"
    digits = f"{value:,.0f}" if value >= 1000 or isinstance(value, int) else f"{value:.4g}"
    return f"{digits} {unit}".strip()


def taught_on(session: MeasureSession) -> Markup:
    """All that the chosen method has learned from."""
    if (name := session.settings.method) != CLASSES:
        if run_anew(name):
            return controls.caption("By an exercise's method, which starts anew on each photo.")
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


def _headline(measurer: Measurer, result: Measurement) -> Markup:
    settings, (ruler, _) = measurer.settings, measurer.ruler(result)
    require_answer(settings, measurer.classifier)
    if result.problem:
        raise InputError(result.problem)
    value = number(settings.value(result.areas, result.count, ruler), settings.unit(ruler))
    left_out = result.left_out if settings.answer == "count" or settings.has_wholes else 0
    title = settings.title + (f" · {left_out:,} left out, in orange" if left_out else "")
    return markup.element("div", markup.tag("b", value), title, class_="headline", role="status")


def whose(session: MeasureSession, name: str, title: str) -> Markup:
    """Whether the scale, the region or the smallest size that is shown is the study's or this photo's own."""
    act = session.act_on_photo("give_own", name=name, size=session.original.preview.shape)
    is_own = getattr(session.marks, name) is not None
    return controls.choice(title, act, {False: "All photos", True: "This photo"}, is_own, style="beside")


def decimal_comma(session: MeasureSession) -> Markup:
    about = "Writes 1,5 and parts the columns with semicolons, as Excel expects in many languages."
    chosen = session.state.viewing(DECIMAL_COMMA, False)
    return controls.checkbox("Decimal comma", controls.view(DECIMAL_COMMA), chosen, help=about)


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
    found, of_objects = None, not teaches or session.settings.answer == "count"
    try:
        found = measuring.measured(session, of_objects)
        answer = _headline(*found)
    except InputError as error:
        answer = markup.notice(str(error), "warning")
    scale = canvas.in_force(session.state, session.page.photo, "scale")
    line = scale.line if not teaches and (session.marks.scale or scale.shape == shape) else None

    def outlines(part: tuple[slice, slice] | None) -> bytes:
        part, result = part or np.s_[0 : shape[0], 0 : shape[1]], found and found[1]
        image = overlay(result, part, fabric.CANVAS_SIDE, of_objects=of_objects, line=line)
        return pictures.png(np.asarray(image))

    with left:
        scene.send(session, {}, drawing=True, roles=roles, overlay=outlines)
    has_region = session.marks.region or session.settings.region.patches
    is_drawing_one = session.state.viewing(f"tool measure {roles[0]}", "") == "region"
    with right:
        layout.panel(
            "answer", answer, whose(session, "region", "Region") if has_region or is_drawing_one else ""
        )
        yield found
