"""Run k-means many times on one color table, and read the results."""

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from segcore import checks, inline, threads
from segcore.checks import InputError
from segcore.colors import ColorTable
from segcore.io.memory import free_memory
from segcore.kmeans import alignment, lloyd
from segcore.kmeans.boxes import pack_boxes
from segcore.kmeans.explaining import Trace
from segcore.kmeans.solutions import Solutions
from segcore.kmeans.starts import own_starts, pick_starts
from segcore.photo import Photo, PhotoLike, as_photo
from segcore.spaces import SPACES, out_of_space, table_in_space
from segcore.threads import Progress, frozen, in_threads, slices

MAX_RUNS = 1000
MAX_SEED = 2**32 - 1
NO_CLUSTER = 255  # what a transparent pixel is assigned
COLORS_PER_TASK = 600_000  # a task takes milliseconds, so that progress shows and cancelling is prompt


@dataclass(frozen=True, eq=False)
class Runs:
    """What the runs reached, without the photo."""

    starts: np.ndarray  # (runs, k, 3) points of the space, in the order picked
    ends: np.ndarray  # (runs, k, 3): where each of those came to rest
    iterations: np.ndarray  # (runs,) assignment steps, with the last one that changed nothing
    solutions: Solutions
    solution_of_run: np.ndarray  # (runs,) indices into `solutions`
    sizes: np.ndarray  # (solutions, k) pixels per cluster
    errors: np.ndarray  # (solutions,) mean squared distance of a pixel to its centroid
    seconds: float

    def __repr__(self) -> str:
        counts = f"k = {self.k}, runs = {self.runs}, solutions = {len(self.solutions)}"
        return f"<{type(self).__name__}: {counts}, shares {' '.join(f'{x:.1%}' for x in self.shares)}>"

    @property
    def k(self) -> int:
        return self.starts.shape[1]

    @property
    def runs(self) -> int:
        return len(self.starts)

    @property
    def centroids(self) -> np.ndarray:
        """(runs, k, 3), aligned."""
        return self.solutions.centroids[self.solution_of_run]

    @property
    def shares(self) -> np.ndarray:
        """(k,): each cluster's share of the visible pixels, which is the mean of its map."""
        return self.solutions.counts @ self.sizes / (self.runs * self.sizes[0].sum())

    def labels_of(self, color: np.ndarray) -> np.ndarray:
        """(runs,): the cluster that a uint8 (3,) sRGB color got in each run."""
        return self.solutions.labels_of(color)[self.solution_of_run]

    def replay(self, table: ColorTable, run: int) -> list[Solutions]:
        """One run again on the table that it clustered: the centroids that each of its steps assigned to."""
        run = checks.integer("run", run, 0, self.runs - 1)
        space = self.solutions.space
        path = Trace.of(checks.instance("table", table, ColorTable), self.starts[run], space).steps.centroids
        order = np.empty(self.k, np.intp)
        order[alignment.sort_by_red(self.centroids[run])] = alignment.sort_by_red(self.ends[run])
        return [Solutions(space, c[None, order], np.argsort(order)[None], np.ones(1, int)) for c in path]


@dataclass(frozen=True, eq=False, repr=False)
class Clusters(Runs):
    """The runs together with their photo."""

    photo: Photo

    def _repr_png_(self) -> bytes:
        small = self.photo.sampled(inline.PANEL_SIDE)
        maps = small.paint(self.solutions.votes(small.table.colors)) / self.runs
        levels = np.rint(255 * maps).astype(np.uint8)
        panels = {"Photo": small.thumbnail(inline.PANEL_SIDE)}
        for cluster, share in enumerate(self.shares):
            panels[f"Cluster {cluster}: {share:.1%}"] = Image.fromarray(levels[cluster])
        return inline.panels_png(panels, "Share of the runs: black is none, and white is all.")

    @property
    def suggested_skin(self) -> tuple[int, ...]:
        return self.solutions.suggest_skin(self.photo)

    def count_maps(self) -> np.ndarray:
        """(k, h, w) small unsigned integers: how many runs put each pixel in each cluster."""
        return self.photo.paint(self.photo.table.map(self.solutions.votes))

    def probability_maps(self) -> np.ndarray:
        """(k, h, w) shares of the runs. They sum to 1, except on transparent pixels, where all are 0."""
        return self.count_maps() / self.runs

    def assignments(self) -> np.ndarray:
        """The assignment's M, uint8 (h, w, runs): each pixel's aligned cluster, or 255 if transparent."""
        photo = self.photo
        need = self.runs * (photo.visible.size + 2 * len(photo.table))
        if need <= (room := free_memory()):
            with suppress(MemoryError):
                by_run = photo.table.map(self.solutions.labels_in_each)[self.solution_of_run]
                return np.moveaxis(photo.hide(photo.paint(by_run), NO_CLUSTER), 0, -1)
        raise InputError(
            f"M of shape {(*photo.shape, self.runs)} needs {need / 2**20:,.0f} MB, which does not fit in the "
            f"{room / 2**20:,.0f} MB that are free. Use a smaller photo or fewer runs, or use "
            "labels_at(row, column) and probability_maps(), which do without M."
        )

    def labels_at(self, row: int, column: int) -> np.ndarray:
        """(runs,): the cluster that one pixel got in each run."""
        return self.labels_of(self.photo.color_at(row, column))

    def skin_mask(self, skin: Collection[int] | None = None, threshold: float = 0.5) -> np.ndarray:
        """Bool (h, w). `skin` lists cluster indices; None takes the suggestion."""
        return self.solutions.skin_mask(self.photo, skin, threshold)


