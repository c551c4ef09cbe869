"""The skin finder's view, where clicks and a brush correct its mask."""

from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from seglab.render import figures, markup, pictures
from seglab.render.markup import element, tag
from seglab.render.sheets import Figure
from seglab.state import fabric
from seglab.state.session import Session
from seglab.ui import controls, layout

ABOUT = (
    "The skin finder is not part of the assignment. It is a small neural network that judges skin by shape, "
    "texture and color together. It also suggests which clusters are skin."
)
TOOLS = {  # the title, and what it paints
    "fix": ("Click", None),
    "add": ("Brush in", "skin"),
    "erase": ("Erase", "no-skin"),
}


def finder_figure(session: Session) -> list[Figure]:
    shown = [
        replace(
            figures.mask_pictures(found := session.result("best", source))[1],
            label=f"Photo {number} · {markup.percent(found.small.share)}",
        )
        for number, source in enumerate(session.sources, 1)
        if source.file is not None
    ]
    return [Figure("skin_finder", f"{session.photo_names}: the skin finder", tuple(shown), 2, note=ABOUT)]


def _toolbar(session: Session, is_large: bool) -> Markup:
    titles = {tool: element("span", title, data_paints=paints) for tool, (title, paints) in TOOLS.items()}
    chosen = session.state.viewing("finder tool", "")
    tools = controls.choice(
        "Tool", controls.view("finder tool"), titles, chosen if chosen in TOOLS else "fix", hide_label=True
    )
    undo = controls.button(
        "Undo",
        session.act_on_photo("undo_correction"),
        icon="undo",
        style="icon",
        idle=not session.marks.corrections,
    )
    enlarge = controls.checkbox("Enlarge", controls.view("finder enlarged"), is_large)
    return controls.row(tools, undo, enlarge, style="apart toolbar")


def finder(session: Session) -> None:
    found, is_large = session.result("best"), session.state.viewing("finder enlarged", False)
    dots = [
        (controls.center_of(row, column), fabric.COLORS[not skin, ""])
        for row, column, skin in session.marks.clicks
    ]
    picture = controls.pointer(
        figures.overlay_picture(found),
        "Skin finder: click or paint to correct",
        session.act_on_photo("correct"),
        session.source.preview.shape,
        dots=dots,
        mask=pictures.mask(found.small.mask),
        tallest=300 if is_large else 52,
    )
    size = session.state.viewing("finder brush", 8)
    brush = controls.slider(
        "Size", controls.view("finder brush"), size, 2, 40, style="tool-brush for-painting grow"
    )
    left, right = st.columns([3, 2], gap="medium")
    with left:
        layout.panel(
            "correct",
            controls.row(figures.heading(found), _toolbar(session, is_large), style="apart"),
            picture,
            controls.row(
                controls.download("Mask", session.name, "mask", method="best"),
                controls.pin(session.name, "best"),
                tag("div", "Click a wrong region to correct it.", kind="caption for-fix"),
                brush,
            ),
            markup.notice("No skin was found. If there is some, click on it.", "warning")
            * (not found.small.share),
        )
    with right, layout.explained():
        st.caption(ABOUT)
        textbook = session.result("kmeans")
        st.container(key="several").html(
            figures.heading(textbook) + figures.overlay(textbook, "The assignment's result")
        )
