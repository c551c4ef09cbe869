"""One photo's objects: their outlines, corrections, scale, sizes and table."""

import math

import numpy as np
import streamlit as st
from markupsafe import Markup

from segcore.measuring.edits import EDITS
from segcore.measuring.regions import UNITS
from segcore.photo import MAX_PIXELS
from segcore.work import tables
from seglab.measure import workbench
from seglab.render import charts, markup
from seglab.state import canvas
from seglab.state.session import MeasureSession
from seglab.ui import controls, layout

MOST_LISTED = 100
TOOLS = ("pan", "line", *EDITS, "region", "edit")
KINDS = {"ruler": "Ruler", "dpi": "DPI", "card": "Card"}
HOW = {
    "ruler": "For real units, draw a line with the ruler along a known length.",
    "dpi": "A scan's dots per inch serve for scans of any size.",
    "card": "Under Teach, draw a patch on a card of known area. It is then found in each photo.",
}


def _scale(session: MeasureSession, found: workbench.Found | None) -> list[object]:
    scale, act = canvas.in_force(session.state, session.page.photo, "scale"), session.act_on_photo
    fields = [controls.select("By", act("set_scale_kind"), {"": KINDS}, scale.kind)]
    if scale.kind == "card":
        classes = {"": dict(list(enumerate(session.settings.classes))[1:])}
        fields.append(controls.select("Class", act("set_card"), classes, scale.card, style="grow"))
    if scale.line or scale.kind != "ruler":
        label = f"The line ({math.dist(*scale.line):,.0f} px) is" if scale.line else "DPI"
        label = f"Area, {scale.unit}²" if scale.kind == "card" else label
        amount = f"{scale.amount:.10g}" if scale.amount else ""
        fields.append(controls.text(label, act("set_amount"), amount, style="grow"))
        fields.append(controls.select("Unit", act("set_unit"), {"": {u: u for u in UNITS}}, scale.unit))
    ruler, note = found[0].ruler(found[1]) if found else (None, "")
    about = f"One pixel is {ruler.per_pixel:.4g} {ruler.unit}." if ruler else HOW[scale.kind]
    return [
        workbench.whose(session, "scale", "Scale"),
        controls.row(*fields, style="bottom scale-fields"),
        markup.notice(note, "warning") if note else controls.caption(about),
    ]


def _options(session: MeasureSession) -> Markup:
    settings, least = session.settings, canvas.in_force(session.state, session.page.photo, "min_area")
    alike = controls.checkbox(
        "Only objects like the marked ones", session.setting("alike"), settings.keeps_alike
    )
    return controls.menu(
        "Options",
        "tune",
        controls.checkbox("Part touching objects", session.setting("split"), settings.parts_objects),
        alike if settings.method == "classes" and not settings.has_wholes else "",
        controls.number(
            "Smallest object, px (0 drops only specks)",
            session.act_on_photo("set_min_area"),
            least,
            0,
            MAX_PIXELS,
        ),
        workbench.whose(session, "min_area", "For"),
        workbench.decimal_comma(session),
    )


def _what_a_row_is(session: MeasureSession) -> object:
    settings = session.settings.in_force
    kinds = {False: settings.named(settings.measured), True: settings.named(settings.among)}
    choice = controls.choice("Objects", session.setting("wholes"), kinds, settings.wholes, style="beside")
    return choice if settings.can_have_wholes else ""


def _table(session: MeasureSession, columns: dict[str, list], unit: str) -> Markup:
    title = session.settings.title
    titles = {"object": "Object"} | ({title: title} if title in columns else {"class": "Class"})
    titles["area"] = f"Area, {unit}{'' if unit == 'px' else '²'}"
    titles |= {name: f"{name.title()}, {unit}" for name in tables.SIZES[1:]}
    titles |= {"centroid_row": "Row", "centroid_column": "Column", "cut_by_frame": "Cut by the frame"}
    order = session.state.viewing("object order", "object")
    by, falls = order.removeprefix("-"), order.startswith("-")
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
        files = {"CSV": "objects_csv", "Labels": "class_labels", "Cut-out": "cutout"}
        buttons = (controls.download(label, "measure", what) for label, what in files.items())
        last = controls.row(*buttons, _options(session), style="tight")
        layout.panel("scale", _what_a_row_is(session), *_scale(session, found), last)
        if not (found and (result := found[1]).objects):
            return
        study = found[0].alone(result)
        columns, unit = (
            tables.object_columns("", result.objects, study, found[0].ruler(result)[0]),
            study.unit,
        )
        title = f"Area of the {len(result.objects):,} objects, {unit + '²' if unit else 'px'}"
        layout.chart(charts.histogram(np.array(columns["area"]), title), title, key="sizes")
    with st.container(key="objects"):
        layout.panel("object-table", _table(session, columns, unit or "px"))
