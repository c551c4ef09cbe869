"""Exact Lloyd's algorithm on boxes of colors (after the filtering algorithm of Kanungo et al., 2002).

A step gives each box's integer sums to the centroid nearest its middle, and looks at single colors only
in the few boxes that a boundary may cross. Those loops use float32; whatever comes near a tie there is
decided again by `_nearest`, the plain float64 formula, so the result is always that formula's.

These kernels call each other, so they share a file (see `kernel`). Their calls are kept shallow, since
Numba optimizes a callee's code again in every caller above it.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from segcore.threads import kernel

MAX_K = 12
BOX = 128  # colors per box
TILE = 128  # boxes tested together; fixed lengths let the loops compile to straight vector code
BOX_DOUBT = np.float32(0.5)  # float32 errs by less than this on a difference of squared RGB distances
FINENESS = np.float32(64)  # a squared distance times this fits an int32, with four bits to spare
# Five float32 roundings of a sum whose terms add up to at most 1. As bits, which are ordered like the floats.
COLOR_DOUBT = np.float32(4e-7).view(np.int32)
HEAVY = 1 << 24  # from this many pixels on, a box's sums could overflow 32 bits
REMEMBERED = 1 << 13  # states that each thread may note down
LOWEST_BIT = np.array([max(0, (bits & -bits).bit_length() - 1) for bits in range(1 << MAX_K)], np.uint8)

# For what only kernels call. It needs no way in from Python, which saves time at the first start.
_inner = register_jitable(error_model="numpy", no_cfunc_wrapper=True, fastmath=False)
_rough_inner = register_jitable(error_model="numpy", no_cfunc_wrapper=True, fastmath=True)


class Boxes(NamedTuple):
    colors: np.ndarray  # uint32 (boxes, BOX): R | G << 8 | B << 16
    weights: np.ndarray  # uint32 (boxes, BOX); unused places weigh nothing
    totals: np.ndarray  # int64 (tiles, 4 * TILE): the sums of R, then G, B and 1, over each box's pixels
    bounds: np.ndarray  # float32 (tiles, 6 * TILE): the middles, then the widths, along each of `axes`
    axes: np.ndarray  # (3, 3): unit vectors at right angles


class Memo(NamedTuple):
    """States that earlier runs passed through. Sums are integers, so equal states have equal futures.

    Threads share the first three arrays. A row is written once, and is read only where a thread's own copy
    of `steps_left` says that it is complete.
    """

    slots: np.ndarray  # by hash, the row of the latest such state; a wrong one only costs time
    states: np.ndarray  # int64 (rows, k, 4): each cluster's sums
    endings: np.ndarray  # int64 (rows, k, 4): the sums that they ended with
    steps_left: np.ndarray  # int32 (rows,); 0 while the ending is unknown or unusable
    free: np.ndarray  # the first and the end of the rows that this thread may still write


def empty_boxes(tiles: int, axes: np.ndarray) -> Boxes:
    return Boxes(
        colors=np.zeros((tiles * TILE, BOX), np.uint32),
        weights=np.zeros((tiles * TILE, BOX), np.uint32),
        totals=np.zeros((tiles, 4 * TILE), np.int64),
        bounds=np.zeros((tiles, 6 * TILE), np.float32),
        axes=axes,
    )


def new_memo(k: int, rows: int) -> Memo:
    states, endings = np.empty((2, rows, k, 4), np.int64)
    return Memo(
        np.zeros(4 * rows, np.int32), states, endings, np.zeros(rows, np.int32), np.zeros(2, np.int64)
    )


def converge(boxes: Boxes, memo: Memo, centroids: np.ndarray, sums: np.ndarray, steps: np.ndarray) -> None:
    """Iterate each run's centroids (runs, k, 3) in place. Fills in its `sums` (runs, k, 4) and `steps`."""
    _iterate(boxes, memo, centroids, sums, steps, -1)


def step(boxes: Boxes, centroids: np.ndarray, sums: np.ndarray) -> bool:
    """Assign once, then move `centroids` (k, 3) and replace `sums` (k, 4). Tells if the sums changed."""
    before = sums.copy()
    _iterate(boxes, new_memo(len(sums), 1), centroids[None], sums[None], np.zeros(1, np.int64), 1)
    return not np.array_equal(before, sums)


