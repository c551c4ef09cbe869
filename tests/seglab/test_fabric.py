import numpy as np
import pytest

from segcore import Patch, rasterize
from seglab.state.fabric import Window, edited, paint, to_patches, to_shapes

PLAIN = {"scaleX": 1, "scaleY": 1, "angle": 0, "strokeWidth": 2, "stroke": paint((False, ""), 1)}
RECT = PLAIN | {
    "type": "Rect",
    "originX": "left",
    "originY": "top",
    "left": 99,
    "top": 49,
    "width": 40,
    "height": 20,
}
WHOLE = Window(0, 0, 640, 480)


def covered(shape, window=WHOLE, size=(480, 640)):
    """Top, left, bottom and right, with the ends excluded."""
    places = np.argwhere(rasterize(to_patches([shape], window), size))
    return [*places.min(axis=0), *(places.max(axis=0) + 1)]


@pytest.mark.parametrize("scale", [1, 5])
def test_a_rectangle_at_two_scales(scale):
    size = (480 * scale, 640 * scale)
    assert covered(RECT, Window.whole(size), size) == [scale * x for x in (50, 100, 70, 140)]


def test_a_rectangle_in_a_zoomed_window():
    window = Window(680, 660, 640, 480)
    assert covered(RECT, window, (1920, 2560)) == [710, 780, 730, 820]


def test_a_resized_and_a_turned_rectangle():
    assert covered(RECT | {"scaleX": 2, "scaleY": 3, "strokeUniform": True}) == [50, 100, 110, 180]
    assert covered(RECT | {"angle": 90}) == [50, 78, 90, 98]


def test_a_circle_hangs_from_its_left_edge():
    circle = RECT | {
        "type": "Circle",
        "originY": "center",
        "left": 100,
        "top": 100,
        "height": 40,
        "angle": 90,
    }
    assert covered(circle) == [101, 80, 141, 120]


def test_a_moved_and_flipped_polygon_keeps_its_first_points():
    points = [{"x": 0, "y": 0}, {"x": 40, "y": 0}, {"x": 0, "y": 20}]
    polygon = RECT | {"type": "Polygon", "originX": "center", "originY": "center", "left": 300, "top": 200}
    mask = rasterize(to_patches([polygon | {"points": points, "flipX": True}], WHOLE), (480, 640))
    assert mask[205, 318] and not mask[205, 282] and mask.sum() == 400


def test_a_brush_stroke_follows_its_curve():
    path = [["M", 0, 0], ["Q", 50, 80, 100, 0]]  # reaches down to 40
    stroke = RECT | {"type": "Path", "originX": "center", "originY": "center", "left": 300, "top": 200}
    assert covered(stroke | {"path": path, "strokeWidth": 10}) == [175, 245, 225, 355]


def test_a_stray_click_is_no_patch():
    assert to_patches([RECT | {"width": 2, "height": 2}], WHOLE) == ()


@pytest.mark.parametrize(
    "matrix", [(3, 0, 0, 2, 900, 700), (2, 1, -0.5, 3, 800, 750), (-2, 1, 1, 2, 700, 900)]
)
def test_patches_survive_the_canvas_unchanged(matrix):
    window, corners = Window(600, 600, 777, 500), ((0, 0), (30, 5), (10, 40))
    patches = (
        Patch("rectangle", matrix),
        Patch("ellipse", matrix, background=True),
        Patch("polygon", matrix, corners),
        Patch("brush", matrix, corners, 8),
    )
    shapes = [{"width": 30, "height": 40} | shape for shape in to_shapes(patches, window)]
    assert edited(patches, window, shapes, shapes) == patches
    assert edited(patches, window, shapes[1:3], []) == patches[::3]


def test_a_panorama_gets_margins_to_zoom_into():
    window = Window.whole((200, 20_000))
    assert window.canvas_size == (640, 213) and window.part((200, 20_000)) == np.s_[0:200, 0:20_000]
