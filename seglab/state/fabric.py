"""Between the canvas's Fabric.js objects and patches in photo coordinates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from segcore import Patch, checks
from segcore.measuring.measurement import CLASS_COLORS
from segcore.patches import CLASS_ROLES

CANVAS_SIDE = 640
OUTLINE_WIDTH = 2
# A shape's color is all that the canvas tells of it: by whether it marks background, and by its role.
COLORS = {(False, ""): "#00e5ff", (True, ""): "#ff40c8", (False, "region"): "#ffffff"}
COLORS |= {(False, "split"): "#ffe100", (False, "join"): "#00ff88", (False, "remove"): "#ff2a2a"}
COLORS |= {(False, "keep"): "#b6ff00"}
COLORS |= {(False, role): color for role, color in zip(CLASS_ROLES, CLASS_COLORS, strict=True)}
SAME_PLACE = 0.1  # canvas pixels; Fabric rounds what it sends back
_BASE_SIZE = 100  # restored shapes keep their size in their scale, so that none looks like a stray click
_ORIGINS = {"left": -0.5, "top": -0.5, "center": 0, "right": 0.5, "bottom": 0.5}

Shape = dict[str, Any]


@dataclass(frozen=True)
class Window:
    """What the screen shows, in photo pixels. It may reach beyond the photo."""

    left: float
    top: float
    width: float
    height: float

    def __post_init__(self) -> None:
        for side in (self.width, self.height):
            checks.number("A window's side", side, 1e-3, 1e9)

    @classmethod
    def whole(cls, shape: tuple[int, int]) -> Window:
        """A panorama gets margins, so that there is room to zoom into it."""
        height, width = max(shape[0], shape[1] / 3), max(shape[1], shape[0] / 2)
        return cls((shape[1] - width) / 2, (shape[0] - height) / 2, width, height)

    def part(self, shape: tuple[int, int]) -> tuple[slice, slice]:
        """The rows and the columns that it touches, and at least one of each."""

        def span(start: float, length: float, size: int) -> slice:
            first = min(max(math.floor(start), 0), size - 1)
            return slice(first, max(min(math.ceil(start + length), size), first + 1))

        return span(self.top, self.height, shape[0]), span(self.left, self.width, shape[1])

    @property
    def canvas_size(self) -> tuple[int, int]:
        scale = CANVAS_SIDE / max(self.width, self.height)
        return round(self.width * scale), round(self.height * scale)

    @property
    def to_photo(self) -> np.ndarray:
        """The one mapping from canvas to photo: a 3 x 3 for (x, y, 1) columns."""
        scale = max(self.width, self.height) / CANVAS_SIDE
        return np.array([[scale, 0, self.left], [0, scale, self.top], [0, 0, 1]])


def paint(kind: tuple[bool, str], opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*bytes.fromhex(COLORS[kind][1:]), opacity)


def fill(kind: tuple[bool, str]) -> str:
    """The Measure page's patches leave the colors under them as they are."""
    return paint(kind, 0 if kind[1] else 0.25)


def _kind(shape: Shape) -> tuple[bool, str]:
    """A box for cropping has a color of its own, and no role."""
    return next((kind for kind in COLORS if shape["stroke"].startswith(paint(kind, 1)[:-2])), (False, ""))


def to_line(shape: Shape, window: Window) -> tuple[tuple[float, float], tuple[float, float]] | None:
    """Its ends in the photo. A click is no line."""
    ends = np.array([[shape["x1"], shape["x2"]], [shape["y1"], shape["y2"]], [1, 1]])
    (x1, x2), (y1, y2), _ = (window.to_photo @ _placement(shape) @ ends).round(3).tolist()
    return ((x1, y1), (x2, y2)) if np.ptp(ends, axis=1).max() > OUTLINE_WIDTH else None


def edited(
    patches: Sequence[Patch], window: Window, removed: Sequence[Shape], added: Sequence[Shape]
) -> tuple[Patch, ...]:
    """The patches after one gesture. A moved shape is removed and added, and keeps its place.

    A removed one is found by its outline. If Undo or another tab has just moved it, its `place` among
    the shapes of its kind and color tells it.
    """
    result: list[Patch | None] = list(patches)
    slack = SAME_PLACE * np.diag(window.to_photo)[:2]
    outlines = {index: patch.outline() for index, patch in enumerate(patches)} if removed else {}

    def is_like(index: int, patch: Patch) -> bool:
        old = patches[index]
        return (old.shape, old.background, old.role) == (patch.shape, patch.background, patch.role)

    def is_at(index: int, patch: Patch, outline: np.ndarray) -> bool:
        alike = is_like(index, patch) and outlines[index].shape == outline.shape
        is_as_wide = abs(patches[index].width - patch.width) < SAME_PLACE
        return alike and is_as_wide and bool((abs(outlines[index] - outline) < slack).all())

    for shape, after in zip_longest(
        [s for s in removed if not _is_stray_click(s)], to_patches(added, window)
    ):
        index = None
        if shape:
            outline = (before := _to_patch(shape, window)).outline()
            # Shapes come in the patches' order, so the search ends at once when many are moved together.
            index = next((i for i in outlines if is_at(i, before, outline)), None)
            if index is None:
                alike = [i for i in range(len(patches)) if is_like(i, before)]
                index = next((i for i in alike[shape.get("place", len(alike)) :][:1] if i in outlines), None)
        if index is None:
            result.append(after)
            continue
        if not (after and is_at(index, after, after.outline())):  # selecting a shape rounds its numbers
            result[index] = after
        del outlines[index]
    return tuple(patch for patch in result if patch)


