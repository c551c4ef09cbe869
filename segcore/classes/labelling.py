"""A taught model. Each pixel is judged by its own color, and its surroundings settle only close calls."""

import hashlib
from dataclasses import dataclass

import numpy as np
import scipy

from segcore import checks
from segcore.checks import InputError
from segcore.classes.light import Light
from segcore.classes.scorer import Scorer, features, softmax
from segcore.networks import cut_out
from segcore.objects.splitting import counted, find_objects
from segcore.patches import CLASS_ROLES
from segcore.photo import Photo, PhotoLike, as_photo, resample
from segcore.runlengths import RunLengths
from segcore.threads import frozen, in_bands, rough_kernel

MAX_CLASSES = len(CLASS_ROLES)
UNMARKED, LEFT_OUT = -1, MAX_CLASSES  # the second is the label of what is transparent, or not measured
TEACHING_SIDE = 1280  # of the copy on which marked objects and their outlines are found
SMALL_SIDE, LIGHT_SIDE = 320, 80  # of the copies that give the surroundings, and the light
REACH, ROUNDS = 0.0035, 3  # of the surroundings, as a share of the photo's side
PULL, CLOSE_CALL = 6.0, 2.0  # log odds: the most that the surroundings add, and a small lead
OUTLINE_PULL = 18.0
DOUBTFUL = (0.008, 0.025)  # the doubts between which surroundings and edges get their say
SOLID = 0.018  # area over outline, as a share of the photo's side; a cut-out loses thinner things
_KNOTS = np.arange(33) * 8 - 0.5  # the levels that are scored; a table holds 64 between them


@dataclass(frozen=True, eq=False)
class Classes:
    """Make one with `fit_classes`. Row i of the scorers stands for class `taught[i]`."""

    taught: tuple[int, ...]
    light: Light
    scorer: Scorer
    specimens: np.ndarray  # (n, 4): the class and the `traits` of each object that was marked

    def __post_init__(self) -> None:
        for each in self.taught:
            checks.integer("A class", each, 0, MAX_CLASSES - 1)
        for each in self.light.main:
            checks.integer("A main class", each, 0, len(self.taught) - 1)
        if {len(self.scorer.weights), len(self.light.rough.weights)} != {len(self.taught)}:
            raise InputError("The model must have weights for each class.")

    def __repr__(self) -> str:
        return f"<Classes {', '.join(map(str, self.taught))}>"

    def labels(self, photo: PhotoLike, marks: np.ndarray | None = None) -> np.ndarray:
        """uint8 (h, w) classes, and 0 where the photo is transparent. Its own `marks` are obeyed."""
        photo = as_photo(photo)
        return self.labels_and_doubt(photo, None if marks is None else checked_marks(marks, photo))[0]

    def objects(self, photo: PhotoLike) -> np.ndarray:
        """int32 (h, w): 1 to n for the highest class's objects that are like the marked ones, and else 0."""
        top, labels = max(self.taught), RunLengths.of(self.labels(photo))
        specimens = self.specimens[self.specimens[:, 0] == top, 1:]
        return counted(find_objects(labels.with_values(labels.values == top), None, True, specimens)).image()

    def mask(self, photo: PhotoLike) -> np.ndarray:
        """Bool (h, w): all that is not background."""
        return self.labels(photo) > 0

    def labels_and_doubt(self, photo: Photo, marks: RunLengths | None = None) -> tuple[np.ndarray, float]:
        """The doubt is the close calls' share of what is not surely background, edges aside."""
        table, small = self._table(photo), photo.sampled(SMALL_SIDE)
        scores = np.moveaxis(_look_up(table, small.rgb), -1, 0).copy()
        support = _surroundings(scores, small.visible)
        classes = np.where(small.visible, (scores + support).argmax(axis=0), UNMARKED)
        near = scipy.ndimage.maximum_filter(classes == np.c_[range(len(scores))][..., None], 3, axes=(1, 2))
        inner = np.where(near.sum(axis=0) == 1, classes, UNMARKED)
        doubt = _doubt(scores, inner)
        # Where colors are clear they decide alone, so that small and thin things are not worn away.
        unclear = np.float32(np.interp(doubt, DOUBTFUL, (0, 1)))
        support = unclear * support + (1 - unclear) * _halfway(table, small, inner, near)
        if marks is not None and len(self.taught) == 2 and unclear:
            support += unclear * OUTLINE_PULL * self._outline(photo, marks, small.shape)
        labels, rgb = np.empty(photo.shape, np.uint8), frozen(photo.rgb).reshape(len(photo.rgb), -1)
        given = frozen(table.ravel()), _winners(frozen(table.ravel())), frozen(np.moveaxis(support, 0, -1))
        taught = np.array(self.taught, np.uint8)
        in_bands(lambda rows: _judge(rgb, *given, taught, rows.start, rows.stop, labels), *photo.shape)
        if marks is not None:
            is_marked = marks.values != UNMARKED
            _obey(frozen(marks.spans(is_marked)), frozen(marks.values[is_marked], np.uint8), labels)
        return photo.hide(labels, 0), doubt

    def _table(self, photo: Photo) -> np.ndarray:
        """float32 (64, 64, 64, k): the scores in this photo's light, by the top six bits of R, G and B."""
        anchors = self.light.anchors(features(glimpse(photo, LIGHT_SIDE)))
        knots = np.stack(np.meshgrid(_KNOTS, _KNOTS, _KNOTS, indexing="ij"), axis=-1)
        table = self.scorer.scores(self.light.evened(features(knots.reshape(-1, 3)), anchors))
        table = table.T.reshape(*knots.shape[:3], -1)
        for axis in (2, 1, 0):
            low, high = (table.take(range(first, first + 32), axis) for first in (0, 1))
            quarter = (high - low) / 4
            table = np.stack([low + quarter, high - quarter], axis + 1)
            table = table.reshape(*low.shape[:axis], 64, *low.shape[axis + 1 :])
        return table

    def _outline(self, photo: Photo, marks: RunLengths, shape: tuple[int, int]) -> np.ndarray | float:
        """Where patches of both classes mark a solid object, the photo's edges have a say too."""
        photo = photo.sampled(TEACHING_SIDE)
        outside, inside = ((marks.resampled(photo.shape) == each) & photo.visible for each in self.taught)
        if not (inside.any() and outside.any()):
            return 0
        mask = resample(cut_out(photo, inside, outside), shape)
        rim = np.count_nonzero(mask > scipy.ndimage.binary_erosion(mask, border_value=1))
        return np.stack([~mask, mask]) if mask.sum() > SOLID * max(shape) * rim else 0


