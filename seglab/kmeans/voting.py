"""Why runs differ, and how their votes become maps."""

import math
from dataclasses import dataclass, replace

import numpy as np
from markupsafe import Markup

from segcore import Runs, Solutions
from segcore.io.export import CLUSTER_COLORS
from segcore.kmeans.explaining import alike, growing_maps, histories, one_by_one
from segcore.spaces import out_of_space
from seglab.kmeans import skin
from seglab.render import markup, pictures
from seglab.render.figures import Figure, Picture
from seglab.render.markup import element, tag
from seglab.runtime import cache, queues, status
from seglab.state import results
from seglab.state.session import KMeansSession
from seglab.state.state import starts_view, step_view
from seglab.ui import book, controls, layout, scene

SIDE, MOST_PICTURED = 360, 6
MOST_VOTES = 40_000_000  # in all frames of all maps, before equal pixels are merged
ALIGNMENTS = {"": "No alignment"} | skin.ALIGNMENTS
DIFFER = (
    "Why do runs differ?",
    "Each stops at the first result that it cannot improve. Click one.",
)
BUILD = "How do runs become maps?", "Press Play to count the votes, then try No alignment."


def shown_runs(session: KMeansSession) -> Runs:
    return results.runs(session.original, session.settings.clustering(session.settings.shown_k))


def first_run(runs: Runs, group: list[int]) -> int:
    """One that ended at the group's commonest solution, counted from 1."""
    return int(np.argmax(runs.solution_of_run == group[0])) + 1


@dataclass(frozen=True, eq=False)
class _Outcome:
    run: int  # one that ended there, counted from 1
    picture: bytes
    colors: np.ndarray
    title: str
    share: float
    error: str


def _outcomes(session: KMeansSession) -> tuple[list[_Outcome], str]:
    """The commonest and the best, and a summary."""
    runs, small = shown_runs(session), session.original.preview.photo.sampled(SIDE)
    found, groups = runs.solutions, alike(runs.solutions, runs.errors)
    best, shown = min(groups, key=lambda group: runs.errors[group[0]]), []
    for group in [each for each in groups if each in groups[: MOST_PICTURED - 1] or each is best]:
        count, first = int(found.counts[group].sum()), group[0]
        colors = out_of_space(found.centroids[first], found.space)
        picture = pictures.labels(small.paint(found.labels(small.table.colors, first)), small.visible, colors)
        ranks = [name for name, each in (("commonest", groups[0]), ("best", best)) if each is group]
        title = " · ".join([f"{count:,} of {markup.count(runs.runs, 'run')}", *(ranks if groups[1:] else ())])
        run = first_run(runs, group)
        shown.append(
            _Outcome(run, picture, colors, title, count / runs.runs, f"error {runs.errors[first]:,.1f}")
        )
    summary = f"{markup.count(runs.runs, 'run')} gave {markup.count(len(groups), 'result')}."
    if not groups[1:]:
        summary += " A larger k, or more runs, may give more."
    elif best is not groups[0]:
        summary += " The best, with the lowest error, is not the commonest."
    if rest := len(groups) - len(shown):
        summary += f" Not shown: {markup.count(rest, 'rare one')}."
    return shown, summary + " Runs that stop a few colors apart count as one result."


def why_runs_differ(session: KMeansSession) -> None:
    (shown, summary), tiles = _outcomes(session), []
    for each in shown:
        views = {
            "how kmeans": "One run",
            "run": each.run,
            step_view(session.page.photo, session.settings.shown_k): 0,
            starts_view(session.page.photo): [],
        }
        parts = (
            tag("div", tag("b", each.title), each.error, kind="heading"),
            element("progress", value=each.share, aria_label="Share of the runs"),
            markup.figure(
                each.picture, f"Where run {each.run} ended", markup.join(map(markup.swatch, each.colors))
            ),
        )
        is_best = each.title.endswith("best")
        tiles.append(controls.tile(controls.views(views), *parts, data_plays="step", data_best=is_best))
    layout.panel(
        f"results-{math.ceil(len(tiles) / 3)}", tag("p", summary, kind="told"), markup.gallery(tiles, 3)
    )


def results_figure(session: KMeansSession) -> list[Figure]:
    outcomes, summary = _outcomes(session)
    shown = tuple(Picture(each.picture, f"{each.title} · {each.error}") for each in outcomes)
    title = f"{session.original.label}, k = {session.settings.shown_k}: where the runs ended"
    return [Figure("solutions", title, shown, 3, note=summary)]


def _alignment(session: KMeansSession) -> str:
    """Only this view's. It starts as the work's."""
    names = [*ALIGNMENTS]
    return names[book.frame(session, "alignment", 2, names.index(session.settings.align))]


