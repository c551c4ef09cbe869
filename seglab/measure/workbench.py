"""What the tabs for one photo share: the large picture, and the answer beside it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import streamlit as st
from markupsafe import Markup

from segcore import InputError, MeasureSettings, Ruler
from segcore.files.plan import Plan, require_answer
from segcore.measuring.measurement import Measurement
from segcore.patches import CLASS_ROLES
from seglab.render import markup, overlays, pictures
from seglab.state import fabric, measure_actions, measuring
from seglab.state.session import Session
from seglab.ui import drawing, layout, picker, scene

Found = tuple[Plan, Measurement]


def number(value: float | None, settings: MeasureSettings, ruler: Ruler | None) -> str:
    if value is None:
        return "–"
    if settings.answer == "percent":
        return f"{value:.1f}%" if value >= 1 or not value else f"{markup.two_digits(value)}%"
    digits = f"{value:,.0f}" if value >= 1000 or isinstance(value, int) else f"{value:.4g}"
    return f"{digits} {settings.unit(ruler)}".strip()


def _headline(session: Session, plan: Plan, result: Measurement) -> Markup:
    settings, (ruler, _) = plan.settings, plan.ruler(result.labels.shape)
    require_answer(settings, plan.way)
    if result.problem:
        raise InputError(result.problem)
    value = number(settings.value(result.areas, result.count, ruler), settings, ruler)
    return markup.element("div", markup.tag("b", value), settings.title, class_="headline", role="status")


@contextmanager
def beside_the_photo(
    session: Session, tools: Sequence[str], roles: Sequence[str], above: object = ""
) -> Iterator[Found | None]:
    """The photo with these tools and its patches of these roles. The block goes under the answer."""
    teaches = CLASS_ROLES[0] in roles
    left, right = st.container(key="workbench").columns([64, 36], gap="medium")
    with right:
        picker.choose_photo(session)
    shape = session.source.preview.shape
    with left:
        drawing.draw_strokes(session, tools, roles, above)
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
