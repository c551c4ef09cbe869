"""How well a mask agrees with a reference."""

from dataclasses import dataclass

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.photo import Photo, resample
from segcore.threads import slices

BACKGROUND, UNDECIDED, OBJECT = 0, 128, 255


@dataclass(frozen=True)
class Score:
    """Pixel counts, and the usual ratios. A ratio with nothing to get wrong is 1."""

    hits: int
    extra: int
    missed: int

    @property
    def iou(self) -> float:
        return _ratio(self.hits, self.hits + self.extra + self.missed)

    @property
    def precision(self) -> float:
        return _ratio(self.hits, self.hits + self.extra)

    @property
    def recall(self) -> float:
        return _ratio(self.hits, self.hits + self.missed)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.hits, 2 * self.hits + self.extra + self.missed)


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


def score_mask(mask: np.ndarray, reference: np.ndarray) -> Score:
    """Score bool (h, w) against a bool, or a uint8 of 255 object, 0 background and others not scored."""
    mask = checks.mask("mask", mask)
    if getattr(reference, "dtype", None) not in (bool, np.uint8) or reference.shape != mask.shape:
        raise InputError(
            f"reference must be a bool or uint8 array of shape {mask.shape}, "
            f"got {checks.describe(reference)}."
        )
    hits = extra = wanted = 0
    for rows in slices(len(mask), 64):
        truth = reference[rows] == (True if reference.dtype == bool else OBJECT)
        hits += int(np.count_nonzero(mask[rows] & truth))
        extra += int(np.count_nonzero(mask[rows] & (reference[rows] == BACKGROUND)))
        wanted += int(np.count_nonzero(truth))
    return Score(hits, extra, wanted - hits)


def reference_mask(image: Photo, photo: Photo) -> np.ndarray:
    """Read a picture of a mask as a reference for `photo`: uint8 (h, w) of 255, 0 and 128.

    Light is object, dark is background and mid-gray is undecided. In a picture with transparency, such
    as a cut-out, what is visible is the object unless it is all black and white.
    """
    image, photo = checks.instance("image", image, Photo), checks.instance("photo", photo, Photo)
    (height, width), (photo_height, photo_width) = image.shape, photo.shape
    if abs(height * photo_width - width * photo_height) > max(photo_width, photo_height):
        raise InputError(
            f"The reference mask is {width} x {height} and the photo is {photo_width} x {photo_height}. "
            "Use a mask of the same shape, the same way up."
        )
    levels = image.table.colors.max(axis=1)
    is_label_image = levels.max() == 1  # 0 and 1, as programs save masks
    dark, light = (levels == 0, levels == 1) if is_label_image else (levels < 64, levels >= 192)
    gray = np.ptp(image.table.colors, axis=1) < 24
    if not image.opaque and not (light.any() and image.table.share(gray & (dark | light)) > 0.95):
        reference = image.visible * np.uint8(OBJECT)
    elif image.table.share(dark | light | (abs(levels.astype(int) - UNDECIDED) < 8)) < 0.9 or (
        image.table.share(~gray & ~light & ~dark) > 0.01
    ):
        raise InputError("This picture is not a mask. Paint the object white and the background black.")
    else:
        reference = image.paint(np.select([light, dark], [OBJECT, BACKGROUND], UNDECIDED).astype(np.uint8))
    return photo.hide(resample(reference, photo.shape), UNDECIDED)
