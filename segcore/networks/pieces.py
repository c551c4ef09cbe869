"""Tidying a full-size mask by its connected pieces.

A label image would take four bytes a pixel, so SciPy labels the mask's horizontal runs instead.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from segcore.threads import frozen, kernel, slices

SPECK_SHARE = 0.02  # of the largest piece
PIXELS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class _Runs:
    """Stretches of equal pixels, in reading order. Every array is (runs,); stops are excluded."""

    rows: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    pieces: np.ndarray

    def piece_areas(self) -> np.ndarray:
        return np.bincount(self.pieces, self.stops - self.starts)[self.pieces]

    def in_piece_with(self, flagged: np.ndarray) -> np.ndarray:
        return np.bincount(self.pieces, flagged)[self.pieces] > 0

    def touching(self, patches: np.ndarray) -> np.ndarray:
        return _any_along(frozen(patches), self.rows, self.starts, self.stops)

    def fill(self, mask: np.ndarray, chosen: np.ndarray, value: bool) -> None:
        _fill_along(mask, self.rows[chosen], self.starts[chosen], self.stops[chosen], value)


def drop_pieces(mask: np.ndarray, inside: np.ndarray, *, specks_only: bool) -> None:
    """Clear, in place, the pieces that `inside` does not touch, or only the small ones among them."""
    runs = _find_runs(mask, True)
    unwanted = ~runs.in_piece_with(runs.touching(inside))
    if specks_only:
        areas = runs.piece_areas()
        unwanted &= areas < SPECK_SHARE * areas.max(initial=0)
    runs.fill(mask, unwanted, False)


def fill_enclosed(mask: np.ndarray, outside: np.ndarray | None) -> None:
    """Set, in place, the gaps that reach neither the frame nor `outside`."""
    height, width = mask.shape
    runs = _find_runs(mask, False)
    is_open = (runs.rows == 0) | (runs.rows == height - 1) | (runs.starts == 0) | (runs.stops == width)
    if outside is not None:
        is_open |= runs.touching(outside)
    runs.fill(mask, ~runs.in_piece_with(is_open), True)


def _find_runs(mask: np.ndarray, value: bool) -> _Runs:
    """The runs of `value`. The object connects across corners, so the background does not."""
    stride = mask.shape[1] + 1
    changes = np.concatenate(
        [
            np.flatnonzero(np.diff(mask[band] == value, prepend=False, append=False)) + band.start * stride
            for band in slices(len(mask), max(1, PIXELS_AT_ONCE // stride))
        ]
    )
    starts, stops = changes[::2], changes[1::2]
    # The runs that one touches in the next row are consecutive, so they make one row of a sparse graph.
    first = np.searchsorted(stops, starts + stride, "left" if value else "right")
    counts = np.searchsorted(starts, stops + stride, "right" if value else "left") - first
    offsets = np.concatenate([[0], np.cumsum(counts)])
    touched = np.arange(offsets[-1]) + np.repeat(first - offsets[:-1], counts)
    graph = scipy.sparse.csr_array((np.ones(len(touched)), touched, offsets), shape=(len(starts),) * 2)
    pieces = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    return _Runs(starts // stride, starts % stride, stops % stride, pieces)


@kernel
def _any_along(patches: np.ndarray, rows: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    found = np.zeros(len(rows), np.bool_)
    for run in range(len(rows)):
        for x in range(starts[run], stops[run]):
            if patches[rows[run], x]:
                found[run] = True
                break
    return found


@kernel
def _fill_along(
    mask: np.ndarray, rows: np.ndarray, starts: np.ndarray, stops: np.ndarray, value: bool
) -> None:
    for run in range(len(rows)):
        for x in range(starts[run], stops[run]):
            mask[rows[run], x] = value
