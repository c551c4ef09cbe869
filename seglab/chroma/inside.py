"""Tabs that show how the chromaticity methods work: the ladder, the rg triangle, and one pixel."""

import math
from dataclasses import replace

import numpy as np
import streamlit as st
from markupsafe import Markup

import segcore
from segcore import ChromaticitySettings
from segcore.chromaticity import LADDER_SIGMAS, WRITE_UP_LADDER
from seglab import charts, markup, probe, widgets
from seglab.chroma import model
from seglab.chroma.triangle import triangle
from seglab.session import Desk

FORMULAS = {
    "Chromaticity": r"r = \frac{R}{R + G + B} \qquad g = \frac{G}{R + G + B}",
    "Parametric: selected where p(r) p(g) is over the threshold": (
        r"p(r) = \frac{1}{\sigma_r \sqrt{2 \pi}} \exp \left( -\frac{(r - \mu_r)^2}{2 \sigma_r^2} \right)"
    ),
    "Non-parametric: each pixel takes the patch count of its (r, g) bin": (
        r"\text{bin}(x) = \left\lfloor x \, (\text{bins} - 1) + \frac{1}{2} \right\rfloor"
    ),
}


def ladder_gallery(parametric: model.Parametric, write_up: bool, columns: int) -> Markup:
    names = [f"{t:g} × n²" for t in WRITE_UP_LADDER] if write_up else [f"{s:g} σ" for s in LADDER_SIGMAS]
    figures = []
    for name, threshold in zip(names, parametric.model.ladder(write_up=write_up), strict=True):
        sketch = replace(parametric, threshold=threshold).sketch()
        detail = f" · density > {threshold:.3g} · {markup.percent(sketch.share)}"
        figures.append(parametric.mask_figure(sketch, markup.tag("b", name) + detail))
    return markup.gallery(figures, columns)


def ladder(desk: Desk[ChromaticitySettings]) -> None:
    parametric, _ = model.textbook(desk)
    about = "The write-up's 1e-6 to 1e-30 apply to the density divided by n², for a patch of n pixels."
    widgets.bound(
        st.toggle, "Use the write-up's five thresholds", desk.settings, "write_up_ladder", help=about
    )
    with st.container(key="result-ladder"):
        st.html(ladder_gallery(parametric, desk.settings.write_up_ladder, 3))
    st.caption("As the threshold falls, the object fills in under uneven light, until other colors leak in.")


def fit_table(gaussian: segcore.Gaussian) -> Markup:
    rows = [
        (name, f"{mean:.4f}", f"{std:.4f}")
        for name, mean, std in zip("rg", gaussian.mean, gaussian.std, strict=True)
    ]
    return markup.table([f"{gaussian.pixels:,} patch pixels", "mean μ", "sigma σ"], rows)


def colors(desk: Desk[ChromaticitySettings]) -> None:
    parametric, other = model.textbook(desk)
    left, right = st.columns([4, 3])
    with left:
        charts.show(triangle(parametric, other), "The rg triangle")
        st.caption("Drag to zoom in, and double-click to zoom out.")
    with right:
        st.html(fit_table(parametric.model))
        for meaning, formula in FORMULAS.items():
            st.caption(meaning)
            st.latex(formula)


def arithmetic(color: np.ndarray, parametric: model.Parametric, other: model.NonParametric) -> Markup:
    """Both methods worked through for one color that is not black."""
    gaussian, histogram, colors = parametric.model, other.model, color[None]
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
    rows.append(_verdict(parametric, colors, f"p(r) p(g) = {joint}", f"{parametric.threshold:.3g}"))
    for name, x, index in zip("rg", place, histogram.bin_of(colors)[0], strict=True):
        rows.append((f"bin({name})", f"⌊{x:.4f} × {histogram.bins - 1} + ½⌋", str(index)))
    rows.append(_verdict(other, colors, f"count = {histogram.count_of(colors)[0]:,}", f"{other.threshold:,}"))
    return markup.table(["Step", "Working", "Result"], rows)


def _verdict(method: model.ByColor, colors: np.ndarray, value: str, threshold: str) -> tuple[object, ...]:
    selected = method.model.selects(colors, method.threshold)[0]
    result = markup.tag("b", "selected" if selected else "not selected")
    return markup.tag("b", method.title), f"{value} {'>' if selected else '≤'} {threshold}", result


def _power(log10: float) -> str:
    """A number from its logarithm, even where it is too small for a float."""
    return f"{10**log10:.3g}" if log10 > -300 else f"{10 ** (log10 % 1):.2f}e{math.floor(log10)}"


def one_pixel(desk: Desk[ChromaticitySettings]) -> None:
    parametric, other = model.textbook(desk)
    left, right = st.columns(2)
    with left:
        probe.clickable_photo(desk, tallest=36)
        row, column = probe.chosen_pixel(desk)
        st.caption(f"Click any pixel. This is row {row:,}, column {column:,}.")
    color = probe.color_at(desk.source, row, column)
    if not color.any():
        raise segcore.InputError("This pixel is black: r and g would be 0 / 0, so it is never selected.")
    left.html(arithmetic(color, parametric, other))
    with right:
        charts.show(triangle(parametric, other, segcore.rg(color[None])[0]), "The pixel in the rg triangle")
