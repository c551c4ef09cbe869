"""Step 1: pick each run's first centroids."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from segcore import checks
from segcore.checks import InputError
from segcore.colors import ColorTable
from segcore.spaces import into_space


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


def own_starts(starts: ArrayLike, k: int, space: str) -> np.ndarray:
    """A caller's sRGB centroids, checked and copied, as float64 (runs, k, 3) points of `space`."""
    with suppress(ValueError):  # rows of unequal lengths
        starts = np.asarray(starts)
    if not isinstance(starts, np.ndarray) or starts.dtype.kind not in "uif" or starts.shape[1:] != (k, 3):
        raise InputError(f"starts must be numbers of shape (runs, {k}, 3), got {checks.describe(starts)}.")
    for level in (starts.min(initial=0), starts.max(initial=0)):
        checks.number("Each level in starts", level, 0, 255)
    return into_space(starts.astype(np.float64), space).astype(np.float64, order="C")
