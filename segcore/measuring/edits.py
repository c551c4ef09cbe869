"""A user's corrections to numbered objects. Each is a click or a stroke on the photo."""

import numpy as np
import scipy

from segcore.patches import Patch

EDITS = ("split", "join", "remove")
_TURNS = np.linspace(0, np.pi, 36, endpoint=False)


def apply_edit(numbers: np.ndarray, classes: np.ndarray, edit: Patch) -> None:
    """In place. A removed object's pixels become background."""
    path = edit.outline()[:, ::-1]
    reach = max(1.0, edit.width * float(abs(edit.linear).max()) / 2)
    is_click = np.ptp(path, axis=0).max() < reach
    steps = np.linspace(0, len(path) - 1, 2 + min(int(abs(np.diff(path, axis=0)).sum()), 10**5))
    places = np.array([np.interp(steps, range(len(path)), axis) for axis in path.T]).astype(int)
    places = places[:, ((places >= 0) & (places < np.c_[list(numbers.shape)])).all(axis=0)]
    under = [number for number in np.unique(numbers[tuple(places)]).tolist() if number]
    if not under:
        return
    boxes = scipy.ndimage.find_objects(numbers)
    if edit.role == "join" and is_click:
        under += _nearest_neighbor(numbers, boxes[under[0] - 1], under[0], path[0])
    for fresh, number in enumerate(under, len(boxes) + 1):
        box = boxes[number - 1]
        own = numbers[box] == number
        if edit.role == "split":
            ends = path[[0, -1]] - (box[0].start, box[1].start)
            numbers[box][own & _one_side(own, ends, is_click)] = fresh
        else:
            numbers[box][own] = under[0] if edit.role == "join" else 0
            classes[box][own] *= edit.role == "join"


def _nearest_neighbor(
    numbers: np.ndarray, box: tuple[slice, slice], own: int, click: np.ndarray
) -> list[int]:
    """The other object nearest to the click, within half of this one's size around it."""
    margin = max(span.stop - span.start for span in box) // 2
    top, left = (max(0, span.start - margin) for span in box)
    around = numbers[top : box[0].stop + margin, left : box[1].stop + margin]
    y, x = np.nonzero((around != own) & (around > 0))
    if not len(y):
        return []
    nearest = np.hypot(y + top - click[0], x + left - click[1]).argmin()
    return [int(around[y[nearest], x[nearest]])]


def _one_side(own: np.ndarray, ends: np.ndarray, is_click: bool) -> np.ndarray:
    """Of the line between a stroke's ends, or of the shortest line across the object through a click."""
    along = ends[1] - ends[0]
    if is_click:
        ways = np.array([np.sin(_TURNS), np.cos(_TURNS)])
        distances = np.arange(-(far := sum(own.shape)), far)
        lines = ends[0][:, None, None] - 0.5 + ways[..., None] * distances
        along = ways[
            :, scipy.ndimage.map_coordinates(own * np.float32(1), lines, order=1).sum(axis=1).argmin()
        ]
    y, x = np.arange(len(own))[:, None], np.arange(own.shape[1])
    return (y + 0.5 - ends[0, 0]) * along[1] > (x + 0.5 - ends[0, 1]) * along[0]
