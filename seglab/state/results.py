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
from segcore.kmeans.runs import Clustering
from segcore.kmeans.suggestion import SEEN_SIDE, SkinSample
from segcore.model import Fitted
from segcore.photo import fit_within, resample
from segcore.threads import in_threads, slices
from segcore.work.marks import SkinChoice
from segcore.work.methods import ColorMethod, Colors, Method, SkinClusters
from seglab.runtime import cache, queues, status
from seglab.state.originals import PREVIEW_SIDE, Original


@dataclass(frozen=True, eq=False)
class SmallMask:
    """A mask at the preview's size, with the full-size mask's exact share of the photo."""

    packed: bytes  # a few kB, so that it stays cached when room is made for a photo
    shape: tuple[int, int]
    share: float

    @classmethod
    def of(cls, mask: np.ndarray, share: float) -> SmallMask:
        return cls(zlib.compress(np.packbits(mask).tobytes(), 1), mask.shape, share)

    @classmethod
    def sampled(cls, photo: Photo, mask: np.ndarray) -> SmallMask:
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


class _ColorsOf(Colors):
    """Answers from the caches, and touches the full-size photo only for new patches."""

    def __init__(self, original: Original) -> None:
        self._original = original

    def under(self, patches: tuple[segcore.Patch, ...]) -> ColorTable:
        def count() -> ColorTable:
            with self._original.briefly() as photo:
                return Colors(photo).under(patches)

        return cache.remember(("patch colors", self._original.key, patches), count)

    def solutions(self, clustering: Clustering) -> Solutions:
        return runs(self._original, clustering).solutions

    def small(self) -> Photo:
        return self._original.preview.photo

    def skin_sample(self) -> SkinSample:
        return self._original.skin_sample


class _ColorsOnly(Colors):
    """Of a photo that may leave the memory while its colors are clustered."""

    def __init__(self, photo: Photo) -> None:
        super().__init__(photo.sampled(SEEN_SIDE))
        self.table = photo.table

    def solutions(self, clustering: Clustering) -> Solutions:
        return _cluster(self.table, clustering).solutions


@dataclass(frozen=True)
class Result[M: Method]:
    original: Original
    method: M

    @property
    def title(self) -> str:
        return self.method.label

    @property
    def key(self) -> object:
        return self.original.key, self.method

    @property
    def colors(self) -> Colors:
        return _ColorsOf(self.original)

    @property
    def model[F: Fitted](self: Result[ColorMethod[F]]) -> Model[F]:
        return cache.remember(("model", self.key), lambda: self.method.fit(self.colors))

    @property
    def fitted(self) -> Model[Any] | None:
        """None if the method goes by more than color."""
        return Result(self.original, self.method).model if isinstance(self.method, ColorMethod) else None

    @property
    def small(self) -> SmallMask:
        return cache.remember(("small mask", self.key), self._small)

    def _small(self) -> SmallMask:
        if (model := self.fitted) is None:
            with masked(self.original, self.method, f"{self.title}: finding the mask") as (photo, mask):
                return SmallMask.sampled(photo, mask)
        if isinstance(self.method, SkinClusters):
            counted = votes(self.original, self.method.clustering)
            cells = counted.by_verdict.is_skin(model.skin, model.threshold)
            mask = self.original.preview.photo.paint(counted.preview.is_skin(model.skin, model.threshold))
            return SmallMask.of(mask, float(counted.pixels[cells].sum() / counted.pixels.sum()))
        preview = self.original.preview
        share = preview.table.share(preview.table.map(model.selects))
        return SmallMask.of(model.mask(preview.photo), share)

    @contextmanager
    def full_size(self, doing: str, bytes_per_pixel: int = 4) -> Iterator[tuple[Photo, np.ndarray]]:
        model = self.fitted
        with masked(self.original, model or self.method, doing, bytes_per_pixel) as both:
            if model is None:  # later, the small mask would need this photo decoded again
                cache.remember(("small mask", self.key), partial(SmallMask.sampled, *both))
            yield both


@contextmanager
def masked(
    original: Original,
    classifier: Method | Model,
    doing: str,
    bytes_per_pixel: int = 4,
    alter: Callable[[Photo], Photo] = lambda photo: photo,
) -> Iterator[tuple[Photo, np.ndarray]]:
    """A turn with the full-size photo and its mask. Long work on its colors is done outside that turn."""
    with original.full_size(doing, bytes_per_pixel) as photo:
        photo = alter(photo)
        if not (repeats := repeats_of(classifier)) or not queues.is_long(len(photo.table), repeats):
            yield photo, classifier.mask(photo)
            return
        colors = _ColorsOnly(photo)
    del photo
    model = classifier.fit(colors) if isinstance(classifier, ColorMethod) else classifier
    assert isinstance(model, Model)
    selected = for_each_color(colors.table, model.selects, repeats_of(model))
    with original.full_size(doing, bytes_per_pixel) as photo:
        photo = alter(photo)
        yield photo, photo.paint(selected)


def repeats_of(classifier: Method | Model) -> int:
    """How many distances to centroids each color costs."""
    if isinstance(classifier, SkinClusters):
        chosen_on = [classifier.skin.clustering] if isinstance(classifier.skin, SkinChoice) else []
        return max(each.k * each.runs for each in (classifier.clustering, *chosen_on))
    fitted = classifier.fitted if isinstance(classifier, Model) else None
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


def runs(original: Original, clustering: Clustering) -> segcore.Runs:
    return cache.remember(
        ("runs", original.key, clustering), lambda: _cluster(original.preview.table, clustering)
    )


def votes(original: Original, clustering: Clustering) -> Votes:
    def count() -> Votes:
        solutions, preview = runs(original, clustering).solutions, original.preview
        queue = queues.color_work(len(preview.table), solutions.k * len(solutions))
        with queue.turn(), status.working(f"Counting the votes for k = {solutions.k}") as progress:
            census = partial(solutions.census, preview.table, progress=progress)
            # Apart, since it is tiny and so outlasts the rest in the cache.
            shares, pixels = cache.remember(("census", original.key, clustering), census)
            counts = preview.photo.table.map(solutions.votes)
        return Votes(preview.photo, counts, Verdict.of(counts, solutions.runs), shares, pixels)

    return cache.remember(("votes", original.key, clustering), count)


def color_at(original: Original, row: int, column: int) -> np.ndarray:
    def read() -> np.ndarray:
        with original.briefly() as photo:
            return photo.color_at(row, column)

    if (color := original.preview.sampled_color(row, column)) is not None:
        return color
    return cache.remember(("color", original.key, row, column), read)
