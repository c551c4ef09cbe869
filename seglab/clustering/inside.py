"""Tabs that look inside the clustering: one run, the distinct solutions, and what it all costs."""

from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

import segcore
from segcore import KMeansSettings
from seglab import cache, charts, markup, pictures, status, turns, widgets
from seglab.clustering import model
from seglab.clustering.model import Recipe
from seglab.clustering.player import player
from seglab.clustering.results import choose_k
from seglab.photos import Source
from seglab.session import Desk

SOLUTIONS_PICTURED = 24


def _shown_runs(desk: Desk[KMeansSettings]) -> tuple[Recipe, segcore.Runs]:
    recipe = Recipe.of(desk.settings, model.shown_k(desk.settings))
    return recipe, recipe.on(desk.source)


def one_run(desk: Desk[KMeansSettings]) -> None:
    source, extras = desk.source, desk.extras
    extras.run = min(extras.run, desk.settings.runs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choose_k(desk.settings)
        widgets.bound(
            st.number_input, "Run", extras, "run", min_value=1, max_value=desk.settings.runs, width=150
        )
        st.caption("Press Play, or drag the step slider. Drag the cube to turn it.")
    recipe, runs = _shown_runs(desk)

    def replay() -> list[segcore.Solutions]:
        table = source.view.table
        with turns.color_work(len(table)).turn(), status.working("Replaying the run"):
            return runs.replay(table, extras.run - 1)

    path = cache.remember(("replay", source.digest, recipe, extras.run), replay)
    charts.show(player(path, source.view.preview), "The centroids and labels of one run, step by step")


def solutions_gallery(source: Source, runs: segcore.Runs, columns: int) -> Markup:
    small, solutions = source.view.preview.sampled(charts.HEAT_SIDE), runs.solutions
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


def solutions(desk: Desk[KMeansSettings]) -> None:
    choose_k(desk.settings)
    _, runs = _shown_runs(desk)
    votes = model.tally(desk.source, runs.solutions)
    left, right = st.columns([2, 1])
    left.html(markup.tag("b", f"Distinct solutions: {len(runs.solutions)}"))
    left.caption("The error is the mean squared distance from a pixel to its centroid.")
    left.html(solutions_gallery(desk.source, runs, 3))
    with right:
        st.html(markup.tag("b", "Where the runs disagree"))
        st.caption(f"All runs agree on {markup.percent(votes.unanimous)} of the pixels.")
        charts.size_heat_maps(desk.source.view.shape, 45)
        against = (runs.runs - votes.maps.max(axis=0)) * votes.visible
        most = max(1, int(against.max()))
        charts.heat_map(against, votes.visible, most, "runs disagree", key="doubt", alt="Where runs disagree")
        st.html(markup.scale("Runs against the majority", most))
        model.cluster_skin(desk).offer(
            "Labels", "labels.png", lambda photo: segcore.labels_png(photo, runs.solutions)
        )


def _each_clustering(desk: Desk[KMeansSettings]) -> list[tuple[Source, segcore.Runs]]:
    """Both photos with every k that they have enough colors for."""
    found = []
    for slot in desk.slots:
        for k in desk.settings.ks:
            try:
                found.append((slot.source, Recipe.of(desk.settings, k).on(slot.source)))
            except segcore.InputError:
                continue
    return found


def cost_table(desk: Desk[KMeansSettings]) -> Markup:
    rows = []
    for source, runs in _each_clustering(desk):
        cost = segcore.cost(runs, source.view.table)
        ours = (cost.pixels, cost.colors, f"{cost.steps_per_run:.1f}", f"{cost.seconds * 1000:,.0f} ms")
        direct = (f"{cost.direct_distances:.2e}", f"{cost.direct_bytes / 1e6:,.1f} MB")
        rows.append((source.label, runs.k, *ours, f"{cost.table_bytes / 1e6:,.2f} MB", *direct))
    header = ["Photo", "k", "Pixels", "Distinct colors", "Steps per run", "Time", "Color table and centroids"]
    return markup.table([*header, "Direct method: distances", "Direct method: memory"], rows)


def cost(desk: Desk[KMeansSettings]) -> None:
    st.html(cost_table(desk))
    st.caption(
        "Times are measured on this server, for all runs of one k. The direct method computes pixels × k "
        "distances in every step, and keeps one byte per pixel and run. This app gets the same result from "
        "the distinct colors and their counts."
    )


def _separation(best: model.FoundSkin) -> tuple[str, str]:
    with best.source.full_size("Comparing skin and background") as photo:
        try:
            apart = segcore.separation(photo, best.mask(photo))
        except segcore.InputError:
            return "no skin found", ""
    return f"{apart.distance:.1f} σ", markup.percent(apart.overlap)


def ease_tables(desk: Desk[KMeansSettings]) -> Markup:
    """How well skin and background separate in each photo, and how stable its runs were."""
    apart = []
    for slot in desk.slots:
        best = model.found_skin(desk, slot.source)
        apart.append(
            (slot.source.label, *cache.remember(("separation", best.key), partial(_separation, best)))
        )
    stable = [
        (
            source.label,
            runs.k,
            len(runs.solutions),
            f"{runs.solutions.counts[0]} of {runs.runs}",
            markup.percent(model.tally(source, runs.solutions).unanimous),
        )
        for source, runs in _each_clustering(desk)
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
