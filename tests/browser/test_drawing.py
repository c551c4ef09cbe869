"""Patches drawn with a real mouse or finger, checked in the pixels of what is downloaded."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS
from seglab.state import steps
from tests.browser.steps import drawn_marks, painted, shapes_on_canvas, work_of
from tests.plain import decoded, encoded, scene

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
    work = segcore.open_work(page.download("Save work")[1])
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
    assert "Draw a patch" in page.settle().text


def test_the_wheel_zooms_at_once_the_results_follow_and_a_stroke_right_after_it_counts(visit):
    page = (
        visit(CHROMATICITY, delay=0.4)
        .upload(FILE)
        .settle()
        .drag((0.2, 0.25), (0.4, 0.4))
        .press("Mask")
        .settle()
    )
    page.page.mouse.move(*page.spot((910 / 1600, 0.5)))
    page.page.mouse.wheel(0, -1200)
    page.page.get_by_role("button", name="16.0× · Show all").wait_for()
    assert (mask(page.drag((0.52, 0.44), (0.6, 0.56))) == RED | SPECK).all()
    zoomed = painted(page.settle(), '[data-paints="histogram"] canvas')
    assert (zoomed[..., 0] > 127).mean() == pytest.approx(20 * 20 / (100 * 75), rel=0.05)
    page.press("Scroll and pan").drag((0.5, 0.5), (0.2, 0.2), on=".drawing")
    assert len(drawn_marks(work_of(page)).patches) == 2
    assert (mask(page.reload()) == RED | SPECK).all() and "16.0×" in page.text


def test_a_click_leaves_no_dot_and_the_keys_undo_and_redo(visit):
    page = visit(CHROMATICITY).upload(FILE).drag((0.2, 0.25), (0.4, 0.4))
    drawn = shapes_on_canvas(page)
    assert shapes_on_canvas(page.drag((0.8, 0.2))) == pytest.approx(drawn, abs=1e-3)
    page.page.keyboard.press("Control+z")
    assert shapes_on_canvas(page.settle()) == 0
    page.page.keyboard.press("Control+Shift+z")
    assert (mask(page) == RED).all()


def test_a_crop_keeps_its_patches_outlasts_the_server_and_is_one_step_of_undo(visit, server):
    page = visit(CHROMATICITY).upload(FILE).drag((0.2, 0.25), (0.4, 0.4)).drag((0.7, 0.75), (0.8, 0.85))
    page.press("Crop").drag((0.1, 0.1), (0.6, 0.6))
    assert page.chosen("Photo") == "blocks_crop.png"
    server.kill()
    server.start()
    cropped = mask(page.reload())
    assert cropped.shape == pytest.approx((600, 800), abs=8) and cropped.sum() == RED.sum()
    assert (mask(page.press("Undo")) == RED | GREEN).all() and "crop.png" not in page.text
    assert page.page.inner_text(".status") == "Undid the crop."


def test_a_patch_dragged_straight_after_its_move_is_undone_and_two_deleted_together(visit):
    page = visit(CHROMATICITY, delay=0.3).upload(FILE).settle()
    page.drag((0.1, 0.1), (0.2, 0.2)).drag((0.3, 0.1), (0.4, 0.2)).settle().press("Move")
    page.drag((0.35, 0.15), (0.35, 0.45)).settle().press("Undo").drag((0.35, 0.45), (0.65, 0.45)).settle()
    centers = [patch.matrix[4:] for patch in drawn_marks(work_of(page)).patches]
    assert np.divide(centers, SHAPE[::-1]).ravel() == pytest.approx([0.15, 0.15, 0.65, 0.45], abs=0.01)
    page.drag((0.02, 0.02), (0.9, 0.9)).page.keyboard.press("Delete")
    assert drawn_marks(work_of(page)).patches == () and shapes_on_canvas(page.settle()) == 0


def test_the_later_patch_wins_and_no_old_cut_out_stays(visit):
    page = visit(CHROMATICITY).upload(FILE).drag((0.2, 0.25), (0.4, 0.4)).press("Experiments")
    page.press("Edge-aware cut-out").press("Background").drag((0.15, 0.2), (0.45, 0.45))
    assert "cover every object patch" in page.text and "selected" not in page.text
    page.press("Score").press("Object").drag((0.25, 0.3), (0.3, 0.35)).press("Edge-aware cut-out")
    assert mask(page, 0)[370:410, 410:470].all()


@pytest.mark.parametrize(
    ("path", "name"), [(CHROMATICITY, "gaussian"), (CHROMATICITY, "histogram"), (KMEANS, "kmeans")]
)
def test_a_threshold_paints_pythons_mask_at_every_step_with_no_server(visit, path, name):
    photo = segcore.Photo.from_array(scene(480, 640)[0])
    page = visit(path).upload(("scene.png", encoded(photo.rgb)))
    if path == CHROMATICITY:
        page.drag((0.3, 0.2), (0.8, 0.6))
    model = work_of(page.press("Mask")).pages["kmeans" if name == "kmeans" else "chromaticity"].models[name]
    page.page.evaluate("void (WebSocket.prototype.send = () => { throw new Error('a round trip') })")
    seen = page.page.evaluate(DRAG_THROUGH, name)
    listed = steps.steps_of(model, None)
    assert len(seen) == len(listed) >= 100
    for step, (share, count, checksum) in zip(listed, seen, strict=True):
        places = np.flatnonzero(replace(model, threshold=step.threshold).mask(photo))
        assert (count, checksum) == (len(places), (places**2 % 65_521).sum())
        assert float(share.split("%")[0]) == pytest.approx(100 * len(places) / 640 / 480, abs=0.051)


DRAG_THROUGH = """(name) => {
    const slider = document.querySelector(`[data-steers="${name}"] input`);
    const canvas = document.querySelector(`[data-paints="${name}"] canvas`);
    return Array.from({ length: Number(slider.max) + 1 }, (_, step) => {
        slider.value = step;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        const { data } = canvas.getContext("2d").getImageData(0, 0, 640, 480);
        let [count, checksum] = [0, 0];
        for (let i = 0; i < 640 * 480; i++)
            if (data[4 * i]) [count, checksum] = [count + 1, checksum + (i * i) % 65521];
        return [document.querySelector(`[data-share="${name}"]`).textContent, count, checksum];
    });
}"""


def test_a_turned_photo_lines_up_with_its_patches(visit):
    exif = Image.Exif()
    exif[274] = 6
    page = visit(CHROMATICITY).upload(("turned.PNG", encoded(np.rot90(PIXELS), exif=exif)))
    assert (mask(page.drag((0.7, 0.75), (0.8, 0.85))) == GREEN).all()


def test_on_a_phone_a_tool_stays_chosen_and_with_none_swipes_scroll(visit):
    phone = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
    page = visit(CHROMATICITY, **phone).upload(FILE)
    screen, main = page.page.context.new_cdp_session(page.page), page.page.get_by_test_id("stMain")

    def swipe(*fingers, on=".drawing"):
        paths = np.array([[page.spot(end, on) for end in finger] for finger in fingers])
        for kind, t in (("touchStart", 0), *(("touchMove", t) for t in (0.2, 0.6, 1, 1)), ("touchEnd", None)):
            places = [] if t is None else paths[:, 0] + t * (paths[:, 1] - paths[:, 0])
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(places)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            page.page.wait_for_timeout(40)
        page.settle()

    page.press("Rectangle")
    swipe([(0.2, 0.25), (0.4, 0.4)])
    swipe([(0.72, 0.75), (0.84, 0.85)])  # the tool stays in the hand
    assert (mask(page) == RED | GREEN).all()
    page.press("Undo")
    for tool in ("Circle", "Brush"):
        page.press(tool)
        swipe([(0.72, 0.8), (0.84, 0.8)])
        assert (mask(page) == RED | GREEN).all()
        assert (mask(page.press("Undo")) == RED).all()
    before = work_of(page.press("Scroll and pan")).marks
    for on, end in ((".drawing", 0.4), (".js-plotly-plot", 0.4), ("[data-steers] input", -3)):
        page.spot((0, 0), on)
        top = main.evaluate("main => main.scrollTop")
        swipe([(0.8, 0.8), (0.78, end)], on=on)
        assert main.evaluate("main => main.scrollTop") > top + 20, on
    page.press("Brush")
    swipe([(0.4, 0.5), (0.2, 0.5)], [(0.6, 0.5), (0.8, 0.5)])
    assert "3.0×" in page.text and work_of(page).marks == before


def test_background_patches_steer_the_best_mask(visit):
    page = visit(CHROMATICITY).upload(FILE).drag((0.2, 0.25), (0.4, 0.4)).drag((0.7, 0.75), (0.72, 0.77))
    page.press("Experiments").press("Edge-aware cut-out").press("Background").drag((0.05, 0.8), (0.3, 0.9))
    assert segcore.score_mask(mask(page, 0), RED | GREEN).iou > 0.98
    assert (mask(page.press("Result")) == RED | GREEN).all()


def test_a_rectangle_dragged_off_the_canvas_reaches_its_edge(visit):
    page = visit(CHROMATICITY).upload(FILE).drag((0.5, 0.5), (1.5, -0.2))
    assert patch_bounds(page) == pytest.approx([0.5, 0, 1, 0.5], abs=0.008)
