"""The size, shape, place and color of numbered objects. Row i of every result is object i + 1."""

import math

import numpy as np

from segcore.photo import Photo
from segcore.runlengths import RunLengths
from segcore.threads import frozen, kernel

# Cauchy-Crofton: a curve's length follows from how often lines of each direction cross it. These eight
# (down, across) steps measure a straight edge at any angle to within 1.5%; counting pixel sides errs by 41%.
_STEPS = np.array([(0, 1), (1, 2), (1, 1), (2, 1), (1, 0), (2, -1), (1, -1), (1, -2)])
_GAPS = np.diff(np.arctan2(*_STEPS.T), append=math.pi)
_STEP_WEIGHTS = (_GAPS + np.roll(_GAPS, 1)) / 2 / np.hypot(*_STEPS.T)


def grouped(numbers: RunLengths) -> tuple[np.ndarray, np.ndarray]:
    """The (3, n) spans of all objects, one object after another, and where each one's begin and end."""
    runs = np.flatnonzero(numbers.values > 0)
    own = numbers.values[runs]
    return frozen(numbers.spans(runs[np.argsort(own, kind="stable")])), np.bincount(own, minlength=1).cumsum()


def moments(spans: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(n, 6): the sums of 1, y, x, yy, xx and xy over each object's pixels."""
    return _moments(spans, ends)


def perimeters(spans: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Holes included."""
    return _crossings(spans, ends, _STEPS) @ _STEP_WEIGHTS


def color_sums(photo: Photo, spans: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return _color_sums(frozen(photo.rgb), spans, ends)


def extents(spans: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(n, 2): the length, and at right angles to it the narrowest gap that each object passes through."""
    return _extents(spans, ends)


@kernel
def _moments(spans: np.ndarray, ends: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(ends) - 1, 6))
    for each in range(len(sums)):
        for run in range(ends[each], ends[each + 1]):
            y, n = float(spans[0, run]), float(spans[2, run] - spans[1, run])
            x = spans[1, run] + (n - 1) / 2
            for term, value in enumerate((1.0, y, x, y * y, x * x + (n * n - 1) / 12, x * y)):
                sums[each, term] += n * value
    return sums


@kernel
def _crossings(spans: np.ndarray, ends: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """For each object and step, the pixels from which that step leaves the object."""
    leaving = np.zeros((len(ends) - 1, len(steps)))
    for each in range(len(leaving)):
        end = ends[each + 1]
        for step in range(len(steps)):
            there = ends[each]
            for run in range(ends[each], end):
                row = spans[0, run] + steps[step, 0]
                first, last = spans[1, run] + steps[step, 1], spans[2, run] + steps[step, 1]
                while there < end and (spans[0, there], spans[2, there]) <= (row, first):
                    there += 1
                other, staying = there, 0
                while other < end and spans[0, other] == row and spans[1, other] < last:
                    staying, other = (
                        staying + min(last, spans[2, other]) - max(first, spans[1, other]),
                        other + 1,
                    )
                leaving[each, step] += last - first - staying
    return leaving


@kernel
def _color_sums(rgb: np.ndarray, spans: np.ndarray, ends: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(ends) - 1, 3))
    for each in range(len(sums)):
        red = green = blue = 0
        for run in range(ends[each], ends[each + 1]):
            pixels = rgb[spans[0, run], spans[1, run] : spans[2, run]]
            for x in range(len(pixels)):
                red, green, blue = red + pixels[x, 0], green + pixels[x, 1], blue + pixels[x, 2]
        sums[each, 0], sums[each, 1], sums[each, 2] = red, green, blue
    return sums


@kernel
def _hull(spans: np.ndarray, first: int, end: int) -> np.ndarray:
    """(n, 2) corners around the pixels' centers, by Andrew's chain: down one side, and up the other."""
    corners, count, points = np.empty((4 * (end - first), 2), np.int64), 0, 2 * (end - first)
    for side in range(2):
        least = count + 1
        for step in range(points):
            point = points - 1 - step if side else step
            y, x = spans[0, first + point // 2], spans[1 + point % 2, first + point // 2] - point % 2
            while count > least:
                v, u = corners[count - 2, 0], corners[count - 2, 1]
                if (corners[count - 1, 0] - v) * (x - u) > (corners[count - 1, 1] - u) * (y - v):
                    break
                count -= 1
            corners[count, 0], corners[count, 1], count = y, x, count + 1
        count -= 1
    return corners[:count]


@kernel
def _extents(spans: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The narrowest gap lies along a side of the hull."""
    sizes = np.ones((len(ends) - 1, 2))
    for each in range(len(sizes)):
        corners, is_measured = _hull(spans, ends[each], ends[each + 1]), False
        for side in range(len(corners)):
            down, across = corners[side, 0] - corners[side - 1, 0], corners[side, 1] - corners[side - 1, 1]
            if down == across == 0:
                continue
            low, high, depth = np.inf, -np.inf, 0.0
            for corner in range(len(corners)):
                y, x = corners[corner, 0] - corners[side, 0], corners[corner, 1] - corners[side, 1]
                low, high = min(low, y * down + x * across), max(high, y * down + x * across)
                depth = max(depth, abs(y * across - x * down))
            # The outline lies, on average, halfway to the next line of pixel centers in this direction.
            spacing, length = math.gcd(down, across), math.hypot(down, across)
            if depth + spacing < sizes[each, 1] * length or not is_measured:
                sizes[each, 0], sizes[each, 1] = (high - low + spacing) / length, (depth + spacing) / length
                is_measured = True
    return sizes
