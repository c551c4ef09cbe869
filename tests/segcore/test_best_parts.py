"""The fast parts of the best masks agree with the plain ways of computing the same thing."""

import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from segcore.best.colors import density, discount_shading
from segcore.best.graph import Paths, minimum_cut
from segcore.best.pieces import drop_pieces, fill_enclosed
from segcore.best.superpixels import SPACING, find_superpixels

masks = arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 12)), fill=st.nothing())


def row_of_regions(count):
    """Squares in a row, black and white by turns."""
    levels = (np.arange(count * SPACING) // SPACING % 2 * 255).astype(np.uint8)
    rgb = np.broadcast_to(levels[:, None], (SPACING, len(levels), 3))
    return find_superpixels(rgb, np.ones(rgb.shape[:2], bool))


def test_shade_moves_a_color_less_than_a_change_of_hue_does():
    lit, shaded, yellower = discount_shading(np.array([[200, 140, 110], [140, 98, 77], [200, 170, 80]]))
    assert np.linalg.norm(lit - shaded) < np.linalg.norm(lit - yellower) / 2


def test_density_by_hand():
    points = np.array([[0, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1.0]])
    expected = [3 / 4 + 1 / 4 / 8, 3 / 4 / 8 + 1 / 4, 3 / 4 / 8 + 1 / 4 / 27]
    np.testing.assert_allclose(density(points, np.array([3.0, 1, 0])), expected, rtol=1e-5)


def test_regions_and_paths_by_hand():
    regions = row_of_regions(4)
    assert regions.rgb[:, 0].tolist() == [0, 255, 0, 255]
    assert (regions.first.tolist(), regions.second.tolist()) == ([0, 1, 2], [1, 2, 3])
    assert regions.frame.tolist() == [3, 2, 2, 3]
    distances = Paths(regions).distances(np.array([0, 9, 9, 2.0]), np.array([0, 5, 1.0]))
    assert distances.tolist() == [0, 0, 3, 2]


@settings(deadline=None)
@given(arrays(int, 5, elements=st.integers(-5, 5)), arrays(int, 4, elements=st.integers(0, 5)))
def test_the_cut_is_the_best_of_all_divisions(gains, penalties):
    def worth(chosen):
        return gains @ chosen - penalties @ (chosen[1:] != chosen[:-1])

    best = max(worth(np.array(chosen)) for chosen in itertools.product([False, True], repeat=5))
    assert worth(minimum_cut(row_of_regions(5), gains, penalties)) == best


@settings(deadline=None)
@given(masks)
def test_filling_runs_agrees_with_scipy(mask):
    expected = ndimage.binary_fill_holes(mask)
    fill_enclosed(mask, None)
    assert (mask == expected).all()


@settings(deadline=None)
@given(masks)
def test_keeping_touched_runs_agrees_with_scipy(mask):
    inside = np.eye(*mask.shape, dtype=bool)
    expected = ndimage.binary_propagation(inside & mask, np.ones((3, 3)), mask)
    drop_pieces(mask, inside, specks_only=False)
    assert (mask == expected).all()
