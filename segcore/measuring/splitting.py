"""From a mask to separate objects."""

import math

import numpy as np
import scipy
from PIL import Image

from segcore import checks
from segcore.measuring.clumps import Hills, readings, split_clump
from segcore.measuring.ovals import LEAST_PIXELS
from segcore.measuring.regions import count_pixels
from segcore.photo import resample
from segcore.threads import slices

EIGHT_WAYS = np.ones((3, 3), bool)
LEAST_SHARE = 1e-5  # of the photo, for any object
SPECK = 0.03  # of the typical object's area
MOST_OBJECTS = 20_000
MOST_HILLS = 8_000  # to sort out in one mask; an oval has about two, and they take the time
WORKING_PIXELS = 1_000_000
WORKING_RADIUS = 24  # larger and thicker clumps are split on a reduced copy
_ADVICE = "Add patches where the result is speckled, or raise the smallest area"


def split_objects(mask: np.ndarray, *, min_area: int | None = None, touching: bool = True) -> np.ndarray:
    """int32 (h, w): 0 is nothing, and objects are 1 to n from the top. `touching` ones are parted.

    Objects under `min_area` pixels are dropped. By default that goes by the typical object's size.
    """
    mask = checks.mask("mask", mask)
    if min_area is not None:
        checks.integer("min_area", min_area, 1)
    labels, count = scipy.ndimage.label(mask, EIGHT_WAYS, np.int32)
    is_waiting, hills = np.full(count + 1, checks.flag("touching", touching)), 0
    # What is a speck is known only as clumps come apart, and a smaller limit may let more clumps in.
    while True:
        areas = count_pixels(labels, count)
        is_kept = areas >= (min_area or _least_area(areas[1:], mask.size))
        if (found := np.count_nonzero(is_kept)) > MOST_OBJECTS:
            raise checks.InputError(
                f"There are {found:,} separate objects, over {MOST_OBJECTS:,}. {_ADVICE}."
            )
        clumps = np.flatnonzero(is_waiting & is_kept[: len(is_waiting)])
        if not len(clumps):
            return renumber(labels, is_kept)
        is_waiting[clumps] = False
        for label, box in _boxes(labels, clumps, count).items():
            own = _hills(labels[box] == label)
            if (hills := hills + sum(each.count for each in own[:1])) > MOST_HILLS:
                raise checks.InputError(f"This mask is too ragged to part. {_ADVICE}, or leave it unparted.")
            if own and (pieces := split_clump(own)).max() > 1:
                _write(labels[box], label, pieces, count)
                count += int(pieces.max())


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


def _floor(pixels: int) -> int:
    return max(LEAST_PIXELS, round(LEAST_SHARE * pixels))


def _least_area(areas: np.ndarray, pixels: int) -> float:
    """Objects count by their width, so that neither dust nor one large scale card is the typical one."""
    areas = areas[areas >= _floor(pixels)]
    typical = np.quantile(areas, 0.5, weights=np.sqrt(areas), method="inverted_cdf") if len(areas) else 0
    return max(_floor(pixels), SPECK * typical)


def _hills(clump: np.ndarray) -> list[Hills]:
    """Of each reading, on a copy that is no finer than the clump's shape needs."""
    # Area over outline is half the radius of a disk, and of a heap of disks.
    outline = np.count_nonzero(clump[1:] > clump[:-1]) + np.count_nonzero(clump[:, 1:] > clump[:, :-1])
    radius = np.count_nonzero(clump) / (outline + clump[0].sum() + clump[:, 0].sum()) * 4 / math.pi
    step = max(1, radius / WORKING_RADIUS, math.sqrt(clump.size / WORKING_PIXELS))
    image = Image.fromarray(clump * np.uint8(255))
    while True:
        size = math.ceil(image.width / step), math.ceil(image.height / step)
        shapes = readings(np.pad(np.asarray(image.resize(size, Image.Resampling.BOX)) > 127, 1))
        if not shapes or not (first := Hills.of(shapes[0])).is_fuzzy:
            return [first, *map(Hills.of, shapes[1:])] if shapes else []
        step *= 3


def _write(box: np.ndarray, label: int, pieces: np.ndarray, offset: int) -> None:
    """Give a clump's pixels their pieces' numbers. What the reduced copy lacks goes to the nearest piece."""
    nearest = scipy.ndimage.distance_transform_edt(pieces == 0, return_distances=False, return_indices=True)
    numbers = resample(pieces[tuple(nearest)][1:-1, 1:-1].astype(np.uint16), box.shape)
    for rows in slices(len(box), 256):
        np.copyto(box[rows], numbers[rows] + np.int32(offset), where=box[rows] == label)
