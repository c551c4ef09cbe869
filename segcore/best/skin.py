"""The best skin mask with no help."""

from collections.abc import Sequence

import numpy as np
import scipy

from segcore import checks
from segcore.best.edges import follow_edges
from segcore.best.evidence import Scene
from segcore.best.graph import label_pieces
from segcore.best.superpixels import find_superpixels, reduce_to_cells
from segcore.photo import Photo

Click = tuple[int, int, bool]


def find_skin(photo: Photo, *, corrections: Sequence[Click] = ()) -> np.ndarray:
    """The skin in a photo, bool (h, w), all false if there is none."""
    photo = checks.instance("photo", photo, Photo)
    small = reduce_to_cells(photo)
    regions = find_superpixels(small.rgb, small.visible)
    scene = Scene(regions)
    _, redness, yellowness = regions.color.T
    saturation = np.hypot(redness, yellowness)
    turn = (np.degrees(np.arctan2(yellowness, redness)) - 29 + 180) % 360 - 180
    distance = (turn / (6 + 2.5 / (saturation + 0.02))) ** 2 + ((saturation - 0.76) / 0.2) ** 2
    framed = np.log(scene.likeness(regions.frame) / scene.commonness + 0.05)
    chance = scipy.special.expit(0.5 - 4 * np.log1p(distance / 4) - framed)
    chance *= regions.blur(regions.blur(chance))
    skin = np.zeros(len(regions), bool)
    nothing = np.zeros(len(regions))
    if chance.max() > 0.3:
        skin = scene.divide(regions.area * (chance > 0.7 * chance.max()), nothing)
    for row, column, is_skin in corrections:
        cell = row * small.shape[0] // photo.shape[0], column * small.shape[1] // photo.shape[1]
        clicked = np.arange(len(regions)) == regions.labels[cell]
        if clicked.any():
            wrong = scene.divide(regions.area * clicked, nothing) & (skin != is_skin)
            pieces = label_pieces(regions, wrong)
            skin[wrong & (pieces == pieces[clicked])] = is_skin
    return photo.hide(follow_edges(photo, small, regions.paint(skin)), False)
