"""How the chromaticity methods work: why rg, the two models, falling thresholds, and one pixel."""

import math
from dataclasses import replace

import numpy as np
import streamlit as st

import segcore
from segcore.chromaticity import LADDER_SIGMAS, WRITE_UP_LADDER
from segcore.work.methods import Parametric
from seglab.chromaticity import triangle, why_rg
from seglab.chromaticity.results import beside_the_photo, columns, photo_method, textbook, textbook_order
from seglab.render import figures, markup, pictures
from seglab.render.figures import Figure, Picture, Table
from seglab.render.markup import element, tag
from seglab.render.sketch import Sketch
from seglab.state.results import Result, color_at
from seglab.state.session import ChromaticitySession
from seglab.ui import controls, layout, picker

CONCLUSION = "Backprojection assumes no shape for the colors, while a Gaussian may fit them badly."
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
    views = {
        "Why rg?": ("why rg", why_rg.why_rg, why_rg.question(session)),
        "A bell or a histogram?": (
            "models",
            models,
            ("Which model fits?", "Add a patch of another color, and watch the bells miss both."),
        ),
        "Falling thresholds": (
            "ladder",
            ladder,
            ("What does the threshold do?", "Follow the object as it fills in, until other colors leak in."),
        ),
        "One pixel": (
            "pixel",
            one_pixel,
            ("Is this pixel selected?", "Click one, and check each line on a calculator."),
        ),
    }
    chosen, control = layout.choose_view(session, "how", views)
    kind, view, asked = views[chosen]
    pin = controls.pin(session.name, kind, views=["light", "lamp"] if kind == "why rg" else [])
    question = controls.question(*asked, pin)
    left, right = places = columns(
        session, control if kind == "why rg" else control + question, leads=kind != "ladder"
    )
    if kind in ("why rg", "pixel"):
        with left:
            picker.choose_photo(session)
    if kind == "why rg":
        layout.panel("asked", question)
        view(session)
    elif kind == "pixel":
        with left:
            picker.clickable_photo(session, _pixel(session))
        with right, layout.explained():
            view(session)
    else:
        bins = session.settings.bins if kind == "models" else 0
        with beside_the_photo(session, places, *textbook_order(session), bins=bins), layout.explained():
            view(session)


def fit_table(gaussian: segcore.Gaussian) -> Table:
    rows = [
        (name, f"{mean:.4f}", f"{std:.4f}")
        for name, mean, std in zip("rg", gaussian.mean, gaussian.std, strict=True)
    ]
    return (f"{gaussian.pixels:,} patch pixels", "mean", "sigma"), *rows


def _models(session: ChromaticitySession) -> list[Sketch]:
    parametric, other = textbook(session)
    bells = triangle.bells(parametric.model.fitted, parametric.colors.under(parametric.method.patches))
    return [triangle.triangle(other.model.fitted.counts, triangle.contour(parametric)), *bells]


def models(session: ChromaticitySession) -> None:
    (both, *bells), (_, other) = _models(session), textbook(session)
    curves = (each.svg(f"The bell curve of {name}") for name, each in zip("rg", bells, strict=True))
    layout.panel(
        "models", tag("div", triangle.probed(both, other.model.fitted), tag("div", *curves), kind="models")
    )
    hint = controls.caption(
        "Point at the photo to find a pixel on the triangle, or at a bin to see its pixels."
    )
    probed = element("span", data_own=True, data_probed=True)
    layout.panel(
        "probed",
        controls.row(hint, probed, style="apart"),
        controls.row(tag("span", CONCLUSION), photo_method(session), style="apart"),
    )


def models_figure(session: ChromaticitySession) -> list[Figure]:
    shown = tuple(Picture(each.png(), "") for each in _models(session))
    title = f"{session.original.label}: the histogram and the Gaussian of the patches"
    return [Figure("models", title, shown, 3, table=fit_table(session.result(Parametric).model.fitted))]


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
    layout.panel("ladder", controls.checkbox(label, act, session.settings.write_up_ladder, help=about))
    st.container(key="several").html(figures.body(*ladder_figure(session)))


def _pixel(session: ChromaticitySession) -> tuple[int, int]:
    return session.marks.pixel or session.original.preview.middle


def arithmetic(session: ChromaticitySession) -> Table:
    """Both methods worked through for the chosen pixel, with just the digits that a calculator needs."""
    (parametric, other), color = textbook(session), color_at(session.original, *_pixel(session))
    if not color.any():
        raise segcore.InputError("This pixel is black: r and g would be 0 / 0, so it is never selected.")
    gaussian, counts, colors = parametric.model.fitted, other.model.fitted, color[None]
    total, place = int(color.sum()), segcore.rg(colors)[0]
    digits = max(4, 2 - math.floor(math.log10(gaussian.std.min())))
    rows = [("Step", "Working", "Result"), ("R, G, B", "", ", ".join(map(str, color.tolist())))]
    rows += [
        (name, f"{level} / {total}", f"{x:.{digits}f}")
        for name, level, x in zip("rg", color, place, strict=False)
    ]
    for name, x, mean, std in zip("rg", place, gaussian.mean, gaussian.std, strict=True):
        z = (x - mean) / std
        density = _power(-(z**2) / 2 / math.log(10) - math.log10(std * math.sqrt(2 * math.pi)))
        rows.append((f"z({name})", f"({x:.{digits}f} − {mean:.{digits}f}) / {std:.{digits}f}", f"{z:.2f}"))
        rows.append((f"p({name})", f"exp(−z² / 2) / ({std:.{digits}f} √(2π))", density))
    rows.append(
        _verdict(parametric, colors, f"p(r) p(g) = {_power(gaussian.log10_density_of(colors)[0])}", ".3g")
    )
    for name, x, index in zip("rg", place, counts.bin_of(colors)[0], strict=True):
        rows.append((f"bin({name})", f"⌊{x:.{digits}f} × {counts.bins - 1} + ½⌋", str(index)))
    return *rows, _verdict(other, colors, f"count = {counts.count_of(colors)[0]:,}", ",")


def _verdict(result: Result, colors: np.ndarray, value: str, style: str) -> tuple[str, str, str]:
    selected = result.model.selects(colors)[0]
    working = f"{value} {'>' if selected else '≤'} {result.model.threshold:{style}}"
    return result.title, working, "selected" if selected else "not selected"


def _power(log10: float) -> str:
    """A number from its logarithm, even where it is too small for a float."""
    return f"{10**log10:.2g}" if log10 > -300 else f"{10 ** (log10 % 1):.1f}e{math.floor(log10)}"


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
    parametric, other = textbook(session)
    drawn = triangle.triangle(other.model.fitted.counts, triangle.contour(parametric))
    drawn.dot(segcore.rg(color[None])[0], "#ffffff", 6, "#000000")
    with right:
        layout.panel("pixel", drawn.svg("The pixel in the rg triangle"))


PINS = {
    "why rg": (why_rg.figure, "colors"),
    "models": (models_figure, "methods"),
    "pixel": (pixel_figure, "methods"),
    "ladder": (ladder_figure, "thresholds"),
}
