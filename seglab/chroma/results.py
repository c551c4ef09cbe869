"""The chromaticity page's main flow: both textbook results, and the best mask beside them."""

import math
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segcore import ChromaticitySettings
from segcore.chromaticity import MAX_BINS
from segcore.files.work import LOG10_THRESHOLDS
from seglab import charts, markup, widgets
from seglab.chroma import model
from seglab.session import Desk

CONCLUSION = "Backprojection assumes no shape for the colors, while a Gaussian may fit them badly."


def advice(desk: Desk[ChromaticitySettings], parametric: model.Parametric) -> str:
    if desk.source.view.table.is_gray:
        return (
            "This photo is gray, so there is no color to go by: every pixel has r = g = 1/3. "
            "K-means and the best mask can still use its brightness."
        )
    if parametric.model.is_nearly_gray:
        return (
            "These patches are nearly gray. Chromaticity drops brightness, so white, gray and near-black all "
            "lie at r = g = 1/3 and cannot be told apart. The best mask also uses brightness."
        )
    return ""


def results(desk: Desk[ChromaticitySettings]) -> None:
    methods = model.textbook(desk)
    with st.container(key="advice"):
        if text := advice(desk, methods[0]):
            widgets.say(text, "warning")
    charts.size_heat_maps(desk.source.view.shape, 25)
    heat_places = []
    for index, column in enumerate(st.columns(2)):
        with column:
            top = st.container(key=f"result-{index}")
            heat_place, mask_place = st.container(key=f"beside-{index}").columns(2, gap="xsmall", wrap=False)
            heat_places.append(heat_place)
            with top:
                _thresholded(desk, index, mask_place)
    # The heat maps take the browser longest, so they are sent last.
    for method, place in zip(methods, heat_places, strict=True):
        with place:
            values, visible = method.raw_view(charts.HEAT_SIDE)
            charts.heat_map(values, visible, 255, "of 255", key=method.title, alt=f"{method.title}: raw view")
            st.html(markup.tag("div", "Raw view", kind="label"))
    left, right = st.columns(2)
    left.html(markup.scale("Raw views", 255))
    left.caption(f"{CONCLUSION} A second patch, on the shaded side, fills in what the first one misses.")
    with right:
        _bins_slider(desk)


@widgets.fragment
def _thresholded(desk: Desk[ChromaticitySettings], index: int, mask_place: DeltaGenerator) -> None:
    method = model.textbook(desk)[index]
    sketch = method.sketch()
    # Both are made before either is sent, so that the browser draws them in one go.
    overlay, mask = method.overlay_figure(sketch, ""), method.mask_figure(sketch, "Mask")
    st.html(method.heading(sketch) + overlay)
    mask_place.html(mask)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if isinstance(method, model.Parametric):
            _density_slider(desk.settings, method)
        else:
            _count_slider(desk.settings, method)
        method.offer_mask()


def _density_slider(settings: ChromaticitySettings, method: model.Parametric) -> None:
    store = partial(setattr, settings, "log10_threshold")
    low, high = LOG10_THRESHOLDS
    widgets.control(
        st.slider,
        "Density over",
        "density-threshold",
        round(math.log10(method.threshold), 1),
        store,
        min_value=low,
        max_value=high,
        step=0.1,
        format="10^%.1f",
        help="A lower threshold takes in colors that are further from the patches' mean.",
    )
    about = "Follow the patches: use the contour that holds 99.73% of the Gaussian."
    st.button("Auto", on_click=store, args=(None,), disabled=method.follows_fit, help=about)


def _count_slider(settings: ChromaticitySettings, method: model.NonParametric) -> None:
    most = max(int(method.model.counts.max()), settings.count_threshold)
    about = "A pixel is selected when more patch pixels than this share its bin."
    options = {"min_value": 0, "max_value": most, "help": about, "key": f"count-threshold-{most}"}
    widgets.bound(st.slider, "Count over", settings, "count_threshold", **options)


def _bins_slider(desk: Desk[ChromaticitySettings]) -> None:
    about = "Fewer bins are coarser, and take in more colors."
    lent = desk.lender(desk.source) is not None
    options = {"min_value": 2, "max_value": MAX_BINS, "help": about, "disabled": lent}
    widgets.bound(st.slider, "Bins", desk.settings, "bins", **options)


def best_mask(desk: Desk[ChromaticitySettings]) -> None:
    best = model.best(desk)
    left, right = st.columns([2, 1])
    with left:
        sketch = best.sketch()
        st.html(best.heading(sketch) + best.overlay_figure(sketch, ""))
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.bound(st.checkbox, "Only touched regions", desk.settings, "touched_only")
            widgets.bound(st.checkbox, "Fill holes", desk.settings, "fill_holes")
            widgets.bound(st.checkbox, "Drop specks", desk.settings, "drop_specks")
            best.offer_mask()
        st.caption(
            "To correct it, draw an Object patch on what it missed, or a Background patch on what it added."
        )
    with right, st.container(key="beside-best"), widgets.explained():
        for method in model.textbook(desk):
            sketch = method.sketch()
            st.html(method.heading(sketch) + method.overlay_figure(sketch, ""))
