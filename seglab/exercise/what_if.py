"""What makes a photo easy: spoil it on purpose in three ways, and run the method again."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import segcore
from segcore import InputError, Photo
from segcore.measuring.experiments import altered_shape
from segcore.photo import resample
from seglab.render import figures, markup, pictures, sketch
from seglab.render.figures import Figure, Picture
from seglab.render.sketch import Sketch
from seglab.runtime import cache, queues, status
from seglab.state.originals import PREVIEW_SIDE, Original, jpeg
from seglab.state.results import Result, SmallMask, masked, repeats_of
from seglab.state.session import AnySession
from seglab.ui import controls, layout
from seglab.ui.methods import looked_at, method_choice

Spoiling = tuple[float, float, float]  # resolution, brightness and tint, in percent
AXES = "Width in pixels", "Brightness", "Warm light on the right half"
QUESTION = "What makes a photo easy?", "Click a point to see what that does to the mask."
NOTE = "Each point is the method run again on a spoiled copy. An overlap (IoU) of 1 means the same mask."
CAUSES = "fewer pixels", "less light", "uneven color of light"


@dataclass(frozen=True, eq=False)
class _Trial:
    picture: bytes
    mask: SmallMask
    overlap: float


def _series(original: Original) -> list[list[Spoiling]]:
    """From the preview down, so that the full-size photo is not needed."""
    side = max(original.preview.shape)
    most = min(100, 100 * PREVIEW_SIDE / side)
    return [
        [(most / 2**halved, 100, 0) for halved in range(6) if halved < 2 or side * most / 2**halved >= 1000],
        [(most, brightness, 0) for brightness in (100, 50, 20, 10, 5)],
        [(most, 100, tint) for tint in (0, 25, 50, 75, 100)],
    ]


def _trial(result: Result, spoiling: Spoiling) -> _Trial:
    size, brightness, tint = max(spoiling[0] / 100, 0.001), spoiling[1] / 100, spoiling[2] / 100
    preview, first = result.original.preview, result.small.mask
    alter, shape = (
        partial(segcore.alter, brightness=brightness, tint=tint),
        altered_shape(preview.shape, size),
    )

    def judged(photo: Photo, mask: np.ndarray) -> _Trial:
        overlap = segcore.score_mask(resample(mask, first.shape), first).iou
        return _Trial(jpeg(photo.sampled(PREVIEW_SIDE)), SmallMask.sampled(photo, mask), overlap)

    if max(shape) > max(first.shape):  # of an older pin
        method = result.method.for_copy(preview.shape, shape, first)
        with masked(
            result.original,
            method,
            "Spoiling the photo",
            3 + round(8 * size**2),
            partial(alter, resolution=size),
        ) as both:
            return judged(*both)
    photo = alter(preview.photo, resolution=max(shape) / max(first.shape))
    method = result.method.for_copy(preview.shape, photo.shape, first)
    queue = queues.color_work(len(photo.table), repeats_of(method)) if result.fitted else queues.skin_work
    with queue.turn(), suppress(InputError):  # too few colors may be left, or only black
        return judged(photo, method.mask(photo))
    return judged(photo, np.zeros(photo.shape, bool))


def _overlaps(result: Result) -> dict[Spoiling, float]:
    found = {each: 0.0 for series in _series(result.original) for each in series}
    with status.working("Running the method on spoiled copies") as progress:
        for done, each in enumerate(found):
            progress(done / len(found))
            found[each] = _trial(result, each).overlap
    return found


def _width(result: Result, spoiling: Spoiling) -> int:
    return altered_shape(result.original.preview.shape, max(spoiling[0] / 100, 0.001))[1]


def _evidence(session: AnySession) -> tuple[list[Sketch], Figure]:
    """The three charts, and the pictures of the chosen point."""
    result = session.chosen()
    if not result.small.share:
        raise InputError("The mask is empty, so there is nothing to compare. Get a mask under Result first.")
    overlaps = cache.remember(("what if", result.key), partial(_overlaps, result))
    series = _series(result.original)
    given = session.state.numbers("trial")
    chosen: Spoiling = (given[0], given[1], given[2]) if len(given) == 3 else series[0][len(series[0]) // 2]
    charts = []
    for axis, (title, points) in enumerate(zip(AXES, series, strict=True)):
        drawn = Sketch((400, 190), (-0.3, len(points) - 0.7), (0, 1), (42, 32, 10, 46))
        labels = [f"{each[axis]}%" if axis else f"{_width(result, each):,}" for each in points]
        drawn.axes(
            dict(enumerate(labels)), {0: "0", 0.5: "0.5", 1: "1"}, title, "Overlap with the first mask"
        )
        drawn.line([(place, overlaps[each]) for place, each in enumerate(points)], sketch.BLUE, 3)
        for place, each in enumerate(points):
            at, about = (place, overlaps[each]), f"{title} {labels[place]}: IoU {overlaps[each]:.2f}"
            drawn.dot(at, *((sketch.PINK, 10) if each == chosen else (sketch.BLUE, 7)))
            act = json.dumps(controls.views({"trial": each}))
            drawn.dot(
                at,
                "transparent",
                28,
                "none",
                data_act=act,
                data_kind="button",
                role="button",
                tabindex=0,
                aria_label=about,
            )
        charts.append(drawn)
    trial = cache.remember(("trial", result.key, chosen), partial(_trial, result, chosen))
    about = f"{_width(result, chosen):,} px wide, brightness {chosen[1]:g}%, tint {chosen[2]:g}%"
    picture = pictures.jpeg(resample(pictures.decoded(trial.picture), result.small.shape))
    shown = (
        Picture(picture, about),
        Picture(
            pictures.overlay(picture, resample(trial.mask.mask, result.small.shape)),
            f"Its mask · overlap {trial.overlap:.2f}",
        ),
        Picture(pictures.overlay(result.original.preview.picture, result.small.mask), "The first mask"),
    )
    lows = [min(overlaps[each] for each in points) for points in series]
    answer = f"This mask suffers most from {CAUSES[np.argmin(lows)]}, down to an overlap of {min(lows):.2f}."
    beyond = (
        "" if result.fitted else " This method is not part of the exercise: it also uses texture and outline."
    )
    title = f"{session.original.label}: {result.title}, as resolution, brightness and light get worse"
    return charts, Figure("what_if", title, shown, 3, note=f"{answer} {NOTE}{beyond}")


def figure(session: AnySession) -> list[Figure]:
    charts, made = _evidence(session)
    return [replace(made, pictures=(*(Picture(each.png(), "") for each in charts), *made.pictures))]


def what_if(session: AnySession) -> None:
    method, act = looked_at(session, "what if")
    is_charted = any(session.state.numbers("trial") in points for points in _series(session.original))
    if not is_charted:  # it was chosen on a photo of another size
        session = replace(session, state=session.state.with_view("trial", []))
    pin = controls.pin(session.name, "what if", method=method, views=["trial"] if is_charted else [])
    layout.panel(
        "alteration", controls.row(method_choice(session, act, method), controls.question(*QUESTION, pin))
    )
    charts, made = _evidence(session.with_settings(method=method))
    drawn = (each.svg(f"IoU by {title.lower()}") for each, title in zip(charts, AXES, strict=True))
    layout.panel("what-if", markup.tag("div", *drawn, kind="charts"))
    layout.panel("trial", figures.body(replace(made, note="")))
    layout.panel("trial-note", controls.caption(made.note))
