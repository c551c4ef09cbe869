"""Parts one clump of touching objects.

It is cut at every neck, pieces are joined again where they look like one object, and those that still look
like two are cut straight across. The judge is how near a shape is to an ellipse, of any length or angle,
which follows from six sums over its pixels.
"""

import heapq
from collections.abc import Callable

import numpy as np
import scipy

WHOLE = 0.98  # the `ovalness` from which a shape is one object
HEAP = 0.96  # the pieces' mean from which they are objects, and not the lobes of one
ALIKE = 0.3  # and their least ratio of areas
MOST_LOBES = 9
NARROW = 0.55  # the width of a neck, against the thinner piece, that parts any two shapes
GAIN = 0.015  # how much more oval two pieces must be than their union
SIZE_PULL = 0.12  # in a heap, what that falls by for a union twice as large as usual
FRAGMENT = 0.45  # in a heap, the area against the usual under which a piece may be part of its neighbor
LEAST_PIXELS = 10
_TURNS = np.linspace(0, np.pi, 24, endpoint=False)

Gain = Callable[[float], float]  # from a union's area


def split_clump(clump: np.ndarray) -> np.ndarray:
    """Numbers from 1 for the pieces of a bool (h, w) with an empty border. They may cover its pinholes."""
    holes, count = scipy.ndimage.label(~clump)
    sums = moments(holes, count)[2:]  # 1 is the outside
    # A hole may be a highlight or a gap between objects. The reading that gives the best ovals wins.
    is_round = (ovalness(sums) > 0.9) & (sums[:, 0] < 0.05 * clump.sum())
    readings = dict.fromkeys(map(tuple, (is_round | (sums[:, 0] < 4), sums[:, 0] < 4, sums[:, 0] < 0)))
    shapes = [np.array([True, False, *filled])[holes] for filled in readings]
    if ovalness(moments(shapes[0], 1)[1]) >= WHOLE:
        return clump.astype(np.int32)
    return max(map(_split, shapes), key=_mean_ovalness)


def _terms(y: np.ndarray, x: np.ndarray) -> np.ndarray:
    return np.stack([np.ones(len(y)), y, x, y * y, x * x, x * y], axis=1)


def moments(labels: np.ndarray, count: int) -> np.ndarray:
    """(count + 1, 6): each label's sums of 1, y, x, yy, xx and xy."""
    y, x = np.nonzero(labels)
    return np.stack([np.bincount(labels[y, x], term, count + 1) for term in _terms(y, x).T], axis=1)


def ovalness(sums: np.ndarray) -> np.ndarray:
    """Area over that of the ellipse with the same moments: 1 for any ellipse, 0.89 for two touching disks."""
    area, y, x, yy, xx, xy = sums.T
    down, across = yy / area - (y / area) ** 2 + 1 / 12, xx / area - (x / area) ** 2 + 1 / 12
    return area / (4 * np.pi * np.sqrt(down * across - (xy / area - x * y / area**2) ** 2))


