"""HTML pieces for both the pages and the report. Every plain string is escaped, so users' text stays text."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from markupsafe import Markup, escape

from seglab.render import pictures

_VOID = ("img", "input")


def join(parts: Iterable[object]) -> Markup:
    return Markup("".join(map(escape, parts)))


def element(tag_name: str, /, *content: object, **attributes: object) -> Markup:
    """In an attribute's name _ stands for -. One that is None or False is left out."""
    given = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{"" if value is True else escape(value)}"'
        for name, value in attributes.items()
        if value is not None and value is not False
    )
    return Markup(f"<{tag_name}{given}>" + ("" if tag_name in _VOID else f"{join(content)}</{tag_name}>"))


def tag(name: str, *content: object, kind: str = "") -> Markup:
    return element(name, *content, class_=kind or None)


def notice(text: str, kind: str = "info") -> Markup:
    role = "alert" if kind == "error" else "note"
    return Markup('<div class="notice {}" role="{}">{}</div>').format(kind, role, text)


def figure(picture: bytes, alt: str, caption: object = None) -> Markup:
    return Markup(
        '<figure><img src="{}" alt="{}" style="--aspect: {:.5f}" decoding="sync">'
        "<figcaption>{}</figcaption></figure>"
    ).format(pictures.data_uri(picture), alt, pictures.aspect(picture), alt if caption is None else caption)


def gallery(figures: Iterable[object], columns: int) -> Markup:
    """Up to `columns` abreast, and fewer on a narrow screen."""
    return Markup('<div class="gallery" style="--columns: {}">{}</div>').format(columns, join(figures))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Plain HTML: Streamlit's own tables load pandas and Arrow, which take 100 MB."""
    head = tag("thead", tag("tr", *(tag("th" if name else "td", name) for name in header)))
    lines = [tag("tr", *(tag("td", _cell(value)) for value in row)) for row in rows]
    return element("div", tag("table", head, tag("tbody", *lines)), class_="table", tabindex=0)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else value


def swatch(color: str | Sequence[float]) -> Markup:
    css = (
        color if isinstance(color, str) else "#{:02x}{:02x}{:02x}".format(*(round(level) for level in color))
    )
    return Markup('<span class="swatch" style="background: {0}" title="{0}"></span>').format(css)


def key(colors: Mapping[str, str]) -> Markup:
    return tag("div", *(tag("span", swatch(color), name) for name, color in colors.items()), kind="key")


def scale(label: str, top: object) -> Markup:
    """The color scale that a group of heat maps shares."""
    return Markup(
        '<div class="key">{}<span>0 <i class="scale" style="background: linear-gradient(90deg, {})"></i> {}'
        "</span></div>"
    ).format(label, ", ".join(pictures.SCALE_COLORS), top)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    return f"{share:.1%}" if share == 0 or share >= 0.001 else f"{two_digits(share * 100)}%"


def two_digits(small: float) -> str:
    """With no exponent, which a student would not read."""
    return np.format_float_positional(small, 2, fractional=False, trim="-")
