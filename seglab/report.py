"""The hand-in report: one HTML file that opens offline. It holds results and draws no conclusions."""

from collections.abc import Callable, Iterable, Mapping

import plotly.graph_objects as go
import plotly.io
import plotly.offline
from latex2mathml.converter import convert
from markupsafe import Markup

import segcore
from seglab import markup
from seglab.frame import frontend
from seglab.photos import Source
from seglab.session import Desk
from seglab.tabs import measure, what_if
from seglab.tabs.exercise import Exercise

_PAGE = Markup("""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><style>{style}</style><script>{plotly}</script></head>
<body><h1>{title}</h1>{body}</body></html>""")


def build(exercise: Exercise, desk: Desk) -> bytes:
    def measurements() -> Iterable[object]:
        method, ruler = exercise.method(desk), desk.marks_on(desk.source).ruler
        regions = measure.regions_of(method, desk)
        picture = markup.figure(
            measure.numbered_overlay(method, regions), f"{desk.source.label}: {method.title}"
        )
        return markup.gallery([picture, measure.totals(regions, ruler)], 2), measure.regions_table(
            regions, ruler
        )

    sections = [section("Notes", lambda: [markup.tag("div", desk.notes, kind="notes")])] * bool(desk.notes)
    body = markup.join(
        [
            *sections,
            *exercise.report(desk),
            section("An altered photo", lambda: [what_if.comparison(exercise.method(desk), desk.extras)]),
            section("Measurements", measurements),
        ]
    )
    style = Markup(frontend("content.css") + frontend("report.css"))
    return _PAGE.format(
        title=exercise.title, style=style, plotly=Markup(plotly.offline.get_plotlyjs()), body=body
    ).encode()


def section(title: str, contents: Callable[[], Iterable[object]]) -> Markup:
    """A titled part. If it has no result, the reason stands in its place."""
    try:
        body = markup.join(contents())
    except segcore.InputError as error:
        body = markup.notice(str(error), "warning")
    return markup.tag("section", markup.tag("h2", title), body)


def chart(figure: go.Figure, width: int = 640) -> Markup:
    figure.layout.width = width
    config = {"staticPlot": True}
    html = plotly.io.to_html(figure, config, include_plotlyjs=False, full_html=False, validate=False)
    return markup.tag("figure", Markup(html))


def formulas(meanings: Mapping[str, str]) -> Markup:
    """LaTeX as MathML, which browsers draw with no script or font to fetch."""
    return markup.join(
        markup.tag("figure", markup.tag("p", meaning), Markup(convert(latex, display="block")))
        for meaning, latex in meanings.items()
    )


def photo_figure(source: Source) -> Markup:
    view = source.view
    facts = (
        f"{view.shape[1]:,} × {view.shape[0]:,} pixels, {len(view.table):,} colors. {' '.join(view.notes)}"
    )
    return markup.figure(view.picture, source.label, f"{source.label}: {facts}")
