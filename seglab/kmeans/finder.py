"""The skin finder's view, where clicks and a brush correct its mask."""

from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from segcore.work.methods import FindSkin, SkinClusters
from seglab.render import markup, masks, pictures
from seglab.render.figures import Figure
from seglab.render.markup import element, tag
from seglab.state import fabric
from seglab.state.session import KMeansSession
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


def finder_figure(session: KMeansSession) -> list[Figure]:
    shown = [
        replace(
            masks.mask_pictures(found := session.result(FindSkin, original))[1],
            label=f"Photo {number} · {markup.percent(found.small.share)}",
        )
        for number, original in enumerate(session.originals, 1)
        if original.file is not None
    ]
    return [Figure("skin_finder", f"{session.photo_names}: the skin finder", tuple(shown), 2, note=ABOUT)]


def _toolbar(session: KMeansSession) -> Markup:
    titles = {tool: element("span", title, data_paints=paints) for tool, (title, paints) in TOOLS.items()}
    chosen = session.state.viewing("finder tool", "")
    tools = controls.choice(
        "Tool", controls.view("finder tool"), titles, chosen if chosen in TOOLS else "fix", hide_label=True
    )
    act = session.act_on_photo("clear_corrections")
    clear = controls.button("Clear", act, idle=not session.marks.corrections)
    is_large = session.state.viewing("finder enlarged", False)
    enlarge = controls.checkbox("Enlarge", controls.view("finder enlarged"), is_large)
    return controls.row(tools, clear, enlarge, style="apart toolbar")


def finder(session: KMeansSession) -> None:
    found = session.result(FindSkin)
    dots = [
        (controls.center_of(row, column), fabric.COLORS[not skin, ""])
        for row, column, skin in session.marks.clicks
    ]
    picture = controls.pointer(
        masks.overlay_picture(found),
        "Skin finder: click or paint to correct",
        session.act_on_photo("correct"),
        session.original.preview.shape,
        dots=dots,
        mask=pictures.mask(found.small.mask),
        tallest=52,
    )
    size = session.state.viewing("finder brush", 8)
    brush = controls.slider(
        "Size", controls.view("finder brush"), size, 2, 40, style="tool-brush for-painting grow"
    )
    left, right = st.columns([3, 2], gap="medium")
    with left:
        layout.panel(
            "correct",
            controls.row(masks.heading(found), _toolbar(session), style="apart"),
            element("div", picture, class_="magnifier", tabindex=0),
            controls.row(
                controls.download("Mask", session.name, "mask", method="find_skin"),
                controls.pin(session.name, "find_skin"),
                tag("div", "Click a wrong region to correct it.", kind="caption for-fix"),
                brush,
            ),
        )
    with right, layout.explained():
        if not found.small.share:
            layout.say("No skin was found. If there is some, click it or brush it in.", "warning")
        st.caption(ABOUT)
        textbook = session.result(SkinClusters)
        st.container(key="several").html(
            masks.heading(textbook) + masks.overlay(textbook, "The assignment's result")
        )