def _gain(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How much more oval two pieces are than their union."""
    both = first + second
    return (ovalness(first) * first.T[0] + ovalness(second) * second.T[0]) / both.T[0] - ovalness(both)


def _mean_ovalness(pieces: np.ndarray) -> float:
    sums = moments(pieces, pieces.max())[1:]
    return float(np.average(ovalness(sums), weights=sums[:, 0]))


def _split(clump: np.ndarray) -> np.ndarray:
    from skimage.segmentation import watershed  # slow to import, and not needed by the main flow

    depth = scipy.ndimage.gaussian_filter(scipy.ndimage.distance_transform_edt(clump), 0.7)
    tops, _ = scipy.ndimage.label(clump & (depth == scipy.ndimage.maximum_filter(depth, 3)), np.ones((3, 3)))
    basins = np.maximum(watershed(-depth, tops, mask=clump, connectivity=2), clump)
    pieces = _joined(basins, depth, lambda _: GAIN)
    areas = np.bincount(pieces.ravel())[1:]
    usual, pull = 1.45 * np.median(areas), SIZE_PULL * (len(areas) > 3)  # between one object and two

    def needed(area: float) -> float:
        return GAIN - pull * min(max(np.log2(area / usual), -1), 0.6)

    finer = _joined(_cut(pieces.copy(), needed), depth, needed, FRAGMENT * np.median(areas) * bool(pull))
    sizes = np.bincount(finer.ravel())[1:]
    if len(areas) > MOST_LOBES or (_mean_ovalness(finer) >= HEAP and sizes.min() >= ALIKE * sizes.max()):
        return finer
    return _joined(pieces, depth, lambda _: GAIN, np.inf)


def _cut(pieces: np.ndarray, needed: Gain) -> np.ndarray:
    """Cut each piece along the straight line that makes the best two ovals, as long as that gains enough."""
    waiting, count = list(scipy.ndimage.value_indices(pieces, ignore_value=0).values()), pieces.max()
    while waiting:
        y, x = waiting.pop()
        terms, best, far = _terms(y - y.min(), x - x.min()), needed(len(y)), None
        total = terms.sum(axis=0)
        for turn in _TURNS if ovalness(total) < WHOLE else ():
            along = y * np.sin(turn) + x * np.cos(turn)
            steps = (along - along.min()).astype(int)
            near = np.cumsum([np.bincount(steps, term) for term in terms.T], axis=1).T
            fair = np.flatnonzero(np.minimum(near[:, 0], len(y) - near[:, 0]) > max(LEAST_PIXELS, len(y) / 6))
            if len(fair) and (gains := _gain(near[fair], total - near[fair])).max() > best:
                best, far = gains.max(), steps > fair[gains.argmax()]
        if far is not None:
            pieces[y[far], x[far]] = (count := count + 1)
            waiting += [(y[far], x[far]), (y[~far], x[~far])]
    return pieces


def _necks(pieces: np.ndarray, depth: np.ndarray) -> dict[int, dict[int, float]]:
    """For each piece, the greatest depth along its border with each neighbor."""
    necks: dict[int, dict[int, float]] = {piece: {} for piece in range(1, pieces.max() + 1)}
    for here, there in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        a, b = pieces[here], pieces[there]
        border = (a != b) & (a > 0) & (b > 0)
        depths = np.minimum(depth[here], depth[there])[border]
        for i, j, deep in zip(a[border].tolist(), b[border].tolist(), depths.tolist(), strict=True):
            necks[i][j] = necks[j][i] = max(deep, necks[i].get(j, 0))
    return necks


def _joined(pieces: np.ndarray, depth: np.ndarray, needed: Gain, lobe: float = 0) -> np.ndarray:
    """Join neighbors that gain too little by being two, and a piece of under `lobe` pixels by a wide neck."""
    necks, count = _necks(pieces, depth), int(pieces.max())
    sums, peaks, owner = moments(pieces, count), np.zeros(count + 1), np.arange(count + 1)
    np.maximum.at(peaks, pieces.ravel(), depth.ravel())

    def merit(a: int, b: int) -> float:
        """Of staying apart."""
        is_wide = necks[a][b] > NARROW * min(peaks[a], peaks[b])
        if min(sums[a, 0], sums[b, 0]) < max(LEAST_PIXELS, lobe if is_wide else 0):
            return -1 - necks[a][b]
        return float(_gain(sums[a], sums[b]) - needed(sums[a, 0] + sums[b, 0]))

    queue = sorted((merit(a, b), a, b) for a in necks for b in necks[a] if a < b)
    while queue and queue[0][0] < 0:
        was, a, b = heapq.heappop(queue)
        if a in necks and b in necks and was == merit(a, b):
            sums[a], peaks[a], owner[owner == b] = sums[a] + sums[b], max(peaks[a], peaks[b]), a
            for other, deep in necks.pop(b).items():
                del necks[other][b]
                if other != a:
                    necks[a][other] = necks[other][a] = max(deep, necks[a].get(other, 0))
            for other in necks[a]:
                heapq.heappush(queue, (merit(a, other), a, other))
    return np.unique(owner, return_inverse=True)[1].astype(np.int32)[pieces]
