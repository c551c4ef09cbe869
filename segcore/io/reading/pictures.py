"""The formats that Pillow identifies. It decodes them too, unless it would drop bits that matter."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, PngImagePlugin

from segcore.checks import InputError
from segcore.io.reading import containers, errors, tags
from segcore.io.reading.errors import decoding
from segcore.io.reading.header import SEVERAL_FRAMES, Decoded, Header, Samples

_PEAK_BYTES = {
    "JPEG": 7.1,
    "MPO": 7.1,
    "PNG": 9,
    "GIF": 9,
    "BMP": 9,
    "TIFF": 12,
    "HEIF": 8.5,
    "AVIF": 12,
    "WEBP": 18,
}
_FORMATS = [name for name in _PEAK_BYTES if name != "MPO"]
_DEEP_PEAK_BYTES = 16

pillow_heif.register_heif_opener()
# Photoshop's editing history often passes Pillow's limit of 1 MB.
PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY = 64 * 2**20, 128 * 2**20


def open_picture(file: BinaryIO) -> Header:
    image = _identify(file)
    space, deep, profile = None, None, image.info.get("icc_profile")
    if image.format == "PNG":
        chunks = containers.png_chunks(file)
        if len(codes := chunks.get(b"cICP", b"")) == 4:
            space, profile = tags.from_codes(codes[0], codes[1], bool(codes[3])), None
        elif chunks.get(b"iCCP", b"").startswith(b"ITUR_2100_PQ_FULL"):  # the W3C's mark from before cICP
            space = tags.from_codes(9, 16)
        elif b"sRGB" not in chunks:
            space = tags.from_gamma(image.info.get("gamma"), image.info.get("chromaticity"))
        deep = _deep_png if chunks.get(b"IHDR", b"")[8:9] == b"\x10" else None
    elif image.format in ("HEIF", "AVIF"):
        tiles = image.info.get("nclx_profile") or {}
        in_tiles = tiles.get("color_primaries", 1), tiles.get("transfer_characteristics", 13)
        space = tags.from_codes(*containers.heif_codes(file) or in_tiles)
    elif image.format in ("JPEG", "MPO"):
        containers.check_jpeg(file)
    colors = tags.resolve(profile, space)
    if isinstance(colors, tags.Space) and (colors.is_hdr or colors.curve == 1):  # 8 bits would show bands
        deep = deep or {"HEIF": _deep_heif, "AVIF": _deep_avif}.get(image.format or "")
    is_wide_heif = image.format == "HEIF" and (image.mode != "RGB" or image.info.get("bit_depth", 8) > 8)
    more = 3 if image.info.get("progressive") else 1.5 if is_wide_heif else 0
    peak = _DEEP_PEAK_BYTES if deep else _PEAK_BYTES[image.format or ""] + more
    return Header(image.size[::-1], peak, partial(_decode, image, file, colors, deep))


def _identify(file: BinaryIO) -> Image.Image:
    file.seek(0)
    try:
        with decoding():
            return Image.open(file, formats=_FORMATS)
    except InputError as error:
        file.seek(0)
        if isinstance(error.__cause__, Image.UnidentifiedImageError):
            raise errors.unidentified(file.read(16)) from error
        raise


def _decode(
    image: Image.Image, file: BinaryIO, colors: Any, deep: Callable[[BinaryIO], Samples] | None
) -> Decoded:
    tiles = getattr(image, "tile", None)
    packing = str(tiles[0].args) if tiles else ""
    with decoding():
        # A phone JPEG's further frames are depth or gain maps, which nobody sees as frames.
        notes = [SEVERAL_FRAMES] if image.format != "MPO" and getattr(image, "is_animated", False) else []
        if not deep:
            _load(image)
    if packing in ("L;2", "L;4") and (key := image.info.get("transparency")) is not None:
        top = 2 ** int(packing[-1]) - 1  # Pillow scales such levels to 0-255, but not the key
        image.info["transparency"] = (key & top) * 255 // top
    orientation = None
    with suppress(Exception):  # damaged EXIF must not cost the photo
        exif = Image.Image.getexif(image)  # after loading, since a TIFF is turned as it loads
        orientation = exif.get(ExifTags.Base.Orientation)
        if not colors and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03":
            colors = tags.ADOBE_RGB  # the DCF standard's mark
    file.seek(0)
    return Decoded(deep(file) if deep else image, colors, orientation, notes)


def _load(image: Image.Image) -> None:
    if image.mode == "RGB" and image.format in ("JPEG", "MPO", "HEIF"):
        # NumPy asks for huge pages. Getting Pillow's small ones takes a quarter of a JPEG's time.
        memory = np.zeros(image.size, np.uint32)
        image.im = Image.core.map_buffer(memory, image.size, "raw", 0, ("RGB", 0, 1))
    image.load()


def _with_alpha(values: np.ndarray, white: int) -> Samples:
    values = np.atleast_3d(values)
    mode, has_alpha = "RGB" if values.shape[2] > 2 else "L", values.shape[2] % 2 == 0
    return Samples(values[..., : len(mode)], mode, white, values[..., -1] if has_alpha else None)


def _deep_png(file: BinaryIO) -> Samples:
    import imagecodecs

    with decoding():
        values = imagecodecs.png_decode(file.read())
    return _with_alpha(values, 65535)


def _deep_heif(file: BinaryIO) -> Samples:
    with decoding():
        picture = pillow_heif.open_heif(file, convert_hdr_to_8bit=False, hdr_to_16bit=False)
        values = np.asarray(picture)
    return _with_alpha(values, 2 ** picture.info["bit_depth"] - 1)


def _deep_avif(file: BinaryIO) -> Samples:
    import imagecodecs

    data = file.read()
    with decoding():
        values = imagecodecs.avif_decode(data, index=0)
        twelve_bit = data[data.index(b"av1C") + 6] & 0x20  # the flag in the codec's configuration box
    return _with_alpha(values, 255 if values.dtype == np.uint8 else 4095 if twelve_bit else 1023)
