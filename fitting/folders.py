"""Folders of photos with masks, and which of the photos are held out."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

HELD_OUT_EVERY = 5


@dataclass(frozen=True)
class Picture:
    rgb: np.ndarray
    mask: np.ndarray  # uint8: 255 object, 0 background and 128 undecided
    is_cut_out: bool = False  # it has no background of its own

    @classmethod
    def read(cls, path: Path, *, highest_class: bool = False) -> Picture:
        """The mask is in `masks/`, or is the classes above 0 in `classes/`, or the transparency, or empty."""
        with Image.open(path) as image:
            rgba = np.asarray(image.convert("RGBA"))
        rgb, alpha = rgba[..., :3].copy(), rgba[..., 3]
        if (mask := beside(path, "masks")) is not None:
            return cls(rgb, mask)
        if (classes := beside(path, "classes")) is not None:
            return cls(rgb, (classes >= max(classes.max() * highest_class, 1)) * np.uint8(255))
        return cls(rgb, 0 * alpha) if alpha.all() else cls(rgb, (alpha > 127) * np.uint8(255), True)


def beside(photo: Path, part: str) -> np.ndarray | None:
    """A photo's gray picture in another part of its folder."""
    path = photo.parents[1] / part / f"{photo.stem}.png"
    if not path.exists():
        return None
    with Image.open(path) as image:
        return np.asarray(image.convert("L"))


def subject_of(path: Path) -> str:
    """The person in a name such as 1_P_hgr1_id03_2. Any other photo is a subject of its own."""
    match = re.search(r"[^_]+_id\d+", path.stem)
    return match[0] if match else path.stem


def split(folder: Path) -> tuple[list[Path], list[Path]]:
    """The photos to fit on, and the held-out ones: those with people's strokes, or every fifth subject."""
    photos = sorted((folder / "images").iterdir())
    held_out = {path.stem for path in folder.glob("strokes/*")}
    held_out = held_out or set(sorted(set(map(subject_of, photos)))[2::HELD_OUT_EVERY])
    return [p for p in photos if subject_of(p) not in held_out], [
        p for p in photos if subject_of(p) in held_out
    ]
