"""find_skin, on drawn hands."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segcore import InputError, Patch, Photo, find_skin, rasterize, score_mask

SHAPE = (240, 320)
TONES = [(238, 200, 180), (205, 155, 125), (160, 110, 80), (110, 70, 50), (66, 44, 34)]
WHITE, GREEN, BLUE, BEIGE, OAK = (
    (240, 240, 238),
    (40, 100, 60),
    (50, 80, 170),
    (222, 205, 170),
    (185, 145, 80),
)


def hand(column=160):
    """A forearm from the bottom, a palm and four fingers."""
    rows, columns = np.ogrid[: SHAPE[0], : SHAPE[1]]
    across = columns - column
    palm = (rows - 140) ** 2 + across**2 < 45**2
    fingers = (rows > 45) & (rows < 140) & (abs(across) < 44) & ((across + 44) % 24 < 16)
    return palm | fingers | ((rows > 140) & (abs(across) < 26))


def draw(background, *shapes):
    """Pixels of `(mask, color)` shapes under uneven light, with a grain like wood's behind them."""
    random = np.random.default_rng(0)
    pixels = np.full((*SHAPE, 3), background) * random.normal(1, 0.02, (SHAPE[1], 1))
    for mask, color in shapes:
        pixels[mask] = color
    pixels *= np.linspace(1, 0.8, SHAPE[0])[:, None, None]
    return (pixels + random.normal(0, 2, pixels.shape)).clip(0, 255).astype(np.uint8)


def scene(*arguments):
    return Photo.from_array(draw(*arguments))


def iou(mask, truth):
    return score_mask(mask, truth).iou


@pytest.mark.parametrize("tone", TONES)
@pytest.mark.parametrize("background", [WHITE, GREEN, BLUE, BEIGE, OAK, (15, 15, 15)])
def test_every_tone_on_ordinary_backgrounds(tone, background):
    assert iou(find_skin(scene(background, (hand(), tone))), hand()) > 0.97


@pytest.mark.parametrize("tones", [(TONES[1], TONES[1]), (TONES[0], TONES[3])])
def test_two_hands(tones):
    photo = scene(BLUE, (hand(90), tones[0]), (hand(230), tones[1]))
    assert iou(find_skin(photo), hand(90) | hand(230)) > 0.97


@pytest.mark.parametrize(
    "color", [BLUE, WHITE, (240, 210, 30), (250, 110, 10), (200, 20, 30), (150, 60, 170)]
)
def test_the_shape_of_a_hand_is_not_skin(color):
    assert not find_skin(scene(GREEN, (hand(), color))).any()


@pytest.mark.parametrize("background", [WHITE, GREEN, BEIGE, OAK, (120, 75, 45)])
def test_a_bare_background_has_no_skin(background):
    assert not find_skin(scene(background)).any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 500), (500, 1), (60, 80), (200, 20_000)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_gray_photo_has_no_skin(shape, level):
    mask = find_skin(Photo.from_array(np.full((*shape, 3), level, np.uint8)))
    assert (mask.shape, mask.dtype, mask.any()) == (shape, bool, False)


def test_a_hand_on_a_transparent_background():
    photo = Photo.from_array(np.dstack([draw(TONES[1]), hand() * np.uint8(255)]))
    mask = find_skin(photo, corrections=[(0, 0, True)])
    assert not mask[~hand()].any()
    assert iou(mask, hand()) > 0.99


def test_a_click_removes_one_piece_and_another_restores_it():
    photo = scene(BLUE, (hand(90) | hand(230), TONES[1]))
    assert iou(find_skin(photo, corrections=[(140, 230, False)]), hand(90)) > 0.97
    assert iou(find_skin(photo, corrections=[(140, 230, False), (140, 230, True)]), find_skin(photo)) > 0.99


def test_a_click_fills_an_empty_mask_only_around_itself():
    photo = scene(GREEN, (hand(90) | hand(230), BLUE))
    assert iou(find_skin(photo, corrections=[(140, 90, True)]), hand(90)) > 0.97


def test_a_click_removes_a_sleeve_and_keeps_the_hand():
    sleeve = hand() & (np.arange(SHAPE[0]) > 195)[:, None]
    photo = scene(BLUE, (hand(), TONES[1]), (sleeve, (170, 115, 100)))
    assert find_skin(photo)[sleeve].mean() > 0.9
    assert iou(find_skin(photo, corrections=[(220, 160, False)]), hand() & ~sleeve) > 0.95


@pytest.mark.parametrize("click", [(100, 136, False), (140, 117, False), (140, 112, True)])
def test_a_click_at_the_edge_or_between_fingers_changes_only_that_spot(click):
    pixels = draw(GREEN, (hand(), TONES[1]))
    pixels[60:110, 132:140] = 150, 105, 85  # a gap in shade, which passes for skin
    before, after = (find_skin(Photo.from_array(pixels), corrections=clicks) for clicks in ([], [click]))
    assert after[click[:2]] == click[2]
    assert 5 < np.count_nonzero(after != before) < 0.05 * before.sum()


def test_brush_strokes_set_exactly_their_pixels_in_order():
    photo = scene(GREEN, (hand(), TONES[2]))
    across = Patch("brush", points=[(20, 140), (300, 150)], width=5)
    down = Patch("brush", points=[(160, 10), (160, 230)], width=3, background=True)
    added, erased = rasterize([across], SHAPE), rasterize([down], SHAPE, background=True)
    assert (find_skin(photo, corrections=[across, down]) == (find_skin(photo) | added) & ~erased).all()
    assert (find_skin(photo, corrections=[down, across]) == find_skin(photo) & ~erased | added).all()


def test_a_click_that_agrees_changes_nothing():
    photo = scene(GREEN, (hand(), TONES[2]))
    assert (find_skin(photo, corrections=[(140, 160, True), (5, 5, False)]) == find_skin(photo)).all()


@settings(deadline=None, max_examples=40)
@given(st.integers(1, 400), st.integers(1, 400), st.integers(0, 2**32), st.booleans())
def test_any_click_is_obeyed_the_same_way_twice(height, width, seed, is_skin):
    random = np.random.default_rng(seed)
    pixels = random.normal((*TONES[1], 0), random.choice([0, 10, 100]), (height, width, 4)).clip(0, 255)
    pixels[..., 3] = random.random((height, width)) > random.choice([0, 0.5, 0.999])
    row, column = random.integers((height, width))
    pixels[row, column, 3] = 255
    photo, clicks = Photo.from_array(pixels.astype(np.uint8)), [(row, column, is_skin)]
    mask = find_skin(photo, corrections=clicks)
    assert mask[row, column] == is_skin
    assert not mask[~photo.visible].any()
    assert (mask == find_skin(photo, corrections=clicks)).all()


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ([(240, 0, True)], "row .* 240"),
        ([(0, -1, True)], "column .* -1"),
        ([(1.5, 0, True)], "1.5"),
        ([(0, 0, "skin")], "'skin'"),
        ([(0, 0)], "3 items"),
        ((0, 0, True), "must be a list"),
        (None, "None"),
    ],
)
def test_bad_corrections_are_quoted(corrections, message):
    with pytest.raises(InputError, match=message):
        find_skin(scene(GREEN), corrections=corrections)
