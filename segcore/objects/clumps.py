"""Parts one clump of touching objects.

It is cut at every neck, and pieces are joined again where they look like one object. Those that still look
like two are cut straight across, and in a heap the borders are then moved to make the best ovals.
Last, every border goes that has no notch at its ends.
"""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from segcore.objects import ovals
from segcore.objects.notches import joined_where_smooth
from segcore.objects.ovals import LEAST_PIXELS, moments, ovalness

WHOLE = 0.98  # the `ovalness` from which a shape is one object
HEAP = 0.96  # the pieces' mean from which they are objects, and not the lobes of one
ALIKE = 0.3  # and their least ratio of areas
MOST_LOBES = 9  # of one object; more pieces are a heap, or ragged
RAGGED = 0.9  # under this mean, even many pieces are no heap
FEW_HILLS, FUZZ = 30, 3.5  # more hills, with the highest this many times the median, are roughness
NARROW = 0.55  # the width of a neck, against the thinner piece, that parts any two shapes
GAIN = 0.015  # how much more oval two pieces must be than their union
BEND = 0.05  # and where they have no neck
SIZE_PULL = 0.12  # in a heap, what that falls by for a union twice as large as usual
FRAGMENT = 0.3  # in a heap, the area against the usual under which a piece may be part of its neighbor
TIDY = 0.975  # the `ovalness` from which a piece in a heap needs no better border

Gain = Callable[[float], float]  # from a union's area


@dataclass(frozen=True, eq=False)
class Hills:
    """A bool (h, w) clump with an empty border, its distance from the edge, and that distance's tops."""

    clump: np.ndarray
    depth: np.ndarray
    tops: np.ndarray
    count: int

    @classmethod
    def of(cls, clump: np.ndarray) -> Hills:
        depth = scipy.ndimage.gaussian_filter(scipy.ndimage.distance_transform_edt(clump), 0.7)
        is_top = clump & (depth == scipy.ndimage.maximum_filter(depth, 3))
        return cls(clump, depth, *scipy.ndimage.label(is_top, np.ones((3, 3))))

    @property
    def is_fuzzy(self) -> bool:
        """Whether most hills are mere roughness on something far thicker."""
        heights = np.zeros(self.count + 1)
        heights[self.tops[self.tops > 0]] = self.depth[self.tops > 0]
        return self.count > FEW_HILLS and bool(heights.max() > FUZZ * np.median(heights[1:]))


def readings(clump: np.ndarray) -> list[np.ndarray]:
    """A hole may be a highlight or a gap between objects. There is no reading if the clump is one oval."""
    holes, count = scipy.ndimage.label(~clump)
    sums = moments(holes * (holes > 1), count)[2:]  # 1 is the outside
    is_tiny, is_round = sums[:, 0] < 4, (ovalness(sums) > 0.9) & (sums[:, 0] < 0.05 * clump.sum())
    fillings = dict.fromkeys(map(tuple, (is_round | is_tiny, is_tiny, sums[:, 0] < 0)))
    shapes = [np.array([True, False, *filled])[holes] for filled in fillings]
    return shapes if clump.any() and ovalness(moments(shapes[0], 1)[1]) < WHOLE else []


def split_clump(readings: list[Hills], check: Callable[[], object]) -> np.ndarray:
    """Numbers from 1 for the pieces, in the reading that gives the best ovals. `check` may raise."""
    at_necks = [(check(), _at_necks(each))[1] for each in readings]
    pieces, depth = max(at_necks, key=lambda each: _mean_ovalness(each[0]))
    pieces = _refined(pieces, depth, check)
    notched = joined_where_smooth(pieces, depth)
    is_heap = notched.max() > max(3, pieces.max() / 2) and _mean_ovalness(pieces) > HEAP
    return pieces if is_heap else notched  # in a heap, a third object may fill a notch


def bolder_cuts(hills: Hills, least: float) -> Iterator[np.ndarray]:
    """At every waist, however slight, and else at every bend. No piece has under `least` pixels."""
    yield _joined(_basins(hills), hills.depth, lambda _: -np.inf, least)
    yield _joined(_cut(_at_necks(hills)[0], lambda _: BEND), hills.depth, lambda _: BEND, least)


