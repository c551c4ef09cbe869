"""What a class is shown of the runs: one of them step by step, their kinds of result, and their votes."""

from dataclasses import dataclass

import numpy as np

from segcore.colors import ColorTable
from segcore.kmeans import lloyd
from segcore.kmeans.boxes import pack_boxes
from segcore.kmeans.solutions import Solutions
from segcore.spaces import table_in_space

ALIKE_ERROR = 0.02  # as a share


def one_by_one(space: str, centroids: np.ndarray) -> Solutions:
    """(n, k, 3) centroids as n solutions, with the clusters numbered as they stand."""
    count, k, _ = centroids.shape
    return Solutions(space, centroids, np.tile(np.arange(k), (count, 1)), np.ones(count, int))


@dataclass(frozen=True, eq=False)
class Trace:
    """One run, with its clusters in the order picked."""

    steps: Solutions  # the centroids that each of its n steps assigned to
    errors: np.ndarray  # (2 n - 1,) after the first assignment, the first move, the second assignment...

    @classmethod
    def of(cls, table: ColorTable, start: np.ndarray, space: str) -> Trace:
        """From (k, 3) points of the space."""
        boxes, squares = pack_boxes(table_in_space(table, space))
        centroids, sums = start.astype(float), np.zeros((len(start), 4), np.int64)

        def error(points: np.ndarray) -> float:
            total = squares - 2 * (points * sums[:, :3]).sum() + sums[:, 3] @ (points**2).sum(axis=1)
            return max(total, 0) / table.pixels

        path, errors = [centroids.copy()], []
        while lloyd.step(boxes, centroids, sums):
            errors += [error(path[-1]), error(centroids)]
            path.append(centroids.copy())
        return cls(one_by_one(space, np.array(path)), np.array([*errors, errors[-1]]))


def alike(solutions: Solutions, errors: np.ndarray) -> list[list[int]]:
    """The solutions in groups, commonest first. Runs often stop a few colors short of the same result.

    One joins a group if it has about the error of its first, and their centroids lie as near to each
    other as a typical pixel does to its own.
    """
    groups: dict[int, list[int]] = {}
    for solution, (centroids, error) in enumerate(zip(solutions.centroids, errors, strict=True)):
        firsts = np.array([each for each in groups if abs(errors[each] - error) <= ALIKE_ERROR * error], int)
        squares = ((solutions.centroids[firsts, :, None] - centroids) ** 2).sum(axis=-1)
        apart = np.maximum(squares.min(axis=1).max(axis=1), squares.min(axis=2).max(axis=1))
        groups.setdefault(next(iter(firsts[apart <= error].tolist()), solution), []).append(solution)
    return sorted(groups.values(), key=lambda members: -solutions.counts[members].sum())


def histories(solutions: Solutions, colors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The m different ways (solutions, m) in which (n, 3) colors are labelled, and each color's (n,)."""
    labels = np.ascontiguousarray(solutions.labels_in_each(colors).T)
    _, first, which = np.unique(labels.view(f"V{len(solutions)}").ravel(), True, True)
    return labels[first].T, which


def growing_maps(labels: np.ndarray, k: int) -> np.ndarray:
    """From each run's labels (runs, n), the probabilities (k, runs, n) after each run, in whole percent."""
    so_far = np.arange(1, len(labels) + 1, dtype=np.float32)[:, None]
    counts = ((labels == cluster).cumsum(axis=0, dtype=np.float32) for cluster in range(k))
    return np.array([np.rint(100 * each / so_far).astype(np.uint8) for each in counts])
