"""Numbers and figures as a student sees them."""

from seglab.render import figures, markup
from tests.plain import decoded


def test_a_tiny_share_has_no_exponent():
    assert [markup.percent(x) for x in (0, 0.5, 0.00025, 5 / 12e6)] == [
        "0.0%",
        "50.0%",
        "0.025%",
        "0.000042%",
    ]


def test_a_png_has_its_note():
    plain, noted = (
        decoded(figures.png(figures.Figure("", "Title", note=note))) for note in ("", "word " * 30)
    )
    assert len(noted) - len(plain) == 2 * figures.LINE and noted[len(plain) :].min() < 100
