"""Areas and regions of the current mask, in pixels or real units."""

import math
import re
from dataclasses import replace
from functools import partial

import streamlit as st
from markupsafe import Markup

import segcore
from segcore.measuring.regions import UNITS
from seglab import cache, markup, pictures, widgets
from seglab.methods import Method
from seglab.photos import Source
from seglab.pointer import Point, pointer
from seglab.session import Desk
from seglab.tabs.exercise import Exercise

NUMBERED = 100
SPECK = 1 / 5000  # of the photo; smaller regions are not listed unless asked for


def _min_area(desk: Desk, source: Source) -> int:
    return desk.extras.min_area or math.ceil(math.prod(source.view.shape) * SPECK)


def regions_of(method: Method, desk: Desk) -> segcore.Regions:
    min_area = _min_area(desk, method.source)

    def find() -> segcore.Regions:
        with method.source.full_size("Measuring the regions") as photo:
            return segcore.measure_regions(photo, method.mask(photo), min_area=min_area)

    return cache.remember(("regions", method.key, min_area), find)


def numbered_overlay(method: Method, regions: segcore.Regions) -> bytes:
    places = (regions.centroids[:NUMBERED] + 0.5) / method.source.view.shape
    return pictures.numbered(method.overlay(method.sketch()), places)


def totals(regions: segcore.Regions, ruler: segcore.Ruler | None) -> Markup:
    rows = [("Area", f"{regions.total_area:,} px"), ("Share of the photo", f"{regions.share:.2%}")]
    if ruler:
        rows.insert(1, ("Real area", f"{regions.total_area * ruler.per_pixel**2:,.5g} {ruler.unit}²"))
    return markup.table(
        ["Whole mask", ""], [*rows, ("Regions", f"{len(regions):,} of {regions.total_regions:,} listed")]
    )


def regions_table(regions: segcore.Regions, ruler: segcore.Ruler | None) -> Markup:
    columns = {name: values[:NUMBERED].tolist() for name, values in regions.columns(ruler).items()}
    colors = zip(*(columns.pop(f"mean_{channel}") for channel in "rgb"), strict=True)
    columns["mean color"] = [
        markup.swatch(color) + "{:.0f}, {:.0f}, {:.0f}".format(*color) for color in colors
    ]
    more = markup.notice(f"These are the {NUMBERED} largest; the CSV has them all.", "quiet")
    return markup.columns_table(columns) + more * (len(regions) > NUMBERED)


def measure(exercise: Exercise) -> None:
    method, desk = exercise.choose_method(), exercise.desk
    marks, regions = desk.marks_on(desk.source), regions_of(method, desk)
    ruler = marks.ruler

    def lay_ruler(start: Point, end: Point) -> None:
        if math.dist(start, end) > max(desk.source.view.shape) / 25:  # less is a click or a slip
            desk.extras.lines[desk.source.digest] = start, end
            marks.ruler = None  # the old length says nothing about the new line

    left, right = st.columns(2)
    with left:
        picture, line = numbered_overlay(method, regions), _line(desk)
        pointer(
            picture, "Numbered regions", desk.source.view.shape, lay_ruler, key="ruler", line=line, drags=True
        )
    with right:
        st.html(totals(regions, ruler))
        _ruler_controls(desk)
        about = "Smaller regions count in the area, but are left out of the table."
        store = partial(setattr, desk.extras, "min_area")
        widgets.control(
            st.number_input,
            "Smallest region listed, px",
            "min-area",
            _min_area(desk, desk.source),
            store,
            min_value=1,
            help=about,
        )
        with st.container(horizontal=True, gap="xsmall"):
            name = desk.source.file_name("regions.csv")
            widgets.download(
                "CSV",
                name,
                widgets.after_typing(lambda: _regions_csv(method, regions_of(method, desk), marks.ruler)),
            )
            method.offer("Cut-out", "cutout.png", lambda photo: segcore.cutout_png(photo, method.mask(photo)))
            method.offer_mask()
    st.html(regions_table(regions, ruler))


def _regions_csv(method: Method, regions: segcore.Regions, ruler: segcore.Ruler | None) -> bytes:
    return segcore.table_csv({"file": [method.source.name] * len(regions), **regions.columns(ruler)})


def parse_length(text: str) -> float:
    """A length as people type it. A number field would read 2,5 as 25."""
    if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", text):
        raise segcore.InputError(
            f"The comma in {text!r} could mean two things. Use a point, or no separator."
        )
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise segcore.InputError(f"{text!r} is not a length. Type just a number, such as 2.5.") from None


def _ruler_controls(desk: Desk) -> None:
    marks, extras, line = desk.marks_on(desk.source), desk.extras, _line(desk)
    if line is None:
        st.caption("For real units, drag a line on the picture along something of known length.")
        return
    extras.unit = marks.ruler.unit if marks.ruler else extras.unit

    def set_length(text: str) -> None:
        extras.lines[desk.source.digest], marks.ruler = line, None
        try:
            marks.ruler = segcore.Ruler(*line, parse_length(text), extras.unit) if text.strip() else None
        except segcore.InputError as error:
            st.session_state["length-problem"] = str(error)

    def set_unit(unit: str) -> None:
        extras.unit = unit
        marks.ruler = marks.ruler and replace(marks.ruler, unit=unit)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        label = f"Real length of the line ({math.dist(*line):,.0f} px)"
        length = f"{marks.ruler.length:.10g}" if marks.ruler else ""
        widgets.control(st.text_input, label, "length", length, set_length, placeholder="Type it")
        widgets.control(st.selectbox, "Unit", "unit", extras.unit, set_unit, options=UNITS, width=85)
    with st.container(key="advice"):
        if problem := st.session_state.pop("length-problem", ""):
            widgets.say(problem, "error")


def _line(desk: Desk) -> tuple[Point, Point] | None:
    ruler = desk.marks_on(desk.source).ruler
    return (ruler.start, ruler.end) if ruler else desk.extras.lines.get(desk.source.digest)
