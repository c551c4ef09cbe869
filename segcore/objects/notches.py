"""Two things that touch leave a notch on either side. A border with none lies within one thing."""

import numpy as np

from segcore.threads import frozen, kernel

NOTCH = 0.58  # the clump's share of a disk around a point on its outline; a straight outline gives a half
REACH = 0.8  # that disk's radius, against the thinner piece's depth
AT_OUTLINE = 2.0  # the depth under which a border has reached it
THREAD = 0.4  # a neck this narrow, against that depth, parts two things whatever its ends look like


def joined_where_smooth(pieces: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Numbers from 1 again. The plainest borders go first, since that moves the ends of the others."""
    clump = frozen(pieces > 0)
    while True:
        owner, taken = np.arange(pieces.max() + 1), set[int]()
        for _, a, b in sorted(_smooth_borders(pieces, clump, depth)):
            if not taken & {a, b}:
                owner[b] = a
                taken |= {a, b}
        if not taken:
            return pieces
        pieces = np.unique(owner, return_inverse=True)[1].astype(np.int32)[pieces]


def _smooth_borders(pieces: np.ndarray, clump: np.ndarray, depth: np.ndarray) -> list[tuple[float, int, int]]:
    flat, count, found = pieces.ravel(), int(pieces.max()) + 1, []
    peaks = np.zeros(count)
    np.maximum.at(peaks, flat, depth.ravel())
    for step in (1, pieces.shape[1]):
        places = np.flatnonzero((flat[step:] != flat[:-step]) & (flat[step:] > 0) & (flat[:-step] > 0))
        one, other = flat[places].astype(np.int64), flat[places + step]
        found.append((np.minimum(one, other) * count + np.maximum(one, other), places))
    pairs, places = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(pairs, kind="stable")
    pairs, firsts = np.unique(pairs[order], return_index=True)
    smooth = []
    for pair, border in zip(pairs.tolist(), np.split(places[order], firsts[1:]), strict=False):
        thinner = peaks[[*divmod(pair, count)]].min()
        if depth.ravel()[border].max() > THREAD * thinner:
            ends = border[depth.ravel()[border] < AT_OUTLINE]
            notch = _lesser_notch(clump, ends, max(3.5, REACH * thinner)) if len(ends) else 1
            smooth += [(notch, pair // count, pair % count)] if notch < NOTCH else []
    return smooth


@kernel
def _lesser_notch(clump: np.ndarray, border: np.ndarray, radius: float) -> float:
    """At the two places, farthest apart, where a border meets the outline."""
    height, width = clump.shape
    row, column, lesser, near = border[0] // width, border[0] % width, 1.0, max(2, int(radius / 2))
    for turn in range(3):  # the farthest from the farthest from any of its points
        from_row, from_column, longest = row, column, -1
        for place in border:
            distance = (place // width - from_row) ** 2 + (place % width - from_column) ** 2
            if distance > longest:
                row, column, longest = place // width, place % width, distance
        if turn == 0:
            continue
        deepest = 0.0
        for y in range(max(0, row - near), min(height - 1, row + near + 1)):
            for x in range(max(0, column - near), min(width - 1, column + near + 1)):
                if 0 < clump[y, x] + clump[y + 1, x] + clump[y, x + 1] + clump[y + 1, x + 1] < 3:
                    deepest = max(deepest, _share_around(clump, y, x, radius))
        lesser = min(lesser, deepest if deepest else 1.0)
    return lesser


@kernel
def _share_around(clump: np.ndarray, y: int, x: int, radius: float) -> float:
    """Of a disk around this pixel's lower right corner."""
    inside, total, far = 0, 0, int(radius) + 1
    for v in range(y - far, y + far + 2):
        for u in range(x - far, x + far + 2):
            if (v - y - 0.5) ** 2 + (u - x - 0.5) ** 2 <= radius**2:
                total += 1
                if 0 <= v < len(clump) and 0 <= u < clump.shape[1] and clump[v, u]:
                    inside += 1
    return inside / total
