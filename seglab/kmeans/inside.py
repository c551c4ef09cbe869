"""Tabs that look inside the clustering: one run, the distinct solutions, and what it all costs."""

from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

import segcore
from seglab.exercise.what_if import what_if
from seglab.kmeans.player import player
from seglab.kmeans.skin import choose_k
from seglab.render import charts, markup, pictures
from seglab.runtime import cache, queues, status
from seglab.state import results
from seglab.state.photos import Source
from seglab.state.results import HEAT_SIDE, Result
from seglab.state.session import Session
from seglab.ui import controls, layout

SOLUTIONS_PICTURED = 24


def one_run(session: Session) -> None:
    source, most = session.source, session.settings.runs
    run, clustering = min(session.state.viewing("run", 1), most), session.clustering(session.settings.shown_k)
    number = controls.number("Run", controls.view("run"), run, 1, most, style="narrow")
    hint = controls.caption("Press Play, or drag the step slider. Drag the cube to turn it.")
    layout.panel("run", controls.row(choose_k(session), number, hint, style="bottom"))
    runs = results.runs(source, clustering)

    def replay() -> list[segcore.Solutions]:
        table = source.preview.table
        with queues.color_work(len(table), clustering.k).turn(), status.working("Replaying the run"):
            return runs.replay(table, run - 1)

    path = cache.remember(("replay", source.key, clustering, run), replay)
    layout.chart(player(path, source.preview.photo), "The centroids and labels of one run, step by step")


def solutions_gallery(source: Source, runs: segcore.Runs, columns: int) -> Markup:
    small, solutions = source.preview.photo.sampled(HEAT_SIDE), runs.solutions
    figures = []
    for index in range(min(len(solutions), SOLUTIONS_PICTURED)):
        picture = pictures.labels(small.paint(solutions.labels(small.table.colors, index)), small.visible)
        first = int(np.argmax(runs.solution_of_run == index)) + 1
        count = markup.tag("b", f"{solutions.counts[index]} of {runs.runs} runs")
        caption = count + f" · error {runs.errors[index]:,.3f} · first in run {first}"
        figures.append(markup.figure(picture, f"Solution {index + 1}", caption))
    rest = [
        (i + 1, int(solutions.counts[i]), f"{runs.errors[i]:,.3f}")
        for i in range(len(figures), len(solutions))
    ]
    return markup.gallery(figures, columns) + (
        markup.table(["Solution", "Runs", "Error"], rest) if rest else ""
    )


def solutions(session: Session) -> None:
    layout.panel("solutions", choose_k(session))
    clustering = session.clustering(session.settings.shown_k)
    runs, votes = results.runs(session.source, clustering), results.votes(session.source, clustering)
    left, right = st.columns([2, 1])
    left.html(markup.tag("b", f"Distinct solutions: {len(runs.solutions)}"))
    left.caption("The error is the mean squared distance from a pixel to its centroid.")
    left.html(solutions_gallery(session.source, runs, 3))
    with right:
        st.html(markup.tag("b", "Where the runs disagree"))
        st.caption(f"All runs agree on {markup.percent(votes.unanimous)} of the pixels.")
        layout.size_heat_maps(session.source.preview.shape, 45)
        against = (runs.runs - votes.maps.max(axis=0)) * votes.visible
        most = max(1, int(against.max()))
        layout.heat_map(
            charts.heat_map(against, votes.visible, most, "runs disagree"), "Where runs disagree", "doubt"
        )
        st.html(markup.scale("Runs against the majority", most))
        layout.panel("labels", controls.row(controls.download("Labels", session.name, "labels")))


def _each_clustering(session: Session) -> list[tuple[Source, segcore.Runs]]:
    """Both photos with every k that they have enough colors for."""
    found = []
    for source in session.sources:
        for k in session.settings.ks:
            try:
                found.append((source, results.runs(source, session.clustering(k))))
            except segcore.InputError:
                continue
    return found


def cost_table(session: Session) -> Markup:
    rows = []
    for source, runs in _each_clustering(session):
        cost = segcore.cost(runs, source.preview.table)
        ours = (cost.pixels, cost.colors, f"{cost.steps_per_run:.1f}", f"{cost.seconds * 1000:,.0f} ms")
        direct = (f"{cost.direct_distances:.2e}", f"{cost.direct_bytes / 1e6:,.1f} MB")
        rows.append((source.label, runs.k, *ours, f"{cost.table_bytes / 1e6:,.2f} MB", *direct))
    header = ["Photo", "k", "Pixels", "Distinct colors", "Steps per run", "Time", "Color table and centroids"]
    return markup.table([*header, "Direct method: distances", "Direct method: memory"], rows)


def cost(session: Session) -> None:
    st.html(cost_table(session))
    st.caption(
        "Times are measured on this server, for all runs of one k. The direct method computes pixels × k "
        "distances in every step, and keeps one byte per pixel and run. This app gets the same result from "
        "the distinct colors and their counts."
    )


def _separation(best: Result) -> tuple[str, str]:
    with best.full_size("Comparing skin and background") as (photo, mask):
        try:
            apart = segcore.separation(photo, mask)
        except segcore.InputError:
            return "no skin found", ""
    return f"{apart.distance:.1f} σ", markup.percent(apart.overlap)


def ease_tables(session: Session) -> Markup:
    """How well skin and background separate in each photo, and how stable its runs were."""
    apart = []
    for source in session.sources:
        if source.file is not None:
            best = session.result("best", source)
            apart.append(
                (source.label, *cache.remember(("separation", best.key), partial(_separation, best)))
            )
    stable = [
        (
            source.label,
            runs.k,
            len(runs.solutions),
            f"{runs.solutions.counts[0]} of {runs.runs}",
            markup.percent(results.votes(source, session.clustering(runs.k)).unanimous),
        )
        for source, runs in _each_clustering(session)
    ]
    return markup.join(
        [
            markup.table(["Photo", "Skin to background, in RGB", "Colors in common"], apart),
            markup.notice("Skin is the best mask here; the distance is in standard deviations.", "quiet"),
            markup.table(
                ["Photo", "k", "Solutions", "Runs in the commonest", "Pixels all runs agree on"], stable
            ),
        ]
    )


def what_makes_it_easy(session: Session) -> None:
    what_if(session)
    st.html(ease_tables(session))
