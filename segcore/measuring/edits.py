"""A user's corrections to numbered objects. Each is a click or a stroke on the photo."""

from dataclasses import dataclass

import numpy as np
import scipy

from segcore import checks
from segcore.classes.labelling import MAX_CLASSES
from segcore.objects.copies import Copy, with_runs
from segcore.patches import Patch
from segcore.runlengths import RunLengths

EDITS = ("split", "join", "remove", "keep")
_TURNS = np.linspace(0, np.pi, 36, endpoint=False)


@dataclass(frozen=True)
class Edit:
    """The `patch`'s role says what to do to the objects then shown: those of `classes`, `parted` or not."""

    patch: Patch
    classes: tuple[int, ...]
    parted: bool

    def __post_init__(self) -> None:
        checks.choice("An edit's role", self.patch.role, EDITS)
        for each in self.classes:
            checks.integer("An edit's class", each, 0, MAX_CLASSES - 1)


def apply_edit(numbers: RunLengths, labels: RunLengths, edit: Edit) -> tuple[RunLengths, RunLengths]:
    """The objects and the classes after it. Negative numbers are what is left out."""
    patch, (height, width) = edit.patch, numbers.shape
    path = patch.outline()[:, ::-1]
    is_click = np.ptp(path, axis=0).max() < max(1.0, patch.width * float(abs(patch.linear).max()) / 2)
    steps = np.linspace(0, len(path) - 1, 2 + min(int(abs(np.diff(path, axis=0)).sum()), 10**5))
    y, x = np.array([np.interp(steps, range(len(path)), axis) for axis in path.T]).astype(int)
    inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
    under = [number for number in np.unique(numbers.at_places((y * width + x)[inside])).tolist() if number]
    values, fresh = numbers.values, int(numbers.values.max()) + 1
    if patch.role == "join" and is_click and under:
        under += _nearest_neighbor(numbers, under[0], path[0])
    for number in under:
        is_own = numbers.values == number
        if patch.role == "split":
            copy = Copy.of(numbers.spans(is_own))
            ends = (path[[0, -1]] - (copy.top, copy.left)) / copy.step
            starts, far = copy.runs(1 + _one_side(copy.image, ends, is_click), width)
            numbers = with_runs(numbers, [(starts, np.where(far > 1, fresh, fresh + 1))])
            fresh += 2
        elif patch.role == "remove":
            labels = _filled_in(labels, numbers.with_values(is_own), edit.classes)
            values = np.where(is_own, 0, values)
        elif patch.role == "join" or number < 0:
            values = np.where(is_own, fresh, values)
            fresh += patch.role == "keep"
    return (numbers if patch.role == "split" else numbers.with_values(values)), labels


def _filled_in(labels: RunLengths, mask: RunLengths, classes: tuple[int, ...]) -> RunLengths:
    """The masked pixels become the other class that surrounds them most, or else background."""
    around = labels.at_places(neighbors(mask.spans(mask.values), mask.shape).ravel())
    votes = np.bincount(around[~np.isin(around, classes) & (around < MAX_CLASSES)], minlength=1)
    labels, is_masked = labels.beside(mask)
    return labels.with_values(np.where(is_masked, np.uint8(votes.argmax()), labels.values))


def neighbors(spans: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """(6, n) places beside, above and below the ends of (3, n) spans. The frame holds them in."""
    rows, firsts, ends = spans
    y = np.clip([rows, rows, rows - 1, rows - 1, rows + 1, rows + 1], 0, shape[0] - 1)
    return y * shape[1] + np.clip([firsts - 1, ends, firsts, ends - 1, firsts, ends - 1], 0, shape[1] - 1)


def _nearest_neighbor(numbers: RunLengths, own: int, click: np.ndarray) -> list[int]:
    """The other object nearest to the click, if that is within this one's size."""
    is_other = (numbers.values != own) & (numbers.values != 0)
    (rows, firsts, ends), mine = numbers.spans(is_other), numbers.spans(numbers.values == own)
    distances = np.hypot(rows - click[0], click[1] - np.clip(click[1], firsts, ends))
    size = max(np.ptp(mine[0]), np.ptp(mine[1:]))
    return [int(numbers.values[is_other][distances.argmin()])] if (distances <= size).any() else []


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
