"""A full-size image of labels, at the cost of its outlines."""

from dataclasses import dataclass

import numpy as np

from segcore.photo import under_centers
from segcore.threads import frozen, kernel


@dataclass(frozen=True, eq=False)
class RunLengths:
    shape: tuple[int, int]
    starts: np.ndarray  # int32: of each run of one value, counted along the rows. No run leaves its row.
    values: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray) -> RunLengths:
        """From an image of one byte a pixel."""
        pixels = frozen(image).view(np.uint8)
        starts = np.empty(_find_starts(pixels, np.empty(0, np.int32)), np.int32)
        _find_starts(pixels, starts)
        return cls((len(image), image.shape[1]), starts, frozen(image).ravel()[starts])

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=np.int32(self.shape[0] * self.shape[1]))

    def spans(self, chosen: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        """int32 (3, n): the row, the first column and the end of these runs."""
        rows, firsts = np.divmod(self.starts[chosen], np.int32(self.shape[1]))
        return np.stack([rows, firsts, firsts + self.lengths[chosen]])

    def image(self) -> np.ndarray:
        return np.repeat(self.values, self.lengths).reshape(self.shape)

    def counts(self, least: int = 0) -> np.ndarray:
        """The pixels of each value from 0 up."""
        return np.bincount(self.values, self.lengths, least).astype(np.int64)

    def at_places(self, places: np.ndarray) -> np.ndarray:
        return self.values[np.searchsorted(self.starts, places.astype(np.int32), side="right") - 1]

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The values where these rows and columns cross."""
        return self.at_places(rows[:, None] * self.shape[1] + columns)

    def resampled(self, shape: tuple[int, int]) -> np.ndarray:
        """As `photo.resample` would make of its image."""
        return self.at(*map(under_centers, shape, self.shape, strict=True))

    def with_values(self, values: np.ndarray) -> RunLengths:
        """A new value for each run. Neighbors that become equal are merged."""
        is_start = np.r_[True, values[1:] != values[:-1]] | (self.starts % self.shape[1] == 0)
        return RunLengths(self.shape, self.starts[is_start], values[is_start])

    def beside(self, other: RunLengths) -> tuple[RunLengths, np.ndarray]:
        """These runs, cut wherever the other's are, and the other's value on each."""
        starts = np.sort(np.concatenate([self.starts, other.starts]), kind="stable")
        starts = starts[np.r_[True, starts[1:] != starts[:-1]]]
        return RunLengths(self.shape, starts, self.at_places(starts)), other.at_places(starts)

    def regions(self) -> RunLengths:
        """Numbers from 1, in reading order, for the connected areas of one value.

        Pixels join by sides, and unless their value is 0 by corners too.
        """
        numbers = _connect(frozen(self.spans()), frozen(self.values, np.int32))
        return RunLengths(self.shape, self.starts, numbers)

    def parts(self) -> RunLengths:
        """`regions`, of only what is not 0."""
        regions = self.regions().values
        is_part = np.zeros(regions.max() + 1, bool)
        is_part[regions[self.values != 0]] = True
        return self.with_values((is_part.cumsum(dtype=np.int32) * is_part)[regions])


@kernel
def _find_starts(image: np.ndarray, starts: np.ndarray) -> int:
    """How many runs there are. They are written down too, if there is room."""
    count, width = 0, image.shape[1]
    for y in range(len(image)):
        line = image[y]
        if len(starts):
            starts[count] = y * width
        count += 1
        for first in range(1, width, 64):
            before, here, changes = line[first - 1 : first + 63], line[first : first + 64], 0
            for x in range(len(here)):
                changes += here[x] != before[x]
            for x in range(len(here) if changes and len(starts) else 0):
                if here[x] != before[x]:
                    starts[count], count, changes = y * width + first + x, count + 1, 0
            count += changes
    return count


@kernel
def _connect(spans: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Union-find, in which a region's first run is its root."""
    rows, firsts, ends = spans[0], spans[1], spans[2]
    parents, above = np.empty(len(values), np.int32), 0
    for run in range(len(values)):
        parents[run] = root = run
        while rows[above] < rows[run] - 1 or (rows[above] < rows[run] and ends[above] < firsts[run]):
            above += 1
        other, reach = above, int(values[run] != 0)
        while rows[other] < rows[run] and firsts[other] < ends[run] + reach:
            if values[other] == values[run] and ends[other] + reach > firsts[run]:
                found = other
                while parents[found] != found:
                    parents[found] = parents[parents[found]]
                    found = parents[found]
                parents[max(root, found)] = root = min(root, found)
            other += 1
    count = 0
    for run in range(len(values)):
        count += parents[run] == run
        parents[run] = count if parents[run] == run else parents[parents[run]]
    return parents