def repetitive_kmeans(
    photo: PhotoLike,
    k: int,
    runs: int = 100,
    seed: int = 0,
    *,
    starts: ArrayLike | None = None,
    space: str = "rgb",
    align: str = "sort",
    progress: Progress | None = None,
) -> Clusters:
    """Cluster every visible pixel `runs` times from random starts.

    `starts`, (runs, k, 3) sRGB centroids of one's own, takes the place of `runs` and `seed`.
    `space="lab"` clusters in CIELAB with lightness weighted down, and `align="match"` numbers the
    clusters by optimal matching. The defaults are the assignment's.
    """
    photo = as_photo(photo, copy=True)
    found = cluster_colors(
        photo.table, k, runs, seed, starts=starts, space=space, align=align, progress=progress
    )
    return Clusters(**vars(found), photo=photo)


def cluster_colors(
    table: ColorTable,
    k: int,
    runs: int = 100,
    seed: int = 0,
    *,
    starts: ArrayLike | None = None,
    space: str = "rgb",
    align: str = "sort",
    progress: Progress | None = None,
) -> Runs:
    """`repetitive_kmeans` for a caller that keeps only the color table."""
    return Clustering(k, runs, seed, space, align).run(table, progress, starts)


@dataclass(frozen=True)
class Clustering:
    """All that the runs depend on besides the photo."""

    k: int
    runs: int
    seed: int
    space: str
    align: str

    def __post_init__(self) -> None:
        checks.integer("k", self.k, 2, lloyd.MAX_K)
        checks.integer("runs", self.runs, 1, MAX_RUNS)
        checks.integer("seed", self.seed, 0, MAX_SEED)
        checks.choice("space", self.space, SPACES)
        checks.choice("align", self.align, alignment.ALIGNMENTS)

    def run(
        self, table: ColorTable, progress: Progress | None = None, starts: ArrayLike | None = None
    ) -> Runs:
        began, k = time.perf_counter(), int(self.k)
        table = table_in_space(checks.instance("table", table, ColorTable), self.space)
        if len(table) < k:
            raise InputError(
                f"This photo has only {len(table)} distinct color{'' if len(table) == 1 else 's'}"
                f"{' once shading is discounted' if self.space == 'lab' else ''}, too few for k = {k}. "
                "Choose a smaller k or another photo."
            )
        if starts is None:
            starts = pick_starts(table, k, int(self.runs), int(self.seed))
        else:
            starts = own_starts(starts, k, self.space)
            checks.integer("The number of runs in starts", len(starts), 1, MAX_RUNS)
        centroids, sums, iterations, squares = _converge(table, starts, progress)
        solutions, solution_of_run, sizes = _distinct(centroids, sums[..., 3], self.space, self.align)
        explained = ((solutions.centroids**2).sum(axis=2) * sizes).sum(axis=1)
        errors = np.maximum(squares - explained, 0) / sizes[0].sum()
        seconds = time.perf_counter() - began
        return Runs(
            frozen(starts),
            frozen(centroids),
            frozen(iterations),
            solutions,
            solution_of_run,
            sizes,
            errors,
            seconds,
        )


def _converge(
    table: ColorTable, starts: np.ndarray, progress: Progress | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    runs, k, _ = starts.shape
    boxes, squares = pack_boxes(table)
    centroids, sums, iterations = starts.copy(), np.zeros((runs, k, 4), np.int64), np.zeros(runs, np.int64)
    count, rows = threads.thread_count(), lloyd.REMEMBERED
    memo, lock = lloyd.new_memo(k, count * rows), threading.Lock()
    spans = [np.array([thread, thread + 1], np.int64) * rows for thread in range(count)]

    def converge(some: slice) -> None:
        with lock:
            own = memo._replace(steps_left=memo.steps_left.copy(), free=spans.pop())
        first = own.free[0]
        lloyd.converge(boxes, own, centroids[some], sums[some], iterations[some])
        with lock:
            memo.steps_left[first : own.free[0]] = own.steps_left[first : own.free[0]]
            spans.append(own.free)

    in_threads(converge, slices(runs, int(np.clip(COLORS_PER_TASK // len(table), 1, 10))), progress)
    return centroids, sums, iterations, squares


def _distinct(
    centroids: np.ndarray, sizes: np.ndarray, space: str, align: str
) -> tuple[Solutions, np.ndarray, np.ndarray]:
    """Align the runs, and merge those with the same centroids and cluster sizes, which label alike."""
    orders = alignment.sort_by_red(out_of_space(centroids, space))
    clusters = np.concatenate([centroids, sizes[..., None]], axis=2)
    runs_of: dict[bytes, list[int]] = {}
    for run, aligned in enumerate(np.take_along_axis(clusters, orders[..., None], axis=1)):
        runs_of.setdefault(aligned.tobytes(), []).append(run)
    groups = sorted(runs_of.values(), key=len, reverse=True)
    solution_of_run = np.empty(len(centroids), np.intp)
    for solution, runs in enumerate(groups):
        solution_of_run[runs] = solution

    first = [runs[0] for runs in groups]
    centroids, sizes, orders = centroids[first], sizes[first], orders[first]
    if align == "match":
        orders = alignment.match(centroids, centroids[0, orders[0]])
    aligned = frozen(np.take_along_axis(centroids, orders[..., None], axis=1))
    solutions = Solutions(space, aligned, np.argsort(orders), np.bincount(solution_of_run))
    return solutions, solution_of_run, np.take_along_axis(sizes, orders, axis=1)
