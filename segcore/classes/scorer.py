"""How well a color fits each class: a logistic regression that a few wrong patches cannot bend."""

from dataclasses import dataclass

import numpy as np
import scipy

from segcore.spaces import log_opponent

LOG_OFFSET = 80
BUMPS, BUMP_WIDTH = 12, 0.15  # around colors of each class; they let a class be of several colors
SLOPE_PENALTY, BUMP_PENALTY = 1e-4, 1e-2
WRONG_MARKS = 0.25  # the share of marked pixels expected to lie on another class


def features(colors: np.ndarray) -> np.ndarray:
    return log_opponent(colors, LOG_OFFSET)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Over the first axis."""
    odds = np.exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)


def _terms(points: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """(4 + centers, n): a constant, the features, and the nearness to each center."""
    middle = centers.mean(axis=0)
    points, centers = (points - middle).T.astype(np.float32), (centers - middle).astype(np.float32)
    squares = (points**2).sum(axis=0) - 2 * centers @ points + (centers**2).sum(axis=1)[:, None]
    bumps = np.exp(np.maximum(squares / (-2 * BUMP_WIDTH**2), -30))  # smaller floats are slow
    return np.vstack([np.ones_like(points[0]), 5 * points, bumps])


@dataclass(frozen=True, eq=False)
class Scorer:
    centers: np.ndarray  # (m, 3)
    weights: np.ndarray  # (k, 4 + m)

    @classmethod
    def fit(cls, points: np.ndarray, classes: np.ndarray) -> Scorer:
        """From (n, 3) features and their classes, 0 to k - 1, each of which counts the same in all."""
        sizes = np.bincount(classes)
        k, own = len(sizes), (classes, np.arange(len(classes)))
        centers = np.concatenate([_spread_out(points[classes == each]) for each in range(k)])
        terms, shares = _terms(points, centers), (1 / sizes / k)[classes].astype(np.float32)
        penalties = np.r_[0, [SLOPE_PENALTY] * 3, [BUMP_PENALTY] * len(centers)]

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            weights = flat.reshape(k, -1)
            # Not @: its BLAS threads and the optimizer's would spin against each other, ten times slower.
            chances = softmax(np.einsum("kt,tn->kn", weights.astype(np.float32), terms))
            right = (1 - WRONG_MARKS) * chances[own]
            likelihood = right + WRONG_MARKS / k
            chances[own] -= 1
            slope = (
                np.einsum("kn,tn->kt", chances * (shares * right / likelihood), terms) + penalties * weights
            )
            return (penalties * weights**2).sum() / 2 - shares @ np.log(likelihood), slope.ravel()

        start, limits = np.zeros(k * len(terms)), {"maxiter": 60, "ftol": 1e-5}
        best = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=limits)
        return cls(centers.astype(float).round(5), best.x.reshape(k, -1).round(5))

    def scores(self, points: np.ndarray) -> np.ndarray:
        """float32 (k, n) log odds."""
        return self.weights.astype(np.float32) @ _terms(points, self.centers)


def _spread_out(points: np.ndarray) -> np.ndarray:
    """A few of the points, each far from those before it but no outlier."""
    chosen, distances = [], ((points - points.mean(axis=0)) ** 2).sum(axis=1)
    for step in range(BUMPS):
        chosen.append(points[np.argsort(distances)[len(points) * 9 // 10 * bool(step)]])
        new = ((points - chosen[-1]) ** 2).sum(axis=1)
        distances = np.minimum(distances, new) if step else new
    return np.array(chosen)
