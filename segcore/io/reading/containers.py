"""What the decoders pass over in a file: its color tags, and signs that it is cut short."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from segcore.checks import InputError
from segcore.io.reading.errors import DAMAGED

_PICTURE_BOXES = {b"hdlr", b"dinf", b"pitm", b"iinf", b"iref", b"iprp", b"idat", b"iloc", b"grpl"}
_PICTURE_ITEMS = {b"hvc1", b"av01", b"grid", b"iden", b"iovl", b"tmap"}


def png_chunks(file: BinaryIO) -> dict[bytes, bytes]:
    """The start of each chunk before the pixels."""
    chunks = {}
    file.seek(8)
    while len(head := file.read(8)) == 8 and head[4:] != b"IDAT":
        end = file.tell() + int.from_bytes(head[:4]) + 4
        chunks[head[4:]] = file.read(min(80, int.from_bytes(head[:4])))
        file.seek(end)
    return chunks


def check_jpeg(file: BinaryIO) -> None:
    """A broken transfer may leave zeros in place of the rest, which the decoder takes for pixels."""
    file.seek(-min(file.seek(0, io.SEEK_END), 256), io.SEEK_END)
    if not any(file.read()):
        file.seek(0)
        data = file.read()
        if data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):  # the last scan has no end mark
            raise InputError(DAMAGED)


def _boxes(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """The type and content size of each ISO base media box, with the file at that content."""
    start, end = file.tell(), file.seek(0, io.SEEK_END)
    while start + 8 <= end:
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        size = int.from_bytes(file.read(8)) if size == 1 else size or end - start
        if size < file.tell() - start:
            return
        yield kind, min(start + size, end) - file.tell()
        start += size


def _children(content: bytes) -> list[tuple[bytes, bytes]]:
    file = io.BytesIO(content)
    return [(kind, file.read(size)) for kind, size in _boxes(file)]


class _Fields(io.BytesIO):
    """A box that starts with a version and flags (ISO/IEC 14496-12)."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.version, self.flags = self.number(1), self.number(3)

    def number(self, size: int) -> int:
        if len(data := self.read(size)) < size:
            raise InputError(DAMAGED)
        return int.from_bytes(data)


def heif_codes(file: BinaryIO) -> tuple[int, int] | None:
    """The primaries and transfer codes of a HEIC's or AVIF's main image. Also refuses one that is cut short.

    libheif would fill the missing tiles with green.
    """
    file.seek(0)
    meta = dict(_children(next((file.read(size)[4:] for kind, size in _boxes(file) if kind == b"meta"), b"")))
    if b"iloc" in meta:
        _check_extents(_Fields(meta[b"iloc"]), file)
    boxes = dict(_children(meta.get(b"iprp", b"")))
    if b"pitm" not in meta or b"ipma" not in boxes:
        return None
    primary, links = int.from_bytes(meta[b"pitm"][4:]), _Fields(boxes[b"ipma"])
    properties, width = dict(enumerate(_children(boxes.get(b"ipco", b"")), 1)), 1 + links.flags % 2
    for _ in range(links.number(4)):
        item = links.number(4 if links.version else 2)
        for index in [links.number(width) % 2 ** (8 * width - 1) for _ in range(links.number(1))]:
            kind, content = properties.get(index, (b"", b""))
            if item == primary and kind == b"colr" and content.startswith(b"nclx"):
                return int.from_bytes(content[4:6]), int.from_bytes(content[6:8])
    return None


def _extents(places: _Fields) -> Iterator[tuple[int, bool, int, int]]:
    """Each piece of each item: the item, whether its offsets are the file's own, its start and its end."""
    (offset_size, length_size), (base_size, index_size) = (divmod(places.number(1), 16) for _ in range(2))
    id_size = 4 if places.version == 2 else 2
    for _ in range(places.number(id_size)):
        item = places.number(id_size)
        method = places.number(2) % 16 if places.version else 0
        in_this_file, base = places.number(2) == 0 and method == 0, places.number(base_size)
        for _ in range(min(places.number(2), len(places.getbuffer()))):
            places.number(index_size if places.version else 0)
            start = base + places.number(offset_size)
            yield item, in_this_file, start, start + places.number(length_size)


def _check_extents(places: _Fields, file: BinaryIO) -> None:
    last = max((end for _, in_this_file, _, end in _extents(places) if in_this_file), default=0)
    size = file.seek(0, io.SEEK_END)
    file.seek(max(0, last - 256))
    if last > size or (last and not any(file.read(256))):  # or zeros stand in for the rest
        raise InputError(DAMAGED)


def heif_pictures_only(data: bytes) -> bytes | None:
    """A HEIC or an AVIF with all but its pictures blanked. None if it is laid out in some rare way."""
    file = io.BytesIO(data)
    boxes = [(kind, file.tell(), file.tell() + size) for kind, size in _boxes(file)]
    spans = {kind: slice(start, end) for kind, start, end in boxes}
    meta = dict(_children(data[spans.get(b"meta", slice(0))][4:]))
    if b"moov" in spans or not {b"iinf", b"iloc"} <= meta.keys() <= _PICTURE_BOXES:
        return None
    copy, listing, others = bytearray(data), _Fields(meta[b"iinf"]), set()
    for kind, start, end in boxes:
        if kind not in (b"ftyp", b"meta"):
            copy[start:end] = bytes(end - start)
    listing.number(4 if listing.version else 2)
    for _, entry in _children(listing.read()):
        fields = _Fields(entry)
        item, _ = fields.number(4 if fields.version == 3 else 2), fields.number(2)
        if fields.read(4) not in _PICTURE_ITEMS:
            others.add(item)
            at = data.index(entry, spans[b"meta"].start) + fields.tell()
            copy[at - 4 : at] = b"none"  # a decoder would stumble over blank EXIF
    for item, in_this_file, start, end in _extents(_Fields(meta[b"iloc"])):
        if item in others and not in_this_file:
            return None
        if item not in others and in_this_file:
            copy[start:end] = data[start:end]
    return bytes(copy)
