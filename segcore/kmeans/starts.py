"""Step 1: pick each run's first centroids."""

import numpy as np

from segcore.colors import ColorTable


def pick_starts(table: ColorTable, k: int, runs: int, seed: int) -> np.ndarray:
    """(runs, k, 3) colors. Each pick is a random pixel among those whose color the run has not picked yet."""
    # Lay the pixels out in a row, color by color, and step over the stretches that are already taken.
    ends = np.cumsum(table.counts, dtype=np.int64)
    draws = np.random.default_rng(seed).random((runs, k))
    picked = np.empty((runs, k), np.intp)
    for turn in range(k):
        taken = np.sort(picked[:, :turn], axis=1)
        sizes = table.counts[taken].astype(np.int64)
        pixel = (draws[:, turn] * (ends[-1] - sizes.sum(axis=1))).astype(np.int64)
        for color, size in zip(taken.T, sizes.T, strict=True):
            pixel += size * (pixel >= ends[color] - size)
        picked[:, turn] = np.searchsorted(ends, pixel, side="right")
    return table.colors[picked].astype(np.float64)
