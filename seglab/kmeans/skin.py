"""The k-means page's main flow: the skin mask, the probability maps, and the comparisons."""

import streamlit as st
from markupsafe import Markup

import segcore
from seglab.render import charts, figures, markup, pictures
from seglab.state import results
from seglab.state.photos import Source
from seglab.state.session import Session
from seglab.ui import controls, layout

MAPS_IN_A_ROW = 5
NO_SKIN = "No cluster looks like skin. If there is skin in this photo, choose its clusters yourself."


def choose_k(session: Session) -> Markup:
    titles = {k: f"k = {k}" for k in session.settings.ks}
    return controls.choice("k", session.setting("k"), titles, session.settings.shown_k, hide_label=True)


def skin_and_maps(session: Session) -> None:
    layout.panel("k", controls.row(choose_k(session), markup.scale("Probability", 1), style="apart"))
    layout.size_heat_maps(session.source.preview.shape, 24)
    with st.container(key="beside-skin"), layout.explained():
        _skin(session)
    for row in _rows_of_maps(session.settings.ks):
        spare = [MAPS_IN_A_ROW - sum(row)] * (sum(row) < MAPS_IN_A_ROW)
        for k, column in zip(row, st.columns(row + spare), strict=False):
            with column, layout.explained():
                _maps(session, k)


def _rows_of_maps(ks: list[int]) -> list[list[int]]:
    rows: list[list[int]] = []
    for k in ks:
        if not rows or sum(rows[-1]) + k > MAPS_IN_A_ROW:
            rows.append([])
        rows[-1].append(k)
    return rows


def _skin(session: Session) -> None:
    result, k, space = session.result("kmeans"), session.settings.shown_k, session.settings.space
    skin, is_suggested = result.model.skin, k not in session.marks.skin.get(space, {})
    act = session.act_on_photo("choose_skin", space=space, k=k)
    views, side = st.columns([3, 2])
    views.html(markup.gallery([figures.overlay(result, ""), figures.mask(result, "")], 2))
    with side:
        label, about = (
            "Skin clusters" + " (suggested)" * is_suggested,
            "Choose those whose maps light up the hand.",
        )
        layout.panel(
            "skin",
            figures.heading(result),
            controls.choices(label, act, {cluster: cluster + 1 for cluster in range(k)}, skin, help=about),
            _threshold_slider(session),
            controls.row(
                controls.download("Mask", session.name, "mask", method="kmeans"),
                controls.button("Suggest", act | {"value": None}, idle=is_suggested),
            ),
        )
    if not skin and is_suggested:
        layout.say(NO_SKIN, "warning")


def _threshold_slider(session: Session) -> Markup:
    about = (
        "A pixel is skin when its most probable cluster is a skin cluster, with more than this probability."
    )
    act = session.setting("threshold")
    return controls.slider("Probability over", act, session.settings.threshold, 0, 1, step=0.01, help=about)


def cluster_label(solutions: segcore.Solutions, votes: results.Votes, cluster: int) -> Markup:
    color, share = solutions.swatches[cluster].tolist(), markup.percent(votes.shares[cluster])
    return markup.swatch(color) + markup.tag("b", cluster + 1) + f" · {share}"


def swap_note(solutions: segcore.Solutions) -> str:
    if not solutions.swapped_runs:
        return ""
    return (
        f"Sorting by red swapped labels in {solutions.swapped_runs} of {solutions.runs} runs, so part of "
        "the doubt in these maps is not real. Optimal matching, under Settings, removes it."
    )


def _maps(session: Session, k: int) -> None:
    solutions = results.runs(session.source, session.clustering(k)).solutions
    votes = results.votes(session.source, session.clustering(k))
    download = controls.download("Maps", session.name, "maps", style="plain", k=k)
    layout.panel(f"maps-{k}", controls.row(markup.tag("b", f"k = {k}"), download))
    grid = st.grid(min(k, MAPS_IN_A_ROW + 1), min_column_width=150, gap="xsmall")
    for cluster, counts in enumerate(votes.maps):
        with grid.container(gap="xxsmall"):
            chart = charts.heat_map(counts, votes.visible, solutions.runs, f"of {solutions.runs} runs")
            layout.heat_map(chart, f"Probability of cluster {cluster + 1} of {k}", f"{k}-{cluster}")
            st.html(markup.tag("div", cluster_label(solutions, votes, cluster), kind="label"))
    if note := swap_note(solutions):
        layout.say(note, "quiet")


def skin_row(session: Session, source: Source) -> Markup:
    """One photo and its skin mask for every k."""
    try:
        row = [markup.figure(source.preview.picture, source.label)]
    except segcore.InputError as error:
        return markup.notice(str(error), "warning")
    for k in session.settings.ks:
        try:
            result = session.skin(k, source)
            clusters = ", ".join(str(cluster + 1) for cluster in result.model.skin)
            row.append(
                figures.mask(
                    result, f"k = {k} · clusters {clusters or 'none'} · {markup.percent(result.small.share)}"
                )
            )
        except segcore.InputError as error:
            row.append(markup.notice(str(error), "warning"))
    return markup.gallery(row, min(len(row), 6))


def compare(session: Session) -> None:
    with st.container(key="result-compare"):
        for source in session.sources:
            st.html(skin_row(session, source))
    layout.panel("compare", _threshold_slider(session))


def best_mask(session: Session) -> None:
    best, corrections = session.result("best"), session.marks.corrections
    left, right = st.columns([3, 2])
    with left:
        dots = [
            (controls.center_of(row, column), "#00e5ff" if skin else "#ff40c8")
            for row, column, skin in corrections
        ]
        layout.panel(
            "correct",
            figures.heading(best),
            controls.pointer(
                figures.overlay_picture(best),
                "Best mask: click to correct",
                session.act_on_photo("correct"),
                session.source.preview.shape,
                dots=dots,
                mask=pictures.mask(best.small.mask),
            ),
            controls.row(
                controls.download("Mask", session.name, "mask", method="best"),
                controls.button("Undo click", session.act_on_photo("undo_correction"), idle=not corrections),
                controls.caption("Click a wrong region to correct it."),
            ),
            markup.notice("No skin was found. If there is some, click on it.", "warning")
            * (not best.small.share),
        )
    with right, layout.explained():
        textbook = session.result("kmeans")
        st.html(figures.heading(textbook) + figures.overlay(textbook, "The assignment's result"))
