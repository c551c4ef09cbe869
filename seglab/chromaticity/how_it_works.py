"""How the chromaticity methods work: the patches' colors, falling thresholds, and one pixel."""

import math
from dataclasses import replace

import numpy as np
import streamlit as st

import segcore
from segcore.chromaticity import LADDER_SIGMAS, WRITE_UP_LADDER
from segcore.work.methods import Parametric
from seglab.chromaticity import triangle
from seglab.chromaticity.results import CONCLUSION, beside_the_photo, columns, textbook, textbook_order
from seglab.render import figures, markup, pictures
from seglab.render.figures import Figure, Picture, Table
from seglab.state.results import Result, color_at
from seglab.state.session import ChromaticitySession
from seglab.ui import controls, layout, picker

FORMULAS = {
    "Chromaticity": r"r = \frac{R}{R + G + B} \qquad g = \frac{G}{R + G + B}",
    "Parametric: selected where p(r) p(g) is over the threshold": (
        r"p(r) = \frac{1}{\sigma_r \sqrt{2 \pi}} \, \exp \left( -\frac{(r - \mu_r)^2}{2 \sigma_r^2} \right)"
    ),
    "Non-parametric: each pixel takes the patch count of its (r, g) bin": (
        r"\text{bin}(x) = \left\lfloor x \, (\text{bins} - 1) + \frac{1}{2} \right\rfloor"
    ),
}


def how_it_works(session: ChromaticitySession) -> None:
    views = {"Patch histogram": histogram, "Falling thresholds": ladder, "One pixel": one_pixel}
    chosen, control = layout.choose_view(session, "how", views)
    kind, picks = dict(zip(views, ("colors", "ladder", "pixel"), strict=True))[chosen], chosen == "One pixel"
    places = columns(
        session, controls.row(control, controls.pin(session.name, kind), style="apart"), leads=picks
    )
    if picks:
        with places[0]:
            picker.choose_photo(session)
            picker.clickable_photo(session, _pixel(session))
    with (
        places[1] if picks else beside_the_photo(session, places, textbook_order(session)[0]),
        layout.explained(),
    ):
        views[chosen](session)


def fit_table(gaussian: segcore.Gaussian) -> Table:
    rows = [
        (name, f"{mean:.6f}", f"{std:.6f}")
        for name, mean, std in zip("rg", gaussian.mean, gaussian.std, strict=True)
    ]
    return (f"{gaussian.pixels:,} patch pixels", "mean", "sigma"), *rows


def histogram(session: ChromaticitySession) -> None:
    parametric, other = textbook(session)
    left, right = st.columns(2)
    with left:
        st.html(markup.tag("b", "Non-parametric: the patches' histogram"))
        layout.chart(triangle.histogram(other), "The patch histogram over the rg triangle", key="histogram")
    with right:
        st.html(markup.tag("b", "Parametric: the Gaussian among the photo's colors"))
        layout.chart(
            triangle.gaussian(parametric), "The Gaussian's contour in the rg triangle", key="gaussian"
        )
    st.caption(f"Drag on a triangle to zoom in, and double-click to zoom out. {CONCLUSION}")
    left, right = st.columns(2)
    left.html(figures.table(fit_table(parametric.model.fitted)))
    for meaning, formula in FORMULAS.items():
        right.caption(meaning)
        right.latex(formula)


def ladder_figure(session: ChromaticitySession) -> list[Figure]:
    parametric, write_up = session.result(Parametric), session.settings.write_up_ladder
    names = [f"{t:g} × n²" for t in WRITE_UP_LADDER] if write_up else [f"{s:.2f} σ" for s in LADDER_SIGMAS]
    gaussian, rungs = parametric.model.fitted, []
    for name, threshold in zip(names, gaussian.ladder(write_up=write_up), strict=True):
        small = Result(
            parametric.original, replace(parametric.method, tolerance=gaussian.sigmas_at(threshold))
        ).small
        rungs.append(
            Picture(
                pictures.mask(small.mask),
                f"{name} · density > {threshold:.3g} · {markup.percent(small.share)}",
            )
        )
    return [
        Figure(
            "thresholds",
            f"{session.original.label}: parametric masks at five falling thresholds",
            tuple(rungs),
            3,
        )
    ]


