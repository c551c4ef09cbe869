"""From a file to a `Photo`: upright, 8 bits a channel, sRGB."""

import hashlib
from typing import BinaryIO

import numpy as np
from PIL import Image, TiffImagePlugin

from segcore.checks import InputError
from segcore.colors import recolor
from segcore.io.memory import free_memory
from segcore.io.reading import errors, profiles, upright
from segcore.io.reading.depth import EightBit
from segcore.io.reading.header import Decoded, Header, Samples, Source, opened
from segcore.io.reading.pictures import open_picture
from segcore.io.reading.tags import Space
from segcore.io.reading.tiff import open_tiff
from segcore.photo import Photo, Stored, adopt, check_size, require_visible

SURELY_FITS = 1 << 24  # bytes; below this, asking the host would take as long as decoding
_RAW_MARKS = ((8, b"CR\x02"), (4, b"ftypcrx"), (0, b"FUJIFILM"), (0, b"IIRO"), (0, b"IIRS"), (0, b"IIU\0"))


def read_photo(source: Source) -> Photo:
    """Read an image from a path, bytes or an open file. Raises `InputError` with the cause if it cannot."""
    with opened(source) as file:
        header = _open(file)
        need = header.peak_bytes
        if need > SURELY_FITS and need > (room := free_memory()):
            raise _too_large(
                header, f"about {need / 2**20:,.0f} MB, and only {room / 2**20:,.0f} MB are free"
            )
        try:
            return require_visible(_to_photo(header.decode()))
        except MemoryError as error:
            raise _too_large(header, "more than is free") from error


def memory_to_read(source: Source) -> int:
    """The bytes that `read_photo` will need at its peak, told from the header alone."""
    with opened(source) as file:
        return _open(file).peak_bytes


def file_digest(source: Source) -> str:
    """What identifies a photo: the SHA-256 of its file, which no decoder's version can change."""
    with opened(source) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def _open(file: BinaryIO) -> Header:
    start = file.read(16)
    if any(start.startswith(mark, offset) for offset, mark in _RAW_MARKS):
        raise InputError(errors.RAW)
    header = (open_tiff if start.startswith(tuple(TiffImagePlugin.PREFIXES)) else open_picture)(file)
    check_size(*header.shape)
    if 0 in header.shape:
        raise InputError(errors.DAMAGED)
    return header


def _too_large(header: Header, need: str) -> InputError:
    return InputError(
        f"This {header.shape[0] * header.shape[1] / 1e6:.0f}-megapixel photo does not fit in this computer's "
        f"memory: it needs {need}. Use a smaller copy."
    )


def _to_photo(decoded: Decoded) -> Photo:
    pixels, colors, notes = decoded.pixels, decoded.colors, decoded.notes
    image: Image.Image | EightBit
    if isinstance(pixels, Samples):
        image = EightBit(pixels, colors if isinstance(colors, Space) else None)
        notes, colors = notes + image.notes, None if isinstance(colors, Space) else colors
    else:
        image = pixels
    convert, color_notes = profiles.converter(image, colors)
    by_color = convert is not profiles.as_is and image.mode in ("RGB", "RGBA")
    rgb, alpha = upright.upright_arrays(image, profiles.as_is if by_color else convert, decoded.orientation)
    stored, table = _stored(decoded, alpha), None
    if by_color:
        if isinstance(image, Image.Image):
            image.im = Image.core.new(image.mode, (0, 0))  # frees it; `close` would close the file too
        table = recolor(rgb, lambda distinct: np.asarray(convert(Image.fromarray(distinct[None])))[0])
    photo = adopt(rgb, None if alpha is None else alpha > 0, (*notes, *color_notes))
    if table is not None and photo.opaque:
        photo.table = table
    photo.stored = stored
    return photo


def _stored(decoded: Decoded, alpha: np.ndarray | None) -> Stored:
    pixels, values, is_palette = decoded.pixels, None, False
    if isinstance(pixels, Samples):
        values = pixels.values[..., 0] if pixels.mode == "L" else None
    elif pixels.mode in ("L", "P") and pixels.format not in ("JPEG", "MPO"):
        values, is_palette = np.asarray(pixels), pixels.mode == "P"
    values = None if values is None else upright.turned(values, decoded.orientation)
    return Stored(values, is_palette, None if alpha is None or alpha.min() == 255 else alpha)
