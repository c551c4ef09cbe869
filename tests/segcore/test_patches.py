import numpy as np
import pytest
from hypothesis import given, strategies

from segcore import Patch, rasterize

SHAPE = (40, 50)
CENTERS = np.stack(np.indices(SHAPE)[::-1], axis=-1) + 0.5


def test_a_box_covers_exactly_its_pixels_and_is_clipped():
    expected = np.zeros(SHAPE, bool)
    expected[3:10, 45:] = True
    assert (rasterize([Patch.box(3, 45, 10, 70), Patch.box(-9, -9, -8, -8)], SHAPE) == expected).all()


def test_background_patches_are_kept_apart():
    patches = [Patch.box(0, 0, 2, 2), Patch.box(5, 5, 8, 8, background=True)]
    assert (rasterize(patches, SHAPE).sum(), rasterize(patches, SHAPE, background=True).sum()) == (4, 9)


def test_a_patch_between_pixel_centers_takes_the_pixel_under_it():
    assert np.argwhere(rasterize([Patch.box(2.1, 7.1, 2.3, 7.3)], SHAPE)).tolist() == [[2, 7]]


def test_a_concave_polygon():
    corners = ((0, 0), (4, 0), (4, 2), (2, 2), (2, 4), (0, 4))
    assert rasterize([Patch("polygon", points=corners)], (4, 4)).sum(axis=1).tolist() == [4, 4, 2, 2]


@pytest.mark.parametrize("shape", ["rectangle", "ellipse", "brush"])
@given(seed=strategies.integers(0, 10**6))
def test_any_placement_agrees_with_testing_each_pixel(shape, seed):
    rng = np.random.default_rng(seed)
    linear, center, path = rng.normal(0, 15, (2, 2)), rng.uniform(0, 45, 2), rng.uniform(-1, 1, (4, 2))
    own = (CENTERS - center) @ np.linalg.inv(linear)
    if shape == "brush":
        along, offsets = np.diff(path, axis=0), own[..., None, :] - path[:-1]
        t = ((offsets * along).sum(-1) / (along**2).sum(-1)).clip(0, 1)
        expected = np.linalg.norm(offsets - t[..., None] * along, axis=-1).min(-1) < 0.2
    else:
        expected = np.linalg.norm(own, np.inf if shape == "rectangle" else 2, axis=-1) < 0.5
    assert (rasterize([Patch(shape, (*linear.ravel(), *center), path, 0.4)], SHAPE) == expected).all()
