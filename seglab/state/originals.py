"""A visitor's photo: the file that their browser keeps, and the decoded forms that the server may drop."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image

import segcore
from segcore import InputError
from segcore.io.export import photo_png
from segcore.io.memory import free_memory
from segcore.kmeans.suggestion import SEEN_SIDE, SkinSample
from segcore.photo import Stored, adopt, average_down, under_centers
from segcore.threads import frozen
from seglab.runtime import cache, compiler, failures, heap, queues, status
from seglab.runtime.files import Upload, previews, store
from seglab.runtime.visits import current_task

PREVIEW_SIDE = SEEN_SIDE  # so that a preview suggests the same skin clusters as its photo


@dataclass(frozen=True, eq=False)
class Preview:
    """All that the screen needs of a photo, at the cost of a thumbnail."""

    shape: tuple[int, int]  # of the full-size photo
    notes: tuple[str, ...]
    table: segcore.ColorTable  # of the full-size photo, so that every share is exact
    photo: segcore.Photo  # true pixels, so that its masks are samples of the full-size ones
    picture: bytes  # a smooth JPEG of the same size
    middle: tuple[int, int]  # the row and column of a visible pixel near the middle

    def arrays(self) -> dict[str, Any]:
        small = {"rgb": self.photo.rgb, "visible": self.photo.visible}
        rest = {"shape": self.shape, "notes": np.array(self.notes, str), "middle": self.middle}
        return vars(self.table) | small | rest | {"picture": np.frombuffer(self.picture, np.uint8)}

    @classmethod
    def of_arrays(cls, **arrays: np.ndarray) -> Preview:
        shape, notes, middle = (tuple(arrays[name].tolist()) for name in ("shape", "notes", "middle"))
        table, photo = (
            segcore.ColorTable(frozen(arrays["colors"]), frozen(arrays["counts"])),
            adopt(arrays["rgb"], arrays["visible"]),
        )
        _ = photo.table
        return cls(shape, notes, table, photo, arrays["picture"].tobytes(), middle)

    def sampled_color(self, row: int, column: int) -> np.ndarray | None:
        """The color of a visible full-size pixel, if it is one of `photo`'s."""
        rows, columns = map(under_centers, self.photo.shape, self.shape, strict=True)
        cell = np.ix_(rows == row, columns == column)
        return self.photo.rgb[cell][0, 0] if self.photo.visible[cell].any() else None

    def pixel_of(self, row: int, column: int) -> tuple[int, int]:
        """Where a pixel of `photo` is in the full-size photo."""
        rows, columns = map(under_centers, self.photo.shape, self.shape, strict=True)
        return int(rows[row]), int(columns[column])


@dataclass(frozen=True)
class Original:
    """A photo of a work. Its `file` is a sample's path, the id of an upload, or None if it is missing."""

    digest: str  # by which the work knows it
    name: str
    file: Path | str | None = None
    content: str = ""  # the digest of `file`, as the browser has it
    title: str = ""  # only a sample has one

    @classmethod
    def arriving(cls, name: str, file: str) -> Original:
        """An upload whose content is not known yet."""
        digest = store.digest(file) or fetch(file).digest
        return cls(digest, name, file, digest)

    @property
    def label(self) -> str:
        return self.title or self.name

    def file_name(self, ending: str) -> str:
        return f"{segcore.safe_stem(self.name)}_{ending}"

    @property
    def key(self) -> str:
        """The file's digest, for a cache. Saved work shows it to anyone, so the visitor must have sent it."""
        if not (isinstance(self.file, str) and self.content and store.digest(self.file) == self.content):
            self.open().close()
        return self.content

    def open(self) -> IO[bytes]:
        """The very bytes that `key` stands for. After an eviction, others may come under the same id."""
        if self.file is None:
            raise InputError(f"{self.label} is missing. Upload it to go on; its marks are kept.")
        if isinstance(self.file, Path):
            return self.file.open("rb")
        if (upload := fetch(self.file, f"{self.label}: ")).digest != self.content:
            raise InputError(f"{self.label} has changed on this device. Upload it again.")
        return upload.file.open()

    @property
    def preview(self) -> Preview:
        return _kept(f"preview {self.key}", self._make_preview, Preview.arrays, Preview.of_arrays)

    @property
    def skin_sample(self) -> SkinSample:
        def find() -> SkinSample:
            photo = self.preview.photo
            with queues.skin_work.turn():
                return SkinSample.of(photo)

        return _kept(f"skin {self.key}", find, vars, SkinSample)

    def png(self, part: tuple[slice, slice] = np.s_[:, :]) -> bytes:
        with self.full_size("Making the photo's file", bytes_per_pixel=8) as photo:
            return photo_png(adopt(photo.rgb[part], photo.visible[part]))

    @contextmanager
    def full_size(self, doing: str, bytes_per_pixel: int = 2) -> Iterator[segcore.Photo]:
        """Take a turn with the full-size photo. Keep no reference to it after the block."""
        with self._decoded_in_turn() as photo, status.working(doing):
            _require_room(photo.visible.size * bytes_per_pixel)
            yield photo

    @contextmanager
    def briefly(self) -> Iterator[segcore.Photo]:
        """The full-size photo for a few milliseconds' work, with no waiting if it is at hand."""
        if photo := cache.find(("photo", self.key)):
            yield photo
        else:
            with self._decoded_in_turn() as photo:
                yield photo

    @contextmanager
    def _decoded_in_turn(self) -> Iterator[segcore.Photo]:
        # The file first: a slow upload must not hold the turn.
        with self.open() as file, queues.pixel_work.turn():
            yield cache.remember(("photo", self.content), lambda: self._decode(file))

    def _decode(self, file: IO[bytes]) -> segcore.Photo:
        with status.working("Reading the photo"):
            if (need := segcore.memory_to_read(file)) > 4 * cache.LARGE_FROM and free_memory() < heap.AMPLE:
                compiler.rehearse()
            make_room(need)
            photo = segcore.read_photo(file)
            photo.stored = Stored()  # only a reference mask needs it
            is_counted = previews.has(f"preview {self.content}")
            photo.table = (self.preview if is_counted else photo).table  # now, so that the cache weighs it
            return photo

    def _make_preview(self) -> Preview:
        with self.briefly() as photo:
            small, picture = on_screen(photo)
            _ = small.table  # made now, so that the cache weighs it
            return Preview(photo.shape, photo.notes, photo.table, small, picture, _middle(photo))


