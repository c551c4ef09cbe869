"""What a student writes stands as typed, but for emphasis, math, code and tables. It is never HTML."""

from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, strategies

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


def test_emphasis_code_headings_and_tables_are_rendered():
    text = "**42%** (*b*) `c*d*`\n## e\n| f |\n|---|\n| g | h |\n```python\n\n  *i*\n```"
    page = Parsed(prose.html(text))
    assert {"strong", "em", "code", "h4", "th", "td", "pre"} <= set(page.tags)
    assert page.text == "42% (b) c*d*efgh\n\n  *i*"


@both
@pytest.mark.parametrize(
    "text",
    [
        *("4000*3000*5", "4000 *3000* 5", "2**8 and 2**16", "L*a*b*", "a* and b*", "f(*args, **options)"),
        *("__init__ and _x_", "~~5~~", r"C:\*.jpg \\host \_", "&lt; &copy;", "<https://example.org>"),
        *("[1]: Wikipedia", "[a](https://example.org)", "![a](https://example.org/a.png)", "it`s Bo`s"),
        *("    indented", "\tindented", "a   b", "# of runs", "> 0.5", "- 5", "+ 3", "7. So", "---", "***"),
        *(
            "$5 and $10",
            "$5-$10",
            "5$ or 10$",
            "$5 or 10$",
            "5$/10$",
            "$$",
            "$<b>x^$",
            "$$x^$$",
            "| r | = 1",
            "```",
        ),
        *(r"$\href{javascript:alert(1)}{x}$", r"$\style{position:fixed}{x}$"),
    ],
)
def test_what_markdown_would_change_stands_as_typed(render, text):
    page = Parsed(render(text))
    assert page.text == text and set(page.tags) <= {"div", "p", "bdi"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"3$\sigma$", "3σ"),
        (r"4$\times$3", "4×3"),
        (r"$ \sigma $", "σ"),
        ("$50% x$", "50%x"),
        ("10$^6$", "106"),
        ("$a*b*c$", "a*b*c"),
        (r"**$\sigma$**", "σ"),
        (r"$\begin{pmatrix} 1 & 2 \end{pmatrix}$", "(12)"),
    ],
)
def test_math_is_found_beside_digits_and_keeps_all_of_itself(text, shown):
    page = Parsed(prose.inline(text))
    assert "math" in page.tags and page.text == shown


@given(strategies.lists(strategies.sampled_from([*"$*`|#%&_^{}[]()<>~-\n 17", "$$", "\n|-|\n", r"\frac "])))
def test_no_digit_is_ever_lost(pieces):
    typed, shown = Counter(pieces), Counter(Parsed(prose.html("".join(pieces))).text)
    assert "``" in "".join(pieces) or (shown["1"], shown["7"]) == (typed["1"], typed["7"])


def test_each_line_runs_the_way_that_most_of_its_words_do():
    lines = "RGB הוא מרחב צבע", "طريقة k-means جيدة", "The word יד means hand", "123"
    assert [Parsed(prose.html(line)).attributes["dir"] for line in lines] == ["rtl", "rtl", "ltr", "ltr"]


@both
def test_math_is_rendered(render):
    page = Parsed(render(r"So $\sigma_r^2 < \frac{1}{n}$."))
    assert {"math", "msubsup", "mfrac"} <= set(page.tags)
    assert page.text.strip() == "So σr2<1n."


def test_double_dollars_give_a_line_of_its_own():
    assert Parsed(prose.html(r"$$\sum_i x_i$$")).attributes["display"] == "block"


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
    assert set(page.tags) <= {"div", "p", "bdi"}
    assert page.text.strip() == text


@both
@pytest.mark.parametrize("dollars", ["$", "$$"])
@pytest.mark.parametrize("latex", [r"\text{<script>x</script>}", r"\text{&lt;script&gt;x}", "<script>x"])
def test_html_inside_math_stays_text(render, dollars, latex):
    page = Parsed(render(dollars + latex + dollars))
    assert "script" not in page.tags
    assert "<script>x" in page.text or page.text == dollars + latex + dollars
