"""What follows from a method on a photo. Everything is cached, and heavy work waits its turn."""

import math
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import segcore
from segcore import ColorTable, Model, Photo, Solutions, Verdict
from segcore.colors import SLAB
from segcore.kmeans.suggestion import SEEN_SIDE
from segcore.methods import Chromaticity, Clustering, Method, SkinClusters
from segcore.photo import fit_within, resample
from segcore.threads import in_threads, slices
from seglab.runtime import cache, queues, status
from seglab.state.photos import PREVIEW_SIDE, Source


@dataclass(frozen=True, eq=False)
class SmallMask:
    """A mask at the preview's size, with the full-size mask's exact share of the photo."""

    packed: bytes  # a few kB, so that it stays cached when room is made for a photo
    shape: tuple[int, ...]
    share: float

    @classmethod
    def of(cls, mask: np.ndarray, share: float) -> "SmallMask":
        return cls(zlib.compress(np.packbits(mask).tobytes(), 1), mask.shape, share)

    @classmethod
    def sampled(cls, photo: Photo, mask: np.ndarray) -> "SmallMask":
        size = fit_within(photo.shape, PREVIEW_SIDE)
        return cls.of(resample(mask, size), np.count_nonzero(mask) / photo.visible_pixels)

    @property
    def mask(self) -> np.ndarray:
        bits = np.frombuffer(zlib.decompress(self.packed), np.uint8)
        return np.unpackbits(bits, count=math.prod(self.shape)).reshape(self.shape).view(bool)


