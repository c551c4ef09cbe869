"""Patches as people draw them: a thin line or a few boxes on the object, and some more around it."""

import cv2
import numpy as np
from numpy.random import Generator

from fitting.collage import Scene

# How many patches on the object and on the background, of what size, and how often they are lines.
STYLES = (
    ([1, 1, 1, 2], [2, 3, 4], range(3), 1.0),
    ([3], [5], range(4, 8), 0.0),
    ([1, 2, 3, 4], [0, 1, 2], range(14), 0.3),
)


def patches(rng: Generator, rgb: np.ndarray, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """Bool planes on the object and on the background."""
    inner, outer = _depth(scene.mask > 0.8), _depth(scene.mask < 0.2)
    objects, backgrounds, sizes, lines = STYLES[rng.choice(len(STYLES), p=[0.5, 0.3, 0.2])]
    count, size, is_line = int(rng.choice(objects)), int(rng.choice(sizes)), rng.random() < lines
    size = 1 + size % 3 if is_line else size
    others = int(rng.choice(backgrounds)) * (rng.random() > 0.12)

    on_object = _spread(rng, inner, inner >= min(size + 1, 0.7 * inner.max()), count, size, is_line)
    places = outer >= min(size + rng.choice([3, 10]), 0.7 * outer.max()) if outer.any() else outer > 0
    nearby = places & (outer < rng.uniform(30, 80)) if is_line else places
    on_background = _spread(rng, outer, nearby if nearby.any() else places, others, size, is_line)
    if others and rng.random() < 0.35:  # people mark what could be mistaken for the object
        colors = cv2.blur(rgb, (7, 7))
        unlike = cv2.transform(
            cv2.absdiff(colors, cv2.mean(rgb, on_object.view(np.uint8))), np.ones((1, 3)) / 3
        )
        if places.any():
            on_background |= _spread(
                rng, outer, places & (unlike <= int(unlike[places].min()) + 6), 1, size, is_line
            )
    for part in scene.exceptions:
        for depth, marks in (
            (_depth(part & (inner > 0)), on_object),
            (_depth(part & (outer > 0)), on_background),
        ):
            if depth.any():
                marks |= _spread(rng, depth, depth > depth.max() / 2, 1, size, is_line) & (depth > 0)
    slip = rng.choice([1, 5], p=[0.93, 0.07])
    return on_object & (outer < slip), on_background & (outer >= slip)


def _depth(region: np.ndarray) -> np.ndarray:
    padded = cv2.copyMakeBorder(region.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    return cv2.distanceTransform(padded, cv2.DIST_L2, 3)[1:-1, 1:-1]


def _spread(
    rng: Generator, depth: np.ndarray, places: np.ndarray, count: int, size: int, is_line: bool
) -> np.ndarray:
    """Lines or boxes that start from `places`, and keep away from each other."""
    marks, spots = np.zeros(depth.shape, np.uint8), np.flatnonzero(places)
    used = np.full((1, 2), 1e4)
    for _ in range(count if len(spots) else 0):
        tries = np.column_stack(np.unravel_index(rng.choice(spots, rng.choice([2, 6, 30])), depth.shape))
        apart = np.linalg.norm(tries[:, None] - used, axis=2).min(axis=1)
        start = tries[(apart if len(used) > 1 else depth[tuple(tries.T)]).argmax()]
        used = np.vstack([used, start])
        if is_line:
            first, last = _longest_line(rng, depth, start)
            cv2.line(marks, first[::-1].tolist(), last[::-1].tolist(), 1, int(size))
        else:
            cv2.rectangle(marks, (start - size)[::-1].tolist(), (start + size)[::-1].tolist(), 1, cv2.FILLED)
    return marks > 0


def _longest_line(rng: Generator, depth: np.ndarray, through: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Part of the longest of a few lines through a place that stay within the region."""
    angles = rng.uniform(0, np.pi, rng.choice([2, 8]))
    ways = np.array([[1], [-1]])[..., None] * np.column_stack([np.sin(angles), np.cos(angles)])
    points = (through + ways[:, :, None] * np.arange(80)[:, None]).round().astype(int)
    points = points.clip(0, np.array(depth.shape) - 1)
    is_clear = depth[points[..., 0], points[..., 1]] >= min(3, depth[tuple(through)])
    reach = np.cumprod(is_clear, axis=2).sum(axis=2) - 1
    best = reach.sum(axis=0).argmax()
    lengths = np.minimum(reach[:, best] * rng.uniform(0.3, 0.95, 2), rng.uniform(20, 60)).astype(int)
    return points[0, best, lengths[0]], points[1, best, lengths[1]]
