"""A full-size image of labels, at the cost of its outlines."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class RunLengths:
    shape: tuple[int, int]
    starts: np.ndarray  # of each run of one value, counted along the rows
    values: np.ndarray

    @classmethod
    def of(cls, image: np.ndarray) -> "RunLengths":
        flat = image.ravel()
        starts = np.r_[0, np.flatnonzero(flat[1:] != flat[:-1]) + 1].astype(np.int32)
        return cls(image.shape, starts, flat[starts])

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts, append=self.shape[0] * self.shape[1])

    def image(self) -> np.ndarray:
        return np.repeat(self.values, self.lengths).reshape(self.shape)

    def counts(self, least: int = 0) -> np.ndarray:
        """The pixels of each value from 0 up."""
        return np.bincount(self.values, self.lengths, least).astype(np.int64)

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The values where these rows and columns cross."""
        places = (rows[:, None] * self.shape[1] + columns).astype(np.int32)
        return self.values[np.searchsorted(self.starts, places, side="right") - 1]
