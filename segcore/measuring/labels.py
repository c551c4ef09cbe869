"""Read a reference mask as the labels that it holds, and guess what each stands for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.measuring.scoring import BACKGROUND, OBJECT, UNDECIDED
from segcore.photo import Photo, PhotoLike, as_photo, resample

FEW = 8  # so few values are labels, however they lie
MAX_LABELS = 2**16
VOC_VOID = (224, 224, 192)
OWNS_THE_FRAME = 2 / 3
NOT_A_MASK = "This picture is not a mask. Paint the object in one flat color and the background in another."


@dataclass(frozen=True)
class Label:
    """`value` is the file's number, its (R, G, B), or a word for a range of soft values."""

    value: Any
    color: tuple[int, ...]
    pixels: int

    @property
    def name(self) -> str:
        return self.value.capitalize() if isinstance(self.value, str) else f"Label {self.value}"


@dataclass(frozen=True, eq=False)
class Labels:
    """`index` (h, w) points into `labels`. `guess` has 255 (object), 0 or 128 (not scored) for each."""

    index: np.ndarray
    labels: tuple[Label, ...]
    guess: tuple[int, ...]
    is_sure: bool

    def paint(self, photo: PhotoLike, values: Sequence[int]) -> np.ndarray:
        """uint8 (h, w) of the photo's size, from one value for each label, such as its class."""
        height, width = self.index.shape
        photo_height, photo_width = shape = as_photo(photo).shape
        if abs(height * photo_width - width * photo_height) > max(photo_width, photo_height):
            raise InputError(
                f"The reference mask is {width} x {height} and the photo is {photo_width} x {photo_height}. "
                "Use a mask of the same shape, the same way up."
            )
        table = [
            checks.integer("A value", x, 0, 255) for x in checks.items("values", values, len(self.labels))
        ]
        return resample(np.array(table, np.uint8)[self.index], shape)

    def reference(self, photo: Photo, roles: Sequence[int]) -> np.ndarray:
        reference = photo.hide(self.paint(photo, roles), UNDECIDED)
        if reference.max() < OBJECT:
            raise InputError("This reference marks no object, so there is nothing to score against.")
        return reference


def reference_mask(
    image: PhotoLike,
    photo: PhotoLike,
    *,
    objects: Collection[Any] | None = None,
    ignored: Collection[Any] = (),
) -> np.ndarray:
    """A mask or label image as a reference for `photo`: uint8 (h, w) of 255, 0 and 128 for not scored.

    `objects` and `ignored` are values of `find_labels(image).labels`. They are needed where the file does
    not show which label is the object.
    """
    found = find_labels(image)
    values = [label.value for label in found.labels]
    listed = ", ".join(map(repr, values[:FEW])) + (", ..." if len(values) > FEW else "")
    roles = list(found.guess) if objects is None else [role * (role != OBJECT) for role in found.guess]
    for name, chosen, role in (
        ("ignored", ignored, UNDECIDED),
        ("objects", () if objects is None else objects, OBJECT),
    ):
        for value in checks.items(name, chosen):
            if (value := tuple(value) if isinstance(value, list | np.ndarray) else value) not in values:
                raise InputError(f"{name} must be among the labels {listed}, got {checks.describe(value)}.")
            roles[values.index(value)] = role
    reference = found.reference(as_photo(photo), roles)
    if objects is None and not found.is_sure:
        raise InputError(
            f"This mask does not show which of its labels is the object. Choose objects from {listed}."
        )
    return reference


def find_labels(image: PhotoLike) -> Labels:
    """Raises `InputError` if the picture is no mask."""
    image = as_photo(image, "image")
    alpha = image.stored.alpha
    # Soft edges and faint halos are cut at half. A see-through overlay is cut at half of its own strength.
    solid = None if alpha is None else alpha > alpha.max() // 2
    if solid is None or solid.all():
        return _guess(*_flat_labels(image))
    colors = image.colors_under(solid)
    is_gray, levels = colors.is_gray, colors.colors[:, 0]
    if (
        is_gray
        and levels.min() < 64
        and levels.max() >= 192
        and colors.share((levels < 64) | (levels >= 192)) > 0.95
    ):
        keys, names = _by_brightness(image)  # a black and white mask with a transparent margin
    elif len(colors) <= FEW:
        keys, names = colors.paint(np.arange(len(colors), dtype=np.uint8), image.rgb), _tuples(colors.colors)
    else:
        keys, names = np.zeros(image.shape, np.uint8), ["opaque"]
    return _guess(np.where(solid, keys + 1, 0), ["transparent", *names], image)


