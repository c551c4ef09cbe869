"""Score every method against a reference mask that the user uploads."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import streamlit as st

import segcore
from segcore import ColorTable, Model
from segcore.chromaticity import DEFAULT_SIGMAS
from segcore.measuring.scoring import BACKGROUND, OBJECT, UNDECIDED
from segcore.photo import resample
from segcore.work.methods import SkinClusters, methods_of
from seglab.render import charts, markup, pictures
from seglab.runtime import cache, queues, status
from seglab.state import steps
from seglab.state.originals import Original, read_labels
from seglab.state.results import Result, for_each_color, repeats_of
from seglab.state.session import AnySession
from seglab.ui import controls, layout

MEASURES = {"IoU": "iou", "Precision": "precision", "Recall": "recall", "F1": "f1"}


@dataclass(frozen=True, eq=False)
class Reference:
    """The colors of its object and its background, and both at full size, eight pixels to a byte."""

    sides: tuple[ColorTable, ColorTable]
    packed: tuple[np.ndarray, np.ndarray]
    small: np.ndarray


ROLES = {OBJECT: "Object", BACKGROUND: "Background", UNDECIDED: "Not scored"}
MOST_LISTED = 12


def _labels(file: Original) -> segcore.Labels:
    def read() -> segcore.Labels:
        # The file before the turn, since it may have to travel.
        with file.open() as opened, queues.pixel_work.turn(), status.working("Reading the reference"):
            return read_labels(opened)

    return cache.remember(("labels", file.key), read)


def _choose_roles(session: AnySession, file: Original, chosen: dict[str, int]) -> tuple[int, ...]:
    """Show the labels with their guessed roles. Many with one guess, such as cells, are listed as one."""
    found = cache.remember(("label list", file.key), lambda: replace(_labels(file), index=np.empty(0)))
    groups: dict[object, list[int]] = {}
    for number, role in enumerate(found.guess):
        groups.setdefault(number if len(found.guess) <= MOST_LISTED else f"all {role}", []).append(number)
    roles, rows, total = list(found.guess), [], sum(label.pixels for label in found.labels)
    for group, members in groups.items():
        first, role = found.labels[members[0]], chosen.get(str(group), found.guess[members[0]])
        for number in members:
            roles[number] = role
        title = first.name if len(members) == 1 else f"{len(members):,} numbered labels"
        share = markup.percent(sum(found.labels[number].pixels for number in members) / total)
        act = session.act_on_photo("set_role", file=file.file, label=str(group))
        choice = controls.choice(f"{title} is", act, ROLES, role, hide_label=True)
        rows.append(
            controls.row(choice, markup.tag("span", markup.swatch(first.color), f"{title} · {share}"))
        )
    doubt = markup.notice(
        "This file does not say which label is the object. Check the guess below.", "warning"
    )
    layout.panel("roles", (doubt if not found.is_sure and tuple(roles) == found.guess else ""), *rows)
    return tuple(roles)


def _read(original: Original, file: Original, roles: tuple[int, ...]) -> Reference:
    size, labels = original.preview.photo.shape, _labels(file)
    with original.full_size("Reading the reference", bytes_per_pixel=4) as photo:
        reference = labels.reference(photo, roles)
        wanted, unwanted = reference == OBJECT, reference == BACKGROUND
        sides = photo.colors_under(wanted), photo.colors_under(unwanted)
        return Reference(sides, (np.packbits(wanted), np.packbits(unwanted)), resample(reference, size))


def _score(result: Result, reference: Reference) -> segcore.Score:
    with result.full_size("Scoring") as (_, mask):
        packed = np.packbits(mask)
    hits, extra = (int(np.bitwise_count(packed & side).sum()) for side in reference.packed)
    return segcore.Score(hits, extra, reference.sides[0].pixels - hits)


def _sweep(model: Model, value: float | None, reference: Reference) -> tuple[np.ndarray, float, np.ndarray]:
    """Each step of the model's slider, the present one, and the (measures, steps) scores."""
    listed = sorted(steps.steps_of(model, value), key=lambda step: step.threshold)
    thresholds = [step.threshold for step in listed]
    hits, extra = (
        steps.pixels_over(
            for_each_color(
                side, lambda colors: model.ranks(colors, thresholds).astype(np.uint8), repeats_of(model)
            ),
            side.counts,
            len(listed),
        )
        for side in reference.sides
    )
    scores = [segcore.Score(h, e, reference.sides[0].pixels - h) for h, e in zip(hits, extra, strict=True)]
    places = np.array([DEFAULT_SIGMAS if step.value is None else step.value for step in listed])
    measures = np.array([[getattr(score, name) for score in scores] for name in MEASURES.values()])
    return places, DEFAULT_SIGMAS if value is None else value, measures


def _results(session: AnySession) -> list[Result]:
    """Those that can be had, at every k. If there is none, the first method's reason is raised."""
    found, settings = [], session.settings
    at_each_k = [session.with_settings(k=k) for k in settings.ks] if session.name == "kmeans" else []
    for name in methods_of(session.name):
        for each in at_each_k if name == SkinClusters.id else [session]:
            with suppress(segcore.InputError):
                if (result := each.chosen(name)).small:
                    found.append(result)
    return found or [first for first in [session.chosen(methods_of(session.name)[0])] if first.small]


def score(session: AnySession) -> None:
    given = session.state.references.get(session.page.photo)
    about = "The right answer as a picture: a mask, a label image or a cut-out."
    upload = controls.upload("Reference mask for this photo", session.act_on_photo("set_reference"))
    layout.panel(
        "reference", controls.row(upload, controls.caption(f"Reference: {given.name}" if given else about))
    )
    if given is None:
        return
    file = Original.arriving(given.name, given.id)
    key = session.original.key, file.key, (roles := _choose_roles(session, file, given.roles))
    reference, results = (
        cache.remember(("reference", key), lambda: _read(session.original, file, roles)),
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
            sweep = partial(_sweep, model, steps.position_of(result), reference)
            places, present, curves = cache.remember(("sweep", key, result.key), sweep)
            with grid.container():
                st.html(markup.tag("b", result.title))
                lines = dict(zip(MEASURES, curves, strict=True))
                chart = charts.curves(places, lines, present, steps.SLIDERS[type(model.fitted)])
                layout.chart(
                    chart, f"{result.title}: scores against the threshold", key=f"curve-{result.title}"
                )
