"""The built-in photos. CREDITS.md gives their sources."""

from functools import cache
from pathlib import Path

from segcore import Marks, Patch, file_digest
from seglab.state.photos import Source

# Each one's title, and its opening patch as (top, left, bottom, right).
SAMPLES = {
    "astronaut": ("Astronaut", (347, 81, 371, 105)),
    "sunflower": ("Sunflower", (138, 335, 174, 371)),
    "cocktail": ("Cocktail", (201, 243, 237, 279)),
    "parrot": ("Parrot", (312, 375, 348, 411)),
    "pencils": ("Pencils", (195, 33, 220, 58)),
    "coffee": ("Coffee", (169, 104, 211, 146)),
    "hand_gray": ("Hand on gray", (128, 127, 142, 141)),
    "hand_beige": ("Hand on beige", (169, 98, 183, 112)),
    "hand_second": ("Another hand", (235, 494, 280, 539)),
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
    boxes = [box for name, (_, box) in SAMPLES.items() if sample(name).digest == digest]
    return Marks(tuple(Patch.box(*box) for box in boxes))
