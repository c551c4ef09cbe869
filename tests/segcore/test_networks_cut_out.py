"""cut_out, on drawn scenes whose right answer is known."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segcore import InputError, Photo, cut_out, score_mask

SHAPE = (180, 240)
RED, GREEN, BLUE, GRAY = (200, 50, 40), (60, 130, 70), (50, 70, 190), (130, 130, 130)


def disc(row, column, radius, shape=SHAPE):
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return (rows - row) ** 2 + (columns - column) ** 2 <= radius**2


def draw(background, *shapes, noise=3, light=1.0):
    """Pixels of `(mask, color)` shapes, lit from `light` on the left to 1 on the right."""
    pixels = np.full((*shapes[0][0].shape, 3), background, np.uint8)
    for mask, color in shapes:
        pixels[mask] = color
    if not noise:
        return pixels
    lit = pixels * np.linspace(light, 1, pixels.shape[1])[:, None]
    return (lit + np.random.default_rng(0).normal(0, noise, lit.shape)).clip(0, 255).astype(np.uint8)


def scene(*arguments, **options):
    return Photo.from_array(draw(*arguments, **options))


def iou(mask, truth):
    return score_mask(mask, truth).iou


LEFT, RIGHT, PATCH, CORNER = disc(90, 60, 40), disc(90, 175, 30), disc(90, 60, 6), disc(8, 8, 6)


@pytest.mark.parametrize("outside", [None, CORNER, np.zeros(SHAPE, bool)])
def test_finds_untouched_parts_and_leaves_other_colors(outside):
    photo = scene(GREEN, (LEFT | RIGHT, RED), (disc(30, 125, 20), BLUE), light=0.7)
    mask = cut_out(photo, PATCH, outside)
    assert mask.dtype == bool
    assert iou(mask, LEFT | RIGHT) > 0.99


def test_follows_an_object_into_shade():
    bar = np.zeros(SHAPE, bool)
    bar[60:120, 15:225] = True
    assert iou(cut_out(scene(GREEN, (bar, RED), light=0.3), disc(90, 210, 6)), bar) > 0.99


def test_stops_at_a_neighbor_of_another_color():
    photo = scene(GRAY, (disc(90, 115, 40), BLUE), (LEFT, RED))
    assert iou(cut_out(photo, PATCH), LEFT) > 0.98


def test_the_marked_thing_may_be_the_backdrop():
    assert iou(cut_out(scene(GREEN, (LEFT, RED)), disc(30, 180, 6)), ~LEFT) > 0.99


@pytest.mark.parametrize(("background", "level"), [(40, 200), (200, 40), (255, 0), (0, 255), (120, 160)])
def test_separates_grays(background, level):
    assert iou(cut_out(scene(background, (LEFT | RIGHT, level)), PATCH), LEFT | RIGHT) > 0.99


def test_one_background_stroke_removes_a_look_alike():
    photo = scene(GREEN, (LEFT | RIGHT, RED))
    assert iou(cut_out(photo, PATCH, disc(90, 175, 3)), LEFT) > 0.99


def test_one_object_stroke_adds_a_part_of_another_color():
    photo = scene(GREEN, (LEFT, RED), (RIGHT, BLUE))
    assert iou(cut_out(photo, PATCH | disc(90, 175, 0)), LEFT | RIGHT) > 0.99


def test_a_patch_that_slips_over_the_edge_does_not_flood():
    assert iou(cut_out(scene(GREEN, (LEFT, RED)), disc(90, 89, 11) | disc(90, 101, 0)), LEFT) > 0.98


def test_options():
    hole, speck = disc(90, 40, 12), disc(25, 130, 5)
    photo = scene(GREEN, (LEFT & ~hole | RIGHT | speck, RED), noise=0)
    assert (cut_out(photo, PATCH) == LEFT & ~hole | RIGHT | speck).all()
    assert (cut_out(photo, PATCH, touched_only=True) == LEFT & ~hole).all()
    assert (cut_out(photo, PATCH, fill_holes=True) == LEFT | RIGHT | speck).all()
    assert (cut_out(photo, PATCH, drop_specks=True) == LEFT & ~hole | RIGHT).all()
    assert cut_out(photo, PATCH | disc(25, 130, 1), drop_specks=True)[speck].all()
    assert not cut_out(photo, PATCH, disc(90, 40, 2), fill_holes=True)[hole].any()


def test_edges_are_those_of_the_full_size_photo():
    shape = (1500, 2000)
    truth = disc(700, 900, 500, shape) & ~disc(500, 1300, 250, shape)
    mask = cut_out(scene(GREEN, (truth, RED), noise=0), disc(800, 700, 30, shape))
    assert np.count_nonzero(mask != truth) < 20


@pytest.mark.parametrize("radius", [4, 30])
def test_a_small_object_in_twelve_megapixels(radius):
    shape = (3000, 4000)
    truth = disc(1234, 2345, radius, shape)
    photo, patch = scene(GREEN, (truth, RED), noise=0), disc(1234, 2345, radius // 3, shape)
    assert iou(cut_out(photo, patch), truth) > 0.97

    tracemalloc.start()
    cut_out(photo, patch, touched_only=True, fill_holes=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * truth.size


def test_small_untouched_objects_in_a_large_photo():
    shape = (3000, 4000)
    truth = disc(500, 700, 30, shape) | disc(1511, 2222, 30, shape) | disc(2600, 3003, 30, shape)
    assert iou(cut_out(scene(GREEN, (truth, RED), noise=0), disc(500, 700, 10, shape)), truth) > 0.97


@pytest.mark.parametrize("scale", [1, 5])
def test_hidden_pixels_are_never_selected(scale):
    visible = disc(90, 120, 85) & ~disc(90, 75, 5)
    pixels = np.dstack([draw(GREEN, (LEFT, RED)), visible * np.uint8(255)]) * visible[..., None]
    pixels, patch, truth, visible = (
        image.repeat(scale, 0).repeat(scale, 1) for image in (pixels, PATCH, LEFT & visible, visible)
    )
    mask = cut_out(Photo.from_array(pixels), patch, fill_holes=True)
    assert not mask[~visible].any()
    assert iou(mask, truth) > 0.98


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 1), (2, 2), (200, 20_000), (1, 300_000)])
@pytest.mark.parametrize("color", [(0, 0, 0), GRAY, RED])
def test_a_flat_photo_is_all_object(shape, color):
    photo = Photo.from_array(np.full((*shape, 3), color, np.uint8))
    assert cut_out(photo, disc(0, 0, 0, shape)).all()


@pytest.mark.parametrize("shape", [(1, 400), (200, 20_000)])
def test_a_long_thin_photo(shape):
    truth = np.zeros(shape, bool)
    truth[:, shape[1] // 4 : shape[1] // 2] = True
    patch = disc(shape[0] // 2, shape[1] // 3, 5, shape)
    assert iou(cut_out(scene(GREEN, (truth, RED), noise=0), patch), truth) > 0.99


@settings(deadline=None, max_examples=60)
@given(st.integers(1, 400), st.integers(1, 400), st.integers(0, 2**32), st.booleans())
def test_any_patches_are_obeyed_the_same_way_twice(height, width, seed, tidy):
    random = np.random.default_rng(seed)
    pixels = random.integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = random.random((height, width)) > random.choice([0, 0.5, 0.999])
    inside, outside = (random.random((height, width)) < random.choice([0, 0.01, 0.9]) for _ in range(2))
    pixels[0, 0, 3], inside[0, 0], outside[0, 0] = 255, True, False
    photo, given_inside = Photo.from_array(pixels), inside.copy()
    mask = cut_out(photo, inside, outside, drop_specks=tidy, fill_holes=tidy)
    assert mask[inside & ~outside & photo.visible].all()
    assert not mask[outside | ~photo.visible].any()
    assert (mask == cut_out(photo, inside, outside, drop_specks=tidy, fill_holes=tidy)).all()
    assert (inside == given_inside).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"inside": np.zeros(SHAPE, bool)}, "marks no pixel"),
        ({"outside": PATCH}, "marks no pixel"),
        ({"inside": PATCH.astype(np.uint8)}, "uint8"),
        ({"outside": np.zeros((3, 4), bool)}, r"\(3, 4\)"),
        ({"photo": "hand.jpg"}, "hand.jpg"),
        ({"fill_holes": "yes"}, "yes"),
    ],
)
def test_bad_input_is_quoted(arguments, message):
    with pytest.raises(InputError, match=message):
        cut_out(**{"photo": scene(GREEN, (LEFT, RED)), "inside": PATCH} | arguments)
