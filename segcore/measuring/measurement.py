"""From a photo's classes and the user's patches to areas and objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segcore.checks import InputError
from segcore.classes.labelling import MAX_CLASSES, UNMARKED
from segcore.measuring.edits import EDITS, apply_edit
from segcore.measuring.objects import Objects, measure_objects
from segcore.measuring.settings import MeasureSettings
from segcore.measuring.splitting import renumber, split_objects
from segcore.patches import CLASS_ROLES, Patch, rasterize
from segcore.photo import Photo
from segcore.runlengths import RunLengths

LEFT_OUT = MAX_CLASSES  # the label of what is transparent, or outside the region of interest
# Bright, unlike leaves and soil, and distinct to color-blind eyes.
CLASS_COLORS = ("#8c9bb0", "#00b8d9", "#ff3ea5", "#ffd21f", "#7b61ff", "#ff7a1a", "#19d36b", "#f5f5f5")


@dataclass(frozen=True, eq=False)
class Measurement:
    labels: RunLengths
    doubt: float | None
    numbers: RunLengths | None = None
    objects: Objects | None = None
    problem: str = ""  # why there are no objects

    @property
    def areas(self) -> list[int]:
        return self.labels.counts(LEFT_OUT)[:LEFT_OUT].tolist()

    @property
    def count(self) -> int | None:
        return None if self.objects is None else len(self.objects)


def class_patches(patches: Sequence[Patch]) -> tuple[Patch, ...]:
    return tuple(patch for patch in patches if patch.role in CLASS_ROLES)


def class_marks(patches: Sequence[Patch], shape: tuple[int, int]) -> np.ndarray | None:
    """int8 (h, w), in which a later patch covers an earlier one. None if there are no patches."""
    if not (patches := class_patches(patches)):
        return None
    marks = np.full(shape, UNMARKED, np.int8)
    for patch in patches:
        box, covered = patch.cover(shape)
        marks[box][covered] = CLASS_ROLES.index(patch.role)
    return marks


def measure(
    photo: Photo,
    labels: np.ndarray,
    doubt: float | None,
    settings: MeasureSettings,
    patches: Sequence[Patch],
    min_area: int | None,
    with_objects: bool = True,
) -> Measurement:
    """`labels`, uint8 (h, w), are changed in place."""
    photo.hide(labels, LEFT_OUT)
    if regions := [patch for patch in patches if patch.role == "region"]:
        np.copyto(labels, LEFT_OUT, where=~rasterize(regions, photo.shape))
    edits = [patch for patch in patches if patch.role in EDITS]
    if not (with_objects or edits):
        return Measurement(RunLengths.of(labels), doubt)
    mask = np.zeros(photo.shape, bool)
    for each in settings.measured:
        mask |= labels == each
    try:
        numbers = split_objects(mask, min_area=min_area, touching=settings.parts_objects)
    except InputError as error:
        undone = " Until then, what you removed is measured too." * any(e.role == "remove" for e in edits)
        return Measurement(RunLengths.of(labels), doubt, problem=f"{error}{undone}")
    del mask
    for edit in edits:
        apply_edit(numbers, labels, edit)
    if edits:
        renumber(numbers, np.ones(numbers.max() + 1, bool))
    objects = measure_objects(photo, numbers, labels, LEFT_OUT)
    return Measurement(RunLengths.of(labels), doubt, RunLengths.of(numbers), objects)