def _mean_ovalness(pieces: np.ndarray) -> float:
    return ovals.mean_ovalness(moments(pieces, pieces.max())[1:])


def _basins(hills: Hills) -> np.ndarray:
    from skimage.segmentation import watershed  # slow to import, and not needed by the main flow

    return np.maximum(watershed(-hills.depth, hills.tops, mask=hills.clump, connectivity=2), hills.clump)


def _at_necks(hills: Hills) -> tuple[np.ndarray, np.ndarray]:
    return _joined(_basins(hills), hills.depth, lambda _: GAIN), hills.depth


def _refined(pieces: np.ndarray, depth: np.ndarray, check: Callable[[], object]) -> np.ndarray:
    if _mean_ovalness(pieces) < RAGGED and pieces.max() > MOST_LOBES:
        return _joined(pieces, depth, lambda _: GAIN, np.inf)
    areas = np.bincount(pieces.ravel())[1:]
    usual, pull = 1.45 * np.median(areas), SIZE_PULL * (len(areas) > 3)  # between one object and two

    def needed(area: float) -> float:
        check()
        return GAIN - pull * min(max(np.log2(area / usual), -1), 0.6)

    finer = _joined(_cut(pieces.copy(), needed), depth, needed)
    sizes = np.bincount(finer.ravel())[1:]
    if len(areas) <= MOST_LOBES and (_mean_ovalness(finer) < HEAP or sizes.min() < ALIKE * sizes.max()):
        return _joined(pieces, depth, lambda _: GAIN, np.inf)
    if not pull:
        return finer
    return _joined(_cut(_tidied(finer, depth), needed), depth, needed, FRAGMENT * np.median(areas))


def _cut(pieces: np.ndarray, needed: Gain) -> np.ndarray:
    """Cut each piece along the straight line that makes the best two ovals, as long as that gains enough."""
    waiting, count = list(scipy.ndimage.value_indices(pieces, ignore_value=0).values()), pieces.max()
    while waiting:
        y, x = waiting.pop()
        gain, far = ovals.best_cut(y, x) if ovalness(ovals.terms(y, x).sum(axis=0)) < WHOLE else (-1, y)
        if gain > needed(len(y)):
            pieces[y[far], x[far]] = (count := count + 1)
            waiting += [(y[far], x[far]), (y[~far], x[~far])]
    return pieces


def _tidied(pieces: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Share each misshapen piece among its neighbors, or move its borders, if that makes better ovals."""
    necks, sums = _necks(pieces, depth), moments(pieces, pieces.max())
    pixels = {n: np.array(at) for n, at in scipy.ndimage.value_indices(pieces, ignore_value=0).items()}
    for piece in sorted(pixels, key=lambda each: ovalness(sums[each])):
        others = [other for other in necks[piece] if other in pixels]
        if not others or ovalness(sums[piece]) >= TIDY:
            continue
        y, x = np.hstack([pixels[each] for each in (piece, *others)])
        best, owners = ovals.mean_ovalness(sums[[piece, *others]]), pieces[y, x]
        for members in (np.array([piece, *others]), np.array(others)):
            settled = _settled(sums[members], y, x)
            if settled and (score := ovals.mean_ovalness(settled[1])) > best:
                best, owners = score, members[settled[0]]
        pieces[y, x] = owners
        for each in (piece, *others):
            pixels[each] = np.array([y, x])[:, owners == each]
            sums[each] = ovals.terms(*pixels[each]).sum(axis=0)
        if not pixels[piece].size:
            del pixels[piece]
    return np.unique(pieces, return_inverse=True)[1].astype(np.int32)


def _settled(sums: np.ndarray, y: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Each pixel's ellipse, and their sums, after a few rounds as in k-means. None if one dwindles."""
    terms = ovals.terms(y, x)
    for _ in range(6):
        nearest = ovals.nearest_oval(sums, y, x)
        sums = (nearest == np.c_[range(len(sums))]) @ terms
        if sums[:, 0].min() < LEAST_PIXELS:
            return None
    return nearest, sums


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
        return float(ovals.gain(sums[a], sums[b]) - needed(sums[a, 0] + sums[b, 0]))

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
