"""Score every method against a reference mask that the user uploads."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

import segcore
from segcore.colors import SLAB
from segcore.photo import resample
from segcore.threads import slices
from seglab import cache, charts, markup, pictures, widgets
from seglab.methods import Method, Sweep
from seglab.photos import make_room
from seglab.tabs.exercise import Exercise
from seglab.uploads import uploader

MEASURES = {"IoU": "iou", "Precision": "precision", "Recall": "recall", "F1": "f1"}


@dataclass(frozen=True, eq=False)
class Marked:
    score: segcore.Score
    errors: bytes
    curve: np.ndarray | None  # (measures, thresholds)


def _mark(methods: list[Method], file: bytes) -> list[Marked]:
    source = methods[0].source
    size = source.view.preview.shape
    with source.full_size("Scoring") as photo:
        make_room(file)
        reference = segcore.reference_mask(segcore.read_photo(file), photo)
        sides = photo.colors_under(reference == 255), photo.colors_under(reference == 0)
        marked = []
        for method in methods:
            mask, sweep = method.mask(photo), method.sweep()
            errors = pictures.errors(resample(mask, size), resample(reference, size))
            marked.append(
                Marked(segcore.score_mask(mask, reference), errors, _curve(sweep, *sides) if sweep else None)
            )
    return marked


def _curve(sweep: Sweep, wanted: segcore.ColorTable, unwanted: segcore.ColorTable) -> np.ndarray:
    hits, extra = (
        sum(
            np.einsum("tn,n->t", sweep.select(table.colors[part]), table.counts[part], dtype=np.int64)
            for part in slices(len(table), SLAB // 8)
        )
        for table in (wanted, unwanted)
    )
    scores = [segcore.Score(h, e, wanted.pixels - h) for h, e in np.c_[hits, extra].tolist()]
    return np.array([[getattr(score, name) for score in scores] for name in MEASURES.values()])


def score(exercise: Exercise) -> None:
    desk, references = exercise.desk, exercise.desk.extras.references
    digest = desk.source.digest

    def receive(name: str, data: bytes) -> None:
        references[digest] = name, data
        for stale in references.keys() - {slot.source.digest for slot in desk.slots}:
            del references[stale]

    about = "White is the object, black is background, and mid-gray is not scored."
    uploader("Reference mask for this photo", f"reference-{desk.name}", receive, help=about)
    if digest not in references:
        st.caption("Upload a picture of the right answer, with the object white and the background black.")
        return
    (name, file), methods = references[digest], exercise.variants(desk) + exercise.all_methods()
    widgets.say(f"Reference: {name}", "quiet")
    key = ("scores", segcore.file_digest(file), *(method.key for method in methods))
    results = list(zip(methods, cache.remember(key, lambda: _mark(methods, file)), strict=True))
    rows = [(m.title, *(f"{getattr(r.score, name):.3f}" for name in MEASURES.values())) for m, r in results]
    st.html(markup.table(["Method", *MEASURES], rows))
    figures = [markup.figure(result.errors, f"{method.title}: errors") for method, result in results]
    st.container(key="beside-errors").html(markup.gallery(figures, 4) + markup.key(pictures.ERROR_COLORS))
    grid = st.grid(3, min_column_width=260)
    for method, result in results:
        if (sweep := method.sweep()) and result.curve is not None:
            lines = dict(zip(MEASURES, result.curve, strict=True))
            chart = charts.curves(sweep.thresholds, lines, sweep.current, sweep.title)
            with grid.container():
                st.html(markup.tag("b", method.title))
                charts.show(chart, f"{method.title}: scores against the threshold")
