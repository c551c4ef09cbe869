"""How the clustering works: one run, the distinct solutions, and one pixel."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

import segcore
from segcore.io.export import CLUSTER_COLORS
from seglab.kmeans.player import player
from seglab.kmeans.skin import toolbar
from seglab.render import charts, figures, markup, pictures, plots
from seglab.render.figures import Figure, Picture
from seglab.runtime import cache, queues, status
from seglab.state import results
from seglab.state.originals import Original
from seglab.state.session import KMeansSession
from seglab.ui import controls, layout, picker, scene

SOLUTIONS_PICTURED = 12
SIDE = 300


def how_it_works(session: KMeansSession) -> None:
    toolbar(session)
    views = {"One run": one_run, "Solutions": solutions, "One pixel": one_pixel}
    chosen, control = layout.choose_view(session, "how", views)
    if chosen == "One run":
        hint = controls.caption("Press Play, or drag the step slider. Drag the cube to turn it.")
        extra = controls.row(
            hint,
            controls.number(
                "Run", controls.view("run"), _run(session), 1, session.settings.runs, style="inline"
            ),
        )
    else:
        extra = controls.pin(session.name, {"Solutions": "solutions", "One pixel": "pixel"}[chosen])
    layout.panel("views", controls.row(control, extra, style="apart"))
    views[chosen](session)


def _run(session: KMeansSession) -> int:
    return min(session.state.viewing("run", 1), session.settings.runs)


def one_run(session: KMeansSession) -> None:
    original, run, clustering = (
        session.original,
        _run(session),
        session.settings.clustering(session.settings.shown_k),
    )
    runs = results.runs(original, clustering)

    def replay() -> list[segcore.Solutions]:
        table = original.preview.table
        with queues.color_work(len(table), clustering.k).turn(), status.working("Replaying the run"):
            return runs.replay(table, run - 1)

    path = cache.remember(("replay", original.key, clustering, run), replay)
    layout.chart(
        player(path, original.preview.photo, session.is_narrow),
        "The centroids and labels of one run, step by step",
    )


def solutions_figure(session: KMeansSession) -> list[Figure]:
    k = session.settings.shown_k
    runs, small = (
        results.runs(session.original, session.settings.clustering(k)),
        session.original.preview.photo.sampled(SIDE),
    )
    found, shown, seen = runs.solutions, [], list[np.ndarray]()
    for index in range(min(len(found), SOLUTIONS_PICTURED)):
        labels = found.labels(small.table.colors, index)
        label = (
            f"Solution {index + 1}: {found.counts[index]} of {runs.runs} "
            f"runs, error {runs.errors[index]:,.2f}"
        )
        twins = [
            i
            for i, other in enumerate(seen)
            if small.table.counts @ (other != labels) <= 0.02 * small.table.pixels
        ]
        shown.append(
            Picture(
                pictures.labels(small.paint(labels), small.visible),
                label + "".join(f", nearly solution {i + 1}" for i in twins[:1]),
            )
        )
        seen.append(labels)
    rest = [
        (str(i + 1), str(found.counts[i]), f"{runs.errors[i]:,.2f}") for i in range(len(shown), len(found))
    ]
    note = (
        "A solution is where a run ended, and its error is the mean "
        "squared distance from a pixel to its centroid. "
        "Runs often stop a few colors apart; “nearly” means that under 2% of the pixels differ."
    )
    title = f"{session.original.label}, k = {k}: the {len(found)} distinct solutions of {runs.runs} runs"
    return [
        Figure(
            "solutions",
            title,
            tuple(shown),
            4,
            table=((("Solution", "Runs", "Error"), *rest) if rest else ()),
            note=note,
        )
    ]


def solutions(session: KMeansSession) -> None:
    k, (figure,) = session.settings.shown_k, solutions_figure(session)
    votes = results.votes(session.original, session.settings.clustering(k))
    left, right = st.columns([7, 3], gap="medium")
    key = markup.key({f"Cluster {cluster + 1}": CLUSTER_COLORS[cluster] for cluster in range(k)})
    left.html(
        markup.tag("div", markup.tag("b", figure.title), key, kind="heading") + controls.caption(figure.note)
    )
    left.container(key="several").html(
        figures.body(Figure(figure.name, figure.title, figure.pictures, 4, table=figure.table))
    )
    with right:
        st.html(
            markup.tag("b", "Where the runs disagree")
            + controls.caption(f"All runs agree on {markup.percent(votes.unanimous)} of the pixels.")
        )
        maps, visible = votes.maps(SIDE)
        against = (session.settings.runs - maps.max(axis=0)) * visible
        most = max(1, int(against.max()))
        scene.send(session, {}, maps={"doubt": against})
        layout.heat_map("doubt", most, "runs disagree", "Where runs disagree")
        download = controls.download("Labels", session.name, "labels")
        layout.panel("labels", markup.scale("Runs against the majority", most), controls.row(download))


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


PINS = {"solutions": (solutions_figure, "maps"), "pixel": (pixel_figure, "pixel")}
