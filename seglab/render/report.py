"""The hand-in report: one HTML file that opens offline. It holds results and draws no conclusions."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from itertools import chain
from typing import IO

from markupsafe import Markup

from seglab.render import markup, prose

_HEAD = Markup("""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title><style>{style}</style></head>
<body>{heading}""")


def write(file: IO[bytes], title: str, parts: Iterable[Markup]) -> None:
    """A piece at a time, since a whole class may ask at once."""
    style = "".join((files(__package__) / name).read_text("utf-8") for name in ("content.css", "report.css"))
    for part in chain(
        [_HEAD.format(title=title, heading=prose.inline(title, "h1"), style=Markup(style))], parts
    ):
        file.write(part.encode(errors="replace"))
    file.write(b"</body></html>")


def formulas(meanings: Mapping[str, str]) -> Markup:
    return markup.join(
        markup.tag("div", markup.tag("span", meaning), prose.math(latex, block=True) or latex, kind="formula")
        for meaning, latex in meanings.items()
    )
