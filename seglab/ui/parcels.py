"""Large values for frontend/parcels.js. They travel in pieces, and a piece that the tab has is left out."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Collection, Iterator, Mapping

import numpy as np

USUAL_PIECE = 4096  # characters


def packed(values: Mapping[str, object], held: Collection[str]) -> dict[str, object]:
    """For a component's data: the stamps of each value's pieces, and the pieces that are not `held`."""
    parcels: dict[str, list[str]] = {}
    new = {}
    for name, value in values.items():
        for piece in _pieces(json.dumps(value, separators=(",", ":"))):
            stamp = base64.b64encode(hashlib.sha256(piece.encode()).digest()[:9]).decode()
            parcels.setdefault(name, []).append(stamp)
            if stamp not in held:
                new[stamp] = piece
    return {"parcels": parcels, "pieces": new}


def _pieces(text: str) -> Iterator[str]:
    """The content says where to cut, and not the position, so a change leaves the other pieces alone."""
    start = last = 0
    for comma in re.finditer(r'[]}"],', text):
        part, last = text[last : comma.end()], comma.end()
        if zlib.crc32(part.encode()) % USUAL_PIECE < len(part):
            yield text[start:last]
            start = last
    yield text[start:]


def deflated(numbers: np.ndarray) -> str:
    return base64.b64encode(zlib.compress(numbers.tobytes(), 4)).decode()
