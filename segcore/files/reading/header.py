"""Open a file as far as its header, and refuse what cannot or should not be decoded."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, BinaryIO

import pillow_heif
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from segcore import checks
from segcore.checks import InputError
from segcore.files.reading.depth import is_deep_color, raw_mode
from segcore.photo import MAX_PIXELS, check_size

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

MAX_FILE_BYTES = 100 * 2**20
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF")

_RAW = "This is a camera RAW file, which has no finished colors yet. Export it as JPEG or TIFF."
_RAW_MARKS = ((8, b"CR\x02"), (4, b"ftypcrx"), (0, b"FUJIFILM"), (0, b"IIRO"), (0, b"IIRS"), (0, b"IIU\0"))
_MOSAIC_OR_LINEAR_RAW = (32803, 34892)  # TIFF photometric interpretations

# Peak bytes per pixel while reading, rounded up from measurements.
_PEAK_BYTES = {
    "JPEG": 7.5,
    "MPO": 7.5,
    "PNG": 9,
    "GIF": 9,
    "BMP": 9,
    "TIFF": 12,
    "HEIF": 10,
    "AVIF": 12,
    "WEBP": 18,
}

pillow_heif.register_heif_opener()


@contextmanager
def opened(source: Source) -> Iterator[BinaryIO]:
    """The source as a file at its start, which need not fit in memory."""
    with ExitStack() as closing:
        if isinstance(source, bytes | bytearray | memoryview):
            file: Any = io.BytesIO(source)
        elif isinstance(source, io.BufferedIOBase | io.RawIOBase) and source.seekable():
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


def open_image(file: BinaryIO) -> Image.Image:
    """The image with its header read and checked, and no pixel decoded yet."""
    file.seek(0)
    data = file.read(32)
    if any(data.startswith(mark, offset) for offset, mark in _RAW_MARKS):
        raise InputError(_RAW)
    try:
        # Pillow warns from 89 megapixels on; the limit that counts is ours.
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError as error:
        limit = MAX_PIXELS // 10**6
        raise InputError(
            f"This image is over the limit of {limit} megapixels. Save a smaller copy."
        ) from error
    except Image.UnidentifiedImageError as error:
        raise InputError(_why_unreadable(data)) from error
    except Exception as error:  # each decoder has its own exceptions
        raise damaged(error) from error
    if isinstance(image, TiffImagePlugin.TiffImageFile) and _is_raw(image.tag_v2):
        raise InputError(_RAW)
    check_size(image.height, image.width)
    return image


def peak_bytes(image: Image.Image) -> int:
    """The memory that decoding this opened image and counting its colors will take."""
    per_pixel = _PEAK_BYTES[image.format or ""] + (4 if image.info.get("progressive") else 0)
    if is_deep_color(raw_mode(image)):  # it may be decoded twice
        per_pixel += 10
    pixels = image.width * image.height
    return int(max(pixels * per_pixel, pixels * 3 + min(pixels * 8, 2**27)))  # the counters come afterwards


def damaged(error: Exception) -> InputError:
    reason = str(error).strip() or type(error).__name__
    return InputError(f"This file is cut short or damaged ({reason}). Copy or export it again.")


def check_file_size(size: int) -> None:
    if size == 0:
        raise InputError("This file is empty. Copy or export the photo again.")
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"This file is {size / 2**20:,.1f} MB, over the limit of {MAX_FILE_BYTES // 2**20} MB. "
            "Save it as JPEG, or make it smaller."
        )


def _is_raw(tags: TiffImagePlugin.ImageFileDirectory_v2) -> bool:
    """Most RAW files are TIFFs whose first page is a thumbnail, which Pillow would open without a word."""
    hides_main_image = Tag.SubIFDs in tags and tags.get(Tag.NewSubfileType, 0) & 1
    return bool(
        Tag.DNGVersion in tags
        or hides_main_image
        or tags.get(Tag.PhotometricInterpretation) in _MOSAIC_OR_LINEAR_RAW
    )


def _why_unreadable(data: bytes) -> str:
    """Pillow has given up on these bytes; their first few choose the advice."""
    if data.startswith(b"%PDF"):
        return "This is a PDF, not a photo. Export the page as PNG or JPEG."
    if data.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return (
            "This TIFF is cut short, a camera RAW, or of a kind that cannot be read, such as floating-point "
            "color. Export it as PNG, or as an 8- or 16-bit TIFF."
        )
    if data.startswith((b"\xff\xd8", b"\x89PNG", b"GIF8", b"RIFF")) or data.startswith(b"ftyp", 4):
        return "This file is cut short or damaged, or it is a video. Copy or export the photo again."
    return "This file is not an image that can be read. Use JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or GIF."
