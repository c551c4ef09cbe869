"""A user's clicks and brush strokes on the skin finder's mask."""

from collections.abc import Sequence

import numpy as np
import scipy

from segcore import checks
from segcore.networks.cells import CELLS
from segcore.networks.fitted import fitted
from segcore.networks.paths import Steps
from segcore.networks.planes import colors_of, object_planes
from segcore.patches import Patch
from segcore.photo import Photo

MARGIN, TURNED = 1.5, 8.0  # log odds: how much surer a cell may be than the clicked one, and its new odds
TOLL, REACH = 5e-4, 0.3  # path costs
APART = 10  # cells from any skin, from which a click adds a thing of its own
# From these shares of a piece's greatest depth and of its median log odds, a click on it removes a thing.
DEEP, TYPICAL = 0.5, 0.8
ANOTHER_COLOR = 0.1  # as a distance of `colors_of`
MORE_THAN_BLOTCHES = 0.1  # the share of a piece from which that color is a part of its own
DAB = 4  # cells across: what a click changes at the least

Click = tuple[int, int, bool]
Correction = Click | Patch
Cell = tuple[int, int]


def checked(correction: object, photo: Photo) -> Correction:
    if isinstance(correction, Patch):
        return correction
    row, column, is_skin = checks.items("A correction (row, column, is_skin)", correction, 3)
    return (
        checks.integer("A correction's row", row, 0, photo.shape[0] - 1),
        checks.integer("A correction's column", column, 0, photo.shape[1] - 1),
        checks.flag("A correction's is_skin", is_skin),
    )


def clicks_among(corrections: Sequence[Correction]) -> list[Click]:
    return [each for each in corrections if not isinstance(each, Patch)]


def spread(corrections: Sequence[Correction], odds: np.ndarray, cells: Photo, photo: Photo) -> np.ndarray:
    """The cells' log odds after each click has turned the wrong region around it."""
    clicks = [click for click in clicks_among(corrections) if photo.visible[click[:2]]]
    if not clicks:
        return odds
    colors, clicked = colors_of(cells.rgb), np.zeros((2, *cells.shape), bool)
    steps = Steps.between(colors, TOLL)
    for row, column, is_skin in clicks:
        cell = row * cells.shape[0] // photo.shape[0], column * cells.shape[1] // photo.shape[1]
        own, opposed = clicked[int(is_skin)], clicked[int(not is_skin)]
        own[cell], opposed[cell] = True, False
        wrongness = -odds if is_skin else odds
        if _means_a_whole_thing(cell, is_skin, wrongness):
            right = _widened(opposed, 2) | (not is_skin and _surer_skin(cell, odds, colors))
            region = _thing_at(cell, cells, wrongness > 0, right)
        else:
            region = _doubted_around(cell, wrongness, steps, opposed)
        odds = np.where(region, np.float32(TURNED if is_skin else -TURNED), odds)
    return odds


def paint(corrections: Sequence[Correction], mask: np.ndarray) -> np.ndarray:
    """Set, in place, the very pixels that the corrections lie on."""
    dab = max(1, DAB * (mask.size / CELLS) ** 0.5)
    for each in corrections:
        if not isinstance(each, Patch):
            row, column, is_skin = each
            each = Patch("ellipse", (dab, 0, 0, dab, column + 0.5, row + 0.5), background=not is_skin)
        box, covered = each.cover(mask.shape)
        mask[box][covered] = not each.background
    return mask


def _means_a_whole_thing(cell: Cell, is_skin: bool, wrongness: np.ndarray) -> bool:
    """Whether a click is far from all skin, or in the very middle of a piece of it, and not on a fringe."""
    if wrongness[cell] <= 0:
        return False
    piece = _piece_at(cell, wrongness > 0)
    if is_skin:
        return bool(_widened(_only(cell, piece.shape), APART)[~piece].sum() == 0)
    depth = scipy.ndimage.distance_transform_cdt(piece)  # -1 throughout if it fills the photo
    is_deep = abs(depth[cell]) >= DEEP * depth.max()
    return bool(is_deep and wrongness[cell] >= TYPICAL * np.median(wrongness[piece]))


def _surer_skin(cell: Cell, odds: np.ndarray, colors: np.ndarray) -> np.ndarray:
    """Skin of another color that the finder is surer of, such as the hand beyond a clicked sleeve."""
    colors = scipy.ndimage.uniform_filter(colors, 3, axes=(1, 2))
    is_other = np.linalg.norm(colors - colors[:, *cell, None, None], axis=0) > ANOTHER_COLOR
    surer, piece = ~_widened(~(is_other & (odds > odds[cell])), 3), _piece_at(cell, odds > 0)
    return surer if surer[piece].mean() >= MORE_THAN_BLOTCHES else surer & ~piece


def _thing_at(cell: Cell, cells: Photo, wrong: np.ndarray, right: np.ndarray) -> np.ndarray:
    """What a cut-out makes of the click, with what is known to be right as its background."""
    here = _only(cell, cells.shape)
    thing = fitted("cut_out").log_odds(cells.rgb, object_planes(cells.rgb, _widened(here, 2), right)) > 0
    return _piece_at(cell, thing & wrong & ~right | here)


def _doubted_around(cell: Cell, wrongness: np.ndarray, steps: Steps, opposed: np.ndarray) -> np.ndarray:
    """The cells that the finder was about as unsure of, and fewer of them beyond every edge."""
    here, own = _only(cell, wrongness.shape), wrongness[cell]
    limit = own + MARGIN - (abs(own) + MARGIN) * steps.distances(here, 2 * REACH) / REACH
    doubted = (wrongness > 0) & (wrongness < limit) & ~opposed
    return _piece_at(cell, doubted | here)


def _only(cell: Cell, shape: tuple[int, ...]) -> np.ndarray:
    region = np.zeros(shape, bool)
    region[cell] = True
    return region


def _piece_at(cell: Cell, region: np.ndarray) -> np.ndarray:
    pieces, _ = scipy.ndimage.label(region)
    return pieces == pieces[cell]


def _widened(region: np.ndarray, cells: int) -> np.ndarray:
    return scipy.ndimage.maximum_filter(region, 2 * cells + 1)
