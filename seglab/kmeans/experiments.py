"""What the assignment asks to find out: what makes a photo easy, what it costs, and what else would work."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

import segcore
from segcore.work.methods import FindSkin, SkinClusters
from seglab.exercise.score import score
from seglab.exercise.what_if import what_if
from seglab.kmeans.finder import finder
from seglab.kmeans.skin import toolbar
from seglab.render import figures, markup, masks, pictures
from seglab.render.figures import Figure, Picture
from seglab.runtime import cache
from seglab.state import results
from seglab.state.originals import Original
from seglab.state.results import Result
from seglab.state.session import KMeansSession
from seglab.ui import controls, layout


def experiments(session: KMeansSession) -> None:
    toolbar(session)
    views = {"Both photos": compare, "What if": what_if, "Cost": cost, "Skin finder": finder, "Score": score}
    layout.views(session, "experiment", views)


def _mask_rows(session: KMeansSession) -> tuple[list[list[Picture]], Figure]:
    """For each photo, it and its mask at each k. The figure holds all but those."""
    rows, problems, ks = list[list[Picture]](), [], session.settings.required_ks
    for number, original in enumerate(session.originals, 1):
        try:
            rows.append([Picture(original.preview.picture, f"Photo {number}")])
            for k in ks:
                result = session.with_settings(k=k).result(SkinClusters, original)
                label = f"k = {k} · {masks.skin_clusters(result)} · {markup.percent(result.small.share)}"
                rows[-1].append(Picture(pictures.mask(result.small.mask), label))
        except segcore.InputError as error:
            problems.append(str(error))
    title = f"{session.photo_names}: k-means skin masks at a probability over {session.settings.threshold:g}"
    return rows, Figure("skin_masks", title, (), min(len(ks) + 1, 4), note=" ".join(problems))


def masks_figure(session: KMeansSession) -> list[Figure]:
    rows, figure = _mask_rows(session)
    return [replace(figure, pictures=tuple(picture for row in rows for picture in row))]


def compare(session: KMeansSession) -> None:
    rows, figure = _mask_rows(session)
    pin = controls.pin(session.name, "compare")
    layout.panel("compare", controls.row(markup.tag("b", figure.title), pin, style="apart"))
    columns = 2 if session.is_narrow else figure.columns
    bodies = [figures.body(Figure("", "", tuple(row), columns)) for row in rows]
    st.container(key="several").html(markup.join([*bodies, figures.body(figure)]))
    st.html(figures.body(*ease_figure(session)))


def _each_clustering(session: KMeansSession) -> Iterator[tuple[int, Original, segcore.Runs]]:
    """Both photos with every k that they have enough colors for."""
    for number, original in enumerate(session.originals, 1):
        for k in session.settings.ks:
            with suppress(segcore.InputError):
                yield number, original, results.runs(original, session.settings.clustering(k))


def _separation(found: Result) -> tuple[str, str]:
    with found.full_size("Comparing skin and background") as (photo, mask), suppress(segcore.InputError):
        apart = segcore.separation(photo, mask)
        return f"{apart.distance:.1f} σ", markup.percent(apart.overlap)
    return "no skin found", ""


def ease_figure(session: KMeansSession) -> list[Figure]:
    """How well skin and background separate in each photo, and how stable its runs were."""
    rows: list[tuple[str, ...]] = [
        (
            "Photo",
            "k",
            "Solutions",
            "Runs in the commonest",
            "Pixels all agree on",
            "Skin to background",
            "Colors in common",
        )
    ]
    for number, original, runs in _each_clustering(session):
        found, agreed = (
            session.result(FindSkin, original),
            results.votes(original, session.settings.clustering(runs.k)).unanimous,
        )
        apart = cache.remember(("separation", found.key), partial(_separation, found))
        rows.append(
            (
                str(number),
                str(runs.k),
                str(len(runs.solutions)),
                f"{runs.solutions.counts[0]} of {runs.runs}",
                markup.percent(agreed),
                *apart,
            )
        )
    note = (
        "Skin is the skin finder's mask here, and its distance from the "
        "background's colors is in standard deviations."
    )
    return [
        Figure(
            "stability",
            f"{session.photo_names}: how stable the k-means runs are",
            table=tuple(rows),
            note=note,
        )
    ]


def cost_figure(session: KMeansSession) -> list[Figure]:
    rows: list[tuple[str, ...]] = [
        (
            "Photo",
            "k",
            "Pixels",
            "Colors",
            "Steps a run",
            "Time",
            "Memory",
            "Direct: distances",
            "Direct: memory",
        )
    ]
    for number, original, runs in _each_clustering(session):
        cost = segcore.cost(runs, original.preview.table)
        ours = (
            f"{cost.steps_per_run:.1f}",
            f"{cost.seconds * 1000:,.0f} ms",
            f"{cost.table_bytes / 1e6:,.2f} MB",
        )
        direct = f"{cost.direct_distances:.2e}", f"{cost.direct_bytes / 1e6:,.1f} MB"
        rows.append((str(number), str(runs.k), f"{cost.pixels:,}", f"{cost.colors:,}", *ours, *direct))
    note = (
        "Times are measured on this server, for all runs of one k. The direct method computes pixels × k "
        "distances in every step, and keeps one byte per pixel and run. This app gets the same result from "
        "the distinct colors and their counts."
    )
    return [
        Figure("cost", f"{session.photo_names}: the cost of repetitive k-means", table=tuple(rows), note=note)
    ]


def cost(session: KMeansSession) -> None:
    (figure,) = cost_figure(session)
    layout.panel(
        "cost",
        controls.row(markup.tag("b", figure.title), controls.pin(session.name, "cost"), style="apart"),
        figures.body(figure),
    )
