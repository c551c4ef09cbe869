"""From a photo's classes and the user's corrections to areas and objects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segcore.checks import InputError
from segcore.classes.labelling import LEFT_OUT, UNMARKED
from segcore.measuring.edits import Edit, apply_edit
from segcore.measuring.objects import ColorSums, Objects, find_card, measure_objects
from segcore.measuring.settings import MeasureSettings
from segcore.objects.splitting import NO_SPECIMENS, find_objects, in_order
from segcore.patches import CLASS_ROLES, Patch, rasterize
from segcore.runlengths import RunLengths
from segcore.threads import Progress

# Bright, unlike leaves and soil, and distinct to color-blind eyes.
CLASS_COLORS = ("#8c9bb0", "#00b8d9", "#ff3ea5", "#ffd21f", "#7b61ff", "#ff7a1a", "#19d36b", "#f5f5f5")


@dataclass(frozen=True, eq=False)
class Measurement:
    labels: RunLengths
    doubt: float | None = None
    card: tuple[int, str] = (0, "")  # its pixels, or why there is none
    numbers: RunLengths | None = None  # negative for what is left out
    objects: Objects | None = None
    problem: str = ""  # why there are no objects

    @property
    def areas(self) -> list[int]:
        return self.labels.counts(LEFT_OUT)[:LEFT_OUT].tolist()

    @property
    def count(self) -> int | None:
        return None if self.objects is None else len(self.objects)

    @property
    def left_out(self) -> int | None:
        return None if self.numbers is None else -int(self.numbers.values.min(initial=0))


def class_marks(patches: Sequence[Patch], shape: tuple[int, int]) -> RunLengths:
    """Of int8 classes, in which a later patch covers an earlier one."""
    marks = np.full(shape, UNMARKED, np.int8)
    for patch in patches:
        box, covered = patch.cover(shape)
        marks[box][covered] = CLASS_ROLES.index(patch.role)
    return RunLengths.of(marks)


def measure(
    labels: RunLengths,
    doubt: float | None,
    settings: MeasureSettings,
    edits: Sequence[Edit],
    specimens: np.ndarray,
    color_sums: ColorSums | None,
    progress: Progress | None = None,
) -> Measurement:
    """With no `color_sums`, there are no objects. `specimens` are those of `Classes`."""
    card = find_card(labels, settings.scale.card) if settings.scale.kind == "card" else (0, "")
    if region := settings.region.on(labels.shape):
        labels, is_inside = labels.beside(RunLengths.of(rasterize(region, labels.shape)))
        labels = labels.with_values(np.where(is_inside, labels.values, np.uint8(LEFT_OUT)))
    asked = settings.object_classes, settings.parts_objects
    # A removal changes the classes, so it counts whatever is asked now. The objects in question come last.
    removals = dict.fromkeys((edit.classes, edit.parted) for edit in edits if edit.patch.role == "remove")
    questions = [each for each in removals if each != asked] + (
        [asked] if color_sums or asked in removals else []
    )
    for classes, parted in questions:
        alike = specimens[np.isin(specimens[:, 0], classes), 1:] if settings.keeps_alike else NO_SPECIMENS
        try:
            mask = labels.with_values(np.isin(labels.values, classes))
            numbers = find_objects(
                mask, settings.min_area, parted, alike, progress, settings.has_wholes and classes == asked[0]
            )
        except InputError as error:
            if (classes, parted) in removals:
                raise  # the areas would hold what was removed
            return Measurement(labels, doubt, card, problem=str(error))
        for edit in edits:
            if edit.classes == classes and (edit.patch.role != "remove" or edit.parted == parted):
                numbers, labels = apply_edit(numbers, labels, edit)
    if not color_sums:
        return Measurement(labels, doubt, card)
    numbers = in_order(numbers)
    return Measurement(labels, doubt, card, numbers, measure_objects(numbers, labels, color_sums))
