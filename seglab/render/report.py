"""The hand-in report: one HTML file that opens offline. It holds results and draws no conclusions."""

import shutil
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from typing import IO

import plotly.graph_objects as go
import plotly.io
from latex2mathml.converter import convert
from markupsafe import Markup

import segcore
from seglab.render import markup

_HEAD = Markup("""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><style>{style}</style><script>""")


def write(file: IO[bytes], title: str, sections: Iterable[Markup]) -> None:
    """A piece at a time, since a whole class may ask at once."""
    style = "".join((files(__package__) / name).read_text("utf-8") for name in ("content.css", "report.css"))
    file.write(_HEAD.format(title=title, style=Markup(style)).encode())
    with (files("plotly") / "package_data" / "plotly.min.js").open("rb") as library:
        shutil.copyfileobj(library, file)
    file.write(Markup("</script></head>\n<body><h1>{}</h1>").format(title).encode())
    for part in sections:
        file.write(part.encode(errors="replace"))
    file.write(b"</body></html>")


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
