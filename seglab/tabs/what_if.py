"""What makes a photo easy: spoil it on purpose, and run the method again."""

import numpy as np
import streamlit as st
from markupsafe import Markup

import segcore
from segcore.photo import resample
from seglab import cache, markup, pictures, widgets
from seglab.methods import Method
from seglab.session import Extras
from seglab.tabs.exercise import Exercise


def _trial(method: Method, changes: dict[str, float]) -> tuple[bytes, bytes, tuple[int, int], float, float]:
    size = method.source.view.preview.shape
    with method.source.full_size("Running the method on the altered photo") as photo:
        altered = segcore.alter(photo, **changes)
        mask = method.redo(altered, photo.shape)
        overlap = segcore.score_mask(resample(mask, photo.shape), method.mask(photo)).iou
    picture = pictures.jpeg(pictures.flatten(altered.sampled(max(size))))
    share = np.count_nonzero(mask) / altered.visible_pixels
    return picture, segcore.mask_png(resample(mask, size)), altered.shape, share, overlap


def comparison(method: Method, extras: Extras) -> Markup:
    percents = {name: getattr(extras, name) for name in ("resolution", "brightness", "tint")}
    changes = {name: value / 100 for name, value in percents.items()}
    key = ("what if", method.key, *percents.values())
    picture, mask, (height, width), share, overlap = cache.remember(key, lambda: _trial(method, changes))
    sketch, settings = method.sketch(), ", ".join(f"{name} {value}%" for name, value in percents.items())
    figures = [
        markup.figure(picture, "The altered photo", f"{width:,} × {height:,}: {settings}"),
        method.mask_figure(sketch, f"First mask · {markup.percent(sketch.share)}"),
        markup.figure(mask, "The new mask", f"New mask · {markup.percent(share)}"),
    ]
    return markup.tag("b", f"Overlap of the two masks (IoU): {overlap:.3f}") + markup.gallery(figures, 3)


def what_if(exercise: Exercise) -> None:
    method, extras = exercise.choose_method(), exercise.desk.extras
    sliders = {
        "resolution": ("Resolution", 1, "Fewer pixels, as if the photo were taken from further away."),
        "brightness": ("Brightness", 2, "Less light leaves fewer distinct levels."),
        "tint": ("Tint on the right", 0, "A warm lamp on one side changes the colors there."),
    }
    for column, (name, (label, least, about)) in zip(st.columns(3), sliders.items(), strict=True):
        with column:
            widgets.bound(
                st.slider, label, extras, name, min_value=least, max_value=100, format="%d%%", help=about
            )
    with st.container(key="result-what-if"), widgets.explained():
        st.html(comparison(method, extras))
