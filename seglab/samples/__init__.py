"""The built-in photos. CREDITS.md gives their sources."""

from functools import cache
from pathlib import Path

from segcore import Patch
from seglab.photos import Source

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
    title, box = SAMPLES[name]
    path = Path(__file__).with_name(f"{name}.jpg")
    return Source.of(path.name, path.read_bytes(), title=title, patches=(Patch.box(*box),))
