"""Fitted colors with their threshold: the one kind of thing that is saved and carried to other photos."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.chromaticity import Gaussian, Histogram
from segcore.kmeans.solutions import Solutions, Verdict
from segcore.photo import PhotoLike

Fitted = Gaussian | Histogram | Solutions


@dataclass(frozen=True, eq=False)
class Model[F: Fitted]:
    """`threshold` is a density, a count or a probability. `skin` lists the chosen clusters of `Solutions`."""

    fitted: F
    threshold: float
    skin: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.fitted, Gaussian | Histogram | Solutions):
            raise InputError(
                f"fitted must be a Gaussian, a Histogram or Solutions, got {checks.describe(self.fitted)}."
            )
        k = self.fitted.k if isinstance(self.fitted, Solutions) else 0
        checks.number("threshold", self.threshold, 0, 1 if k else 1e300)
        skin = checks.items("skin", self.skin)
        if skin and not k:
            raise InputError(f"skin is only for the Solutions of k-means, got {checks.describe(skin)}.")
        skin = [checks.integer("A skin cluster's index", cluster, 0, k - 1) for cluster in skin]
        object.__setattr__(self, "skin", tuple(skin))

    def __repr__(self) -> str:
        skin = f", skin {list(self.skin)}" if isinstance(self.fitted, Solutions) else ""
        return f"<Model of {self.fitted!r}, threshold {self.threshold:.4g}{skin}>"

    def selects(self, colors: np.ndarray) -> np.ndarray:
        """Which of uint8 (n, 3) colors are in the mask."""
        if isinstance(self.fitted, Solutions):
            return Verdict.of(self.fitted.votes(colors), self.fitted.runs).is_skin(self.skin, self.threshold)
        return self.fitted.selects(colors, self.threshold)

    def ranks(self, colors: np.ndarray, thresholds: Sequence[float]) -> np.ndarray:
        """For each of (n, 3) colors, how many of some rising thresholds it passes."""
        fitted: Gaussian | Histogram | Solutions = self.fitted
        if isinstance(fitted, Solutions):
            return self.verdict_ranks(Verdict.of(fitted.votes(colors), fitted.runs), thresholds)
        if isinstance(fitted, Gaussian):
            return np.searchsorted([math.log10(x) for x in thresholds], fitted.log10_density_of(colors))
        return np.searchsorted(thresholds, fitted.count_of(colors))

    def verdict_ranks(self, verdict: Verdict, thresholds: Sequence[float]) -> np.ndarray:
        """`ranks`, where the runs have voted already."""
        by_votes = np.searchsorted(thresholds, np.arange(verdict.runs + 1) / verdict.runs)
        return by_votes[verdict.votes] * np.isin(verdict.cluster, self.skin)

    def mask(self, photo: PhotoLike) -> np.ndarray:
        """Bool (h, w), for any photo."""
        if isinstance(self.fitted, Solutions):
            return self.fitted.skin_mask(photo, self.skin, self.threshold)
        return self.fitted.mask(photo, self.threshold)

    def labels(self, photo: PhotoLike) -> np.ndarray:
        """uint8 (h, w): 1 in the mask, and 0 elsewhere."""
        return self.mask(photo).view(np.uint8)
