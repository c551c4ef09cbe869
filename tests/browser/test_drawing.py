"""Patches drawn with a real mouse or finger, checked in the pixels of what is downloaded."""

import numpy as np
import pytest
from PIL import Image

import segcore
from benchmarks.driver import CHROMATICITY
from tests.plain import decoded, encoded

SHAPE = (1200, 1600)
PIXELS = np.full((*SHAPE, 3), (40, 90, 200), np.uint8)
PIXELS[200:600, 200:800], PIXELS[800:1100, 1000:1500], PIXELS[590:610, 900:920] = (
    (220, 40, 30),
    (30, 180, 60),
    (250, 220, 0),
)
RED, GREEN, SPECK = ((color == PIXELS).all(axis=2) for color in ((220, 40, 30), (30, 180, 60), (250, 220, 0)))
FILE = ("blocks.png", encoded(PIXELS))


def mask(page, index=1):
    return decoded(page.download("Mask", index)[1], "1")


def patch_bounds(page):
    """Left, top, right and bottom of the patches' pixels, as fractions of the photo."""
    work = segcore.open_work(page.press("Hand in").download("Save work")[1])
    places = np.argwhere(segcore.rasterize(work.marks[work.photo].patches, SHAPE))[:, ::-1]
    return [*places.min(axis=0) / SHAPE[::-1], *places.max(axis=0) / SHAPE[::-1]]


@pytest.mark.parametrize("width", [1280, 800])
def test_draw_undo_and_clear(visit, width):
    page = visit(CHROMATICITY, viewport={"width": width, "height": 720}).upload(FILE)
    page.drag((0.2, 0.25), (0.4, 0.4))
    assert (mask(page, 0) == RED).all() and (mask(page) == RED).all() and "12.5% selected" in page.text
    page.press("Circle").drag((0.72, 0.8), (0.84, 0.8))
    assert (mask(page) == RED | GREEN).all()
    page.press("Undo").press("Brush").drag((0.7, 0.75), (0.8, 0.85), (0.9, 0.75))
    assert (mask(page) == RED | GREEN).all()
    assert (mask(page.press("Undo")) == RED).all()
    page.press("Clear")
    assert "Draw a patch" in page.text and "selected" not in page.text


@pytest.mark.parametrize(
    ("tool", "stroke"),
    [
        ("Rectangle", [(0.2, 0.2), (0.4, 0.4)]),
        ("Circle", [(0.2, 0.3), (0.4, 0.3)]),
        ("Brush", [(0.2, 0.2), (0.4, 0.4)]),
    ],
)
def test_move_and_resize_after_a_page_switch(visit, tool, stroke):
    page = visit(CHROMATICITY).upload(FILE).press(tool).drag(*stroke)
    left, top, right, bottom = first = patch_bounds(page)
    assert [(left + right) / 2, (top + bottom) / 2] == pytest.approx([0.3, 0.3], abs=0.006)
    page.press("Repetitive k-means").press("Chromaticity")
    page.press("Move").drag((0.3, 0.3), (0.5, 0.4))
    moved = np.add(first, [0.2, 0.1] * 2)
    assert patch_bounds(page) == pytest.approx(moved, abs=0.006)
    page.drag(moved[2:], 2 * moved[2:] - moved[:2])  # the corner handle, to twice the size
    assert patch_bounds(page) == pytest.approx([*moved[:2], *(2 * moved[2:] - moved[:2])], abs=0.015)
    page.page.get_by_role("button", name="Delete selected").click()
    assert "Draw a patch" in page.settle().press("Results").text


def test_zoom_in_on_a_speck(visit):
    page = visit(CHROMATICITY).upload(FILE).drag((0.2, 0.25), (0.4, 0.4))
    page.slide("Zoom", 4).drag((910 / 1600, 0.5), on=".pointer")
    page.drag((0.46, 0.46), (0.54, 0.54))
    assert (mask(page) == RED | SPECK).all()


def test_a_turned_photo_lines_up_with_its_patches(visit):
    exif = Image.Exif()
    exif[274] = 6
    page = visit(CHROMATICITY).upload(("turned.PNG", encoded(np.rot90(PIXELS), exif=exif)))
    assert (mask(page.drag((0.7, 0.75), (0.8, 0.85))) == GREEN).all()


def test_a_phone_draws_and_undoes_by_touch(visit):
    page = visit(CHROMATICITY, viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True).upload(
        FILE
    )
    screen = page.page.context.new_cdp_session(page.page)

    def swipe(start, end):
        start, end = np.array(page.spot(start)), np.array(page.spot(end))
        for kind, t in (("touchStart", 0), ("touchMove", 0.5), ("touchMove", 1), ("touchEnd", None)):
            points = [] if t is None else [dict(zip("xy", start + t * (end - start), strict=True))]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.settle()

    swipe((0.2, 0.25), (0.4, 0.4))
    for tool in ("Circle", "Brush"):
        page.press(tool)
        swipe((0.72, 0.8), (0.84, 0.8))
        assert (mask(page) == RED | GREEN).all()
        page.page.get_by_role("button", name="Undo").tap()
        assert (mask(page.settle()) == RED).all()
    assert page.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390


def test_background_patches_steer_the_best_mask(visit):
    page = visit(CHROMATICITY).upload(FILE).drag((0.2, 0.25), (0.4, 0.4)).drag((0.7, 0.75), (0.72, 0.77))
    page.press("Best mask").press("Background").drag((0.05, 0.8), (0.3, 0.9))
    assert segcore.score_mask(mask(page, 0), RED | GREEN).iou > 0.98
    assert (mask(page.press("Results")) == RED | GREEN).all()


def test_a_rectangle_dragged_off_the_canvas_reaches_its_edge(visit):
    page = visit(CHROMATICITY).upload(FILE).drag((0.5, 0.5), (1.5, -0.2))
    assert patch_bounds(page) == pytest.approx([0.5, 0, 1, 0.5], abs=0.008)
