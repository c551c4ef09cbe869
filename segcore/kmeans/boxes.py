"""Pack a color table into the small boxes that all k-means runs share."""

import numpy as np

from segcore.colors import ColorTable
from segcore.kmeans.lloyd import BOX, TILE, Boxes, empty_boxes
from segcore.threads import frozen, kernel


def pack_boxes(table: ColorTable) -> tuple[Boxes, int]:
    """The boxes, and the sum over all pixels of R² + G² + B²."""
    ends = _box_ends(frozen(table.codes), BOX)
    tiles = -(-len(ends) // TILE)  # the last tile is filled up with empty boxes
    boxes = empty_boxes(tiles)
    return boxes, _fill(table.colors, table.counts, ends, *boxes)


@kernel
def _box_ends(codes: np.ndarray, size: int) -> np.ndarray:
    """End each box, at least half full, where the Morton curve makes its longest jump."""
    ends = np.empty(2 * len(codes) // size + 1, np.int64)
    boxes = start = 0
    while start < len(codes):
        end = min(start + size, len(codes))
        if end < len(codes):
            for cut in range(start + size - 1, start + size // 2 - 1, -1):
                here, best = codes[cut] ^ codes[cut - 1], codes[end] ^ codes[end - 1]
                if here > best and (here ^ best) > best:  # they differ in a higher bit
                    end = cut
        ends[boxes] = start = end
        boxes += 1
    return ends[:boxes]


@kernel
def _fill(
    colors: np.ndarray,
    counts: np.ndarray,
    ends: np.ndarray,
    levels: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    bounds: np.ndarray,
) -> int:
    size, stride = weights.shape[1], totals.shape[1] // 4
    start, squares = 0, np.int64(0)
    for box, end in enumerate(ends):
        tile, place = divmod(box, stride)
        members = colors[start:end]
        for i in range(end - start):
            weights[box, i] = counts[start + i]
        for axis in range(3):
            for i in range(size):
                levels[box, axis * size + i] = members[np.uint64(min(i, end - start - 1)), axis]
        for axis in range(3):
            low, high, total, pixels = np.int64(255), np.int64(0), np.int64(0), np.int64(0)
            for i in range(size):
                level, weight = np.int64(levels[box, np.uint64(axis * size + i)]), np.int64(weights[box, i])
                low, high, total, pixels = (
                    min(low, level),
                    max(high, level),
                    total + level * weight,
                    pixels + weight,
                )
                squares += level * level * weight
            totals[tile, axis * stride + place], totals[tile, 3 * stride + place] = total, pixels
            bounds[tile, axis * stride + place] = (high + low) / 2
            bounds[tile, (3 + axis) * stride + place] = high - low
        start = end
    return int(squares)
