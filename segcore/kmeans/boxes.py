"""Pack a color table into the small boxes that all k-means runs share.

Centroids lie apart mostly in the direction in which the colors spread most. So the boxes are turned to the
colors' principal axes and are thinnest along the first, and few of them reach across a boundary.
"""

import numpy as np

from segcore.colors import ColorTable
from segcore.kmeans.lloyd import BOX, TILE, Boxes, empty_boxes
from segcore.threads import frozen, in_threads, rough_kernel, slices

SURVEYED, GLANCED = 2000, 32  # colors that give the axes, and a part's sides
TOGETHER = 512 * BOX  # colors arranged in one task; the table's order keeps them close
BUCKETS = 256
CUTS = 3  # pieces of a part whose two longest sides are equal
STEPS = 1024  # of a box's ends, to a level


def pack_boxes(table: ColorTable) -> tuple[Boxes, int]:
    """The boxes, and the sum over all pixels of R² + G² + B²."""
    count, some = len(table), np.s_[:: len(table) // SURVEYED + 1]
    spread = np.cov(table.colors[some].T, aweights=table.counts[some], bias=True)
    variances, axes = np.linalg.eigh(spread + np.eye(3))
    stretched = frozen((axes * np.sqrt(variances)).T, np.float32)
    boxes = empty_boxes(-(-count // (BOX * TILE)), frozen(axes.T))
    colors, weights = boxes.colors.ravel(), boxes.weights.ravel()
    weights[:count] = table.counts
    parts = slices(count, TOGETHER)
    in_threads(lambda part: _arrange(table.colors[part], stretched, colors[part], weights[part]), parts)
    colors[count:] = colors[count - 1]  # unused places must not widen the last box
    return boxes, _describe(*boxes)


@rough_kernel
def _arrange(given: np.ndarray, axes: np.ndarray, colors: np.ndarray, weights: np.ndarray) -> None:
    """Sort each part roughly along its longest side and cut it up, as in a k-d tree, until all are boxes."""
    count = len(given)
    for i in range(count):
        colors[i] = given[i, 0] | given[i, 1] << 8 | given[i, 2] << 16
    spare, keys = np.empty(count, np.uint64), np.empty(count, np.uint8)
    ends, places = np.empty(count // BOX + 1, np.int64), np.empty(BUCKETS + 1, np.uint64)
    start, ends[0] = 0, count  # a part's end is noted at its first box
    while start < count:
        end = int(ends[start // BOX])
        boxes, part, own = (end - start + BOX - 1) // BOX, colors[start:end], weights[start:end]
        if boxes == 1:
            start = end
            continue
        longest, middle, length, second = 0, 0.0, 1.0, 1.0
        for axis in range(3):
            low, high = 1e9, -1e9
            for i in range(0, len(part), len(part) // GLANCED):
                place = _along(axes[axis, 0], axes[axis, 1], axes[axis, 2], part[np.uint64(i)])
                low, high = min(low, place), max(high, place)
            second = max(second, min(length, high - low))
            if high - low > length:
                longest, middle, length = axis, (low + high) / 2, high - low
        scale = np.float32(0.8 * BUCKETS / length)  # with room for what the glance missed
        red, green, blue = axes[longest, 0] * scale, axes[longest, 1] * scale, axes[longest, 2] * scale
        offset = np.float32(BUCKETS / 2 - middle * scale)
        for i in range(len(part)):
            key = max(_along(red, green, blue, part[i]) + offset, np.float32(0))
            keys[i] = np.int32(min(key, np.float32(BUCKETS - 1)))
        for bucket in range(BUCKETS + 1):
            places[bucket] = 0
        for i in range(len(part)):
            places[np.uint32(keys[i] + 1)] += np.uint64(1)
        for bucket in range(BUCKETS):
            places[bucket + 1] += places[bucket]
        for i in range(len(part)):
            both, bucket = np.uint64(own[i]) << np.uint64(32) | part[i], keys[i]
            to = places[bucket]
            places[bucket], spare[to] = to + np.uint64(1), both
        for i in range(len(part)):
            part[i], own[i] = spare[i], spare[i] >> np.uint64(32)
        pieces = min(boxes, int(CUTS * length / second))
        for piece in range(pieces):
            first, after = boxes * piece // pieces, boxes * (piece + 1) // pieces
            ends[start // BOX + first] = min(end, start + after * BOX)


@rough_kernel
def _along(red: np.float32, green: np.float32, blue: np.float32, color: int) -> np.float32:
    levels = np.uint8(color), np.uint8(color >> 8), np.uint8(color >> 16)
    return red * np.float32(levels[0]) + green * np.float32(levels[1]) + blue * np.float32(levels[2])


@rough_kernel
def _describe(
    colors: np.ndarray, weights: np.ndarray, totals: np.ndarray, bounds: np.ndarray, axes: np.ndarray
) -> int:
    squares = np.int64(0)
    for box in range(len(colors)):
        tile, place = box // TILE, box % TILE
        for axis in range(3):
            red, green, blue = np.float32(axes[axis, 0]), np.float32(axes[axis, 1]), np.float32(axes[axis, 2])
            low, high, total, pixels = np.int32(2**30), np.int32(-(2**30)), np.int64(0), np.int64(0)
            for i in range(BOX):
                along = np.int32(_along(red, green, blue, colors[box, i]) * np.float32(STEPS))
                low, high = min(low, along), max(high, along)
            for i in range(BOX):
                level, weight = np.int64(colors[box, i] >> 8 * axis & 255), np.int64(weights[box, i])
                total, pixels = total + level * weight, pixels + weight
                squares += level * level * weight
            totals[tile, axis * TILE + place], totals[tile, 3 * TILE + place] = total, pixels
            bounds[tile, axis * TILE + place] = (high + low) / 2 / STEPS
            bounds[tile, (3 + axis) * TILE + place] = (high - low + 3) / STEPS  # with room for all rounding
    return int(squares)
