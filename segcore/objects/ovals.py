"""How near a shape is to an ellipse, of any length or angle. That follows from six sums over its pixels."""

import numpy as np

from segcore.threads import frozen, kernel

LEAST_PIXELS = 10  # of anything that has a shape
_TURNS = np.linspace(0, np.pi, 24, endpoint=False)
_WAYS = frozen(np.c_[np.sin(_TURNS), np.cos(_TURNS)])


def terms(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.stack([np.ones(len(y)), y, x, y * y, x * x, x * y], axis=1)


def moments(labels: np.ndarray, count: int) -> np.ndarray:
    """(count + 1, 6): each label's sums of 1, y, x, yy, xx and xy."""
    y, x = np.nonzero(labels)
    return np.stack([np.bincount(labels[y, x], term, count + 1) for term in terms(y, x).T], axis=1)


def _spread(sums: np.ndarray) -> tuple[np.ndarray, ...]:
    """The mean y and x, their variances, and their covariance."""
    y, x, yy, xx, xy = sums.T[1:] / sums.T[0]
    return y, x, yy - y * y + 1 / 12, xx - x * x + 1 / 12, xy - x * y


def ovalness(sums: np.ndarray) -> np.ndarray:
    """Area over that of the ellipse with the same moments: 1 for any ellipse, 0.89 for two touching disks."""
    _, _, down, across, both = _spread(sums)
    return sums.T[0] / (4 * np.pi * np.sqrt(down * across - both**2))


def elongation(sums: np.ndarray) -> np.ndarray:
    """That ellipse's length over its width."""
    _, _, down, across, both = _spread(sums)
    apart = np.hypot(down - across, 2 * both)
    return np.sqrt((down + across + apart) / (down + across - apart))


def mean_ovalness(sums: np.ndarray) -> float:
    return float(ovalness(sums) @ sums[:, 0] / sums[:, 0].sum())


def gain(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How much more oval two pieces are than their union."""
    both = first + second
    return (ovalness(first) * first.T[0] + ovalness(second) * second.T[0]) / both.T[0] - ovalness(both)


def nearest_oval(sums: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    """For each pixel, the row of `sums` whose ellipse would have to grow least to reach it."""
    middle_y, middle_x, down, across, both = (each[:, None] for each in _spread(sums))
    y, x = y - middle_y, x - middle_x
    return ((across * y * y - 2 * both * x * y + down * x * x) / (down * across - both**2)).argmin(axis=0)


def best_cut(y: np.ndarray, x: np.ndarray) -> tuple[float, np.ndarray]:
    """The greatest gain of any straight cut through these pixels, and which of them lie on its far side."""
    y, x = y - y.min(), x - x.min()
    near, least = (
        _sums_before_cuts(frozen(y, np.float64), frozen(x, np.float64), _WAYS),
        max(LEAST_PIXELS, len(y) / 6),
    )
    ways, steps = np.nonzero(np.minimum(near[..., 0], len(y) - near[..., 0]) > least)
    if not len(ways):
        return -np.inf, np.zeros(len(y), bool)
    best = (gains := gain(near[ways, steps], near[0, -1] - near[ways, steps])).argmax()
    along = y * _WAYS[ways[best], 0] + x * _WAYS[ways[best], 1]
    return gains[best], (along - along.min()).astype(int) > steps[best]


@kernel
def _sums_before_cuts(y: np.ndarray, x: np.ndarray, ways: np.ndarray) -> np.ndarray:
    """(ways, steps, 6): the `terms` of the pixels up to each step along each way."""
    sums = np.zeros((len(ways), int(np.hypot(y.max(), x.max())) + 2, 6))
    for way in range(len(ways)):
        first = np.inf
        for i in range(len(y)):
            first = min(first, y[i] * ways[way, 0] + x[i] * ways[way, 1])
        for i in range(len(y)):
            step = int(y[i] * ways[way, 0] + x[i] * ways[way, 1] - first)
            for term, value in enumerate((1.0, y[i], x[i], y[i] * y[i], x[i] * x[i], x[i] * y[i])):
                sums[way, step, term] += value
        for step in range(1, sums.shape[1]):
            for term in range(6):
                sums[way, step, term] += sums[way, step - 1, term]
    return sums
