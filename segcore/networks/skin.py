"""The best skin mask with no help."""

from collections.abc import Sequence

import numpy as np
import scipy

from segcore import checks
from segcore.networks.cells import cells_of
from segcore.networks.corrections import Correction, checked, paint, spread
from segcore.networks.edges import follow_edges
from segcore.networks.fitted import fitted
from segcore.networks.planes import skin_planes
from segcore.photo import Photo, PhotoLike, as_photo

SURE = 3.0  # log odds
SURE_CELLS = 60  # a piece with fewer sure cells than this is a guess at a skin-colored thing


def find_skin(photo: PhotoLike, *, corrections: Sequence[Correction] = ()) -> np.ndarray:
    """The skin in a photo: bool (h, w), all false if there is none.

    `corrections` apply in order. A click `(row, column, is_skin)` corrects the wrong region around that
    pixel. A `Patch` makes exactly its own pixels skin, or no skin if it is a background patch.
    """
    photo = as_photo(photo)
    corrections = [checked(each, photo) for each in checks.items("corrections", corrections)]
    cells = cells_of(photo)
    odds = spread(corrections, skin_odds(cells), cells, photo)
    return photo.hide(paint(corrections, follow_edges(photo, cells, odds)), False)


def skin_odds(cells: Photo) -> np.ndarray:
    """float32 log odds that each cell is skin."""
    odds = fitted("find_skin").log_odds(cells.rgb, skin_planes(cells.rgb))
    pieces, count = scipy.ndimage.label(odds > 0)
    is_guess = np.bincount(pieces[odds > SURE], minlength=count + 1) < SURE_CELLS
    return np.where(is_guess[pieces], np.minimum(odds, -1), odds)
