"""How the clustering works: one run, why runs differ, how they become maps, and one pixel."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from segcore.io.export import CLUSTER_COLORS
from seglab.kmeans import one_run, voting
from seglab.kmeans.skin import toolbar
from seglab.render import charts, markup, plots
from seglab.render.figures import Figure, Picture
from seglab.state import results
from seglab.state.originals import Original
from seglab.state.session import KMeansSession
from seglab.state.state import starts_view
from seglab.ui import controls, layout, picker


def how_it_works(session: KMeansSession) -> None:
    toolbar(session)
    of_runs = ["run", "other run", "side by side", starts_view(session.page.photo)]
    views = {
        "One run": ("run", one_run.one_run, one_run.QUESTION, of_runs),
        "Why runs differ": ("solutions", voting.why_runs_differ, voting.DIFFER, []),
        "From runs to maps": ("growing maps", voting.from_runs_to_maps, voting.BUILD, ["vote", "alignment"]),
        "One pixel": (
            "pixel",
            one_pixel,
            ("Where does one pixel end up?", "Click one near an edge, and count its votes."),
            [],
        ),
    }
    chosen, control = layout.choose_view(session, "how", views)
    kind, view, asked, kept = views[chosen]
    layout.panel(
        "views",
        controls.row(control, controls.question(*asked, controls.pin(session.name, kind, views=kept))),
    )
    view(session)


def _pixel(session: KMeansSession, original: Original) -> tuple[int, int]:
    """The one last clicked, or else the one nearest the middle of those on which the runs disagree most."""
    if pixel := session.state.marks(original.digest).pixel:
        return pixel
    preview, ks = original.preview, [k for k in session.settings.ks if k <= len(original.preview.table)]
    if not ks or not preview.photo.visible.any():
        return preview.middle
    agreement = preview.photo.paint(
        np.sum([results.votes(original, session.settings.clustering(k)).preview.votes for k in ks], axis=0)
    )
    places = np.argwhere(preview.photo.visible & (agreement == agreement[preview.photo.visible].min()))
    from_middle = abs(places - np.array(preview.photo.shape) // 2).sum(axis=1)
    return preview.pixel_of(*places[from_middle.argmin()])


def _pixel_labels(session: KMeansSession, original: Original) -> tuple[str, dict[int, np.ndarray]]:
    row, column = _pixel(session, original)
    color = results.color_at(original, row, column)
    ks = [k for k in session.settings.ks if k <= len(original.preview.table)] or [session.settings.shown_k]
    labels = {k: results.runs(original, session.settings.clustering(k)).labels_of(color) for k in ks}
    return f"RGB {tuple(color.tolist())} at row {row:,}, column {column:,}", labels


def pixel_figure(session: KMeansSession, original: Original | None = None) -> list[Figure]:
    original = original or session.original
    place, labels = _pixel_labels(session, original)
    return [
        Figure(
            "one_pixel",
            f"{original.label}: one pixel's cluster in each k-means run",
            (Picture(plots.pixel_runs(labels), place),),
        )
    ]


def _pixel_chart(labels: np.ndarray, k: int) -> go.Figure:
    """The cluster in each run, with each cluster's frequency beside it."""
    counts, numbers = np.bincount(labels, minlength=k), np.arange(1, k + 1)
    marker = {"size": 7, "color": [CLUSTER_COLORS[label] for label in labels]}
    runs = {"type": "scatter", "mode": "markers", "x": np.arange(1, len(labels) + 1), "y": labels + 1}
    runs |= {"marker": marker, "hovertemplate": "Run %{x}: cluster %{y}<extra></extra>"}
    bars = {"type": "bar", "orientation": "h", "x": counts, "y": numbers, "xaxis": "x2", "hoverinfo": "skip"}
    bars |= {"text": counts.tolist(), "textposition": "outside", "marker": {"color": CLUSTER_COLORS[:k]}}
    return charts.figure(
        [runs, bars],
        xaxis=charts.axis("Run", domain=[0, 0.72], fixedrange=True),
        xaxis2=charts.axis("Frequency", domain=[0.76, 1], range=[0, 1.4 * len(labels)], fixedrange=True),
        yaxis=charts.axis("Cluster", dtick=1, range=[0.5, k + 0.5], fixedrange=True),
        showlegend=False,
        height=min(440, 160 + 40 * k),
    )


def one_pixel(session: KMeansSession) -> None:
    k, (left, right) = session.settings.shown_k, st.columns([38, 62], gap="medium")
    with left:
        picker.clickable_photo(session, _pixel(session, session.original), " The report plots it.")
    with right:
        results.runs(
            session.original, session.settings.clustering(k)
        )  # raises the reason if there are too few colors
        place, labels = _pixel_labels(session, session.original)
        st.html(markup.tag("b", f"{place}, k = {k}"))
        layout.chart(_pixel_chart(labels[k], k), "The pixel's cluster in each run")


PINS = {
    "run": (one_run.figure, "maps"),
    "solutions": (voting.results_figure, "maps"),
    "growing maps": (voting.maps_figure, "maps"),
    "pixel": (pixel_figure, "pixel"),
}
