"""The best mask from patches."""

from dataclasses import replace

import numpy as np
import scipy

from segcore import checks
from segcore.checks import InputError
from segcore.networks import pieces
from segcore.networks.cells import cells_of, mark_cells
from segcore.networks.edges import follow_edges
from segcore.networks.fitted import fitted
from segcore.networks.planes import object_planes
from segcore.patches import Patch, PatchesLike, patch_mask, rasterize
from segcore.photo import Photo, PhotoLike, adopt, as_photo

# A marked piece at most this many cells long is cut out again, in a close-up.
SMALL_PIECE = 16
MOST_CLOSE_UPS = 3

Window = tuple[slice, slice]


def cut_out(
    photo: PhotoLike,
    inside: PatchesLike,
    outside: PatchesLike | None = None,
    *,
    touched_only: bool = False,
    fill_holes: bool = False,
    drop_specks: bool = False,
) -> np.ndarray:
    """All of the object that the patches `inside` lie on, touched by them or not: bool (h, w).

    `inside` and `outside` lie on the object and on the background, each a bool (h, w) or a list of `Patch`.
    The mask obeys both, and a pixel in both is background. `touched_only` keeps only the pieces that
    `inside` touches, `fill_holes` fills the enclosed gaps that `outside` does not touch, and `drop_specks`
    drops untouched pieces under 2% of the largest.
    """
    photo = as_photo(photo)
    inside, outside = _sides(inside, outside, photo.shape)
    touched_only = checks.flag("touched_only", touched_only)
    fill_holes = checks.flag("fill_holes", fill_holes)
    drop_specks = checks.flag("drop_specks", drop_specks)

    inside = _keep_allowed(photo, inside.copy(), outside)
    if not inside.any():
        raise InputError(
            "inside marks no pixel of the object. Draw a patch on a visible part of it, "
            "clear of the background patches."
        )
    mask, small_pieces = _segment(photo, inside, outside)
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


def _sides(
    inside: PatchesLike, outside: PatchesLike | None, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray | None]:
    """Both as masks. Outside is every patch listed there, and any background patch listed in `inside`."""
    on_object = patch_mask("inside", inside, shape)
    if isinstance(outside, list | tuple):
        outside = [replace(checks.instance("A patch", each, Patch), background=False) for each in outside]
    on_background = None if outside is None else patch_mask("outside", outside, shape)
    if not isinstance(inside, np.ndarray):
        listed = rasterize(inside, shape, background=True)
        on_background = listed if on_background is None else listed | on_background
    return on_object, on_background


def _keep_allowed(photo: Photo, mask: np.ndarray, outside: np.ndarray | None) -> np.ndarray:
    """Clear, in place, what is hidden or under a background patch."""
    if outside is not None:
        np.greater(mask, outside, out=mask)
    if not photo.opaque:
        mask &= photo.visible
    return mask


def _segment(photo: Photo, inside: np.ndarray, outside: np.ndarray | None) -> tuple[np.ndarray, list[Window]]:
    """The mask, and the boxes of its marked pieces that are small enough to gain from a close-up."""
    cells = cells_of(photo)
    rgb, on_object, on_background = mark_cells(photo, cells, inside, outside)
    if not on_background.any() and (rgb[1:] == rgb[0]).all() and (rgb[0] == rgb[0, 0]).all():
        return np.ones(photo.shape, bool), []  # in one flat color there is no outline to find
    planes = object_planes(rgb, on_object, on_background)
    odds = fitted("cut_out").log_odds(rgb, planes)
    return follow_edges(photo, cells, odds), _small_pieces(odds > 0, on_object, photo.shape)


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
    close_up, _ = _segment(crop, inside[window], None if outside is None else outside[window])
    rows, columns = (
        slice(span.start - around.start, span.stop - around.start)
        for span, around in zip(box, window, strict=True)
    )
    mask[box] = close_up[rows, columns]
