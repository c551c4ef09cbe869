"""From a file to a `Photo`: upright, 8 bits a channel, sRGB."""

import hashlib
import warnings
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image

from segcore.checks import InputError
from segcore.colors import recolor
from segcore.files.reading import depth, header, profiles
from segcore.files.reading.header import Source
from segcore.memory import free_memory
from segcore.photo import Photo, adopt, require_visible
from segcore.threads import in_bands, kernel, slices

SURELY_FITS = 1 << 24  # bytes; below this, asking the host would take as long as decoding
STRIP_PIXELS = 1 << 17  # a strip stays in the processor's cache while it is converted and turned

# For each EXIF orientation, the view of an upright array that is laid out like the stored pixels:
# the step along rows, the step along columns, and whether the two are then swapped.
_AS_STORED = {
    2: (1, -1, False),
    3: (-1, -1, False),
    4: (-1, 1, False),
    5: (1, 1, True),
    6: (1, -1, True),
    7: (-1, -1, True),
    8: (-1, 1, True),
}


def read_photo(source: Source) -> Photo:
    """Read an image from a path, bytes or an open file. Raises `InputError` with the cause if it cannot."""
    with header.opened(source) as file:
        image = header.open_image(file)
        need = header.peak_bytes(image)
        if need > SURELY_FITS and need > (room := free_memory()):
            raise _too_large(image, f"about {need / 2**20:,.0f} MB, and only {room / 2**20:,.0f} MB are free")
        try:
            return require_visible(_decode(image, file))
        except InputError:
            raise
        except MemoryError as error:
            raise _too_large(image, "more than is free") from error
        except Exception as error:  # each decoder has its own exceptions
            raise header.damaged(error) from error


def memory_to_read(source: Source) -> int:
    """The bytes that `read_photo` will need at its peak, told from the header alone."""
    with header.opened(source) as file:
        return header.peak_bytes(header.open_image(file))


def file_digest(source: Source) -> str:
    """What identifies a photo: the SHA-256 of its file, which no decoder's version can change."""
    with header.opened(source) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def _too_large(image: Image.Image, need: str) -> InputError:
    return InputError(
        f"This {image.width * image.height / 1e6:.0f}-megapixel photo does not fit in this computer's "
        f"memory: it needs {need}. Use a smaller copy."
    )


def _decode(image: Image.Image, file: BinaryIO) -> Photo:
    notes = []
    # A phone JPEG's further frames are depth or gain maps, which nobody sees as frames.
    if image.format != "MPO" and getattr(image, "is_animated", False):
        notes.append("This file has several frames or pages; the first frame is used.")
    packing = depth.raw_mode(image)
    if image.format == "TIFF":  # its decoder repeats the size warning
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image.load()
    image.load()
    orientation, interoperability = _camera_tags(image)
    profile = profiles.declared_profile(image, interoperability)
    image, depth_notes = depth.to_eight_bits(image, packing, lambda: header.open_image(file))
    convert, color_notes = profiles.converter(image.mode, profile)
    layout = _AS_STORED.get(orientation, (1, 1, False))
    if convert is profiles.as_is or image.mode not in ("RGB", "RGBA"):
        rgb, visible = _upright_arrays(image, convert, layout)
    else:
        rgb, visible = _upright_arrays(image, profiles.as_is, layout)
        image.im = Image.core.new(image.mode, (0, 0))  # frees it; `close` would close the file too
        recolor(rgb, lambda colors: np.asarray(convert(Image.fromarray(colors[None])))[0])
    return adopt(rgb, visible, (*notes, *depth_notes, *color_notes))


def _camera_tags(image: Image.Image) -> tuple[Any, Any]:
    """The orientation and the interoperability index, read after loading: a TIFF is turned as it loads."""
    orientation = index = None
    with suppress(Exception):  # damaged EXIF must not cost the photo
        exif = image.getexif()
        orientation = exif.get(ExifTags.Base.Orientation)
        index = exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex)
    return orientation, index


def _upright_arrays(
    image: Image.Image, convert: profiles.Convert, layout: tuple[int, int, bool]
) -> tuple[np.ndarray, np.ndarray | None]:
    """Convert and turn a strip at a time, so that only the decoded image and the result are ever whole."""
    row_step, column_step, swapped = layout
    width, height = image.size
    shape = (width, height) if swapped else (height, width)
    rgb = np.empty((*shape, 3), np.uint8)
    visible = np.empty(shape, bool) if image.has_transparency_data else None

    def as_stored(upright: np.ndarray) -> np.ndarray:
        flipped = upright[::row_step, ::column_step]
        return flipped.swapaxes(0, 1) if swapped else flipped

    # Where each stored row starts in the upright pixels, and how far apart its pixels lie there.
    down, across = (stride // 3 for stride in as_stored(rgb).strides[:2])
    origin = max(0, -down) * (height - 1) + max(0, -across) * (width - 1)

    def copy_band(band: slice) -> None:
        words = np.empty((min(max(1, STRIP_PIXELS // width), height), width), "<u4")
        window = Image.frombuffer("RGBA", words.shape[::-1], words, "raw", "RGBA", 0, 1)
        for rows in slices(band.stop - band.start, len(words)):
            top, bottom = band.start + rows.start, band.start + rows.stop
            strip, offset = image, top
            if convert is not profiles.as_is or image.mode != "RGB" or visible is not None:
                strip, offset = image.crop((0, top, width, bottom)), 0
                if visible is not None:
                    strip = strip.convert("RGBA")
                    as_stored(visible)[top:bottom] = np.asarray(strip.getchannel("A")) > 0
                strip = convert(strip)
            # Pillow keeps RGB in four bytes too. Its core paste is one copy, where `np.asarray` makes three.
            window.im.paste(strip.im, (0, -offset, width, strip.height - offset))
            _place(words[: bottom - top], rgb.reshape(-1), origin + top * down, down, across)

    in_bands(copy_band, height, width)
    return rgb, visible


@kernel
def _place(pixels: np.ndarray, rgb: np.ndarray, origin: int, down: int, across: int) -> None:
    """Unpack (rows, w) of RGBX words into flat RGB, writing in the order of the destination."""
    rows, width = pixels.shape
    if across == 1:
        for y in range(rows):
            line, out = pixels[y], rgb[3 * (origin + y * down) :]
            for x in range(width):
                out[3 * x], out[3 * x + 1], out[3 * x + 2] = line[x], line[x] >> 8, line[x] >> 16
        return
    for first in range(0, width, 16):
        for y in range(rows):
            for x in range(first, min(first + 16, width)):
                at, word = 3 * (origin + y * down + x * across), pixels[y, x]
                rgb[np.uint64(at)], rgb[np.uint64(at + 1)] = word, word >> 8
                rgb[np.uint64(at + 2)] = word >> 16
