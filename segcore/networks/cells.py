"""The grid that the networks see: about 65,000 cells, whatever the size of the photo."""

import math

import numpy as np
from PIL import Image

from segcore.photo import Photo, adopt, resample
from segcore.threads import frozen, kernel

CELLS = 256 * 256
STEP = 32  # a network halves the grid five times
FEWEST_STEPS = 4  # across a long, thin photo, which is stretched
HIDDEN = 255  # the level that stands in for what is transparent

Shape = tuple[int, int]


def grid_for(shape: Shape) -> Shape:
    """Whole steps each way, in about the photo's proportions."""
    steps = CELLS // STEP**2
    short = max(FEWEST_STEPS, round(math.sqrt(steps * min(shape) / max(shape))))
    sides = short * STEP, round(steps / short) * STEP
    return sides if shape[0] <= shape[1] else sides[::-1]


def cells_of(photo: Photo) -> Photo:
    rows, columns = grid = grid_for(photo.shape)
    reduced = photo.reduced(2 * max(grid))  # the photo keeps this copy, so only a first call reads it all
    rgb = reduced.rgb if reduced.opaque else np.where(reduced.visible[..., None], reduced.rgb, HIDDEN)
    rgb = np.asarray(Image.fromarray(rgb).resize((columns, rows), Image.Resampling.HAMMING))
    return adopt(rgb, None if reduced.opaque else resample(reduced.visible, grid))


def mark_cells(
    photo: Photo, cells: Photo, inside: np.ndarray, outside: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells' colors, and which of them the object's patches and the background's patches lie on.

    A marked cell takes the mean of its marked pixels, so an object smaller than a cell keeps its color.
    """
    object_sums = _pool(photo, cells.shape, inside)
    background_sums = np.zeros_like(object_sums) if outside is None else _pool(photo, cells.shape, outside)
    # Where both kinds share a cell the larger wins, but the object always keeps its best-marked cell.
    on_background = background_sums[..., 3] > object_sums[..., 3]
    on_background.flat[object_sums[..., 3].argmax()] = False
    on_object = (object_sums[..., 3] > 0) & ~on_background
    rgb = cells.rgb.copy()
    for marked, sums in ((on_object, object_sums), (on_background, background_sums)):
        totals = sums[marked]
        rgb[marked] = np.rint(totals[:, :3] / totals[:, 3:])
    return rgb, on_object, on_background


def _pool(photo: Photo, grid: Shape, patches: np.ndarray) -> np.ndarray:
    """The sums of R, G, B and 1 over each cell's visible patch pixels: (rows, columns, 4)."""
    sums = np.zeros((*grid, 4), np.float32)
    # One row stands for all of an opaque photo, whose `visible` would otherwise be copied out in full.
    visible = frozen(photo.visible[:1] if photo.opaque else photo.visible)
    _add_rows(frozen(photo.rgb), visible, frozen(patches), patches.any(axis=1), sums)
    return sums


@kernel
def _add_rows(
    rgb: np.ndarray, visible: np.ndarray, patches: np.ndarray, is_marked: np.ndarray, sums: np.ndarray
) -> None:
    """A cell covers at least one pixel, also in a photo that is smaller than the grid."""
    height, width = patches.shape
    rows, columns = sums.shape[:2]
    for row in range(rows):
        top = row * height // rows
        for y in range(top, max(top + 1, (row + 1) * height // rows)):
            for column in range(columns * is_marked[y]):
                left = column * width // columns
                for x in range(left, max(left + 1, (column + 1) * width // columns)):
                    if patches[y, x] and visible[min(y, len(visible) - 1), x]:
                        for channel in range(3):
                            sums[row, column, channel] += rgb[y, x, channel]
                        sums[row, column, 3] += 1
