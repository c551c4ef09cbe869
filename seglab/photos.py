"""A visitor's photo: the file that they keep, and the decoded forms that the cache may drop."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import segcore
from segcore.memory import free_memory
from seglab import cache, pictures, server, status, turns

PREVIEW_SIDE = 640


@dataclass(frozen=True, eq=False)
class View:
    """All that the screen needs of a photo, at the cost of a thumbnail."""

    shape: tuple[int, int]
    notes: tuple[str, ...]
    table: segcore.ColorTable  # of the full-size photo, so that every share is exact
    preview: segcore.Photo  # true pixels, so that its masks are samples of the full-size ones
    picture: bytes  # a smooth JPEG of the preview's size


@dataclass(frozen=True)
class Source:
    """A photo's file. Sources with the same content are equal, whatever their names."""

    digest: str
    name: str = field(compare=False)
    data: bytes = field(compare=False, repr=False)
    title: str = field(default="", compare=False)  # only a sample has one
    from_webcam: bool = field(default=False, compare=False)
    patches: tuple[segcore.Patch, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, name: str, data: bytes, **extras: Any) -> "Source":
        return cls(segcore.file_digest(data), name, data, **extras)

    @property
    def label(self) -> str:
        return self.title or self.name

    def file_name(self, ending: str) -> str:
        return f"{segcore.safe_stem(self.name)}_{ending}"

    @property
    def view(self) -> View:
        return cache.remember(("view", self.digest), self._make_view)

    @contextmanager
    def full_size(self, doing: str) -> Iterator[segcore.Photo]:
        """Take a turn with the full-size photo. Keep no reference to it after the block."""
        with turns.pixel_work.turn(), self.glance() as photo, status.working(doing):
            yield photo

    @contextmanager
    def glance(self) -> Iterator[segcore.Photo]:
        """The full-size photo for a few milliseconds' work, with no waiting if it is at hand."""
        key = ("photo", self.digest)
        if photo := cache.find(key):
            yield photo
        else:
            with turns.pixel_work.turn():
                yield cache.remember(key, self._decode)

    def _decode(self) -> segcore.Photo:
        with status.working("Reading the photo"):
            make_room(self.data)
            photo = segcore.read_photo(self.data)
            # Both stay with the photo, so they are made before the cache weighs it.
            _ = photo.table, photo.reduced(PREVIEW_SIDE)
            return photo

    def _make_view(self) -> View:
        with self.glance() as photo:
            picture = pictures.jpeg(pictures.flatten(photo.reduced(PREVIEW_SIDE)))
            preview = photo.sampled(PREVIEW_SIDE)
            _ = preview.table  # made now, so that the cache weighs it
            return View(photo.shape, photo.notes, photo.table, preview, picture)


def make_room(data: bytes) -> None:
    """Drop cached photos before another is decoded, not after, which would raise the peak."""
    need = segcore.memory_to_read(data)
    if need > cache.LARGE_FROM:
        cache.large.shrink_to(0 if need > free_memory() else cache.large.budget - need // 3)
        server.release_memory()
