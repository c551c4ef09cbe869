"""The user's full-size patches, carried down to cells and regions without losing a thin stroke."""

import numpy as np

from segcore.best.superpixels import Superpixels
from segcore.photo import Photo
from segcore.threads import frozen, kernel

UNMARKED, INSIDE, OUTSIDE = 0, 1, 2
SLIP_SHARE = 0.25


def mark_cells(
    photo: Photo, small: Photo, inside: np.ndarray, outside: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's color (rows, columns, 3) and kind (rows, columns).

    A marked cell takes the mean of its marked pixels, so an object smaller than a cell keeps its color.
    """
    on_object = _pool(photo, small, inside)
    on_background = np.zeros_like(on_object) if outside is None else _pool(photo, small, outside)
    kinds = np.where(on_object[..., 3] > 0, INSIDE, UNMARKED)
    # Where both kinds share a cell the larger wins, but the object always keeps its best-marked cell.
    kinds[on_background[..., 3] > on_object[..., 3]] = OUTSIDE
    kinds.flat[on_object[..., 3].argmax()] = INSIDE
    rgb = small.rgb.copy()
    for kind, sums in ((INSIDE, on_object), (OUTSIDE, on_background)):
        marked = sums[kinds == kind]
        rgb[kinds == kind] = np.rint(marked[:, :3] / marked[:, 3:])
    return rgb, kinds


def seed_weights(regions: Superpixels, marked: np.ndarray) -> np.ndarray:
    """The marked area (n,) in each region. A sliver beside a well-marked region is a slip of the hand."""
    area = regions.share_of(marked)
    largest_nearby = area.copy()
    np.maximum.at(largest_nearby, regions.first, area[regions.second])
    np.maximum.at(largest_nearby, regions.second, area[regions.first])
    return np.where(area >= SLIP_SHARE * largest_nearby, area, 0)


def _pool(photo: Photo, small: Photo, patches: np.ndarray) -> np.ndarray:
    """The sums of R, G, B and 1 over each cell's visible patch pixels: (rows, columns, 4)."""
    sums = np.zeros((*small.shape, 4))
    # One row stands for all of an opaque photo, whose `visible` would otherwise be copied out in full.
    visible = frozen(photo.visible[:1] if photo.opaque else photo.visible)
    _add_rows(frozen(photo.rgb), visible, frozen(patches), np.flatnonzero(patches.any(axis=1)), sums)
    return sums


@kernel
def _add_rows(
    rgb: np.ndarray, visible: np.ndarray, patches: np.ndarray, marked_rows: np.ndarray, sums: np.ndarray
) -> None:
    height, width = patches.shape
    rows, columns = sums.shape[:2]
    for y in marked_rows:
        row, visible_row = y * rows // height, min(y, len(visible) - 1)
        for column in range(columns):
            for x in range(column * width // columns, (column + 1) * width // columns):
                if patches[y, x] and visible[visible_row, x]:
                    for channel in range(3):
                        sums[row, column, channel] += rgb[y, x, channel]
                    sums[row, column, 3] += 1
