"""A photo's file with no location or other metadata, and the very same pixels.

Only what is known to be needed for the pixels is kept, and nothing is compressed again.
"""

import io
import re
import zlib

from PIL import ExifTags, Image

from segcore.io.reading import containers

# By marker, how a JPEG's application segments start if they tell its colors.
_JPEG_COLORS = {0xE0: b"JFIF\0", 0xE2: b"ICC_PROFILE\0", 0xEE: b"Adobe"}
_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")  # one that has a segment, or the end
_PNG_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP"}


def stripped(data: bytes) -> bytes | None:
    """For a file that `read_photo` reads. None if it is no JPEG, PNG, HEIC or AVIF, or a rare kind of one."""
    if data.startswith(b"\xff\xd8"):
        return _jpeg(data)
    if data.startswith(b"\x89PNG"):
        return _png(data)
    if data[4:8] == b"ftyp" and b"R03" not in _needed_exif(data):  # these say which way is up by themselves
        return containers.heif_pictures_only(data)
    return None


def _needed_exif(data: bytes) -> bytes:
    """Which way is up, and the mark of Adobe RGB."""
    try:
        old, new = Image.open(io.BytesIO(data)).getexif(), Image.Exif()
        if (turn := old.get(ExifTags.Base.Orientation)) in range(2, 9) and isinstance(turn, int):
            new[ExifTags.Base.Orientation] = turn
        has_mark = ExifTags.IFD.Interop in old.get_ifd(ExifTags.IFD.Exif)
        if has_mark and old.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03":
            new[ExifTags.IFD.Exif] = {ExifTags.IFD.Interop: {ExifTags.Interop.InteropIndex: "R03"}}
    except Exception:  # reading passes over damaged EXIF too
        return b""
    return new.tobytes() if new else b""


def _jpeg(data: bytes) -> bytes | None:
    """It ends with the first picture, since phones append others, and videos, with tags of their own."""
    exif = _needed_exif(data)
    parts, at, in_scan = (
        [b"\xff\xd8", b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif if exif else b""],
        2,
        False,
    )
    while found := _JPEG_MARKER.search(data, at):
        start, marker = found.start(), data[found.end() - 1]
        parts.append(data[at:start] if in_scan else b"")
        if marker == 0xD9:
            return b"".join([*parts, b"\xff\xd9"])
        at, in_scan = start + 2 + int.from_bytes(data[start + 2 : start + 4]), marker == 0xDA
        if marker < 0xE0 or (marker in _JPEG_COLORS and data.startswith(_JPEG_COLORS[marker], start + 4)):
            parts.append(data[start:at])
    return None


def _png(data: bytes) -> bytes:
    def chunk(kind: bytes, content: bytes) -> bytes:
        return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)

    parts, at = [data[:8]], 8
    while (kind := data[at + 4 : at + 8]) not in (b"", b"IEND"):
        start, at = at, at + 12 + int.from_bytes(data[at : at + 4])
        if kind in _PNG_CHUNKS:
            parts.append(data[start:at])
    if re.search(rb"eXIf|Raw profile type exif|XML:com\.adobe\.xmp", data) and (exif := _needed_exif(data)):
        parts.insert(2, chunk(b"eXIf", exif.removeprefix(b"Exif\0\0")))
    return b"".join([*parts, chunk(b"IEND", b"")])
