"""Steps 4 and 5: the distinct solutions that the runs reached, voting on any color."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from segcore import checks
from segcore.colors import SLAB, ColorTable
from segcore.kmeans.alignment import has_swap
from segcore.kmeans.lloyd import label_colors
from segcore.kmeans.suggestion import SkinSample
from segcore.photo import Photo, PhotoLike, as_photo
from segcore.spaces import into_space, out_of_space
from segcore.threads import Progress, frozen, in_threads, slices


@dataclass(frozen=True, eq=False)
class Solutions:
    """The fitted model, most frequent solution first. It holds no photo and applies to any.

    `centroids` (solutions, k, 3) are aligned points of `space`. `precedence` (solutions, k) lists the
    clusters in the order picked, which settles ties. `counts` (solutions,) are numbers of runs.
    """

    space: str
    centroids: np.ndarray
    precedence: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<Solutions: {len(self):,} from {self.runs:,} runs, k = {self.k}, in {self.space}>"

    @property
    def k(self) -> int:
        return self.centroids.shape[1]

    @property
    def runs(self) -> int:
        return int(self.counts.sum())

    @property
    def swatches(self) -> np.ndarray:
        """Each cluster's centroid in the most frequent solution, as sRGB (k, 3)."""
        return out_of_space(self.centroids[0], self.space)

    @property
    def swapped_runs(self) -> int:
        """How many runs have two numbers the other way round from the most frequent solution."""
        return int(self.counts[has_swap(self.centroids, self.centroids[0])].sum())

    def labels(self, colors: np.ndarray, solution: int) -> np.ndarray:
        """The cluster of each of (n, 3) sRGB colors in one solution."""
        solution = checks.integer("solution", solution, 0, len(self) - 1)
        return self._labels(into_space(checks.colors("colors", colors), self.space), solution)

    def labels_in_each(self, colors: np.ndarray) -> np.ndarray:
        """uint8 (solutions, n): the cluster of each of (n, 3) sRGB colors in each solution."""
        points = into_space(checks.colors("colors", colors), self.space)
        return np.array([self._labels(points, solution) for solution in range(len(self))])

    def labels_of(self, color: np.ndarray) -> np.ndarray:
        """(solutions,): the cluster of one uint8 (3,) sRGB color in each solution."""
        return self.labels_in_each(np.asarray(color)[None])[:, 0].astype(np.int64)

    def votes(self, colors: np.ndarray) -> np.ndarray:
        """(k, n): how many runs put each of (n, 3) sRGB colors in each cluster."""
        points = into_space(checks.colors("colors", colors), self.space)
        votes = np.zeros((self.k, len(points)), np.uint8 if self.runs < 256 else np.uint16)
        clusters = np.arange(self.k, dtype=np.uint8)[:, None]
        for solution, count in enumerate(self.counts.astype(votes.dtype)):
            votes += (self._labels(points, solution) == clusters) * count
        return votes

    def verdict(self, photo: PhotoLike) -> Verdict:
        """The most probable cluster of each color of the photo's table."""
        return Verdict.of(as_photo(photo).table.map(self.votes), self.runs)

    def census(self, table: ColorTable, *, progress: Progress | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Count a table's pixels.

        Returns each cluster's share (k,), and the pixels (k, runs + 1) by most probable cluster and votes.
        """
        table, columns = checks.instance("table", table, ColorTable), self.runs + 1

        def count(part: slice) -> tuple[np.ndarray, np.ndarray]:
            votes, counts = self.votes(table.colors[part]), table.counts[part].astype(np.int64)
            verdict = Verdict.of(votes, self.runs)
            cells = verdict.cluster.astype(np.intp) * columns + verdict.votes
            return votes @ counts, np.bincount(cells, counts, self.k * columns).astype(np.int64)

        parts = in_threads(count, slices(len(table), SLAB // 4), progress)
        votes, pixels = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
        return votes / votes.sum(), pixels.reshape(self.k, columns)

    def suggest_skin(self, photo: PhotoLike) -> tuple[int, ...]:
        """The clusters that best cover the skin that the skin finder sees in a photo. There may be none."""
        return SkinSample.of(as_photo(photo)).best_clusters(self.votes)

    def covering(self, photo: Photo, part: np.ndarray, threshold: float) -> tuple[int, ...]:
        """The clusters whose mask has the highest IoU with a bool (h, w) part of a photo."""
        verdict = self.verdict(photo)
        numbers = photo.paint((verdict.cluster + 1) * verdict.is_skin(range(self.k), threshold))
        sizes, hits = (
            np.bincount(each, minlength=self.k + 1)[1:] for each in (numbers.ravel(), numbers[part])
        )
        order = np.argsort(-hits / np.maximum(sizes, 1), kind="stable")  # the best set holds the purest
        overlaps = hits[order].cumsum() / np.maximum((sizes - hits)[order].cumsum() + part.sum(), 1)
        return tuple(sorted(order[: np.argmax(np.r_[0, overlaps])].tolist()))

    def skin_mask(
        self, photo: PhotoLike, skin: Collection[int] | None = None, threshold: float = 0.5
    ) -> np.ndarray:
        """Bool (h, w). `skin` lists cluster indices; None takes the suggestion."""
        photo = as_photo(photo)
        selected = self.verdict(photo).is_skin(self.suggest_skin(photo) if skin is None else skin, threshold)
        return photo.paint(selected)

    def _labels(self, points: np.ndarray, solution: int) -> np.ndarray:
        order = self.precedence[solution]
        return label_colors(frozen(points), self.centroids[solution, order], frozen(order, np.uint8))


@dataclass(frozen=True, eq=False)
class Verdict:
    """For each of some colors or pixels, its most probable `cluster` and that cluster's `votes`."""

    cluster: np.ndarray
    votes: np.ndarray
    k: int
    runs: int

    @classmethod
    def of(cls, votes: np.ndarray, runs: int) -> Verdict:
        """From (k, ...) counts of runs. Of equally probable clusters the lowest number counts."""
        cluster, most = np.zeros(votes.shape[1:], np.uint8), votes[0].copy()
        for number in range(1, len(votes)):
            np.maximum(cluster, (votes[number] > most) * np.uint8(number), out=cluster)
            np.maximum(most, votes[number], out=most)
        return cls(cluster, most, len(votes), runs)

    def is_skin(self, skin: Collection[int], threshold: float = 0.5) -> np.ndarray:
        """Where the most probable cluster is in `skin`, with a probability strictly over the threshold."""
        threshold = checks.number("threshold", threshold, 0, 1)
        chosen = np.zeros(self.cluster.shape, bool)
        for index in checks.items("skin", skin):
            chosen |= self.cluster == checks.integer("A skin cluster's index", index, 0, self.k - 1)
        too_few = np.count_nonzero(np.arange(self.runs + 1) / self.runs <= threshold)
        return chosen & (self.votes >= too_few)
