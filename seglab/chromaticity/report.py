"""The chromaticity exercise's sections of the report."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

import segcore
from seglab.chromaticity import inside
from seglab.chromaticity.results import raw_view, textbook
from seglab.chromaticity.triangle import triangle
from seglab.render import figures, markup, pictures, report
from seglab.state.photos import PREVIEW_SIDE
from seglab.state.session import Session


def sections(session: Session) -> Iterator[Markup]:
    def settings() -> Iterator[object]:
        parametric, other = (result.model for result in textbook(session))
        sigmas = parametric.fitted.sigmas_at(parametric.threshold)
        rows = [
            ("Density threshold", f"{parametric.threshold:.4g} ({sigmas:.2f} σ)"),
            ("Bins", other.fitted.bins),
        ]
        yield markup.table(["Setting", "Value"], [*rows, ("Count threshold", other.threshold)])
        yield inside.fit_table(parametric.fitted)

    def results() -> Iterator[object]:
        for result in textbook(session):
            values, visible = raw_view(result, PREVIEW_SIDE)
            raw = markup.figure(pictures.heat(values, 255, visible), f"{result.title}: raw view")
            yield figures.heading(result)
            yield markup.gallery([raw, figures.mask(result), figures.overlay(result)], 3)
        yield markup.scale("Raw views", 255)

    def best() -> Iterator[object]:
        result = session.result("best")
        yield figures.heading(result)
        yield markup.gallery([figures.mask(result), figures.overlay(result)], 2)

    yield report.section(
        "Photo and patches", lambda: [markup.gallery([figures.photo(session.source), _patches(session)], 2)]
    )
    yield report.section("Formulas", lambda: [report.formulas(inside.FORMULAS)])
    yield report.section("Settings and fit", settings)
    yield report.section("Both methods", results)
    yield report.section("Threshold ladder", lambda: [inside.ladder_gallery(session, 5)])
    yield report.section("The rg triangle", lambda: [report.chart(triangle(*textbook(session)), 520)])
    yield report.section("Beyond the exercise", best)


def _patches(session: Session) -> Markup:
    preview = session.source.preview
    rgb, size = pictures.decoded(preview.picture).copy(), preview.photo.shape
    patches = [patch.resized(preview.shape, size) for patch in session.marks.patches]
    for background, color in ((True, (255, 64, 200)), (False, pictures.OUTLINE)):
        under = segcore.rasterize(patches, size, background=background)
        rgb[under] = 0.4 * rgb[under] + 0.6 * np.array(color)
    return markup.figure(pictures.jpeg(rgb), "The patches")
