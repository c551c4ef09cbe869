"""Geodesic distances on the grid: the cheapest way to each cell, when every step has a cost."""

from dataclasses import dataclass

import numpy as np

from segcore.threads import frozen, rough_kernel

ROUNDS = 2  # of four sweeps; a path that turns back more often than this is not found


@dataclass(frozen=True)
class Steps:
    """float32 costs between cells: (rows - 1, columns) downward, and (columns - 1, rows) across."""

    down: np.ndarray
    across: np.ndarray

    @classmethod
    def between(cls, colors: np.ndarray, toll: float) -> Steps:
        """From (3, rows, columns). A step costs `toll` and its change of color to the power 1.5, so that
        gradual shading is cheap and an edge is dear.
        """

        def costs(axis: int) -> np.ndarray:
            change = np.sqrt(np.square(np.diff(colors, axis=axis)).sum(axis=0))
            return change * np.sqrt(change) + toll

        return cls(frozen(costs(1), np.float32), frozen(costs(2).T, np.float32))

    def distances(self, starts: np.ndarray, farthest: float) -> np.ndarray:
        """float32 (rows, columns), from the nearest of the bool `starts`, and at most `farthest`."""
        distances = ~starts * np.float32(farthest)
        for _ in range(ROUNDS):
            for costs in (self.down, self.across):
                _sweep(distances, costs)
                distances = distances.T.copy()
        return distances


@rough_kernel
def _sweep(distances: np.ndarray, costs: np.ndarray) -> None:
    """Downward and back up."""
    rows, columns = distances.shape
    for y in range(rows - 1):
        for x in range(columns):
            distances[y + 1, x] = min(distances[y + 1, x], distances[y, x] + costs[y, x])
    for y in range(rows - 2, -1, -1):
        for x in range(columns):
            distances[y, x] = min(distances[y, x], distances[y + 1, x] + costs[y, x])