def _kept[T](
    key: str, make: Callable[[], T], arrays: Callable[[T], dict[str, Any]], load: Callable[..., T]
) -> T:
    """Cached, and also on disk: a class outgrows the cache, and loading is far quicker than making."""

    def find() -> T:
        if kept := previews.get(key):
            return load(**np.load(kept.file.open(), allow_pickle=False))
        np.savez(file := io.BytesIO(), **arrays(value := make()))
        try:
            previews.put(key, file.getvalue())
        except OSError as error:  # a full disk costs only time
            failures.reported(error, "A preview was not kept")
        return value

    return cache.remember(key, find)


def _middle(photo: segcore.Photo) -> tuple[int, int]:
    def nearest(visible: Any) -> int:
        places = np.flatnonzero(visible)
        return int(places[abs(places - len(visible) // 2).argmin()])

    row = nearest(photo.visible[:, 0] if photo.opaque else photo.visible.any(axis=1))
    return row, nearest(photo.visible[row])


def fetch(file: str, prefix: str = "") -> Upload:
    """A file of the current visitor's, from their browser if the server does not have it."""
    if upload := store.get(file):
        return upload
    task = current_task()
    assert task is not None
    with task.visit.wanting(file):
        while not (upload := store.get(file, patience=0.2)):
            task.check()
            if file in task.visit.lost:
                raise InputError(prefix + task.visit.lost[file])
    return upload


def read_labels(file: IO[bytes]) -> segcore.Labels:
    """A reference's. The caller has the turn for full-size work."""
    make_room(segcore.memory_to_read(file))
    return segcore.find_labels(segcore.read_photo(file))


def make_room(need: int) -> None:
    """Drop cached photos before another is decoded, not after, which would raise the peak."""
    if need > cache.LARGE_FROM:
        cache.large.shrink_to(cache.large.budget - need // 3)
        cache.free_up(need, cache.large, cache.small)


def _require_room(need: int) -> None:
    """For work on a photo that is in use, so that dropping it would free nothing."""
    if need > cache.LARGE_FROM and not cache.free_up(need, cache.small):
        raise InputError("This photo is too large for the server to do that. Use a smaller copy.")


def on_screen(photo: segcore.Photo) -> tuple[segcore.Photo, bytes]:
    """True pixels at the preview's size, and a smooth picture, for which two rows in each are enough."""
    small = photo.sampled(PREVIEW_SIDE)
    rows = photo.rgb[:: max(1, photo.shape[0] // (2 * small.shape[0]))]
    return small, jpeg(adopt(average_down(rows, small.shape), small.visible))


def jpeg(photo: segcore.Photo) -> bytes:
    """With a checkerboard where it is transparent."""
    rgb, file = photo.rgb, io.BytesIO()
    if not photo.opaque:
        rows, columns = np.indices(photo.shape, sparse=True)
        board = np.where((rows // 8 + columns // 8) % 2, 204, 240).astype(np.uint8)
        rgb = np.where(photo.visible[..., None], rgb, board[..., None])
    Image.fromarray(rgb).save(file, "JPEG", quality=85)
    return file.getvalue()
