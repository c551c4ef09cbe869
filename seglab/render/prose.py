"""What a student writes, as HTML. It stands as typed, but for a few marks that nobody types by accident.

Markdown would take the stars out of 4000*3000*5, and make a heading of "# of runs".
"""

import html as entities
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from seglab.render.markup import element, join, tag

LONG_FORMULA = 50  # symbols; a longer one may not fit a line, and browsers wrap no formula unaided
_LAYOUT = {"display", "displaystyle", "stretchy", "fence", "form", "accent", "width", "mathvariant"}
_LAYOUT |= {"columnalign", "linethickness"}
_BLOCKS = re.compile(
    r"""^```\w*\n (?P<code>(?:(?!```).*\n)+) ```[ ]*$
    | ^[ ]* (?P<math>\$\$[^$]+\$\$) [ ]*$
    | ^(?P<table> \|.*\|[ ]* \n \|[-:| ]+\|[ ]* (?:\n\|.*\|[ ]*)* )$
    | ^\#{2,6}[ ] (?P<heading>.+)
    | (?P<line>.+) | (?P<gap>^\n)""",
    re.MULTILINE | re.VERBOSE,
)
_SPANS = re.compile(
    r"""(?<![\w`]) `(?P<code>[^`]+)` (?![\w`])
    | (?P<math> \$\$[^$]+\$\$
        | \$ (?=[^$]*\\[a-zA-Z]) [^$]+ \$  # with a command in it, it cannot be two prices
        | (?: (?<![\d$])\$ | \$(?=[\^_a-zA-Z]) )
            (?!\d[^$]*\s[^\W\d]{2,}\s)  # a number and then words is a price
            [^$\s] [^$]* (?<!\s) \$ (?!\d) )
    | (?<![^\s(]) (?: \*\*(?P<strong>[\w$][^*]*) (?<!\s)\*\* | \*(?P<em>[^\W\d][^*]*) (?<!\s)\* )
        (?![^\s.,:;!?)])""",
    re.VERBOSE,
)


def direction(text: str) -> str:
    """By its words, and not by its first letter: a Hebrew sentence may well begin with "RGB"."""
    words = Counter(unicodedata.bidirectional(word[0]) for word in re.findall(r"[^\W\d_]{2,}", text))
    return "rtl" if 2 * (words["R"] + words["AL"]) > words["L"] else "ltr"


def math(latex: str, *, block: bool = False) -> Markup:
    """As MathML, which browsers draw with no script or font. It is empty if any of the text would be lost."""
    try:
        root = convert_to_element(re.sub(r"(?<!\\)%", r"\\%", latex), display="block" if block else "inline")
        shown, made = entities.unescape("".join(root.itertext())), _mathml(root)
    except Exception:  # the converter has an exception for each mistake, and no base class
        return Markup()
    typed = re.sub(r"\\(begin|end)\{\w+\*?\}(\{[lcr|]+\})?|\\[a-zA-Z]+", "", latex)
    if not shown.strip() or _letters(typed) - _letters(shown):
        return Markup()
    return tag("span", made, kind="long") if len(shown) > LONG_FORMULA else made


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def _mathml(node: Element) -> Markup:
    """The converter's own output would let \\text{} and \\href{} through as HTML."""
    attributes = {name: value for name, value in node.attrib.items() if name in _LAYOUT}
    return element(node.tag, entities.unescape(node.text or ""), *map(_mathml, node), **attributes)


def _spans(text: str) -> Iterator[object]:
    start = 0
    for found in _SPANS.finditer(text):
        kind, inside = str(found.lastgroup), found[str(found.lastgroup)]
        yield text[start : found.start()]
        if kind == "math":
            yield math(inside.strip("$")) or inside
        else:
            yield tag(kind, *([inside] if kind == "code" else _spans(inside)))
        start = found.end()
    yield text[start:]


def inline(text: str, name: str = "bdi") -> Markup:
    return element(name, *_spans(text), dir=direction(text))


def _table(text: str) -> Markup:
    head, _, *rows = (re.split(r"(?<!\\)\|", row.strip()[1:-1]) for row in text.split("\n"))
    lines = [
        [inline(cell.strip(), "td" if n else "th") for cell in row] for n, row in enumerate([head, *rows])
    ]
    return element("table", *(tag("tr", *cells) for cells in lines), dir=direction(text))


_SHOW: dict[str, Callable[[str], Markup]] = {
    "code": lambda text: tag("pre", "\n" + text[:-1]),  # HTML drops one line break at the start
    "math": lambda text: math(text.strip(" $"), block=True) or tag("p", text),
    "table": _table,
    "heading": lambda text: inline(text, "h4"),
    "line": lambda text: inline(text, "p"),
    "gap": lambda _: tag("div", kind="gap"),
}


def html(text: str) -> Markup:
    blocks = _BLOCKS.finditer(text.replace("\r\n", "\n").rstrip())
    return tag("div", join(_SHOW[str(b.lastgroup)](b[str(b.lastgroup)]) for b in blocks), kind="prose")
