"""The built-in photos. CREDITS.md gives their sources."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from segcore import Marks, Patch, file_digest
from segcore.patches import CLASS_ROLES
from seglab.state.originals import Original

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
    "coffee_leaf": ("Coffee leaf", [(400, 560, 470, 680)]),
    "coins": ("Coins", [(28, 52, 48, 76)]),
    "candies": ("Candies", [(220, 22, 240, 42)]),
}
SUITING = {
    "chromaticity": "astronaut sunflower cocktail parrot pencils coffee hand_over_wood",
    "kmeans": "hand_on_teal hands_outdoors hand_over_wood hand_second hand_gray hand_beige",
    "measure": "coffee_leaf coins candies",
}
# For the Measure page: the job that a sample shows, and the opening patches of each of its classes.
TAUGHT: dict[str, tuple[str, list[list[tuple[int, int, int, int]]]]] = {
    "coffee_leaf": (
        "Disease severity",
        [
            [(60, 60, 160, 260), (860, 1700, 960, 1900)],
            [(330, 560, 420, 720), (640, 1420, 700, 1560), (500, 380, 590, 460)],
            [(385, 1095, 425, 1140), (725, 1265, 770, 1320), (630, 1045, 665, 1085)],
        ],
    ),
    "coins": (
        "Object count",
        [[(10, 170, 50, 235), (45, 5, 65, 30)], [(28, 52, 48, 76), (189, 85, 209, 105)]],
    ),
    "candies": (
        "Object count",
        [
            [(20, 20, 120, 160), (240, 178, 252, 196), (298, 246, 322, 256)],
            [(220, 20, 238, 38), (108, 254, 126, 272), (72, 362, 92, 380), (262, 136, 284, 154)],
        ],
    ),
}


@cache
def sample(name: str) -> Original:
    path = next(Path(__file__).parent.glob(f"{name}.*"))
    return Original(digest := file_digest(path), path.name, path, digest, SAMPLES[name][0])


@cache
def by_digest() -> dict[str, Original]:
    return {original.digest: original for original in map(sample, SAMPLES)}


def _name(digest: str) -> str:
    return next((name for name in SAMPLES if sample(name).digest == digest), "")


def job_of(digest: str) -> str:
    return TAUGHT.get(_name(digest), ("", []))[0]


def opening_marks(digest: str) -> Marks:
    """The marks of a photo that the user has not touched."""
    return _opening_marks(_name(digest))


@cache
def _opening_marks(name: str) -> Marks:
    return Marks(tuple(Patch.box(*box) for box in SAMPLES.get(name, ("", []))[1]))


def class_patches(digest: str) -> tuple[Patch, ...]:
    """Those that a sample brings to the Measure page along with its job."""
    classes = zip(CLASS_ROLES, TAUGHT.get(_name(digest), ("", []))[1], strict=False)
    return tuple(replace(Patch.box(*box), role=role) for role, boxes in classes for box in boxes)
