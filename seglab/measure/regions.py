"""Areas and regions of the current mask, in pixels or real units."""

import math

import streamlit as st
from markupsafe import Markup

import segcore
from segcore.measuring.regions import UNITS
from segcore.photo import MAX_PIXELS
from seglab.render import figures, markup, pictures
from seglab.render.sheets import Figure, Picture
from seglab.runtime import cache
from seglab.state import actions
from seglab.state.session import Session
from seglab.ui import controls, layout

NUMBERED = 100
SPECK = 1 / 5000  # of the photo; smaller regions are not listed unless asked for


def _min_area(session: Session) -> int:
    return session.marks.min_area or math.ceil(math.prod(session.source.preview.shape) * SPECK)


def regions_of(session: Session) -> segcore.Regions:
    result, min_area = session.result(), _min_area(session)

    def find() -> segcore.Regions:
        with result.full_size("Measuring the regions", bytes_per_pixel=5) as (photo, mask):
            return segcore.measure_regions(photo, mask, min_area=min_area)

    return cache.remember(("regions", result.key, min_area), find)


def _numbered_overlay(session: Session, regions: segcore.Regions) -> bytes:
    places = (regions.centroids[:NUMBERED] + 0.5) / session.source.preview.shape
    return pictures.numbered(figures.overlay_picture(session.result()), places)


def _totals(regions: segcore.Regions, ruler: segcore.Ruler | None) -> list[tuple[str, str]]:
    rows = [("Area", f"{regions.total_area:,} px"), ("Share of the photo", f"{regions.share:.2%}")]
    if ruler:
        rows.insert(1, ("Real area", f"{regions.total_area * ruler.per_pixel**2:,.5g} {ruler.unit}²"))
    return [*rows, ("Regions", f"{len(regions):,} of {regions.total_regions:,} listed")]


def _table(regions: segcore.Regions, ruler: segcore.Ruler | None) -> Markup:
    columns = {name: values[:NUMBERED].tolist() for name, values in regions.columns(ruler).items()}
    colors = zip(*(columns.pop(f"mean_{channel}") for channel in "rgb"), strict=True)
    columns["mean color"] = [
        markup.swatch(color) + "{:.0f}, {:.0f}, {:.0f}".format(*color) for color in colors
    ]
    more = markup.notice(f"These are the {NUMBERED} largest; the CSV has them all.", "quiet")
    return markup.columns_table(columns) + more * (len(regions) > NUMBERED)


def figure(session: Session) -> list[Figure]:
    """For the report."""
    regions, title = (
        regions_of(session),
        f"{session.source.label}: the regions of the mask ({session.result().title})",
    )
    table = (("Whole mask", ""), *_totals(regions, session.marks.ruler))
    return [
        Figure(
            "regions",
            title,
            (Picture(_numbered_overlay(session, regions), "Numbered by size"),),
            2,
            table=table,
        )
    ]


def measure(session: Session) -> None:
    regions, ruler = regions_of(session), session.marks.ruler
    left, right = st.columns(2)
    with left:
        picture, act = _numbered_overlay(session, regions), session.act_on_photo("lay_line")
        line, shape = actions.line_of(session.state, session.page.photo), session.source.preview.shape
        layout.panel(
            "ruler", controls.pointer(picture, "Numbered regions", act, shape, line=line, drags=True)
        )
    with right:
        about = "Smaller regions count in the area, but are left out of the table."
        act = session.act_on_photo("set_mark", name="min_area")
        layout.panel(
            "measure",
            markup.table(["Whole mask", ""], _totals(regions, ruler)),
            _ruler_controls(session),
            controls.number("Smallest region listed, px", act, _min_area(session), 1, MAX_PIXELS, help=about),
            controls.row(
                controls.download("CSV", session.name, "regions_csv"),
                controls.download("Cut-out", session.name, "cutout"),
                controls.download("Mask", session.name, "mask"),
                controls.pin(session.name, "regions"),
            ),
        )
    st.html(_table(regions, ruler))


def _ruler_controls(session: Session) -> Markup:
    if (line := actions.line_of(session.state, session.page.photo)) is None:
        return controls.caption("For real units, drag a line on the picture along something of known length.")
    ruler, unit = session.marks.ruler, actions.unit_of(session.state, session.page.photo)
    label, length = (
        f"Real length of the line ({math.dist(*line):,.0f} px)",
        f"{ruler.length:.10g}" if ruler else "",
    )
    return controls.row(
        controls.text(label, session.act_on_photo("set_length"), length, style="grow"),
        controls.select("Unit", session.act_on_photo("set_unit"), {"": {each: each for each in UNITS}}, unit),
        style="bottom",
    )
