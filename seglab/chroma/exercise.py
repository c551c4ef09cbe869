"""The chromaticity exercise as the shared tabs see it: its methods, its saved colors and its report."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from segcore import ChromaticitySettings
from seglab import markup, pictures, report
from seglab.chroma import inside, model
from seglab.chroma.triangle import triangle
from seglab.photos import PREVIEW_SIDE
from seglab.session import Desk
from seglab.tabs.exercise import Exercise


def exercise(desk: Desk[ChromaticitySettings]) -> Exercise:
    methods = {
        "gaussian": (model.Parametric.title, lambda desk: model.textbook(desk)[0]),
        "histogram": (model.NonParametric.title, lambda desk: model.textbook(desk)[1]),
        "best": (model.CutOut.title, model.best),
    }
    return Exercise("Chromaticity segmentation", desk, methods, _fitted, _sections)


def _fitted(desk: Desk[ChromaticitySettings]) -> dict[str, Any]:
    parametric, other = model.textbook(desk)
    return {"gaussian": parametric.model, "histogram": other.model}


def _sections(desk: Desk[ChromaticitySettings]) -> list[object]:
    def settings() -> Iterator[object]:
        parametric, other = model.textbook(desk)
        sigmas = parametric.model.sigmas_at(parametric.threshold)
        rows = [
            ("Density threshold", f"{parametric.threshold:.4g} ({sigmas:.2f} σ)"),
            ("Bins", other.model.bins),
        ]
        yield markup.table(["Setting", "Value"], [*rows, ("Count threshold", other.threshold)])
        yield inside.fit_table(parametric.model)

    def results() -> Iterator[object]:
        for method in model.textbook(desk):
            sketch, (values, visible) = method.sketch(), method.raw_view(PREVIEW_SIDE)
            raw = markup.figure(pictures.heat(values, 255, visible), f"{method.title}: raw view")
            yield method.heading(sketch)
            yield markup.gallery([raw, method.mask_figure(sketch), method.overlay_figure(sketch)], 3)
        yield markup.scale("Raw views", 255)

    def best() -> Iterator[object]:
        method = model.best(desk)
        sketch = method.sketch()
        yield method.heading(sketch)
        yield markup.gallery([method.mask_figure(sketch), method.overlay_figure(sketch)], 2)

    write_up = desk.settings.write_up_ladder
    return [
        report.section(
            "Photo and patches",
            lambda: [markup.gallery([report.photo_figure(desk.source), _patches(desk)], 2)],
        ),
        report.section("Formulas", lambda: [report.formulas(inside.FORMULAS)]),
        report.section("Settings and fit", settings),
        report.section("Both methods", results),
        report.section(
            "Threshold ladder", lambda: [inside.ladder_gallery(model.textbook(desk)[0], write_up, 5)]
        ),
        report.section("The rg triangle", lambda: [report.chart(triangle(*model.textbook(desk)), 520)]),
        report.section("Beyond the exercise", best),
    ]


def _patches(desk: Desk[ChromaticitySettings]) -> object:
    view, patches = desk.source.view, desk.marks_on(desk.source).patches
    rgb = pictures.decoded(view.picture).copy()
    for background, color in ((True, (255, 64, 200)), (False, pictures.OUTLINE)):
        under = model.marked(patches, view.shape, view.preview.shape, background)
        rgb[under] = 0.4 * rgb[under] + 0.6 * np.array(color)
    return markup.figure(pictures.jpeg(rgb), "The patches")