@dataclass(frozen=True, eq=False, repr=False)
class TaughtClasses(Classes):
    """Knows its teaching photos again, and obeys their marks unasked."""

    marked: dict[bytes, RunLengths]

    def labels_and_doubt(self, photo: Photo, marks: RunLengths | None = None) -> tuple[np.ndarray, float]:
        return super().labels_and_doubt(photo, marks or self.marked.get(likeness(photo)))


def _look_up(table: np.ndarray, colors: np.ndarray) -> np.ndarray:
    return table[tuple(np.moveaxis(colors >> 2, -1, 0))]


def _surroundings(scores: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """(k, h, w) log odds from the classes around, by mean-field rounds of a Potts model."""
    support, sigma = np.zeros_like(scores), REACH * max(visible.shape)
    for _ in range(ROUNDS):
        chances = softmax(scores + support) * visible
        support = PULL * scipy.ndimage.gaussian_filter(chances, sigma, truncate=2.5, axes=(1, 2))
    return support


def _doubt(scores: np.ndarray, inner: np.ndarray) -> float:
    """`inner` (h, w) holds the classes away from their edges."""
    own = np.take_along_axis(scores, inner[None], 0)[0]
    is_close = ((scores > own - CLOSE_CALL).sum(axis=0) > 1) & (inner != UNMARKED)
    return int(is_close.sum()) / max(int((is_close | (inner > 0)).sum()), 1)


def _halfway(table: np.ndarray, small: Photo, inner: np.ndarray, near: np.ndarray) -> np.ndarray:
    """Log odds that put a blurred edge halfway between a class's color and the background's."""
    shifts = np.zeros(near.shape, np.float32)

    def color(each: int) -> np.ndarray:
        colors = small.rgb[inner == each]
        return np.median(colors[:: 1 + len(colors) // 2000], axis=0)

    for each in range(1, len(near)):
        if (inner == 0).any() and (inner == each).any():
            middle = _look_up(table, ((color(0) + color(each)) / 2).astype(np.uint8))
            shifts[each, near[0] & near[each]] = middle[0] - middle[each]
    return shifts


def likeness(photo: Photo) -> bytes:
    return hashlib.sha256(repr(photo.shape).encode() + photo.sampled(SMALL_SIDE).rgb.tobytes()).digest()


def glimpse(photo: Photo, side: int) -> np.ndarray:
    """(n, 3) visible colors from all over a photo."""
    small = photo.sampled(side)
    return small.rgb[small.visible] if small.visible.any() else photo.table.colors[: side**2]


def checked_marks(marks: object, photo: Photo) -> RunLengths:
    if not isinstance(marks, np.ndarray) or marks.dtype.kind not in "iu" or marks.shape != photo.shape:
        raise InputError(
            f"marks must be an integer array of shape {photo.shape}, got {checks.describe(marks)}."
        )
    for extreme in (marks.min(), marks.max()):
        checks.integer("A mark", extreme, UNMARKED, MAX_CLASSES - 1)
    return RunLengths.of(marks.astype(np.int8, copy=False))


@rough_kernel
def _obey(spans: np.ndarray, classes: np.ndarray, labels: np.ndarray) -> None:
    for run in range(len(classes)):
        labels[spans[0, run], spans[1, run] : spans[2, run]] = classes[run]


@rough_kernel
def _winners(table: np.ndarray) -> np.ndarray:
    """The best class of each color in a flattened table."""
    winners, k = np.zeros(64**3, np.uint8), len(table) // 64**3
    for cell in range(len(winners)):
        for i in range(1, k):
            if table[cell * k + i] > table[cell * k + winners[cell]]:
                winners[cell] = i
    return winners


@rough_kernel
def _support_along(support: np.ndarray, row: float, line: np.ndarray, favored: np.ndarray) -> None:
    """Interpolate one row into `line`, whose ends repeat, and set a bit in `favored` for each best class."""
    rows, columns, k = support.shape
    row = min(max(row, 0.0), rows - 1.0)
    above, below, down = int(row), min(int(row) + 1, rows - 1), np.float32(row - int(row))
    for place in range(columns + 2):
        column, best, bits = min(max(place - 1, 0), columns - 1), np.float32(-1e30), 0
        for i in range(k):
            value = support[above, column, i] + down * (support[below, column, i] - support[above, column, i])
            bits = 1 << i if value > best else bits | (value == best) << i
            line[place, i], best = value, max(best, value)
        favored[place] = bits


@rough_kernel
def _judge(
    rgb: np.ndarray,
    table: np.ndarray,
    winners: np.ndarray,
    support: np.ndarray,
    taught: np.ndarray,
    top: int,
    bottom: int,
    labels: np.ndarray,
) -> None:
    """Fill rows `top` to `bottom` with the class of the best score plus support, which is interpolated."""
    height, width = labels.shape
    rows, columns, k = support.shape
    line, favored = np.empty((columns + 2, k), np.float32), np.empty(columns + 2, np.int64)
    cells, places = np.empty(width, np.uint32), np.empty(width, np.uint32)
    for x in range(width):
        places[x] = (x + 0.5) * columns / width + 0.5
    for y in range(top, bottom):
        _support_along(support, (y + 0.5) * rows / height - 0.5, line, favored)
        colors, out = rgb[y], labels[y]
        for x in range(width):
            cells[x] = (colors[3 * x] >> 2) << 12 | (colors[3 * x + 1] >> 2) << 6 | colors[3 * x + 2] >> 2
        for x in range(width):
            left, winner = places[x], winners[cells[x]]
            if not (favored[left] & favored[left + np.uint32(1)]) >> winner & 1:  # color and support differ
                across, best = (x + 0.5) * columns / width + 0.5 - left, -1e30
                for i in range(k):
                    score = (
                        table[cells[x] * k + i] + line[left, i] + across * (line[left + 1, i] - line[left, i])
                    )
                    if score > best:
                        best, winner = score, np.uint8(i)
            out[x] = taught[winner]
