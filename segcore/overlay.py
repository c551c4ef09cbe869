"""How a selection is shown: all that is left out lies under gray stripes, which no photo resembles."""

import numpy as np
from PIL import Image

_STRIPES = np.array([(74, 82, 104, 186)] * 5 + [(150, 158, 180, 186)] * 3, np.uint8)
VEIL = _STRIPES[np.add.outer(range(8), range(8)) % 8]  # RGBA (8, 8, 4), to be tiled


def veil(shape: tuple[int, ...]) -> np.ndarray:
    """RGBA (h, w, 4)."""
    return np.tile(VEIL, (shape[0] // len(VEIL) + 1, shape[1] // len(VEIL) + 1, 1))[: shape[0], : shape[1]]


def veiled(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    cover, picture = Image.fromarray(veil(mask.shape)), Image.fromarray(rgb)
    covered = picture.copy()
    covered.paste(cover, mask=cover)
    return np.asarray(Image.composite(picture, covered, Image.fromarray(mask)))
