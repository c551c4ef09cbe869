"""What a student writes, as HTML: Markdown and math. Raw HTML stays text, and nothing is fetched."""

import html as entities
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from seglab.render import markup

_LAYOUT = {
    "display",
    "displaystyle",
    "stretchy",
    "fence",
    "form",
    "accent",
    "width",
    "mathvariant",
    "columnalign",
    "linethickness",
}


def math(latex: str, *, block: bool = False) -> Markup:
    """As MathML, which browsers draw with no script or font. Faulty LaTeX is shown as typed."""
    try:
        return _mathml(convert_to_element(latex, display="block" if block else "inline"))
    except Exception:  # the converter has an exception for each mistake, and no base class
        return markup.tag("code", latex)


def _mathml(node: Element) -> Markup:
    """The converter's own output would let \\text{} and \\href{} through as HTML."""
    attributes = {name: value for name, value in node.attrib.items() if name in _LAYOUT}
    return markup.element(node.tag, entities.unescape(node.text or ""), *map(_mathml, node), **attributes)


def _render_math(latex: str, options: dict[str, Any]) -> str:
    return math(latex, block=options["display_mode"])


_markdown = (
    MarkdownIt("commonmark", {"html": False, "breaks": True})
    .enable(["table", "strikethrough"])
    .disable("image")
)
_markdown.use(
    dollarmath_plugin,
    allow_labels=False,
    allow_space=False,
    allow_digits=False,
    double_inline=True,
    renderer=_render_math,
)


def html(text: str) -> Markup:
    return Markup(_markdown.render(text))


def inline(text: str) -> Markup:
    return Markup(_markdown.renderInline(text))
