"""Get at a file, and describe what is in it before any pixel is decoded."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, BinaryIO

import numpy as np
from PIL import Image

from segcore import checks
from segcore.checks import InputError
from segcore.io.reading.tags import Space

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

MAX_FILE_BYTES = 100 * 2**20
SEVERAL_FRAMES = "This file has several frames or pages; the first frame is used."


@dataclass(frozen=True, eq=False)
class Samples:
    """Pixels as a file stores them: (h, w, channels) numbers of any type, and alpha of the same type."""

    values: np.ndarray
    mode: str  # "L", "RGB" or "CMYK"
    white: float  # the value of full brightness
    alpha: np.ndarray | None = None
    premultiplied: bool = False
    inverted: bool = False  # 0 is white
    mixing: np.ndarray | None = None  # (channels, 3): the color in which each channel of a stack is shown


@dataclass
class Decoded:
    pixels: Image.Image | Samples  # a Pillow image has at most 8 bits a sample
    colors: bytes | Space | None  # an ICC profile, or what the file's tags say
    orientation: Any = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Header:
    shape: tuple[int, int]
    bytes_per_pixel: float  # at the peak of reading, rounded up from measurements
    decode: Callable[[], Decoded]

    @property
    def peak_bytes(self) -> int:
        """The colors are counted after the decoder's copy has gone."""
        pixels = self.shape[0] * self.shape[1]
        return int(max(pixels * self.bytes_per_pixel, pixels * 3 + min(pixels * 8, 2**27)))


@contextmanager
def opened(source: Source) -> Iterator[BinaryIO]:
    """The source as a file at its start, which need not fit in memory."""
    with ExitStack() as closing:
        if isinstance(source, bytes | bytearray | memoryview):
            file: Any = io.BytesIO(source)
        elif _is_binary_file(source):
            file = source
        elif isinstance(source, str | os.PathLike):
            try:
                file = closing.enter_context(open(source, "rb"))
            except OSError as error:
                path = os.fspath(source)
                raise InputError(f"Cannot open {path!r}: {error.strerror}. Check the path.") from error
        else:
            raise InputError(f"source must be a path, bytes or a binary file, got {checks.describe(source)}.")
        check_file_size(file.seek(0, os.SEEK_END))
        file.seek(0)
        yield file


def _is_binary_file(source: Any) -> bool:
    """By what it does, since a temporary file is of no class in `io`."""
    try:
        return bool(source.seekable() and source.read(0) == b"")
    except AttributeError, OSError, ValueError:  # no file, or one that is write-only or closed
        return False


def check_file_size(size: int) -> None:
    if size == 0:
        raise InputError("This file is empty. Copy or export the photo again.")
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"This file is {size / 2**20:,.1f} MB, over the limit of {MAX_FILE_BYTES // 2**20} MB. "
            "Save it as JPEG, or make it smaller."
        )
