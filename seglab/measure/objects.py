"""One photo's objects: their outlines, corrections, scale, sizes and table."""

import math

import numpy as np
import streamlit as st
from markupsafe import Markup

from segcore import Ruler
from segcore.measuring.edits import EDITS
from segcore.measuring.regions import UNITS
from segcore.photo import MAX_PIXELS
from segcore.work import tables
from seglab.measure import workbench
from seglab.render import charts, markup
from seglab.state import measure_actions
from seglab.state.session import MeasureSession
from seglab.ui import controls, layout

MOST_LISTED = 100
TOOLS = ("pan", "line", *EDITS, "region", "edit")


def _scale(session: MeasureSession, ruler: Ruler | None, why_none: str) -> list[object]:
    state, photo, own = session.state, session.page.photo, session.marks.ruler
    shape, dpi = session.original.preview.shape, own and own.dpi
    fields = []
    if line := measure_actions.line_of(state, photo):
        label, act = (
            f"The line ({math.dist(*line):,.0f} px) is",
            session.act_on_photo("set_length", shape=shape),
        )
        fields.append(controls.text(label, act, f"{own.length:.10g}" if own else "", style="grow"))
    act = session.act_on_photo("set_dpi", shape=shape)
    fields.append(
        controls.text("Or the DPI" if line else "DPI", act, f"{dpi:.10g}" if dpi else "", style="grow")
    )
    units = {"": {each: each for each in UNITS}}
    if own or line or not ruler:  # a borrowed scale has its own unit
        unit = measure_actions.unit_of(state, photo)
        fields.append(controls.select("Unit", session.act_on_photo("set_unit"), units, unit))
    if ruler:
        origin = "" if own else f", as on {state.original(session.settings.scale_photo).label}"
        about = f"One pixel is {ruler.per_pixel:.4g} {ruler.unit}{origin}."
    else:
        about = (
            why_none
            or "For real units, draw a line with the ruler along a known length, or give a scan's DPI."
        )
    return [controls.row(*fields, style="bottom scale-fields"), controls.caption(about)]


def _table(session: MeasureSession, columns: dict[str, list], unit: str) -> Markup:
    titles = {"object": "Object", "class": "Class", "area": f"Area, {unit}{('²' if unit != 'px' else '')}"}
    titles |= {name: f"{name.title()}, {unit}" for name in tables.SIZES[1:]}
    titles |= {"centroid_row": "Row", "centroid_column": "Column", "cut_by_frame": "Cut by the frame"}
    order = session.state.viewing("object order", "object")
    by, falls = order.lstrip("-"), order.startswith("-")
    by = by if by in titles else "object"
    rows = sorted(range(len(columns[by])), key=columns[by].__getitem__, reverse=falls)[:MOST_LISTED]
    header = [
        controls.button(
            title + ((" ▼" if falls else " ▲") if (name == by) else ""),
            controls.view("object order") | {"value": name if name == by and falls else f"-{name}"},
            style="plain",
            help=f"Sort by {title.lower()}",
        )
        for name, title in titles.items()
    ]
    colors = [[columns[f"mean_{channel}"][row] for channel in "rgb"] for row in rows]
    lines = [
        [
            *(columns[name][row] for name in titles),
            markup.swatch(color) + "{:.0f}, {:.0f}, {:.0f}".format(*color),
        ]
        for row, color in zip(rows, colors, strict=True)
    ]
    more = markup.notice(f"These are the first {MOST_LISTED}; the CSV has them all.", "quiet")
    return markup.table([*header, "Mean color"], lines) + (more if len(columns[by]) > MOST_LISTED else "")


def objects(session: MeasureSession) -> None:
    with workbench.beside_the_photo(session, TOOLS, (*EDITS, "region")) as found:
        if found is None:
            return
        measurer, result = found
        ruler, why_none = measurer.ruler(result.labels.shape)
        least = session.act_on_photo("set_mark", name="min_area")
        options = controls.menu(
            "Options",
            "tune",
            controls.checkbox(
                "Part touching objects", session.setting("split"), session.settings.parts_objects
            ),
            controls.number(
                "Smallest object on this photo, px", least, session.marks.min_area or "", 1, MAX_PIXELS
            ),
            controls.button("Automatic", least | {"value": None}, idle=session.marks.min_area is None),
        )
        files = {"CSV": "objects_csv", "Labels": "class_labels", "Cut-out": "cutout"}
        buttons = (controls.download(label, "measure", what) for label, what in files.items())
        layout.panel(
            "scale", *_scale(session, ruler, why_none), controls.row(*buttons, options, style="tight")
        )
        if not result.objects:
            return
        unit = ruler.unit if ruler else "px"
        columns = tables.object_columns("", result.objects, measurer.settings, ruler)
        title = f"Area of the {len(result.objects):,} objects, {unit}{('²' if ruler else '')}"
        layout.chart(charts.histogram(np.array(columns["area"]), title), title, key="sizes")
    with st.container(key="objects"):
        layout.panel("object-table", _table(session, columns, unit))
