"""What a student writes is rendered as Markdown and math, and never as HTML."""

from html.parser import HTMLParser

import pytest

from seglab.render import prose


class Parsed(HTMLParser):
    """What a browser would make of it."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], {}, ""
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= dict(attributes)

    def handle_data(self, data):
        self.text += data


both = pytest.mark.parametrize("render", [prose.html, prose.inline])


def test_markdown_is_rendered():
    page = Parsed(prose.html("**a** *b* [c](https://example.org)\n\n- d\n\n| e |\n|---|\n| f |"))
    assert {"strong", "em", "a", "li", "th", "td"} <= set(page.tags)
    assert page.attributes == {"href": "https://example.org"}


@both
def test_math_is_rendered(render):
    page = Parsed(render(r"So $\sigma_r^2 < \frac{1}{n}$."))
    assert {"math", "msubsup", "mfrac"} <= set(page.tags)
    assert page.text.strip() == "So σr2<1n."


def test_double_dollars_give_a_line_of_its_own():
    assert Parsed(prose.html(r"$$\sum_i x_i$$")).attributes["display"] == "block"


def test_prices_are_not_math():
    assert prose.inline("$5 and $10") == "$5 and $10"


def test_faulty_math_is_shown_as_typed():
    page = Parsed(prose.inline("$<b>x^$"))
    assert (page.tags[-1], page.text) == ("code", "<b>x^")


@both
@pytest.mark.parametrize(
    "text",
    [
        "<b>bold</b>",
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "<!-- hidden -->",
        "[here](javascript:alert(1))",
        "[here](JavaScript:alert(1))",
        "<javascript:alert(1)>",
    ],
)
def test_raw_html_and_script_links_stay_text(render, text):
    page = Parsed(render(text))
    assert set(page.tags) <= {"p"}
    assert page.text.strip() == text


@both
def test_no_picture_is_fetched(render):
    assert "img" not in Parsed(render("![a](https://example.org/a.png)")).tags


@both
@pytest.mark.parametrize("dollars", ["$", "$$"])
@pytest.mark.parametrize("latex", [r"\text{<script>x</script>}", r"\text{&lt;script&gt;x}", "<script>x"])
def test_html_inside_math_stays_text(render, dollars, latex):
    page = Parsed(render(dollars + latex + dollars))
    assert "script" not in page.tags
    assert "<script>x" in page.text


@pytest.mark.parametrize("latex", [r"\href{javascript:alert(1)}{x}", r"\style{position:fixed}{x}"])
def test_math_carries_no_links_or_styles(latex):
    page = Parsed(prose.inline(f"${latex}$"))
    assert "math" in page.tags
    assert not {"href", "style"} & set(page.attributes)