@kernel
def _iterate(
    boxes: Boxes, memo: Memo, centroids: np.ndarray, sums: np.ndarray, steps: np.ndarray, most: int
) -> None:
    """Stop when the sums stay the same, or after `most` steps.

    Equal sums in two steps mean equal labels: the error depends only on the sums, and a tie can only move
    a color to an earlier centroid.
    """
    k = centroids.shape[1]
    new, planes = np.empty((k, 4), np.int64), np.empty((k, k, 4), np.float32)
    turned = np.empty((k, 3), np.float32)
    for run in range(len(centroids)):
        first_row, left = memo.free[0], 0
        while steps[run] != most and not left:
            steps[run] += 1
            _turn(centroids[run], boxes.axes, turned)
            contested = _assign_boxes(boxes.bounds, boxes.totals, turned, new)
            _fill_planes(centroids[run], planes)
            doubtful = _split(boxes.colors, boxes.weights, boxes.totals, contested, planes, new)
            order_mattered = _settle(boxes.colors, boxes.weights, doubtful, centroids[run], new)
            if order_mattered:  # a run with the same clusters in another order would go on differently
                first_row = memo.free[0]
            if not _move(new, sums[run], centroids[run]):
                break
            left = 0 if order_mattered else _recall(memo, new)
            if left:
                _move(new, sums[run], centroids[run])
        steps[run] += left
        for row in range(first_row, memo.free[0] if memo.free[0] < memo.free[1] else 0):
            memo.steps_left[row] = left + memo.free[0] - row
            for j in range(k):
                for axis in range(4):
                    memo.endings[row, j, axis] = sums[run, j, axis]


@_inner
def _recall(memo: Memo, sums: np.ndarray) -> int:
    """Give a known state's `sums` their ending and return the steps skipped, or else note the state down."""
    k, digest = len(sums), 0
    for j in range(k):
        digest += (sums[j, 0] * 1_000_003 + sums[j, 1] * 10_007 + sums[j, 2]) * (2 * sums[j, 3] + 1) >> 3
    slot = digest % len(memo.slots)
    row = memo.slots[slot]
    twins = matched = 0  # four bits for each cluster's row in the known state
    for j in range(k if memo.steps_left[row] else 0):
        for i in range(k):
            same = True
            for axis in range(4):
                same &= memo.states[row, i, axis] == sums[j, axis]
            if same:
                twins, matched = twins | i << 4 * j, matched + 1
    if matched == k:
        for j in range(k):
            for axis in range(4):
                sums[j, axis] = memo.endings[row, twins >> 4 * j & 15, axis]
        return memo.steps_left[row]
    row = memo.free[0]
    if row < memo.free[1]:
        memo.slots[slot], memo.free[0] = row, row + 1
        for j in range(k):
            for axis in range(4):
                memo.states[row, j, axis] = sums[j, axis]
    return 0


@_inner
def _settle(
    colors: np.ndarray, weights: np.ndarray, doubtful: np.ndarray, centroids: np.ndarray, sums: np.ndarray
) -> bool:
    """Decide exactly what `_split` could not. Returns whether there was a tie or an empty cluster."""
    order_mattered, winners, least = False, np.empty(BOX, np.int64), np.empty(BOX, np.float64)
    for case in range(len(doubtful)):
        box, owner, rival = doubtful[case, 0], doubtful[case, 1], doubtful[case, 2]
        order_mattered |= _nearest(colors[box], centroids, winners, least)
        for axis in range(4):
            moved = 0
            for i in range(BOX):
                level = colors[box, i] >> 8 * axis & 255 if axis < 3 else 1
                moved += weights[box, i] * level * (winners[i] & -winners[i] == 1 << rival)
            sums[rival, axis] += moved
            sums[owner, axis] -= moved
    for j in range(len(sums)):
        order_mattered |= sums[j, 3] == 0
    return order_mattered


@_inner
def _move(new: np.ndarray, sums: np.ndarray, centroids: np.ndarray) -> bool:
    """Take over `new` as the sums, and tell if they differ. An empty cluster keeps its centroid."""
    changed = False
    for j in range(len(sums)):
        for axis in range(4):
            changed |= sums[j, axis] != new[j, axis]
            sums[j, axis] = new[j, axis]
            if axis < 3 and new[j, 3]:
                centroids[j, axis] = new[j, axis] / new[j, 3]
    return changed


@_inner
def _levels(color: int) -> tuple[Any, Any, Any]:
    return np.uint8(color), np.uint8(color >> 8), np.uint8(color >> 16)


