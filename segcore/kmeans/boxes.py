"""Pack a color table into the small boxes that all k-means runs share."""

import numpy as np

from segcore.colors import ColorTable
from segcore.kmeans.lloyd import BOX, TILE, Boxes
from segcore.threads import frozen, kernel


def pack_boxes(table: ColorTable) -> tuple[Boxes, int]:
    """The boxes, and the sum over all pixels of R² + G² + B²."""
    ends = _box_ends(frozen(table.codes), BOX)
    tiles = -(-len(ends) // TILE)  # the last tile is filled up with empty boxes
    boxes = Boxes(
        levels=np.zeros((tiles * TILE, 3 * BOX), np.uint8),
        weights=np.zeros((tiles * TILE, BOX), np.uint32),
        totals=np.zeros((tiles * TILE, 4), np.int64),
        bounds=np.zeros((tiles, 6 * TILE), np.float32),
    )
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
    size, tile = weights.shape[1], bounds.shape[1] // 6
    start = squares = 0
    for box, end in enumerate(ends):
        for i in range(end - start):
            weights[box, i] = counts[start + i]
            totals[box, 3] += counts[start + i]
        for axis in range(3):
            low, high, total = 255, 0, 0
            for i in range(size):
                level = int(colors[min(start + i, end - 1), axis])
                levels[box, axis * size + i] = level
                low, high, total = min(low, level), max(high, level), total + level * weights[box, i]
                squares += level * level * weights[box, i]
            totals[box, axis] = total
            bounds[box // tile, axis * tile + box % tile] = (high + low) / 2
            bounds[box // tile, (3 + axis) * tile + box % tile] = high - low
        start = end
    return squares
