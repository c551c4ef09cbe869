"""What the decoders pass over in a file: its color tags, and signs that it is cut short."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from segcore.checks import InputError
from segcore.files.reading.errors import DAMAGED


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


def _check_extents(places: _Fields, file: BinaryIO) -> None:
    size, last = file.seek(0, io.SEEK_END), 0
    (offset_size, length_size), (base_size, index_size) = (divmod(places.number(1), 16) for _ in range(2))
    id_size = 4 if places.version == 2 else 2
    for _ in range(places.number(id_size)):
        places.number(id_size)
        method = places.number(2) % 16 if places.version else 0
        in_this_file, base = places.number(2) == 0 and method == 0, places.number(base_size)
        for _ in range(min(places.number(2), len(places.getbuffer()))):
            places.number(index_size if places.version else 0)
            end = base + places.number(offset_size) + places.number(length_size)
            last = max(last, end * in_this_file)
    file.seek(max(0, last - 256))
    if last > size or (last and not any(file.read(256))):  # or zeros stand in for the rest
        raise InputError(DAMAGED)
