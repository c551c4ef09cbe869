"""What makes a photo easy: spoil it on purpose, and run the method again."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

import segcore
from segcore.measuring.experiments import altered_shape
from segcore.photo import resample
from segcore.work.settings import Alteration
from seglab.render import figures, markup, pictures
from seglab.render.figures import Figure, Picture
from seglab.runtime import cache
from seglab.state.originals import jpeg
from seglab.state.results import Result, masked
from seglab.state.session import AnySession
from seglab.ui import controls, layout
from seglab.ui.methods import looked_at, method_choice

SLIDERS = {
    "resolution": ("Resolution", 1, "Fewer pixels, as if the photo were taken from further away."),
    "brightness": ("Brightness", 2, "Less light leaves fewer distinct levels."),
    "tint": ("Tint on the right", 0, "A warm lamp on one side changes the colors there."),
}


def _packed_mask(result: Result) -> np.ndarray:
    with result.full_size("Making the first mask") as (_, mask):
        return np.packbits(mask)


def _trial(result: Result, alteration: Alteration) -> tuple[bytes, bytes, tuple[int, int], float, float]:
    changes = {name: value / 100 for name, value in vars(alteration).items()}
    shape, size, first = (
        result.original.preview.shape,
        result.original.preview.photo.shape,
        _packed_mask(result),
    )
    method = result.method.for_copy(shape, altered_shape(shape, changes["resolution"]), result.small.mask)
    doing, room = "Running the method on the altered photo", 3 + round(8 * changes["resolution"] ** 2)
    with masked(result.original, method, doing, room, partial(segcore.alter, **changes)) as (altered, mask):
        first = np.unpackbits(first, count=shape[0] * shape[1]).view(bool).reshape(shape)
        overlap = segcore.score_mask(resample(mask, shape), first).iou
        share = np.count_nonzero(mask) / altered.visible_pixels
        picture = jpeg(altered.sampled(max(size)))
        return picture, pictures.mask(resample(mask, size)), altered.shape, share, overlap


def figure(session: AnySession) -> list[Figure]:
    result, alteration = session.chosen(), session.page.alteration
    key = ("what if", result.key, alteration)
    picture, mask, (height, width), share, overlap = cache.remember(key, lambda: _trial(result, alteration))
    settings = ", ".join(f"{name} {value}%" for name, value in vars(alteration).items())
    three = (
        Picture(picture, f"The altered photo · {width:,} × {height:,}"),
        Picture(pictures.mask(result.small.mask), f"First mask · {markup.percent(result.small.share)}"),
        Picture(mask, f"New mask · {markup.percent(share)}"),
    )
    note = (
        f"Overlap of the two masks (IoU): {overlap:.3f}."
        if share or result.small.share
        else "Both masks are empty."
    )
    if result.fitted is None:
        note += " This method is not part of the exercise: it also uses texture and outline."
    return [
        Figure(
            "what_if",
            f"{session.original.label}: {result.title}, run again at {settings}",
            three,
            3,
            note=note,
        )
    ]


def what_if(session: AnySession) -> None:
    sliders = [
        controls.slider(
            label,
            session.act("set_alteration", name=name),
            getattr(session.page.alteration, name),
            least,
            100,
            shown="{}%",
            help=about,
            style="grow",
        )
        for name, (label, least, about) in SLIDERS.items()
    ]
    method, act = looked_at(session, "what if")
    pin = controls.pin(session.name, "what if", method=method)
    top = controls.row(method_choice(session, act, method), pin, style="apart")
    layout.panel("alteration", top, controls.row(*sliders))
    (made,) = figure(session.with_settings(method=method))
    st.container(key="what-if").html(markup.tag("b", made.note) + figures.body(replace(made, note="")))