def _tuples(colors: np.ndarray) -> list[Any]:
    return [tuple(color) for color in colors.tolist()]


def _flat_labels(image: Photo) -> tuple[np.ndarray, list[Any], Photo]:
    values, table = image.stored.values, image.table
    if values is None and table.is_gray:
        values = image.rgb[..., 0]
    if values is not None:
        names = np.unique(np.concatenate([np.unique(band) for band in np.array_split(values, 16)]))
        keys = np.empty(values.shape, np.uint16)
        for band, out in zip(np.array_split(values, 16), np.array_split(keys, 16), strict=True):
            out[:] = np.searchsorted(names, band)
        listed = names[:MAX_LABELS].tolist()
    else:
        keys, listed = image.paint(np.arange(len(table), dtype=np.uint16)), _tuples(table.colors[:MAX_LABELS])

    levels = table.colors.max(axis=1).astype(int)
    is_two_tone = table.share((levels < 64) | (levels >= 192) | (abs(levels - UNDECIDED) < 8)) >= 0.8
    looks_soft = (
        is_two_tone
        and levels.max() >= 192
        and levels.min() < 64
        and table.share(np.ptp(table.colors, axis=1) < 24) > 0.99
    )
    has_twins = bool(looks_soft and 0 < levels[levels > 0].min() < 8 and levels.max() < 255)  # a lossy copy's
    if len(listed) < MAX_LABELS and (
        (len(listed) <= FEW and not has_twins) or _is_painted(keys, image, looks_soft or values is None)
    ):
        return keys, listed, image
    return *(_by_brightness(image) if looks_soft else _by_main_color(image)), image


