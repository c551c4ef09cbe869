"""Tabs that show how the chromaticity methods work: the ladder, the rg triangle, and one pixel."""

import math
from dataclasses import replace

import numpy as np
import streamlit as st
from markupsafe import Markup

import segcore
from segcore.chromaticity import LADDER_SIGMAS, WRITE_UP_LADDER
from segcore.methods import Parametric
from seglab.chromaticity.results import textbook
from seglab.chromaticity.triangle import triangle
from seglab.render import figures, markup
from seglab.state.results import Result, color_at
from seglab.state.session import Session
from seglab.ui import controls, layout, picker

FORMULAS = {
    "Chromaticity": r"r = \frac{R}{R + G + B} \qquad g = \frac{G}{R + G + B}",
    "Parametric: selected where p(r) p(g) is over the threshold": (
        r"p(r) = \frac{1}{\sigma_r \sqrt{2 \pi}} \exp \left( -\frac{(r - \mu_r)^2}{2 \sigma_r^2} \right)"
    ),
    "Non-parametric: each pixel takes the patch count of its (r, g) bin": (
        r"\text{bin}(x) = \left\lfloor x \, (\text{bins} - 1) + \frac{1}{2} \right\rfloor"
    ),
}


def ladder_gallery(session: Session, columns: int) -> Markup:
    parametric, write_up = session.result("gaussian"), session.settings.write_up_ladder
    assert isinstance(parametric.method, Parametric)
    names = [f"{t:g} × n²" for t in WRITE_UP_LADDER] if write_up else [f"{s:g} σ" for s in LADDER_SIGMAS]
    rungs = []
    for name, threshold in zip(names, parametric.model.fitted.ladder(write_up=write_up), strict=True):
        rung = Result(parametric.source, replace(parametric.method, threshold=threshold))
        detail = f" · density > {threshold:.3g} · {markup.percent(rung.small.share)}"
        rungs.append(figures.mask(rung, markup.tag("b", name) + detail))
    return markup.gallery(rungs, columns)


def ladder(session: Session) -> None:
    about = "The write-up's 1e-6 to 1e-30 apply to the density divided by n², for a patch of n pixels."
    label, act = "Use the write-up's five thresholds", session.setting("write_up_ladder")
    layout.panel("ladder", controls.checkbox(label, act, session.settings.write_up_ladder, help=about))
    st.container(key="result-ladder").html(ladder_gallery(session, 3))
    st.caption("As the threshold falls, the object fills in under uneven light, until other colors leak in.")


def fit_table(gaussian: segcore.Gaussian) -> Markup:
    rows = [
        (name, f"{mean:.4f}", f"{std:.4f}")
        for name, mean, std in zip("rg", gaussian.mean, gaussian.std, strict=True)
    ]
    return markup.table([f"{gaussian.pixels:,} patch pixels", "mean μ", "sigma σ"], rows)


def colors(session: Session) -> None:
    parametric, other = textbook(session)
    left, right = st.columns([4, 3])
    with left:
        layout.chart(triangle(parametric, other), "The rg triangle")
        st.caption("Drag to zoom in, and double-click to zoom out.")
    with right:
        st.html(fit_table(parametric.model.fitted))
        for meaning, formula in FORMULAS.items():
            st.caption(meaning)
            st.latex(formula)


def arithmetic(color: np.ndarray, parametric: Result, other: Result) -> Markup:
    """Both methods worked through for one color that is not black."""
    gaussian, histogram, colors = parametric.model.fitted, other.model.fitted, color[None]
    total, place = int(color.sum()), segcore.rg(colors)[0]
    rows: list[tuple[object, ...]] = [("R, G, B", markup.swatch(color.tolist()), str(tuple(color.tolist())))]
    rows += [
        (name, f"{level} / {total}", f"{x:.4f}") for name, level, x in zip("rg", color, place, strict=False)
    ]
    for name, x, mean, std in zip("rg", place, gaussian.mean, gaussian.std, strict=True):
        density = _power(
            -(((x - mean) / std) ** 2) / 2 / math.log(10) - math.log10(std * math.sqrt(2 * math.pi))
        )
        rows.append(
            (f"p({name})", f"at ({x:.4f} − {mean:.4f}) / {std:.4f} = {(x - mean) / std:.2f} σ", density)
        )
    joint = _power(gaussian.log10_density_of(colors)[0])
    rows.append(_verdict(parametric, colors, f"p(r) p(g) = {joint}", f"{parametric.model.threshold:.3g}"))
    for name, x, index in zip("rg", place, histogram.bin_of(colors)[0], strict=True):
        rows.append((f"bin({name})", f"⌊{x:.4f} × {histogram.bins - 1} + ½⌋", str(index)))
    rows.append(
        _verdict(other, colors, f"count = {histogram.count_of(colors)[0]:,}", f"{other.model.threshold:,}")
    )
    return markup.table(["Step", "Working", "Result"], rows)


def _verdict(method: Result, colors: np.ndarray, value: str, threshold: str) -> tuple[object, ...]:
    selected = method.model.selects(colors)[0]
    result = markup.tag("b", "selected" if selected else "not selected")
    return markup.tag("b", method.title), f"{value} {'>' if selected else '≤'} {threshold}", result


def _power(log10: float) -> str:
    """A number from its logarithm, even where it is too small for a float."""
    return f"{10**log10:.3g}" if log10 > -300 else f"{10 ** (log10 % 1):.2f}e{math.floor(log10)}"


def one_pixel(session: Session) -> None:
    parametric, other = textbook(session)
    left, right = st.columns(2)
    with left:
        picker.clickable_photo(session, tallest=36)
        row, column = session.chosen_pixel()
        st.caption(f"Click any pixel. This is row {row:,}, column {column:,}.")
    color = color_at(session.source, row, column)
    if not color.any():
        raise segcore.InputError("This pixel is black: r and g would be 0 / 0, so it is never selected.")
    left.html(arithmetic(color, parametric, other))
    with right:
        layout.chart(triangle(parametric, other, segcore.rg(color[None])[0]), "The pixel in the rg triangle")
