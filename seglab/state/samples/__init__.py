"""The built-in photos. CREDITS.md gives their sources."""

from functools import cache
from pathlib import Path

from segcore import Marks, Patch, file_digest
from seglab.state.photos import Source

# Each one's title, and its opening patches as (top, left, bottom, right). Saved work knows a sample by
# its digest, so none may be changed or removed.
SAMPLES: dict[str, tuple[str, list[tuple[int, int, int, int]]]] = {
    "astronaut": ("Astronaut", [(347, 81, 371, 105)]),
    "sunflower": ("Sunflower", [(138, 335, 174, 371), (330, 150, 360, 175)]),
    "cocktail": ("Cocktail", [(290, 235, 330, 280), (230, 240, 260, 275)]),
    "parrot": ("Parrot", [(215, 300, 250, 350), (250, 255, 275, 285)]),
    "pencils": ("Pencils", [(195, 33, 220, 58)]),
    "coffee": ("Coffee", [(217, 142, 277, 184)]),
    "hand_on_teal": ("Hand on teal", [(300, 165, 385, 235), (400, 60, 460, 120)]),
    "hands_outdoors": ("Hands outdoors", [(150, 10, 390, 60)]),
    "hand_over_wood": ("Hand over wood", [(1293, 517, 1431, 708), (1197, 412, 1315, 566)]),
    "hand_second": ("Pale hand", [(37, 178, 69, 236), (327, 205, 376, 253)]),
    "hand_gray": ("Hand on gray (small)", [(11, 100, 31, 115)]),
    "hand_beige": ("Hand on beige (small)", [(110, 80, 175, 125)]),
}


@cache
def sample(name: str) -> Source:
    path = Path(__file__).with_name(f"{name}.jpg")
    return Source(file_digest(path), path.name, path, SAMPLES[name][0])


@cache
def by_digest() -> dict[str, Source]:
    return {source.digest: source for source in map(sample, SAMPLES)}


def opening_marks(digest: str) -> Marks:
    """The marks of a photo that the user has not touched."""
    boxes = [box for name, (_, own) in SAMPLES.items() if sample(name).digest == digest for box in own]
    return Marks(tuple(Patch.box(*box) for box in boxes))
