"""Score every method against a reference mask that the user uploads."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import streamlit as st

import segcore
from segcore import ColorTable, Gaussian, Histogram, Model, Verdict
from segcore.colors import SLAB
from segcore.measuring.scoring import BACKGROUND, OBJECT, UNDECIDED
from segcore.photo import resample
from segcore.threads import slices
from seglab.render import charts, markup, pictures
from seglab.runtime import cache, queues, status
from seglab.state.photos import Source, fetch, read_labels
from seglab.state.results import Result, repeats_of
from seglab.state.session import Session
from seglab.state.state import File
from seglab.ui import controls, layout

MEASURES = {"IoU": "iou", "Precision": "precision", "Recall": "recall", "F1": "f1"}


@dataclass(frozen=True, eq=False)
class Reference:
    """The colors of its object and its background, and both at full size, eight pixels to a byte."""

    sides: tuple[ColorTable, ColorTable]
    packed: tuple[np.ndarray, np.ndarray]
    small: np.ndarray


@dataclass(frozen=True, eq=False)
class Sweep:
    """A model at many thresholds: `select(colors)` is (thresholds, n)."""

    title: str
    thresholds: np.ndarray
    current: float
    select: Callable[[np.ndarray], np.ndarray]


ROLES = {OBJECT: "Object", BACKGROUND: "Background", UNDECIDED: "Not scored"}
MOST_LISTED = 12


def _labels(file: File) -> segcore.Labels:
    def read() -> segcore.Labels:
        upload = fetch(file.id).file  # before the turn, since it may have to travel
        with queues.pixel_work.turn(), status.working("Reading the reference"):
            return read_labels(upload)

    return cache.remember(("labels", file.id), read)


def _choose_roles(session: Session, file: File) -> tuple[int, ...]:
    """Show the labels with their guessed roles. Many with one guess, such as cells, are listed as one."""
    found = cache.remember(("label list", file.id), lambda: replace(_labels(file), index=np.empty(0)))
    groups: dict[object, list[int]] = {}
    for number, role in enumerate(found.guess):
        groups.setdefault(number if len(found.guess) <= MOST_LISTED else f"all {role}", []).append(number)
    roles, rows, total = list(found.guess), [], sum(label.pixels for label in found.labels)
    for group, members in groups.items():
        name, first = f"role {file.id} {group}", found.labels[members[0]]
        role = session.state.viewing(name, found.guess[members[0]])
        for number in members:
            roles[number] = role
        title = first.name if len(members) == 1 else f"{len(members):,} numbered labels"
        share = markup.percent(sum(found.labels[number].pixels for number in members) / total)
        choice = controls.choice(f"{title} is", controls.view(name), ROLES, role, hide_label=True)
        rows.append(
            controls.row(choice, markup.tag("span", markup.swatch(first.color), f"{title} · {share}"))
        )
    doubt = markup.notice(
        "This file does not say which label is the object. Check the guess below.", "warning"
    )
    layout.panel("roles", doubt * (not found.is_sure and tuple(roles) == found.guess), *rows)
    return tuple(roles)


def _read(source: Source, file: File, roles: tuple[int, ...]) -> Reference:
    size, labels = source.preview.photo.shape, _labels(file)
    with source.full_size("Reading the reference", bytes_per_pixel=4) as photo:
        reference = labels.reference(photo, roles)
        wanted, unwanted = reference == OBJECT, reference == BACKGROUND
        sides = photo.colors_under(wanted), photo.colors_under(unwanted)
        return Reference(sides, (np.packbits(wanted), np.packbits(unwanted)), resample(reference, size))


def _score(result: Result, reference: Reference) -> segcore.Score:
    with result.full_size("Scoring") as (_, mask):
        packed = np.packbits(mask)
    hits, extra = (int(np.bitwise_count(packed & side).sum()) for side in reference.packed)
    return segcore.Score(hits, extra, reference.sides[0].pixels - hits)


def _sweep(model: Model) -> Sweep:
    fitted = model.fitted
    if isinstance(fitted, Gaussian):
        levels = np.array([math.log10(fitted.density_at(sigmas)) for sigmas in np.linspace(12, 0, 61)])
        title, at = "log10 of the density threshold", math.log10(model.threshold)
        return Sweep(title, levels, at, lambda colors: fitted.log10_density_of(colors) > levels[:, None])
    if isinstance(fitted, Histogram):
        counts = np.unique(np.geomspace(1, fitted.counts.max() + 1, 60).astype(int)) - 1
        return Sweep(
            "Count threshold", counts, model.threshold, lambda c: fitted.count_of(c) > counts[:, None]
        )
    thresholds = np.linspace(0, 1, 51)

    def select(colors: np.ndarray) -> np.ndarray:
        verdict = Verdict.of(fitted.votes(colors), fitted.runs)
        return np.stack([verdict.is_skin(model.skin, threshold) for threshold in thresholds])

    return Sweep("Probability threshold", thresholds, model.threshold, select)


def _curve(model: Model, reference: Reference) -> np.ndarray:
    """(measures, thresholds)."""
    sweep, sums = _sweep(model), []
    queue = queues.color_work(sum(map(len, reference.sides)), repeats_of(model))
    with queue.turn(), status.working("Scoring every threshold") as update:
        for table in reference.sides:
            sums.append(np.zeros(len(sweep.thresholds), np.int64))
            for part in slices(len(table), SLAB // 8):
                sums[-1] += np.einsum(
                    "tn,n->t", sweep.select(table.colors[part]), table.counts[part], dtype=np.int64
                )
                update()
    scores = [segcore.Score(h, e, reference.sides[0].pixels - h) for h, e in np.transpose(sums).tolist()]
    return np.array([[getattr(score, name) for score in scores] for name in MEASURES.values()])


def _results(session: Session) -> list[Result]:
    """Those that can be had. If there is none, the chosen method's reason is raised."""
    ks = session.settings.ks if session.name == "kmeans" else ()
    found = [session.skin(k) for k in ks if k <= len(session.source.preview.table)]
    for name in session.settings.METHODS:
        with suppress(segcore.InputError):
            if (result := session.result(name)) not in found and result.small:
                found.append(result)
    return found or [session.result()]