def _votes(session: KMeansSession) -> tuple[np.ndarray, np.ndarray, np.ndarray, str]:
    """Each pixel's history, whether it is visible, the histories' labels (runs, m), and a summary."""
    original, align = session.original, _alignment(session)
    clustering = replace(session.settings.clustering(session.settings.shown_k), align=align or "sort")

    def count() -> tuple[np.ndarray, np.ndarray, np.ndarray, str]:
        runs, preview = results.runs(original, clustering), original.preview
        found: Solutions = runs.solutions if align else one_by_one(clustering.space, runs.ends)
        small = preview.photo.sampled(min(SIDE, int((MOST_VOTES / runs.k / runs.runs) ** 0.5)))
        with (
            queues.color_work(len(preview.table), runs.k * len(found)).turn(),
            status.working("Counting the votes") as progress,
        ):
            pixels = found.census(preview.table, progress=progress)[1].sum(axis=0) / preview.table.pixels
            labels, which = histories(found, small.table.colors)
        usual = pixels @ np.arange(runs.runs + 1) / runs.runs
        sure = (
            f"In the end a pixel's likeliest cluster has {usual:.0%} of the "
            f"votes on average, and all runs agree on {pixels[-1]:.0%} of the pixels."
        )
        return small.paint(which), small.visible, labels[runs.solution_of_run] if align else labels, sure

    return cache.remember(("votes by run", original.key, clustering, align), count)


def from_runs_to_maps(session: KMeansSession) -> None:
    k, count, align = session.settings.shown_k, session.settings.runs, _alignment(session)
    which, visible, labels, sure = _votes(session)

    def film() -> dict[str, object]:
        table = np.concatenate([labels[None], growing_maps(labels, k)]).reshape((k + 1) * count, -1)
        tracks = {str(i): [(i * count + run, min(i, 1)) for run in range(count)] for i in range(k + 1)}
        return book.film(which, visible, table, [pictures.CLUSTER_RGB, pictures.scale_colors(101)], tracks)

    key = "growing maps", session.original.key, session.settings.clustering(k), align
    scene.send(session, {}, films={"votes": cache.remember(key, film)})
    top = controls.row(
        book.slider("vote", "Runs counted", book.frame(session, "vote", count - 1), count - 1, 90),
        controls.choice(
            "Alignment in this view",
            controls.view("alignment"),
            dict(enumerate(ALIGNMENTS.values())),
            [*ALIGNMENTS].index(align),
            hide_label=True,
        ),
    )
    why = (
        ""
        if align or count == 1
        else "Each run numbers its clusters by chance, so the maps blur into each other. "
    )
    layout.panel("counting", top)

    def pane(heading: Markup, track: int, alt: str, **more: object) -> Markup:
        return tag("div", heading, book.canvas("vote", "votes", str(track), alt, class_="viewer", **more))

    names = [
        tag("span", markup.swatch(color), f"Cluster {i}") for i, color in enumerate(CLUSTER_COLORS[:k], 1)
    ]
    maps = [
        pane(name, i, f"Probability of cluster {i} so far", data_unit="% of the runs")
        for i, name in enumerate(names, 1)
    ]
    run = pane(
        tag("b", book.captions("vote", [f"Run {i + 1} of {count:,}" for i in range(count)])),
        0,
        "This run's clusters",
    )
    labels_file = controls.download("Labels", session.name, "labels", style="plain")
    columns = k if k < 4 else math.ceil(k / 2)
    both = (
        run,
        tag(
            "div",
            markup.gallery(maps, columns),
            controls.row(markup.scale("Share of the runs so far", 1), labels_file, style="apart"),
        ),
    )
    layout.panel(
        f"votes-{math.ceil(k / columns)}", tag("div", *both, kind="votes"), tag("p", why + sure, kind="told")
    )


def maps_figure(session: KMeansSession) -> list[Figure]:
    k, (which, visible, labels, sure) = session.settings.shown_k, _votes(session)
    run = book.frame(session, "vote", len(labels) - 1)
    shown = [Picture(pictures.labels(labels[run][which], visible), f"Run {run + 1}")]
    for number, each in enumerate(growing_maps(labels[: run + 1], k), 1):
        shown.append(Picture(pictures.heat(each[run][which], 100, visible), f"Cluster {number}"))
    how = f"{markup.count(run + 1, 'run')} ({ALIGNMENTS[_alignment(session)].lower()})"
    title = f"{session.original.label}, k = {k}: the maps after {how}"
    return [Figure("growing_maps", title, tuple(shown), 3, ("Share of the runs", "1"), note=sure)]
