"""The k-means page's main flow: the skin mask, the probability maps, and the comparisons."""

from functools import partial

import streamlit as st
from markupsafe import Markup

import segcore
from segcore import KMeansSettings
from seglab import charts, markup, widgets
from seglab.clustering import model
from seglab.photos import Source
from seglab.pointer import Point, center_of, pixel_at, pointer
from seglab.session import Desk

MAPS_IN_A_ROW = 5
NO_SKIN = "No cluster looks like skin. If there is skin in this photo, choose its clusters yourself."


def choose_k(settings: KMeansSettings) -> None:
    options = {"options": settings.ks, "format_func": "k = {}".format, "required": True}
    store, key = partial(setattr, settings, "k"), f"k-{settings.ks}"
    widgets.control(
        st.segmented_control,
        "k",
        key,
        model.shown_k(settings),
        store,
        label_visibility="collapsed",
        **options,
    )


def skin_and_maps(desk: Desk[KMeansSettings]) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        choose_k(desk.settings)
        st.html(markup.scale("Probability", 1), width="content")
    _skin(desk)
    charts.size_heat_maps(desk.source.view.shape, 24)
    for row in _rows_of_maps(desk.settings.ks):
        spare = [MAPS_IN_A_ROW - sum(row)] * (sum(row) < MAPS_IN_A_ROW)
        for k, column in zip(row, st.columns(row + spare), strict=False):
            with column, widgets.explained():
                _maps(desk, k)


def _rows_of_maps(ks: list[int]) -> list[list[int]]:
    rows: list[list[int]] = []
    for k in ks:
        if not rows or sum(rows[-1]) + k > MAPS_IN_A_ROW:
            rows.append([])
        rows[-1].append(k)
    return rows


@widgets.fragment
def _skin(desk: Desk[KMeansSettings]) -> None:
    method = model.cluster_skin(desk)
    sketch, k = method.sketch(), method.solutions.k
    choices = model.skin_choices(desk, desk.source, k)

    def forget_choice() -> None:
        choices.pop(k, None)

    views, controls = st.container(key="beside-skin").columns([3, 2])
    views.html(markup.gallery([method.overlay_figure(sketch, ""), method.mask_figure(sketch, "")], 2))
    with controls:
        st.html(method.heading(sketch))
        widgets.control(
            st.pills,
            "Skin clusters (suggested)" if method.chosen is None else "Skin clusters",
            f"skin-{k}",
            list(method.skin),
            lambda skin: choices.update({k: tuple(sorted(skin))}),
            options=range(k),
            format_func=lambda cluster: str(cluster + 1),
            selection_mode="multi",
            help="Choose the clusters whose maps below light up the hand.",
        )
        _threshold_slider(desk.settings)
        with st.container(horizontal=True, gap="xsmall"):
            method.offer_mask()
            st.button("Suggest", on_click=forget_choice, disabled=method.chosen is None)
    if not method.skin and method.chosen is None:
        widgets.say(NO_SKIN, "warning")


def _threshold_slider(settings: KMeansSettings) -> None:
    about = (
        "A pixel is skin when its most probable cluster is a skin cluster, with more than this probability."
    )
    options = {"min_value": 0.0, "max_value": 1.0, "step": 0.01, "help": about}
    widgets.bound(st.slider, "Probability over", settings, "threshold", **options)


def cluster_label(solutions: segcore.Solutions, votes: model.Tally, cluster: int) -> Markup:
    color, share = solutions.swatches[cluster].tolist(), markup.percent(votes.shares[cluster])
    return markup.swatch(color) + markup.tag("b", cluster + 1) + f" · {share}"


def swap_note(solutions: segcore.Solutions) -> str:
    if not solutions.swapped_runs:
        return ""
    return (
        f"Sorting by red swapped labels in {solutions.swapped_runs} of {solutions.runs} runs, so part of "
        "the doubt in these maps is not real. Optimal matching, under Settings, removes it."
    )


def _maps(desk: Desk[KMeansSettings], k: int) -> None:
    source = desk.source
    solutions = model.cluster_skin(desk, k=k).solutions
    votes = model.tally(source, solutions)

    def maps_file() -> bytes:
        with source.full_size("Making the file") as photo:
            return segcore.maps_npz(photo, solutions)

    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.html(markup.tag("b", f"k = {k}"), width="content")
        widgets.download(
            "Maps", source.file_name(f"k{k}_maps.npz"), maps_file, key=f"maps-{k}", type="tertiary"
        )
    grid = st.grid(min(k, MAPS_IN_A_ROW + 1), min_column_width=150, gap="xsmall")
    for cluster, counts in enumerate(votes.maps):
        with grid.container(gap="xxsmall"):
            alt = f"Probability of cluster {cluster + 1} of {k}"
            charts.heat_map(
                counts,
                votes.visible,
                solutions.runs,
                f"of {solutions.runs} runs",
                key=f"{k}-{cluster}",
                alt=alt,
            )
            st.html(markup.tag("div", cluster_label(solutions, votes, cluster), kind="label"))
    if note := swap_note(solutions):
        widgets.say(note, "quiet")


def skin_row(desk: Desk[KMeansSettings], source: Source) -> Markup:
    """One photo and its skin mask for every k."""
    figures = [markup.figure(source.view.picture, source.label)]
    for k in desk.settings.ks:
        try:
            method = model.cluster_skin(desk, source, k)
            sketch, clusters = method.sketch(), ", ".join(str(cluster + 1) for cluster in method.skin)
            caption = f"k = {k} · clusters {clusters or 'none'} · {markup.percent(sketch.share)}"
            figures.append(method.mask_figure(sketch, caption))
        except segcore.InputError as error:
            figures.append(markup.notice(str(error), "warning"))
    return markup.gallery(figures, min(len(figures), 6))


def compare(desk: Desk[KMeansSettings]) -> None:
    with st.container(key="result-compare"):
        for slot in desk.slots:
            st.html(skin_row(desk, slot.source))
    _threshold_slider(desk.settings)


def best_mask(desk: Desk[KMeansSettings]) -> None:
    source, marks, best = desk.source, desk.marks_on(desk.source), model.found_skin(desk)
    sketch, view = best.sketch(), source.view

    def correct(_: Point, point: Point) -> None:
        size = sketch.mask.shape
        under = pixel_at((point[0] * size[1] / view.shape[1], point[1] * size[0] / view.shape[0]), size)
        pixel = pixel_at(point, view.shape)
        with source.glance() as photo:
            if photo.visible[pixel]:
                marks.corrections += ((*pixel, not sketch.mask[under]),)

    def undo() -> None:
        marks.corrections = marks.corrections[:-1]

    left, right = st.columns([3, 2])
    with left:
        st.html(best.heading(sketch))
        dots = [
            (center_of(row, column), "#00e5ff" if skin else "#ff40c8")
            for row, column, skin in marks.corrections
        ]
        pointer(
            best.overlay(sketch), "Best mask: click to correct", view.shape, correct, key="correct", dots=dots
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            best.offer_mask()
            st.button("Undo click", on_click=undo, disabled=not marks.corrections)
            st.caption("Click a wrong region to correct it.")
        if not sketch.share:
            widgets.say("No skin was found. If there is some, click on it.", "warning")
    with right, widgets.explained():
        textbook = model.cluster_skin(desk)
        result = textbook.sketch()
        st.html(textbook.heading(result) + textbook.overlay_figure(result, "The assignment's result"))
