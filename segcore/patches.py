"""Patches as shapes in photo coordinates, and the pixels that they cover.

x runs right and y down, from the photo's top-left corner. Pixel (row, column) is covered when its center,
(column + 1/2, row + 1/2), lies inside a shape.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.photo import check_size
from segcore.threads import kernel

SHAPES = ("rectangle", "ellipse", "polygon", "brush")
CLASS_ROLES = tuple(f"class {number}" for number in range(8))
ROLES = (
    "",
    *CLASS_ROLES,
    "region",
    "split",
    "join",
    "remove",
    "keep",
)  # what a patch is for on the Measure page
FARTHEST = 1e9
_UNIT_SQUARE = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5))


@dataclass(frozen=True)
class Patch:
    """A shape in its own coordinates, placed by `matrix` (a, b, c, d, e, f): (ax + cy + e, bx + dy + f).

    A rectangle or an ellipse is 1 wide and 1 high around the origin. A polygon has corner `points`, and a
    brush stroke follows its `points` with a round tip `width` across.
    """

    shape: str
    matrix: tuple[float, ...] = (1, 0, 0, 1, 0, 0)
    points: tuple[tuple[float, float], ...] = ()
    width: float = 0
    background: bool = False
    role: str = ""

    def __post_init__(self) -> None:
        checks.choice("shape", self.shape, SHAPES)
        checks.choice("role", self.role, ROLES)
        checks.number("width", self.width, 0, FARTHEST)
        checks.flag("background", self.background)
        points = tuple(point(each) for each in checks.items("points", self.points))
        if len(points) < {"polygon": 3, "brush": 1}.get(self.shape, 0):
            raise InputError(f"A {self.shape} needs more points than {checks.describe(self.points)}.")
        matrix = checks.items("matrix", self.matrix, 6)
        # Tuples of floats, whatever was given, so that a patch can be hashed.
        object.__setattr__(
            self, "matrix", tuple(checks.number("matrix", x, -FARTHEST, FARTHEST) for x in matrix)
        )
        object.__setattr__(self, "points", points)

    @classmethod
    def box(cls, top: float, left: float, bottom: float, right: float, *, background: bool = False) -> Patch:
        """An upright rectangle, with its ends excluded."""
        (left, top), (right, bottom) = point((left, top)), point((right, bottom))
        matrix = (right - left, 0, 0, bottom - top, (left + right) / 2, (top + bottom) / 2)
        return cls("rectangle", matrix, background=background)

    def resized(self, old: tuple[int, int], new: tuple[int, int]) -> Patch:
        """The patch on a copy of its photo, from one (h, w) to another."""
        scales = (new[1] / old[1], new[0] / old[0]) * 3
        return self if old == new else replace(self, matrix=tuple(np.multiply(self.matrix, scales)))

    @property
    def linear(self) -> np.ndarray:
        """The 2 x 2 part of the matrix, to multiply row vectors with."""
        return np.reshape(self.matrix[:4], (2, 2))

    def outline(self) -> np.ndarray:
        """(n, 2) in the photo: the corners, an ellipse's bounding corners, or a stroke's path."""
        own = _UNIT_SQUARE if self.shape in ("rectangle", "ellipse") else self.points
        return np.array(own) @ self.linear + self.matrix[4:]

    def cover(self, shape: tuple[int, int]) -> tuple[tuple[slice, slice], np.ndarray]:
        """A box around the patch on a photo of this shape, and the pixels in it that the patch covers."""
        outline, reach = self.outline(), self.width * np.abs(self.linear).sum() + 1
        corners = outline.min(axis=0) - reach, outline.max(axis=0) + reach
        (left, top), (right, bottom) = np.clip(corners, 0, shape[::-1]).astype(int).tolist()
        covered = np.zeros((bottom - top, right - left), bool)
        *linear, x, y = self.matrix
        _draw(covered, replace(self, matrix=(*linear, x - left, y - top)))
        return (slice(top, bottom), slice(left, right)), covered


def point(value: object) -> tuple[float, float]:
    x, y = (checks.number("A coordinate", x, -FARTHEST, FARTHEST) for x in checks.items("A point", value, 2))
    return x, y


def rasterize(patches: Sequence[Patch], shape: tuple[int, int], *, background: bool = False) -> np.ndarray:
    """Bool (h, w): the pixels under object patches, or under background patches. A later patch wins."""
    height, width = (checks.integer("shape", side, 1) for side in checks.items("shape", shape, 2))
    check_size(height, width)
    covered, background = np.zeros((height, width), bool), checks.flag("background", background)
    for patch in checks.items("patches", patches):
        if checks.instance("A patch", patch, Patch).background == background:
            _draw(covered, patch)
        else:
            box, later = patch.cover((height, width))
            covered[box] &= ~later
    return covered


type PatchesLike = np.ndarray | Sequence[Patch]


def patch_mask(name: str, patches: PatchesLike, shape: tuple[int, int]) -> np.ndarray:
    """Bool (h, w), from such a mask or from the object patches of a list."""
    if isinstance(patches, np.ndarray):
        return checks.mask(name, patches, shape)
    if not isinstance(patches, list | tuple):
        raise InputError(f"{name} must be a bool array or a list of Patch, got {checks.describe(patches)}.")
    return rasterize(patches, shape)


def _draw(covered: np.ndarray, patch: Patch) -> None:
    outline, center = patch.outline(), np.array([patch.matrix[4:]])
    if patch.shape == "ellipse":
        _fill_ellipses(covered, center, patch.linear / 2)
    elif patch.shape == "brush":
        _fill_ellipses(covered, outline, patch.linear * patch.width / 2)
        along = np.diff(patch.points, axis=0)
        lengths = np.maximum(np.hypot(*along.T), 1e-12)[:, None]
        aside = (along[:, ::-1] * (1, -1) / lengths * patch.width / 2) @ patch.linear
        start, end = outline[:-1], outline[1:]
        _fill_polygons(covered, np.stack([start + aside, end + aside, end - aside, start - aside], axis=1))
    else:
        _fill_polygons(covered, outline[None])
    if np.ptp(outline, axis=0).max() + patch.width * np.abs(patch.linear).max() < 2:
        # Smaller than the gaps between pixel centers, it still means the pixel that it lies on.
        column, row = np.floor(outline.mean(axis=0)).astype(int)
        covered[max(row, 0) : max(row + 1, 0), max(column, 0) : max(column + 1, 0)] = True


@kernel
def _centers(low: float, high: float, size: int) -> tuple[int, int]:
    """The range of pixels whose centers lie from `low` up to `high`."""
    return math.ceil(min(max(low - 0.5, 0), size)), math.ceil(min(max(high - 0.5, 0), size))


@kernel
def _fill_span(line: np.ndarray, left: float, right: float) -> None:
    first, end = _centers(left, right, len(line))
    line[first:end] = True


@kernel
def _fill_polygons(covered: np.ndarray, polygons: np.ndarray) -> None:
    """Fill each of (n, corners, 2) by the nonzero winding rule, as a browser does."""
    corners = polygons.shape[1]
    crossings, turns = np.empty(corners), np.empty(corners, np.int64)
    for polygon in polygons:
        top, bottom = np.inf, -np.inf
        for i in range(corners):
            top, bottom = min(top, polygon[i, 1]), max(bottom, polygon[i, 1])
        first, end = _centers(top, bottom, len(covered))
        for row in range(first, end):
            y, found = row + 0.5, 0
            for i in range(corners):
                x0, y0, x1, y1 = polygon[i - 1, 0], polygon[i - 1, 1], polygon[i, 0], polygon[i, 1]
                if (y0 <= y) != (y1 <= y):
                    x, at = x0 + (y - y0) * (x1 - x0) / (y1 - y0), found
                    while at and crossings[at - 1] > x:  # keep them in order
                        crossings[at], turns[at], at = crossings[at - 1], turns[at - 1], at - 1
                    crossings[at], turns[at], found = x, 1 if y1 > y0 else -1, found + 1
            winding = 0
            for i in range(found - 1):
                winding += turns[i]
                if winding:
                    _fill_span(covered[row], crossings[i], crossings[i + 1])


@kernel
def _fill_ellipses(covered: np.ndarray, centers: np.ndarray, axes: np.ndarray) -> None:
    """Around each of (n, 2) centers, fill the unit disk as the (2, 2) `axes` stretch it."""
    reach = axes[0, 1] ** 2 + axes[1, 1] ** 2  # the squared half-height
    shear = axes[0, 0] * axes[0, 1] + axes[1, 0] * axes[1, 1]
    area = abs(axes[0, 0] * axes[1, 1] - axes[0, 1] * axes[1, 0])
    for i in range(len(centers)):
        x, y = centers[i, 0], centers[i, 1]
        first, end = _centers(y - math.sqrt(reach), y + math.sqrt(reach), len(covered))
        for row in range(first, end):
            down = row + 0.5 - y
            middle, half = x + down * shear / reach, area * math.sqrt(max(reach - down * down, 0)) / reach
            _fill_span(covered[row], middle - half, middle + half)