def _is_painted(keys: np.ndarray, image: Photo, needs_sharp_steps: bool) -> bool:
    """Whether most values come in flat patches. Photos, blur and compression leave specks or gentle steps."""
    rows = slice(None, None, max(1, len(keys) // 500))
    left, right = keys[rows, :-1], keys[rows, 1:]
    counts, repeats = np.bincount(left.ravel()), np.bincount(left.ravel(), (left == right).ravel())
    if not left.size or np.median(repeats[counts > 0] / counts[counts > 0]) < 0.6:
        return False
    steps = abs(np.diff(image.rgb[rows].astype(np.int16), axis=1)).max(axis=2)[left != right]
    return not needs_sharp_steps or np.median(steps) >= 16


def _by_brightness(image: Photo) -> tuple[np.ndarray, list[Any]]:
    levels = image.table.colors.max(axis=1)
    return image.paint(np.digitize(levels, (64, 192)).astype(np.uint8)), ["dark", "mid-gray", "light"]


def _by_main_color(image: Photo) -> tuple[np.ndarray, list[Any]]:
    """For flat colors that were saved with loss, or with smooth edges."""
    table, main = image.table, np.empty((0, 3), np.int16)

    def apart(colors: np.ndarray) -> Any:
        return np.array([abs(table.colors - color).max(axis=1) for color in colors]).reshape(-1, len(table))

    while len(main) < FEW and (far := apart(_blends(main)).min(axis=0, initial=255) >= 48).any():
        color = table.colors[np.where(far, table.counts, 0).argmax()].astype(np.int16)[None]
        if len(main) > 1 and table.share(apart(color)[0] <= 8) < 0.25 * table.share(far):
            break  # only stray colors are left
        main = np.concatenate([main, color])
    if table.share(apart(main).min(axis=0) <= 6) < 0.85:
        raise InputError(NOT_A_MASK)
    nearest = table.map(lambda some: ((some - main[:, None].astype(int)) ** 2).sum(axis=2).argmin(axis=0))
    return image.paint(nearest.astype(np.uint8)), _tuples(main)


def _blends(colors: np.ndarray) -> np.ndarray:
    """The colors, and the even mix of each two, as an edge between them has it."""
    return np.unique((colors + colors[:, None]).reshape(-1, 3) // 2, axis=0)


def _guess(keys: np.ndarray, values: list[Any], image: Photo) -> Labels:
    counts, colors = np.zeros(len(values), np.int64), np.zeros((len(values), 3), np.uint8)
    for band, rgb in zip(np.array_split(keys, 16), np.array_split(image.rgb, 16), strict=True):
        counts += np.bincount(band.ravel(), minlength=len(values))
        colors[band] = rgb
    present = np.flatnonzero(counts)
    index = (np.cumsum(counts > 0) - 1).astype(np.uint8 if len(present) <= 256 else np.uint16)[keys]
    labels = tuple(Label(values[i], tuple(colors[i].tolist()), int(counts[i])) for i in present)

    frame = np.concatenate([index[0], index[-1], index[:, 0], index[:, -1]])
    outer = int(np.bincount(frame).argmax())
    usual = _usual_background(labels, outer, image.stored.is_palette)
    # With only two labels, a frame that the other one owns suggests dark objects on a light ground.
    is_plain = labels[outer].value in (255, "light") or min(labels[outer].color) >= 192 or len(labels) == 2
    is_sure = usual is not None and (
        usual == outer
        or labels[usual].value == "transparent"
        or not is_plain
        or (frame == outer).mean() <= OWNS_THE_FRAME
    )
    ground = usual if is_sure and usual is not None else outer
    guess = [
        BACKGROUND if i == ground or (is_sure and label.value == "dark") else OBJECT
        for i, label in enumerate(labels)
    ]
    if len(labels) == 1 and not is_sure:
        guess = [OBJECT]
    is_sure &= _mark_unscored(index, labels, guess)
    return Labels(index, labels, tuple(guess), bool(is_sure))


def _usual_background(labels: tuple[Label, ...], outer: int, is_palette: bool) -> int | None:
    """By convention: transparent, black or 0. A palette's order may be chance, so there black counts."""
    values = [label.value for label in labels]
    black = [
        i
        for i, label in enumerate(labels)
        if max(label.color) < 16 and (is_palette or isinstance(label.value, tuple))
    ]
    zero = [values.index(0)] if 0 in values and not (is_palette and values.index(0) != outer) else []
    named = [values.index(word) for word in ("transparent", "dark") if word in values]
    return next(iter(named + black + zero), None)


def _mark_unscored(index: np.ndarray, labels: tuple[Label, ...], guess: list[int]) -> bool:
    """Change the guess for a trimap's gray and a void outline. Gives False if a third label is unclear."""
    others = [i for i, role in enumerate(guess) if role == OBJECT]
    whites = [i for i in others if labels[i].color == (255, 255, 255)]
    for i in others:
        is_gray = len(labels) == 3 and whites and all(abs(level - UNDECIDED) < 8 for level in labels[i].color)
        is_void = labels[i].color == VOC_VOID and (len(others) > 1 or labels[i].value == 255)
        if labels[i].value == "mid-gray" or is_void or (is_gray and labels[i].value not in range(1, 64)):
            guess[i] = UNDECIDED
    void = next((i for i in others if labels[i].value == 255 and guess[i] == OBJECT), None)
    small = [i for i in others if i != void and labels[i].value in range(1, 128) and guess[i] == OBJECT]
    if void is None or not small or len(small) < len(others) - 1:
        return True
    # 255 beside small numbers is void if it lies between them and the background.
    roles = np.array([2 if i == void else role == OBJECT for i, role in enumerate(guess)], np.uint8)[index]
    touching = np.bincount((roles[:, 1:] + roles[:, :-1])[roles[:, 1:] != roles[:, :-1]], minlength=4)
    is_outline = touching[3] > touching[1] and touching[2] > 0
    guess[void] = UNDECIDED if is_outline else OBJECT
    return bool(is_outline)
