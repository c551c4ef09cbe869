"""The k-means page's left column: the two photos, the settings, and one pixel's runs."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

from segcore.files.export import CLUSTER_COLORS
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import MAX_RUNS, MAX_SEED
from seglab.render import charts, markup
from seglab.state import results
from seglab.state.session import Session
from seglab.ui import controls, layout

SPACES = {"rgb": "RGB", "lab": "Less shading"}
ALIGNMENTS = {"sort": "Sort by red", "match": "Optimal matching"}


def photos_and_settings(session: Session) -> None:
    titles, act = {0: "Photo 1", 1: "Photo 2"}, session.act("switch_slot")
    slots = controls.choice("Photo shown", act, titles, session.page.shown, hide_label=True)
    layout.panel(
        "settings", controls.row(slots, controls.menu("Settings", "tune", *_settings(session)), style="apart")
    )


def _settings(session: Session) -> list[Markup]:
    settings, act = session.settings, session.setting
    seed = "The same photo, settings and seed always give the same result."
    space = "The assignment uses RGB; the other is CIELAB with lightness weighted down."
    align = "The assignment sorts; matching pairs each run's centroids with the most frequent solution's."
    return [
        controls.choices("Values of k", act("ks"), {k: k for k in range(2, MAX_K + 1)}, settings.ks),
        controls.row(
            controls.number("Runs", act("runs"), settings.runs, 1, MAX_RUNS, style="grow"),
            controls.number("Seed", act("seed"), settings.seed, 0, MAX_SEED, help=seed, style="grow"),
        ),
        controls.choice("Color space", act("space"), SPACES, settings.space, help=space),
        controls.choice("Alignment", act("align"), ALIGNMENTS, settings.align, help=align),
    ]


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


def one_pixel(session: Session) -> None:
    if session.marks.pixel is None:
        st.caption("Click the photo to see which cluster a pixel got in each run.")
        return
    (row, column), k = session.chosen_pixel(), session.settings.shown_k
    color = results.color_at(session.source, row, column)
    st.html(pixel_caption(row, column, color, k))
    labels = results.runs(session.source, session.clustering(k)).labels_of(color)
    layout.chart(pixel_chart(labels, k), "The pixel's cluster in each run")