@_inner
def _nearest(colors: np.ndarray, centroids: np.ndarray, winners: np.ndarray, least: np.ndarray) -> bool:
    """For a box's colors, make the lowest bit of `winners` the nearest centroid, the first if tied.

    Tells if there may have been a tie.
    """
    ties = 0
    for i in range(BOX):
        winners[i], least[i] = 0, np.inf
    for j in range(len(centroids) - 1, -1, -1):
        r, g, b = centroids[j, 0], centroids[j, 1], centroids[j, 2]
        for i in range(BOX):
            red, green, blue = _levels(colors[i])
            distance = (red - r) ** 2 + (green - g) ** 2 + (blue - b) ** 2
            ties += distance == least[i]
            winners[i] |= -np.int64(distance <= least[i]) & 1 << j
            least[i] = min(least[i], distance)
    return ties > 0


@kernel
def label_colors(colors: np.ndarray, centroids: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """For each of uint8 (n, 3) colors, the number of its nearest centroid."""
    labels, box = np.empty(len(colors), np.uint8), np.empty(BOX, np.uint32)
    winners, least = np.empty(BOX, np.int64), np.empty(BOX, np.float64)
    for start in range(0, len(colors), BOX):
        some, out = colors[start : start + BOX], labels[start : start + BOX]
        for i in range(len(some)):
            box[i] = some[i, 0] | some[i, 1] << 8 | some[i, 2] << 16
        _nearest(box, centroids, winners, least)
        for i in range(len(some)):
            out[i] = numbers[LOWEST_BIT[np.uint64(winners[i])]]
    return labels


@_inner
def _turn(centroids: np.ndarray, axes: np.ndarray, turned: np.ndarray) -> None:
    for j in range(len(centroids)):
        red, green, blue = centroids[j, 0], centroids[j, 1], centroids[j, 2]
        for axis in range(3):
            turned[j, axis] = axes[axis, 0] * red + axes[axis, 1] * green + axes[axis, 2] * blue


@_rough_inner
def _assign_boxes(
    bounds: np.ndarray, totals: np.ndarray, centroids: np.ndarray, sums: np.ndarray
) -> np.ndarray:
    """Start `sums` afresh, and add each box to the centroid nearest its middle.

    Returns the boxes that others may share, each as one word: box << 16 | a bit per candidate << 4 | owner.
    """
    contested, found = np.empty(len(bounds) * TILE + 1, np.int64), np.uint64(0)
    own, marks = np.empty(4 * TILE, np.float32), np.empty(2 * TILE, np.int32)
    distances = np.empty((len(centroids), TILE), np.float32)
    for j in range(len(sums)):
        sums[j, 0] = sums[j, 1] = sums[j, 2] = sums[j, 3] = 0
    for tile in range(len(bounds)):
        # No store here is conditional: without AVX-512, masked stores take four times as long as the rest.
        for i in range(TILE):
            own[i] = own[TILE + i] = own[2 * TILE + i] = marks[TILE + i] = 0
            marks[i] = 2**30
        for j in range(len(centroids)):
            r, g, b = centroids[j, 0], centroids[j, 1], centroids[j, 2]
            for i in range(TILE):
                dr, dg, db = bounds[tile, i] - r, bounds[tile, TILE + i] - g, bounds[tile, 2 * TILE + i] - b
                distance = distances[j, i] = dr * dr + dg * dg + db * db
                marks[i] = min(marks[i], np.int32(np.int32(distance * FINENESS) << 4 | j))
        for i in range(TILE):  # the owner's distance, rounded up, and its number
            own[3 * TILE + i], marks[i] = np.float32(np.int32((marks[i] >> 4) + 1)) / FINENESS, marks[i] & 15
        for j in range(len(centroids)):
            r, g, b = centroids[j, 0], centroids[j, 1], centroids[j, 2]
            for i in range(TILE):
                owns = np.float32(marks[i] == np.int32(j))
                own[i] += owns * r
                own[TILE + i] += owns * g
                own[2 * TILE + i] += owns * b
        for j in range(len(centroids)):
            r, g, b = centroids[j, 0], centroids[j, 1], centroids[j, 2]
            for i in range(TILE):
                reach = abs(own[i] - r) * bounds[tile, 3 * TILE + i] + BOX_DOUBT
                reach += abs(own[TILE + i] - g) * bounds[tile, 4 * TILE + i]
                reach += abs(own[2 * TILE + i] - b) * bounds[tile, 5 * TILE + i]
                reaches = -np.int32(distances[j, i] - own[3 * TILE + i] < reach)  # all ones or all zeros
                marks[TILE + i] |= np.bitwise_and(np.int32(reaches), np.int32(1 << j))
        present = np.int32(0)
        for i in range(TILE):
            present = np.int32(present | marks[TILE + i])
        while present:
            j, present = LOWEST_BIT[present], np.int32(present & (present - 1))
            red = green = blue = pixels = 0
            for i in range(TILE):
                owned = -np.int64(marks[i] == j)  # all ones or all zeros
                red += totals[tile, i] & owned
                green += totals[tile, TILE + i] & owned
                blue += totals[tile, 2 * TILE + i] & owned
                pixels += totals[tile, 3 * TILE + i] & owned
            for axis, total in enumerate((red, green, blue, pixels)):
                sums[j, axis] += total
        for i in range(TILE):
            marks[i] |= marks[TILE + i] << 4 | i << 16
            marks[TILE + i] = (marks[TILE + i] & (marks[TILE + i] - 1) != 0) & (
                totals[tile, 3 * TILE + i] != 0
            )
        for i in range(TILE):
            contested[found] = tile * TILE << 16 | marks[i]
            found += np.uint64(marks[TILE + i])
    return contested[:found]


@_inner
def _fill_planes(centroids: np.ndarray, planes: np.ndarray) -> None:
    """`planes[j, i] . (R, G, B, 1)` is positive where j is nearer than i. Its terms add up to at most 1."""
    for j in range(len(centroids)):
        for i in range(len(centroids)):
            offset, size = 0.0, 1.0
            for axis in range(3):
                offset += centroids[i, axis] ** 2 - centroids[j, axis] ** 2
                size += 510 * abs(centroids[j, axis] - centroids[i, axis])
            scale = 1 / (size + abs(offset))
            for axis in range(3):
                planes[j, i, axis] = 2 * (centroids[j, axis] - centroids[i, axis]) * scale
            planes[j, i, 3] = offset * scale


@_rough_inner
def _lead(plane: tuple[np.float32, ...], red: int, green: int, blue: int) -> np.float32:
    return plane[0] * np.float32(red) + plane[1] * np.float32(green) + plane[2] * np.float32(blue) + plane[3]


@_rough_inner
def _split(
    colors: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    contested: np.ndarray,
    planes: np.ndarray,
    sums: np.ndarray,
) -> np.ndarray:
    """Move from each contested box's owner the colors that a rival wins.

    Returns the cases that float32 cannot settle, as rows of (box, owner, rival).
    """
    doubtful, found = np.empty((len(contested) * len(planes), 3), np.uint32), 0
    leads = np.empty(2 * BOX, np.float32)  # over any third candidates; the first half stands for none
    for i in range(BOX):
        leads[i] = 1
    for word in contested:
        box, candidates, owner = np.uint32(word >> 16), np.uint32(word >> 4 & 0xFFF), np.uint32(word & 15)
        rivals = np.uint32(candidates ^ 1 << owner)
        while rivals:
            j, rivals = LOWEST_BIT[rivals], np.uint32(rivals & (rivals - 1))
            thirds, half = np.uint32(candidates ^ 1 << j ^ 1 << owner), np.uint64(0)
            while thirds:
                third, thirds = LOWEST_BIT[thirds], np.uint32(thirds & (thirds - 1))
                plane = planes[j, third, 0], planes[j, third, 1], planes[j, third, 2], planes[j, third, 3]
                for i in range(BOX):
                    r, g, b = _levels(colors[box, i])
                    lead = _lead(plane, r, g, b)
                    leads[BOX + i] = min(leads[BOX + i] if half else np.float32(1), lead)
                half = np.uint64(BOX)
            plane = planes[j, owner, 0], planes[j, owner, 1], planes[j, owner, 2], planes[j, owner, 3]
            red = green = blue = pixels = np.uint32(0)
            closest = np.int32(2**31 - 1)
            for i in range(BOX):
                r, g, b = _levels(colors[box, i])
                lead = min(leads[half + np.uint64(i)], _lead(plane, r, g, b))
                weight = np.multiply(weights[box, i], np.uint32(lead > 0))
                # NumPy's functions keep to 32 bits, where Numba's operators would widen every lane to 64.
                red = np.add(red, np.multiply(weight, np.uint32(r)))
                green = np.add(green, np.multiply(weight, np.uint32(g)))
                blue = np.add(blue, np.multiply(weight, np.uint32(b)))
                pixels = np.add(pixels, weight)
                closest = min(closest, np.float32(abs(lead)).view(np.int32))  # ordered as the floats are
            if closest <= COLOR_DOUBT or totals[box // TILE, 3 * TILE + box % TILE] >= HEAVY:
                doubtful[found, 0], doubtful[found, 1], doubtful[found, 2] = box, owner, j
                found += 1
            else:
                for axis, moved in enumerate((red, green, blue, pixels)):
                    sums[j, axis] += moved
                    sums[owner, axis] -= moved
    return doubtful[:found]
