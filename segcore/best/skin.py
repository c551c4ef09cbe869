"""The best skin mask with no help, and its correction by clicks."""

from collections.abc import Sequence

import numpy as np

from segcore import checks
from segcore.best.edges import follow_edges
from segcore.best.evidence import Scene
from segcore.best.graph import label_pieces
from segcore.best.skinsearch import search_skin
from segcore.best.superpixels import find_superpixels, reduce_to_cells
from segcore.photo import Photo

Click = tuple[int, int, bool]

ANOTHER_THING = 0.15  # a path that costs more than this has crossed an edge


def find_skin(photo: Photo, *, corrections: Sequence[Click] = ()) -> np.ndarray:
    """The skin in a photo: bool (h, w), all false if there is none.

    Each of `corrections` is a click `(row, column, is_skin)` that corrects the wrong region around that
    pixel and leaves the rest alone. They apply in order, and one on a hidden pixel does nothing.
    """
    photo = checks.instance("photo", photo, Photo)
    clicks = [_checked_click(click, photo) for click in checks.items("corrections", corrections)]
    small = reduce_to_cells(photo)
    if not small.visible.any():
        return _obey(clicks, photo, np.zeros(photo.shape, bool))
    regions = find_superpixels(small.rgb, small.visible)
    scene = Scene(regions)
    skin = search_skin(scene)
    confirmed = np.zeros(len(regions), bool)
    for row, column, is_skin in clicks:
        cell = row * small.shape[0] // photo.shape[0], column * small.shape[1] // photo.shape[1]
        if photo.visible[row, column] and small.visible[cell]:
            region = regions.labels[cell]
            if skin[region] != is_skin:
                skin[_wrong_around(scene, region, skin, confirmed)] = is_skin
            confirmed[region] = True
    return _obey(clicks, photo, follow_edges(photo, small, regions.paint(skin)))


def _checked_click(click: object, photo: Photo) -> Click:
    row, column, is_skin = checks.items("A correction (row, column, is_skin)", click, 3)
    return (
        checks.integer("A correction's row", row, 0, photo.shape[0] - 1),
        checks.integer("A correction's column", column, 0, photo.shape[1] - 1),
        checks.flag("A correction's is_skin", is_skin),
    )


def _wrong_around(scene: Scene, region: int, skin: np.ndarray, confirmed: np.ndarray) -> np.ndarray:
    """The connected regions, bool (n,), that share a clicked region's mistake."""
    regions = scene.regions
    clicked = np.arange(len(regions)) == region
    same_verdict = skin == skin[region]
    # What earlier clicks settled, and whatever lies beyond an edge, is taken to be right.
    beyond = scene.distances(np.where(clicked, 0, 2 * ANOTHER_THING)) > ANOTHER_THING
    right = same_verdict & ~clicked & (confirmed | (beyond & skin))
    wrong = same_verdict & scene.divide(regions.area * clicked, regions.area * right)
    pieces = label_pieces(regions, wrong | clicked)
    return pieces == pieces[region]


def _obey(clicks: list[Click], photo: Photo, mask: np.ndarray) -> np.ndarray:
    for row, column, is_skin in clicks:
        mask[row, column] = is_skin
    return photo.hide(mask, False)