def ladder(session: ChromaticitySession) -> None:
    about = "The write-up's 1e-6 to 1e-30 apply to the density divided by n², for a patch of n pixels."
    label, act = "Use the write-up's five thresholds", session.setting("write_up_ladder")
    hint = controls.caption(
        "As the threshold falls, the object fills in under uneven light, until other colors leak in."
    )
    layout.panel(
        "ladder",
        controls.row(
            hint, controls.checkbox(label, act, session.settings.write_up_ladder, help=about), style="apart"
        ),
    )
    st.container(key="several").html(figures.body(*ladder_figure(session)))


def _pixel(session: ChromaticitySession) -> tuple[int, int]:
    return session.marks.pixel or session.original.preview.middle


def arithmetic(session: ChromaticitySession) -> Table:
    """Both methods worked through for the chosen pixel, with enough digits to redo it on a calculator."""
    (parametric, other), color = textbook(session), color_at(session.original, *_pixel(session))
    if not color.any():
        raise segcore.InputError("This pixel is black: r and g would be 0 / 0, so it is never selected.")
    gaussian, counts, colors = parametric.model.fitted, other.model.fitted, color[None]
    total, place = int(color.sum()), segcore.rg(colors)[0]
    rows = [("Step", "Working", "Result"), ("R, G, B", "", ", ".join(map(str, color.tolist())))]
    rows += [
        (name, f"{level} / {total}", f"{x:.7f}") for name, level, x in zip("rg", color, place, strict=False)
    ]
    for name, x, mean, std in zip("rg", place, gaussian.mean, gaussian.std, strict=True):
        z = (x - mean) / std
        density = _power(-(z**2) / 2 / math.log(10) - math.log10(std * math.sqrt(2 * math.pi)))
        rows.append((f"z({name})", f"({x:.7f} − {mean:.7f}) / {std:.7g}", f"{z:.4f}"))
        rows.append((f"p({name})", f"exp(−z² / 2) / ({std:.7g} √(2π))", density))
    rows.append(
        _verdict(parametric, colors, f"p(r) p(g) = {_power(gaussian.log10_density_of(colors)[0])}", ".3g")
    )
    for name, x, index in zip("rg", place, counts.bin_of(colors)[0], strict=True):
        rows.append((f"bin({name})", f"⌊{x:.7f} × {counts.bins - 1} + ½⌋", str(index)))
    return *rows, _verdict(other, colors, f"count = {counts.count_of(colors)[0]:,}", ",")


def _verdict(result: Result, colors: np.ndarray, value: str, style: str) -> tuple[str, str, str]:
    selected = result.model.selects(colors)[0]
    working = f"{value} {'>' if selected else '≤'} {result.model.threshold:{style}}"
    return result.title, working, "selected" if selected else "not selected"


def _power(log10: float) -> str:
    """A number from its logarithm, even where it is too small for a float."""
    return f"{10**log10:.3g}" if log10 > -300 else f"{10 ** (log10 % 1):.2f}e{math.floor(log10)}"


def pixel_figure(session: ChromaticitySession) -> list[Figure]:
    row, column = _pixel(session)
    return [
        Figure(
            "pixel",
            f"{session.original.label}: both methods at row {row:,}, column {column:,}",
            table=arithmetic(session),
        )
    ]


def one_pixel(session: ChromaticitySession) -> None:
    working, color = arithmetic(session), color_at(session.original, *_pixel(session))
    left, right = st.columns([11, 9])
    left.html(figures.table(working))
    with right:
        layout.chart(
            triangle.gaussian(session.result(Parametric), segcore.rg(color[None])[0]),
            "The pixel in the rg triangle",
        )


PINS = {"pixel": (pixel_figure, "methods"), "ladder": (ladder_figure, "thresholds")}
