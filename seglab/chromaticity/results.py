"""The chromaticity page's main flow: both textbook results, and the best mask beside them."""

import math

import numpy as np
import streamlit as st
from markupsafe import Markup

from segcore.chromaticity import MAX_BINS
from segcore.files.work import LOG10_THRESHOLDS
from seglab.render import charts, figures, markup
from seglab.runtime import cache
from seglab.state.results import HEAT_SIDE, Result
from seglab.state.session import Session
from seglab.ui import controls, layout

CONCLUSION = "Backprojection assumes no shape for the colors, while a Gaussian may fit them badly."


def textbook(session: Session) -> tuple[Result, Result]:
    return session.result("gaussian"), session.result("histogram")


def raw_view(result: Result, side: int) -> tuple[np.ndarray, np.ndarray]:
    """The 0-255 view at most `side` long, and which of its pixels are visible."""

    def compute() -> tuple[np.ndarray, np.ndarray]:
        preview = result.source.preview
        small = preview.photo.sampled(side)
        return fitted.raw_view(small, scale_to=preview.table), small.visible

    fitted = result.model.fitted
    return cache.remember(("raw view", result.source.key, fitted, side), compute)


def advice(parametric: Result, other: Result) -> str:
    if parametric.source.preview.table.is_gray:
        return (
            "This photo is gray, so there is no color to go by: every pixel has r = g = 1/3. "
            "K-means and the best mask can still use its brightness."
        )
    if empty := [result.title for result in (parametric, other) if not result.small.share]:
        return f"{' and '.join(empty)}: no pixel passes the threshold. Lower it."
    if parametric.model.fitted.is_nearly_gray:
        return (
            "These patches are nearly gray. Chromaticity drops brightness, so white, gray and near-black all "
            "lie at r = g = 1/3 and cannot be told apart. The best mask also uses brightness."
        )
    return ""


def results(session: Session) -> None:
    both = textbook(session)
    text = advice(*both)
    layout.panel("advice", markup.notice(text, "warning") * bool(text))
    layout.size_heat_maps(session.source.preview.shape, 25)
    heat_places = []
    for index, (column, result) in enumerate(zip(st.columns(2), both, strict=True)):
        with column:
            st.container(key=f"result-{index}").html(figures.heading(result) + figures.overlay(result, ""))
            slider = (_density_slider, _count_slider)[index](session, result)
            download = controls.download(
                "Mask", session.name, "mask", method=("gaussian", "histogram")[index]
            )
            layout.panel(f"threshold-{index}", controls.row(slider, download))
            heat_place, mask_place = st.container(key=f"beside-{index}").columns(2, gap="xsmall", wrap=False)
            mask_place.html(figures.mask(result, "Mask"))
            heat_places.append(heat_place)
    # The heat maps take the browser longest, so they are sent last.
    for result, place in zip(both, heat_places, strict=True):
        with place:
            chart = charts.heat_map(*raw_view(result, HEAT_SIDE), 255, "of 255")
            layout.heat_map(chart, f"{result.title}: raw view", result.title)
            st.html(markup.tag("div", "Raw view", kind="label"))
    left, right = st.columns(2)
    left.html(markup.scale("Raw views", 255))
    left.caption(f"{CONCLUSION} A second patch, on the shaded side, fills in what the first one misses.")
    with right:
        about = "Fewer bins are coarser, and take in more colors."
        layout.panel(
            "bins",
            controls.slider("Bins", session.setting("bins"), session.settings.bins, 2, MAX_BINS, help=about),
        )


def _density_slider(session: Session, result: Result) -> Markup:
    act, level = (
        session.act_on_photo("set_mark", name="log10_threshold"),
        round(math.log10(result.model.threshold), 1),
    )
    about = "A lower threshold takes in colors that are further from the patches' mean."
    slider = controls.slider(
        "Density over", act, level, *LOG10_THRESHOLDS, step=0.1, shown="10^{}", help=about, style="grow"
    )
    about = "Follow the patches: use the contour that holds 99.73% of the Gaussian."
    return slider + controls.button(
        "Auto", act | {"value": None}, idle=session.marks.log10_threshold is None, help=about
    )


def _count_slider(session: Session, result: Result) -> Markup:
    act, count = session.act_on_photo("set_mark", name="count_threshold"), session.marks.count_threshold
    most = max(int(result.model.fitted.counts.max()), count)
    about = "A pixel is selected when more patch pixels than this share its bin."
    return controls.slider("Count over", act, count, 0, most, help=about, style="grow")


def best_mask(session: Session) -> None:
    best = session.result("best")
    left, right = st.columns([2, 1])
    with left:
        st.html(figures.heading(best) + figures.overlay(best, ""))
        titles = {
            "touched_only": "Only touched regions",
            "fill_holes": "Fill holes",
            "drop_specks": "Drop specks",
        }
        boxes = [
            controls.checkbox(title, session.setting(name), getattr(session.settings, name))
            for name, title in titles.items()
        ]
        hint = (
            "To correct it, draw an Object patch on what it missed, or a Background patch on what it added."
        )
        download = controls.download("Mask", session.name, "mask", method="best")
        layout.panel("best", controls.row(*boxes, download), controls.caption(hint))
    with right, st.container(key="beside-best"), layout.explained():
        for result in textbook(session):
            st.html(figures.heading(result) + figures.overlay(result, ""))
