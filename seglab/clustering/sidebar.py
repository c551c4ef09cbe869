"""The k-means page's left column: the two photos, the settings, and one pixel's runs."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

from segcore import KMeansSettings
from segcore.files.export import CLUSTER_COLORS
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import MAX_RUNS, MAX_SEED
from seglab import charts, markup, probe, widgets
from seglab.clustering.model import cluster_skin, shown_k
from seglab.session import Desk

SPACES = {"rgb": "RGB", "lab": "Less shading"}
ALIGNMENTS = {"sort": "Sort by red", "match": "Optimal matching"}


def photos_and_settings(desk: Desk[KMeansSettings]) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute", gap="xsmall"):
        widgets.choice(
            "Photo shown", desk, "shown", {0: "Photo 1", 1: "Photo 2"}, label_visibility="collapsed"
        )
        with st.popover("Settings", icon=":material/tune:"):
            _settings(desk)


def _settings(desk: Desk[KMeansSettings]) -> None:
    settings = desk.settings

    def set_ks(ks: list[int]) -> None:
        settings.ks = sorted(ks)

    def set_space(space: str) -> None:
        # The numbers mean other clusters in the other space, so each space keeps its own choices.
        settings.space, kept = space, desk.extras.skin_in_other_space
        for digest, marks in desk.marks.items():
            marks.skin, kept[digest] = kept.get(digest, {}), marks.skin

    ks = range(2, MAX_K + 1)
    widgets.control(st.pills, "Values of k", "ks", settings.ks, set_ks, options=ks, selection_mode="multi")
    with st.container(horizontal=True):
        widgets.bound(st.number_input, "Runs", settings, "runs", min_value=1, max_value=MAX_RUNS)
        about = "The same photo, settings and seed always give the same result."
        widgets.bound(st.number_input, "Seed", settings, "seed", min_value=0, max_value=MAX_SEED, help=about)
    widgets.control(
        st.segmented_control,
        "Color space",
        "space",
        settings.space,
        set_space,
        options=list(SPACES),
        format_func=SPACES.get,
        required=True,
        help="The assignment uses RGB; the other is CIELAB with lightness weighted down.",
    )
    about = "The assignment sorts; matching pairs each run's centroids with the most frequent solution's."
    widgets.choice("Alignment", settings, "align", ALIGNMENTS, help=about)


def pixel_chart(labels: np.ndarray, k: int) -> go.Figure:
    """The cluster in each run, with each cluster's frequency beside it."""
    counts, numbers = np.bincount(labels, minlength=k), np.arange(1, k + 1)
    marker = {"size": 5, "color": [CLUSTER_COLORS[label] for label in labels]}
    runs = {"type": "scatter", "mode": "markers", "x": np.arange(1, len(labels) + 1), "y": labels + 1}
    runs |= {"marker": marker, "hovertemplate": "Run %{x}: cluster %{y}<extra></extra>"}
    bars = {"type": "bar", "orientation": "h", "x": counts, "y": numbers, "xaxis": "x2", "hoverinfo": "skip"}
    bars |= {"text": counts.tolist(), "textposition": "outside", "marker": {"color": CLUSTER_COLORS[:k]}}
    return charts.figure(
        [runs, bars],
        xaxis=charts.axis("Run", domain=[0, 0.68], fixedrange=True),
        xaxis2=charts.axis("Frequency", domain=[0.72, 1], range=[0, 1.5 * len(labels)], fixedrange=True),
        yaxis=charts.axis("Cluster", dtick=1, range=[0.5, k + 0.5], fixedrange=True),
        showlegend=False,
        height=110 + 16 * k,
    )


def pixel_caption(row: int, column: int, color: np.ndarray, k: int) -> Markup:
    text = f"RGB {tuple(color.tolist())} at row {row:,}, column {column:,}; k = {k}"
    return markup.tag("div", markup.swatch(color.tolist()), text, kind="notice quiet")


def one_pixel(desk: Desk[KMeansSettings]) -> None:
    if desk.marks_on(desk.source).pixel is None:
        st.caption("Click the photo to see which cluster a pixel got in each run.")
        return
    row, column = probe.chosen_pixel(desk)
    color, k = probe.color_at(desk.source, row, column), shown_k(desk.settings)
    st.html(pixel_caption(row, column, color, k))
    method = cluster_skin(desk)
    # Saved solutions do not know their runs' order, so those are plotted solution by solution.
    in_order = np.repeat(np.arange(len(method.solutions)), method.solutions.counts)
    order = method.recipe.on(desk.source).solution_of_run if method.recipe else in_order
    labels = method.solutions.labels_of(color)[order]
    charts.show(pixel_chart(labels, k), "The pixel's cluster in each run")
