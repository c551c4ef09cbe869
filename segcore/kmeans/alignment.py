"""Step 3: give the clusters of different runs the same numbers."""

import numpy as np

ALIGNMENTS = ("sort", "match")


def sort_by_red(colors: np.ndarray) -> np.ndarray:
    """For (runs, k, 3) centroids, the order (runs, k) that puts the lowest R first, then G, then B."""
    return np.lexsort((colors[..., 2], colors[..., 1], colors[..., 0]), axis=-1)


def match(centroids: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The order (runs, k) that brings each run's centroids nearest to those of a (k, 3) reference."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and not needed by default

    return np.array([linear_sum_assignment(costs)[1] for costs in _costs(centroids, reference)])


def has_swap(centroids: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Per run, whether exchanging two of its numbers would bring it nearer to the reference."""
    costs = _costs(centroids, reference)
    own = np.diagonal(costs, axis1=1, axis2=2)
    return (costs + costs.swapaxes(1, 2) < own[:, :, None] + own[:, None, :] - 1e-6).any(axis=(1, 2))


def _costs(centroids: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Squared distances, as (run, reference cluster, own cluster)."""
    return ((reference[None, :, None] - centroids[:, None]) ** 2).sum(axis=-1)