def to_patches(shapes: Sequence[Shape], window: Window) -> tuple[Patch, ...]:
    return tuple(_to_patch(shape, window) for shape in shapes if not _is_stray_click(shape))


def _is_stray_click(shape: Shape) -> bool:
    return shape["type"] in ("Rect", "Circle") and max(shape["width"], shape["height"]) <= 2 * OUTLINE_WIDTH


def _to_patch(shape: Shape, window: Window) -> Patch:
    placement, kind = _placement(shape), shape["type"]
    points, width = np.empty((0, 2)), 0
    if kind in ("Rect", "Circle"):
        placement = placement @ np.diag([shape["width"], shape["height"], 1])
    else:
        # These keep the points that they were first drawn with, whose middle is their origin.
        is_path = kind == "Path"
        points = _flatten(shape["path"]) if is_path else np.array([(p["x"], p["y"]) for p in shape["points"]])
        points = (points - (points.min(axis=0) + points.max(axis=0)) / 2).round(2)
        width = shape["strokeWidth"] if is_path else 0
    name = {"Rect": "rectangle", "Circle": "ellipse", "Polygon": "polygon", "Path": "brush"}[kind]
    matrix = (window.to_photo @ placement)[:2].T.ravel().round(5)
    return Patch(name, matrix.tolist(), tuple(map(tuple, points)), width, *_kind(shape))


def _placement(shape: Shape) -> np.ndarray:
    """From the shape's own coordinates, around its middle, to the canvas: skew, scale, flip, turn, move."""
    skew_x, skew_y = (math.tan(math.radians(shape.get(name, 0))) for name in ("skewX", "skewY"))
    stretch = np.diag([shape["scaleX"], shape["scaleY"]]) @ [[1, skew_x], [0, 1]] @ [[1, 0], [skew_y, 1]]
    size, stroke = np.array([shape["width"], shape["height"]]), shape["strokeWidth"]
    # The origin lies on the outside of the stroke.
    outer = abs(stretch) @ size + stroke if shape.get("strokeUniform") else abs(stretch) @ (size + stroke)
    turn = _rotation(math.radians(shape["angle"]))
    origin = outer * (_ORIGINS[shape["originX"]], _ORIGINS[shape["originY"]])
    flip = np.diag([-1 if shape.get(name) else 1 for name in ("flipX", "flipY")])
    placement = np.eye(3)
    placement[:2, :2], placement[:2, 2] = turn @ flip @ stretch, (shape["left"], shape["top"]) - turn @ origin
    return placement


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


def _flatten(path: list[list[Any]]) -> np.ndarray:
    """A brush stroke's M, L and Q commands as points, within a tenth of a pixel of its curves."""
    points: list[tuple[float, float]] = []
    for command, *numbers in path:
        if command == "Q":
            axes = list(zip(points[-1], numbers[:2], numbers[2:], strict=True))
            bends = [start - 2 * pull + end for start, pull, end in axes]
            pieces = 1 + int(math.sqrt(math.hypot(*bends) / 0.4))
            for t in (step / pieces for step in range(1, pieces)):
                x, y = (
                    (1 - t) ** 2 * start + 2 * t * (1 - t) * pull + t * t * end for start, pull, end in axes
                )
                points.append((x, y))
        points.append((numbers[-2], numbers[-1]))
    return np.array(points)


def to_shapes(patches: Sequence[Patch], window: Window) -> list[Shape]:
    """Patches as editable shapes of the canvas."""
    return [_to_shape(patch, window) for patch in patches]


def _to_shape(patch: Patch, window: Window) -> Shape:
    shape: Shape = {
        "originX": "center",
        "originY": "center",
        "strokeWidth": OUTLINE_WIDTH,
        "strokeUniform": True,
    }
    kind = patch.background, patch.role
    shape |= {"stroke": paint(kind, 1), "fill": fill(kind)}
    own = np.diag([1 / _BASE_SIZE, 1 / _BASE_SIZE, 1])
    if patch.shape == "rectangle":
        shape |= {"type": "Rect", "width": _BASE_SIZE, "height": _BASE_SIZE}
    elif patch.shape == "ellipse":
        shape |= {"type": "Circle", "radius": _BASE_SIZE / 2, "width": _BASE_SIZE, "height": _BASE_SIZE}
    else:
        own = np.eye(3)
        own[:2, 2] = (np.min(patch.points, axis=0) + np.max(patch.points, axis=0)) / 2
        if patch.shape == "polygon":
            shape |= {"type": "Polygon", "points": [{"x": x, "y": y} for x, y in patch.points]}
        else:
            path = [["L" if i else "M", x, y] for i, (x, y) in enumerate(patch.points)]
            shape |= {"type": "Path", "path": path, "fill": None, "stroke": paint(kind, 0.55)}
            shape |= {"strokeWidth": patch.width, "strokeUniform": False}
            shape |= {"strokeLineCap": "round", "strokeLineJoin": "round"}
    in_photo = np.vstack([np.reshape(patch.matrix, (3, 2)).T, (0, 0, 1)])
    placement = np.linalg.solve(window.to_photo, in_photo) @ own
    angle = math.atan2(placement[1, 0], placement[0, 0])
    (scale_x, shear), (_, scale_y) = _rotation(-angle) @ placement[:2, :2]
    shape |= {"left": placement[0, 2], "top": placement[1, 2], "angle": math.degrees(angle)}
    shape |= {"scaleX": scale_x, "scaleY": abs(scale_y), "flipY": bool(scale_y < 0)}
    return shape | {"skewX": math.degrees(math.atan2(shear, scale_x))}
