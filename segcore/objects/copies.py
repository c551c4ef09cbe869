"""One object as a small picture, and that picture's pieces back on the object's own pixels."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from segcore.runlengths import RunLengths
from segcore.threads import frozen, kernel

MOST_PIXELS = 1_000_000


@dataclass(frozen=True, eq=False)
class Copy:
    """Each pixel of the bool `image` stands for `step` x `step` of the photo's. It has an empty border."""

    spans: np.ndarray  # (3, n)
    top: int
    left: int
    step: int
    image: np.ndarray

    @classmethod
    def of(cls, spans: np.ndarray, step: float = 1) -> Copy:
        (top, left, _), (bottom, _, right) = spans.min(axis=1).tolist(), spans.max(axis=1).tolist()
        step = max(round(step), math.ceil(math.sqrt((bottom + 1 - top) * (right - left) / MOST_PIXELS)))
        covered = np.zeros(((bottom - top) // step + 3, (right - 1 - left) // step + 3), np.int32)
        _cover(spans := frozen(spans), top - step, left - step, step, covered)
        return cls(spans, top - step, left - step, step, covered > step * step / 2)

    def runs(self, pieces: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        """The starts and the piece of each of the object's runs. What the copy lacks goes to the nearest."""
        if self.step > 1:
            nearest = scipy.ndimage.distance_transform_edt(
                pieces == 0, return_distances=False, return_indices=True
            )
            pieces = pieces[tuple(nearest)]
        starts, values = _cut_runs(
            self.spans, self.top, self.left, self.step, frozen(pieces, np.int32), width
        )
        return starts, values


def with_runs(numbers: RunLengths, new: list[tuple[np.ndarray, np.ndarray]]) -> RunLengths:
    """Some runs, as starts and values, take the place of those that they were cut from."""
    starts, values = map(np.concatenate, zip(*new, (numbers.starts, numbers.values), strict=True))
    starts, first = np.unique(starts, return_index=True)
    return RunLengths(numbers.shape, starts, values[first])


@kernel
def _cover(spans: np.ndarray, top: int, left: int, step: int, covered: np.ndarray) -> None:
    for run in range(spans.shape[1]):
        line, first, end = covered[(spans[0, run] - top) // step], spans[1, run] - left, spans[2, run] - left
        for cell in range(first // step, (end - 1) // step + 1):
            line[cell] += min(end, cell * step + step) - max(first, cell * step)


@kernel
def _cut_runs(
    spans: np.ndarray, top: int, left: int, step: int, pieces: np.ndarray, width: int
) -> np.ndarray:
    runs, count = np.empty((2, 0), np.int32), 0
    for is_writing in (False, True):
        runs, count = np.empty((2, count), np.int32), 0
        for run in range(spans.shape[1]):
            line, first, last = pieces[(spans[0, run] - top) // step], spans[1, run] - left, -1
            for cell in range(first // step, (spans[2, run] - left - 1) // step + 1):
                if line[cell] != last:
                    if is_writing:
                        runs[0, count] = spans[0, run] * width + left + max(first, cell * step)
                        runs[1, count] = line[cell]
                    last, count = line[cell], count + 1
    return runs
