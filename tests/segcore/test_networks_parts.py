"""The fast parts of the best masks agree with the plain ways of computing the same thing."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from segcore.networks.cells import grid_for
from segcore.networks.fitted import Network
from segcore.networks.paths import Steps
from segcore.networks.pieces import drop_pieces, fill_enclosed
from segcore.networks.planes import add_kernels, colors_of

masks = arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 12)), fill=st.nothing())


@pytest.mark.parametrize(
    ("shape", "grid"), [((9, 9), (256, 256)), ((3000, 4000), (224, 288)), ((500, 1), (512, 128))]
)
def test_the_grid_has_whole_steps(shape, grid):
    assert grid_for(shape) == grid


def test_shade_moves_a_color_less_than_a_change_of_hue_does():
    lit, shaded, yellower = colors_of(np.array([[[200, 140, 110], [140, 98, 77], [200, 170, 80]]]))[:, 0].T
    assert np.linalg.norm(lit - shaded) < np.linalg.norm(lit - yellower) / 2


def test_kernel_sums_by_hand():
    points, sums = np.array([[0, 1, 0], [0, 0, 0], [0, 0, 1]], np.float32), np.zeros(3, np.float32)
    add_kernels(points, points[:, :2], sums)
    np.testing.assert_allclose(sums, [1 + 1 / 4, 1 / 4 + 1, 1 / 4 + 1 / 9], rtol=1e-5)


def test_a_path_goes_around_a_wall_or_pays_for_it():
    colors = np.zeros((3, 3, 3), np.float32)
    colors[0, :2, 1] = 4  # a step onto the wall costs 4 ** 1.5 and the toll
    starts = np.arange(9).reshape(3, 3) == 0
    assert Steps.between(colors, 1).distances(starts, 9.5).tolist() == [[0, 9, 6], [1, 9.5, 5], [2, 3, 4]]


@pytest.mark.parametrize("stride", [1, 2])
def test_the_layers_agree_with_scipy(stride):
    random = np.random.default_rng(0)
    x, dense, each = (random.standard_normal(shape, np.float32) for shape in ((1, 6, 8, 2), (19, 3), (10, 2)))
    layers = Network({"dense": dense, "each.filter": 4 * each, "mixed": dense[:3]})

    def correlated(channel, taps):
        return ndimage.correlate(x[0, ..., channel], taps.reshape(3, 3), mode="constant")[::stride, ::stride]

    plain = [sum(correlated(i, dense[i:18:2, out]) for i in range(2)) + dense[18, out] for out in range(3)]
    np.testing.assert_allclose(layers.convolve("dense", x, 3, stride)[0], np.dstack(plain), atol=1e-5)
    plain = [(4 * (correlated(i, each[:9, i]) + each[9, i])).clip(0, 6) for i in range(2)]
    np.testing.assert_allclose(layers.filter("each", x, stride)[0], np.dstack(plain), atol=1e-5)
    np.testing.assert_allclose(layers.mix("mixed", x, 3, 1), (x @ dense[:2] + dense[2]).clip(0, 1), atol=1e-5)
    plain = ndimage.zoom(x, (1, 2, 2, 1), order=1, mode="nearest", grid_mode=True)
    np.testing.assert_allclose(layers.enlarge(x), plain, atol=1e-5)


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
