"""The best skin mask with no help, and its correction by clicks."""

from collections.abc import Sequence

import numpy as np

from segcore import checks
from segcore.best.edges import follow_edges
from segcore.best.evidence import Scene
from segcore.best.graph import label_pieces
from segcore.best.pieces import fill_enclosed
from segcore.best.skinsearch import SkinSearch
from segcore.best.superpixels import find_superpixels, reduce_to_cells
from segcore.photo import Photo

Click = tuple[int, int, bool]

ANOTHER_COLOR = 0.12
PAST_AN_EDGE = 0.03  # path cost
SURE_LOG_ODDS = 3.5
CRUMB_SHARE = 0.25  # of what a click removes
GLINT_SHARE = 0.003  # of the skin: a smaller hole is a glint or a pale nail


def find_skin(photo: Photo, *, corrections: Sequence[Click] = ()) -> np.ndarray:
    """The skin in a photo: bool (h, w), all false if there is none.

    Each of `corrections` is a click `(row, column, is_skin)` that corrects the wrong region around that
    pixel and leaves the rest alone. They apply in order, and one on a hidden pixel does nothing.
    """
    photo = checks.instance("photo", photo, Photo)
    clicks = [_checked_click(click, photo) for click in checks.items("corrections", corrections)]
    small = reduce_to_cells(photo)
    if not small.visible.any():
        return np.zeros(photo.shape, bool)
    regions = find_superpixels(small.rgb, small.visible)
    search = SkinSearch(Scene(regions))
    skin = search.skin()
    confirmed = np.zeros(len(regions), bool)
    for row, column, is_skin in clicks:
        cell = row * small.shape[0] // photo.shape[0], column * small.shape[1] // photo.shape[1]
        if photo.visible[row, column] and small.visible[cell]:
            region = regions.labels[cell]
            if skin[region] != is_skin:
                skin[_wrong_around(search, region, skin, confirmed)] = is_skin
            confirmed[region] = True
    mask = follow_edges(photo, small, regions.paint(skin))
    # A hole that a click asked for is no glint.
    denied = None if all(is_skin for _, _, is_skin in clicks) else _denied_pixels(clicks, photo)
    fill_enclosed(mask, denied, largest=GLINT_SHARE * np.count_nonzero(mask))
    for row, column, is_skin in clicks:
        mask[row, column] = is_skin
    return photo.hide(mask, False)


def _checked_click(click: object, photo: Photo) -> Click:
    row, column, is_skin = checks.items("A correction (row, column, is_skin)", click, 3)
    return (
        checks.integer("A correction's row", row, 0, photo.shape[0] - 1),
        checks.integer("A correction's column", column, 0, photo.shape[1] - 1),
        checks.flag("A correction's is_skin", is_skin),
    )


def _wrong_around(search: SkinSearch, region: int, skin: np.ndarray, confirmed: np.ndarray) -> np.ndarray:
    """The connected regions, bool (n,), that share a clicked region's mistake."""
    scene, regions = search.scene, search.regions
    clicked = np.arange(len(regions)) == region
    same_verdict = skin == skin[region]
    # What earlier clicks settled, and likelier skin of another color beyond an edge, is taken as right.
    beyond = scene.distances(np.where(clicked, 0, 1.0)) > PAST_AN_EDGE
    beyond &= regions.color_distances(region) > ANOTHER_COLOR
    odds = regions.blur(search.log_odds, times=2)
    likelier = skin & (odds > min(odds[region] + 1, SURE_LOG_ODDS))
    right = same_verdict & ~clicked & (confirmed | (beyond & likelier))
    wrong = same_verdict & scene.divide(regions.area * clicked, regions.area * right)
    pieces = label_pieces(regions, wrong | clicked)
    wrong = pieces == pieces[region]
    # If only crumbs of the clicked piece would be left, they go too.
    pieces = label_pieces(regions, skin)
    rest = (pieces == pieces[region]) & ~wrong
    crumbs = regions.area @ rest < CRUMB_SHARE * (regions.area @ wrong) and not confirmed[rest].any()
    return wrong | rest if skin[region] and crumbs else wrong


def _denied_pixels(clicks: list[Click], photo: Photo) -> np.ndarray:
    denied = np.zeros(photo.shape, bool)
    for row, column, is_skin in clicks:
        denied[row, column] = not is_skin
    return denied