@dataclass(frozen=True, eq=False)
class Votes:
    """What the screen needs of the runs' votes on a photo."""

    photo: Photo  # the preview
    counts: np.ndarray  # (k, n) runs, for each color of the preview
    preview: Verdict  # for each color of the preview
    shares: np.ndarray  # (k,), of the full-size photo
    pixels: np.ndarray  # (k, runs + 1): the full-size photo's pixels, by most probable cluster and its votes

    def maps(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """(k, h, w) counts of runs at most `side` long, and which of those pixels are visible."""
        small = self.photo.sampled(side)
        return small.hide(self.photo.table.paint(self.counts, small.rgb), 0), small.visible

    @property
    def by_verdict(self) -> Verdict:
        """The verdict that each cell of `pixels` stands for."""
        cluster, count = np.meshgrid(*map(range, self.pixels.shape), indexing="ij")
        return Verdict(cluster, count, self.preview.k, self.preview.runs)

    @property
    def unanimous(self) -> float:
        return float(self.pixels[:, -1].sum() / self.pixels.sum())


@dataclass(frozen=True)
class Result:
    source: Source
    method: Method

    @property
    def title(self) -> str:
        return self.method.title

    @property
    def key(self) -> object:
        return self.source.key, self.method

    @property
    def model(self) -> Any:
        """The `Model` of a method that is known to have one."""
        return self.fitted

    @property
    def fitted(self) -> Model | None:
        """None if the method goes by more than color."""
        method, source = self.method, self.source
        if isinstance(method, SkinClusters):
            solutions = runs(source, method.clustering).solutions
            return method.model(solutions, partial(suggested_skin, source, method.clustering))
        if not isinstance(method, Chromaticity):
            return None

        def patch_colors() -> ColorTable:
            with source.briefly() as photo:
                return method.patch_colors(photo)

        table_key = "patch colors", source.key, method.patches
        return cache.remember(
            ("model", self.key), lambda: method.model(cache.remember(table_key, patch_colors))
        )

    @property
    def small(self) -> SmallMask:
        return cache.remember(("small mask", self.key), self._small)

    def _small(self) -> SmallMask:
        if (model := self.fitted) is None:
            with masked(self.source, self.method, f"{self.title}: finding the mask") as (photo, mask):
                return SmallMask.sampled(photo, mask)
        if isinstance(self.method, SkinClusters):
            counted = votes(self.source, self.method.clustering)
            cells = counted.by_verdict.is_skin(model.skin, model.threshold)
            mask = self.source.preview.photo.paint(counted.preview.is_skin(model.skin, model.threshold))
            return SmallMask.of(mask, float(counted.pixels[cells].sum() / counted.pixels.sum()))
        preview = self.source.preview
        share = preview.table.share(preview.table.map(model.selects))
        return SmallMask.of(model.mask(preview.photo), share)

    @contextmanager
    def full_size(self, doing: str, bytes_per_pixel: int = 4) -> Iterator[tuple[Photo, np.ndarray]]:
        model = self.fitted
        with masked(self.source, model or self.method, doing, bytes_per_pixel) as both:
            if model is None:  # later, the small mask would need this photo decoded again
                cache.remember(("small mask", self.key), partial(SmallMask.sampled, *both))
            yield both


@contextmanager
def masked(
    source: Source,
    way: Method | Model,
    doing: str,
    bytes_per_pixel: int = 4,
    alter: Callable[[Photo], Photo] = lambda photo: photo,
) -> Iterator[tuple[Photo, np.ndarray]]:
    """A turn with the full-size photo and its mask. Long work on its colors is done outside that turn."""
    with source.full_size(doing, bytes_per_pixel) as photo:
        photo = alter(photo)
        if not (repeats := repeats_of(way)) or not queues.is_long(len(photo.table), repeats):
            yield photo, way.mask(photo)
            return
        table, small = photo.table, photo.sampled(SEEN_SIDE)
    del photo
    model = way
    if isinstance(way, SkinClusters):
        solutions = _cluster(table, way.clustering).solutions
        model = way.model(solutions, partial(solutions.suggest_skin, small))
    assert isinstance(model, Model)
    selected = for_each_color(table, model.selects, repeats_of(model))
    with source.full_size(doing, bytes_per_pixel) as photo:
        photo = alter(photo)
        yield photo, photo.paint(selected)


def repeats_of(way: Method | Model) -> int:
    """How many distances to centroids each color costs."""
    if isinstance(way, SkinClusters):
        return way.clustering.k * way.clustering.runs
    fitted = way.fitted if isinstance(way, Model) else None
    return fitted.k * len(fitted) if isinstance(fitted, Solutions) else 0


def for_each_color(
    table: ColorTable, function: Callable[[np.ndarray], np.ndarray], repeats: int
) -> np.ndarray:
    """`table.map(function)`, in its turn, with progress."""
    with queues.color_work(len(table), repeats).turn(), status.working("Counting the votes") as progress:
        parts = in_threads(lambda part: function(table.colors[part]), slices(len(table), SLAB // 4), progress)
    return np.concatenate(parts, axis=-1)


def _cluster(table: ColorTable, clustering: Clustering) -> segcore.Runs:
    doing = f"Clustering: k = {clustering.k}, {clustering.runs:,} runs"
    with (
        queues.color_work(len(table), clustering.k * clustering.runs).turn(),
        status.working(doing) as progress,
    ):
        return clustering.run(table, progress)


def runs(source: Source, clustering: Clustering) -> segcore.Runs:
    return cache.remember(
        ("runs", source.key, clustering), lambda: _cluster(source.preview.table, clustering)
    )


def suggested_skin(source: Source, clustering: Clustering) -> tuple[int, ...]:
    return cache.remember(
        ("suggested skin", source.key, clustering),
        lambda: source.skin_sample.best_clusters(runs(source, clustering).solutions.votes),
    )


def votes(source: Source, clustering: Clustering) -> Votes:
    def count() -> Votes:
        solutions, preview = runs(source, clustering).solutions, source.preview
        queue = queues.color_work(len(preview.table), solutions.k * len(solutions))
        with queue.turn(), status.working(f"Counting the votes for k = {solutions.k}") as progress:
            shares, pixels = solutions.census(preview.table, progress=progress)
            counts = preview.photo.table.map(solutions.votes)
        return Votes(preview.photo, counts, Verdict.of(counts, solutions.runs), shares, pixels)

    return cache.remember(("votes", source.key, clustering), count)


def color_at(source: Source, row: int, column: int) -> np.ndarray:
    def read() -> np.ndarray:
        with source.briefly() as photo:
            return photo.color_at(row, column)

    if (color := source.preview.sampled_color(row, column)) is not None:
        return color
    return cache.remember(("color", source.key, row, column), read)
