"""The best mask from patches."""

import numpy as np
import scipy

from segcore import checks
from segcore.best import pieces
from segcore.best.edges import follow_edges
from segcore.best.evidence import Scene
from segcore.best.patches import INSIDE, OUTSIDE, UNMARKED, mark_cells, seed_weights
from segcore.best.superpixels import CELLS, find_superpixels, reduce_to_cells
from segcore.checks import InputError
from segcore.photo import Photo, adopt

# A large photo gets more cells, so that its small objects and thin parts survive the reduction.
LARGE_PHOTO = 1_000_000
CELLS_WHEN_LARGE = 160_000
# A marked piece at most this many cells long is cut out again, in a close-up.
SMALL_PIECE = 16
MOST_CLOSE_UPS = 3

Window = tuple[slice, slice]


def cut_out(
    photo: Photo,
    inside: np.ndarray,
    outside: np.ndarray | None = None,
    *,
    touched_only: bool = False,
    fill_holes: bool = False,
    drop_specks: bool = False,
) -> np.ndarray:
    """All of the object that the patches `inside` lie on, touched by them or not: bool (h, w).

    `inside` and `outside` are bool (h, w) patches on the object and on the background. The mask obeys
    both, and a pixel in both is background. `touched_only` keeps only the pieces that `inside` touches,
    `fill_holes` fills the enclosed gaps that `outside` does not touch, and `drop_specks` drops untouched
    pieces under 2% of the largest.
    """
    photo = checks.instance("photo", photo, Photo)
    inside = checks.mask("inside", inside, photo.shape)
    outside = None if outside is None else checks.mask("outside", outside, photo.shape)
    touched_only = checks.flag("touched_only", touched_only)
    fill_holes = checks.flag("fill_holes", fill_holes)
    drop_specks = checks.flag("drop_specks", drop_specks)

    inside = _keep_allowed(photo, inside.copy(), outside)
    if not inside.any():
        raise InputError(
            "inside marks no pixel of the object. Draw a patch on a visible part of it, "
            "clear of the background patches."
        )
    cells = CELLS_WHEN_LARGE if inside.size > LARGE_PHOTO else CELLS
    mask, small_pieces = _segment(photo, inside, outside, cells)
    for window in small_pieces[:MOST_CLOSE_UPS]:
        _redo_close_up(photo, inside, outside, window, mask)
    mask |= inside
    _keep_allowed(photo, mask, outside)
    if touched_only or drop_specks:
        pieces.drop_pieces(mask, inside, specks_only=not touched_only)
    if fill_holes:
        pieces.fill_enclosed(mask, outside)
        _keep_allowed(photo, mask, None)
    return mask


def _keep_allowed(photo: Photo, mask: np.ndarray, outside: np.ndarray | None) -> np.ndarray:
    """Clear, in place, what is hidden or under a background patch."""
    if outside is not None:
        np.greater(mask, outside, out=mask)
    if not photo.opaque:
        mask &= photo.visible
    return mask


def _segment(
    photo: Photo, inside: np.ndarray, outside: np.ndarray | None, cells: int
) -> tuple[np.ndarray, list[Window]]:
    """The mask, and the boxes of its marked pieces that are too small for this many cells."""
    small = reduce_to_cells(photo, cells)
    rgb, kinds = mark_cells(photo, small, inside, outside)
    regions = find_superpixels(rgb, small.visible | (kinds != UNMARKED), kinds)
    on_object, on_background = seed_weights(regions, kinds == INSIDE), seed_weights(regions, kinds == OUTSIDE)
    coarse = regions.paint(Scene(regions).divide(on_object, on_background))
    return follow_edges(photo, small, coarse), _small_pieces(coarse, kinds == INSIDE, photo.shape)


def _small_pieces(coarse: np.ndarray, marked: np.ndarray, shape: tuple[int, int]) -> list[Window]:
    """Boxes in pixels, with two cells to spare. There are none if cells are nearly as fine as pixels."""
    if shape[0] * shape[1] < 9 * coarse.size:
        return []
    labels, _ = scipy.ndimage.label(coarse | marked, np.ones((3, 3)))
    boxes = scipy.ndimage.find_objects(labels)
    down, across = shape[0] / coarse.shape[0], shape[1] / coarse.shape[1]
    return [
        (_stretch(rows, 2, down), _stretch(columns, 2, across))
        for rows, columns in (boxes[label - 1] for label in np.unique(labels[marked]))
        if max(rows.stop - rows.start, columns.stop - columns.start) <= SMALL_PIECE
    ]


def _stretch(span: slice, margin: int, scale: float = 1) -> slice:
    return slice(max(0, int((span.start - margin) * scale)), int((span.stop + margin) * scale))


def _redo_close_up(
    photo: Photo, inside: np.ndarray, outside: np.ndarray | None, box: Window, mask: np.ndarray
) -> None:
    """Replace `mask` within `box` by what a crop around the box gives."""
    margin = max(span.stop - span.start for span in box) // 2
    window = _stretch(box[0], margin), _stretch(box[1], margin)
    crop = adopt(photo.rgb[window], photo.visible[window])
    close_up, _ = _segment(crop, inside[window], None if outside is None else outside[window], CELLS // 2)
    rows, columns = (
        slice(span.start - around.start, span.stop - around.start)
        for span, around in zip(box, window, strict=True)
    )
    mask[box] = close_up[rows, columns]