def score(session: Session) -> None:
    file = session.state.references.get(session.source.key)
    about = "The right answer as a picture: a mask, a label image or a cut-out."
    upload = controls.upload("Reference mask for this photo", session.act_on_photo("set_reference"))
    layout.panel(
        "reference", controls.row(upload, controls.caption(f"Reference: {file.name}" if file else about))
    )
    if file is None:
        return
    key = session.source.key, file.id, (roles := _choose_roles(session, file))
    reference, results = (
        cache.remember(("reference", key), lambda: _read(session.source, file, roles)),
        _results(session),
    )
    rows, errors = [], []
    for result in results:
        scored = cache.remember(("score", key, result.key), partial(_score, result, reference))
        rows.append((result.title, *(f"{getattr(scored, name):.3f}" for name in MEASURES.values())))
        errors.append(
            markup.figure(pictures.errors(result.small.mask, reference.small), f"{result.title}: errors")
        )
    table = [("Method", *MEASURES), *rows]
    layout.panel(
        "scores", controls.row(markup.table(table[0], rows), controls.pin(session.name, "score", table))
    )
    st.container(key="beside-errors").html(markup.gallery(errors, 4) + markup.key(pictures.ERROR_COLORS))
    grid = st.grid(3, min_column_width=260)
    for result in results:
        if model := result.fitted:
            curve = cache.remember(("curve", key, result.key), partial(_curve, model, reference))
            sweep, lines = _sweep(model), dict(zip(MEASURES, curve, strict=True))
            with grid.container():
                st.html(markup.tag("b", result.title))
                chart = charts.curves(sweep.thresholds, lines, sweep.current, sweep.title)
                layout.chart(
                    chart, f"{result.title}: scores against the threshold", key=f"curve-{result.title}"
                )
