"""Which reference belongs to which photo, by their names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import PureWindowsPath

from segcore.io.export import safe_stem
from segcore.work.tables import FILES

_ENDING = re.compile(r"[ _.-](masks?|labels?|classes|gt|truth|annotation|image)$")


def pair_up(photos: Sequence[str], references: Sequence[str]) -> list[list[int]]:
    """For each photo's name, the references that have its stem, or else that but for an ending like _mask."""
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for index, stem in enumerate(map(_stem, references)):
        exact.setdefault(stem, []).append(index)
        loose.setdefault(_ENDING.sub("", stem), []).append(index)
    # Our own downloads have safe stems, which tell the photo only if no other has the same.
    safe_stems = [safe_stem(name).casefold() for name in photos]
    uses = Counter(safe_stems)

    def paired(stem: str, safe: str) -> list[int]:
        tries = [stem, _ENDING.sub("", stem), *([safe] if uses[safe] == 1 else [])]
        return exact.get(stem) or next(filter(None, map(loose.get, tries)), [])

    return list(map(paired, map(_stem, photos), safe_stems, strict=True))


def is_left_out(name: str) -> bool:
    """What a system leaves in every folder, and our own results."""
    return name.startswith(".") or name.lower() in ("thumbs.db", "desktop.ini", *FILES)


def _stem(name: str) -> str:
    return unicodedata.normalize("NFC", PureWindowsPath(name).stem).casefold()
