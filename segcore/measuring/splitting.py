"""From a mask to separate objects."""

import math

import numpy as np
import scipy

from segcore import checks
from segcore.measuring.clumps import split_clump
from segcore.measuring.ovals import LEAST_PIXELS
from segcore.photo import resample

EIGHT_WAYS = np.ones((3, 3), bool)
LEAST_SHARE = 1e-5  # of the photo, for any object
SPECK = 0.03  # of the typical object's area
MOST_OBJECTS = 20_000
WORKING_RADIUS = 24  # thicker clumps are split on a reduced copy


def split_objects(mask: np.ndarray, *, min_area: int | None = None, touching: bool = True) -> np.ndarray:
    """int32 (h, w): 0 is nothing, and objects are 1 to n from the top. `touching` ones are parted.

    Objects under `min_area` pixels are dropped. By default that goes by the typical object's size.
    """
    mask = checks.mask("mask", mask)
    labels, count = scipy.ndimage.label(mask, EIGHT_WAYS, np.int32)
    areas = _areas(labels, count)
    least = _least_area(areas[1:], mask.size) if min_area is None else checks.integer("min_area", min_area, 1)
    # A clump may be a thousand objects, so what is a speck is known only after splitting.
    floor = min_area or _floor(mask.size)
    if (found := np.count_nonzero(areas[1:] >= least)) > MOST_OBJECTS:
        raise checks.InputError(
            f"There are {found:,} separate objects, over the limit of {MOST_OBJECTS:,}. "
            "Raise the smallest area, or add patches where the result is speckled."
        )
    largest = np.argsort(-areas[1:], kind="stable")[:MOST_OBJECTS] + 1
    clumps = largest[(areas[largest] >= floor) & checks.flag("touching", touching)]
    for label, box in _boxes(labels, clumps, count).items():
        clump = labels[box] == label
        if (pieces := _split(clump)) is not None:
            labels[box][clump] = pieces[clump] + count
            count += int(pieces.max())
    areas = _areas(labels, count)
    least = min_area or _least_area(areas[1:], mask.size)
    return renumber(labels, areas >= least)


def renumber(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """In place: the kept labels become 1 to n, by their top rows, and the others 0."""
    boxes = _boxes(labels, np.flatnonzero(kept[1:]) + 1, len(kept) - 1)
    numbers = np.zeros(len(kept), np.int32)
    numbers[sorted(boxes, key=lambda n: (boxes[n][0].start, boxes[n][1].start))] = range(1, len(boxes) + 1)
    for rows in np.array_split(labels, 1 + labels.size // 2**18):
        rows[:] = numbers[rows]
    return labels


def _boxes(labels: np.ndarray, wanted: np.ndarray, count: int) -> dict[int, tuple[slice, slice]]:
    boxes = scipy.ndimage.find_objects(labels, count) if len(wanted) else []
    return {label: boxes[label - 1] for label in wanted.tolist() if boxes[label - 1]}


def _areas(labels: np.ndarray, count: int) -> np.ndarray:
    parts = np.array_split(labels, 1 + labels.size // 2**20)  # bincount copies to 64 bits
    return np.sum([np.bincount(part[part > 0], minlength=count + 1) for part in parts], axis=0)


def _floor(pixels: int) -> int:
    return max(LEAST_PIXELS, round(LEAST_SHARE * pixels))


def _least_area(areas: np.ndarray, pixels: int) -> float:
    """Objects count by their width, so that neither dust nor one large scale card is the typical one."""
    areas = areas[areas >= _floor(pixels)]
    typical = np.quantile(areas, 0.5, weights=np.sqrt(areas), method="inverted_cdf") if len(areas) else 0
    return max(_floor(pixels), SPECK * typical)


def _split(clump: np.ndarray) -> np.ndarray | None:
    """Numbers from 1 for the pixels of a clump, or None if it is one object."""
    # Area over outline is half the radius of a disk, and of a heap of disks.
    outline = np.count_nonzero(clump[1:] > clump[:-1]) + np.count_nonzero(clump[:, 1:] > clump[:, :-1])
    radius = np.count_nonzero(clump) / (outline + clump[0].sum() + clump[:, 0].sum()) * 4 / math.pi
    step = max(1, radius / WORKING_RADIUS, math.sqrt(clump.size / 2e6))
    small = resample(clump, (math.ceil(clump.shape[0] / step), math.ceil(clump.shape[1] / step)))
    pieces = split_clump(np.pad(small, 1)) if small.any() else small
    if pieces.max() < 2:
        return None
    if step > 1:  # the rim that the reduced copy lacks goes to the nearest piece
        nearest = scipy.ndimage.distance_transform_edt(
            pieces == 0, return_distances=False, return_indices=True
        )
        pieces = pieces[tuple(nearest)]
    return resample(pieces[1:-1, 1:-1], clump.shape)
