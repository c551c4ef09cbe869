"""Numbers and figures as a student sees them."""

import numpy as np
import pytest

from seglab.chromaticity.triangle import triangle
from seglab.render import figures, lettering, markup, sketch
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


@pytest.mark.parametrize("letters", ["ößo", "Рук", "ידמ", "يدك", "手掌の", "손바닥", "มอห", "हथल"])
def test_a_png_has_the_letters_of_any_script(letters):
    assert len({lettering.line(letter).tobytes() for letter in letters + "\uffff"}) == 4


def test_right_to_left_names_are_ordered_and_joined():
    first = np.asarray(lettering.line("ש"))[:, :-3]
    assert np.array_equal(np.asarray(lettering.line("אש"))[:, : first.shape[1]], first)
    assert lettering.line("ببب").width < 2 * lettering.line("ب").width


def test_any_text_fits_its_room():
    assert lettering.line("long \ud800\0\n" * 100, 300).width <= 300 and lettering.line("").getbbox() is None


def test_the_lowest_bin_is_darker_than_the_triangle_around_it():
    counts = np.zeros((32, 32), int)
    counts[[10, 20], [10, 5]] = 1, 1000
    drawn = triangle(counts, np.zeros((2, 2)))
    plot, (column, row) = (
        decoded(drawn.png(), "L"),
        (sketch.PRINTED * drawn.at((10.3 / 31, 10.3 / 31))).astype(int),
    )
    assert plot[row, column] < plot[row, column + 20] - 60
