"""Why a file cannot be read, in the user's words."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, TiffImagePlugin

from segcore.checks import InputError
from segcore.photo import MAX_PIXELS

DAMAGED = "This file is cut short or damaged. Copy or export it again."
RAW = "This is a camera RAW file, which has no finished colors yet. Export it as JPEG or TIFF."


@contextmanager
def decoding() -> Iterator[None]:
    """Around calls into a decoder, and nothing else, so that a fault of ours is not blamed on the file."""
    try:
        # Pillow warns from 89 megapixels on; the limit that counts is ours.
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError as error:
        limit = MAX_PIXELS // 10**6
        raise InputError(
            f"This image is over the limit of {limit} megapixels. Save a smaller copy."
        ) from error
    except MemoryError:
        raise
    except Exception as error:  # each decoder has its own exceptions
        raise InputError(DAMAGED) from error


def unidentified(start: bytes) -> InputError:
    """Pillow has given up on a file; its first few bytes choose the advice."""
    if start.startswith(b"%PDF"):
        return InputError("This is a PDF, not a photo. Export the page as PNG or JPEG.")
    if start.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return InputError(
            "This TIFF is cut short, or of a kind that cannot be read. Export it as RGB or gray."
        )
    if start.startswith((b"\xff\xd8", b"\x89PNG", b"GIF8", b"RIFF")) or start.startswith(b"ftyp", 4):
        return InputError(
            "This file is cut short or damaged, or it is a video. Copy or export the photo again."
        )
    return InputError(
        "This file is not an image that can be read. Use JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or GIF."
    )
