"""Score a photo's classes against a reference from a folder of them."""

from dataclasses import dataclass

import numpy as np

from segcore.checks import InputError
from segcore.classes.labelling import LEFT_OUT
from segcore.measuring.labels import FEW, Label, Labels
from segcore.measuring.scoring import OBJECT, UNDECIDED
from segcore.measuring.settings import NOT_SCORED, MeasureSettings
from segcore.objects.splitting import find_objects
from segcore.photo import Photo
from segcore.runlengths import RunLengths

UNCLEAR = "Not scored: say which class each label of the reference is."


@dataclass(frozen=True)
class Comparison:
    roles: tuple[tuple[Label, int], ...] = ()  # each label with its class, unless there are many
    iou: float | None = None
    areas: tuple[int, ...] = ()  # of its classes, if it marks all that the answer needs
    count: int | None = None
    problem: str = ""


def compare(photo: Photo, labels: RunLengths, found: Labels, settings: MeasureSettings) -> Comparison:
    guess, is_sure = _guess(found, settings)
    chosen = settings.reference_classes
    classes = [chosen.get(label.name, each) for label, each in zip(found.labels, guess, strict=True)]
    roles = tuple(zip(found.labels, classes, strict=True)) if len(classes) <= FEW + 1 else ()
    if not is_sure and not all(label.name in chosen for label in found.labels):
        return Comparison(roles, problem=UNCLEAR)
    try:
        truth = found.paint(photo, [LEFT_OUT if each == NOT_SCORED else each for each in classes])
    except InputError as error:
        return Comparison(roles, problem=str(error))
    cut, theirs = labels.beside(RunLengths.of(truth))
    theirs = np.where(cut.values == LEFT_OUT, np.uint8(LEFT_OUT), theirs)
    pixels = np.zeros((LEFT_OUT + 1, LEFT_OUT + 1), np.int64)  # by our class and by theirs
    np.add.at(pixels, (cut.values, theirs), cut.lengths)
    pixels, wanted = pixels[:, :LEFT_OUT], np.isin(range(LEFT_OUT), settings.measured)
    areas, ours = pixels.sum(axis=0), pixels[:LEFT_OUT][wanted]
    if _may_mark_another_class(pixels, settings) and not all(label.name in chosen for label in found.labels):
        return Comparison(roles, problem=UNCLEAR)
    hits = ours[:, wanted].sum()
    either = ours.sum() + areas[wanted].sum() - hits
    iou = float(hits / either) if either else None
    rest = [each for each in settings.among if each not in settings.measured]
    if settings.answer == "percent" and rest and not areas[rest].any():
        problem = f"The reference marks no {settings.named(rest)}, so it gives no percentage."
        return Comparison(roles, iou, problem=problem)
    count = None
    if settings.answer == "count":
        mask = cut.with_values(np.isin(theirs, settings.measured))
        count = int(find_objects(mask, settings.min_area, settings.parts_objects).values.max())
    return Comparison(roles, iou, tuple(areas.tolist()), count)


def _may_mark_another_class(pixels: np.ndarray, settings: MeasureSettings) -> bool:
    """Labels 0 and 1 may be a healthy leaf, or only its lesions. They are a leaf if they cover ours."""
    marked = np.flatnonzero(pixels.sum(axis=0)).tolist()
    return len(settings.classes) > 2 and marked == [0, 1] and pixels[1, 1] < pixels[1, 0]


def _guess(found: Labels, settings: MeasureSettings) -> tuple[list[int], bool]:
    """Numbers from 0 that fit the classes are the classes. Otherwise the object is the measured class."""
    values = [label.value for label in found.labels]
    # A palette may list the object first.
    starts_at_0 = 0 in values and not (found.is_sure and found.guess[values.index(0)] == OBJECT)
    if starts_at_0 and all(value in (*range(len(settings.classes)), LEFT_OUT) for value in values):
        return [NOT_SCORED if value == LEFT_OUT else int(value) for value in values], True
    classes = {OBJECT: next(iter(settings.measured), 1), UNDECIDED: NOT_SCORED}
    may_be_classes = len(settings.classes) > 2 and len(values) <= FEW + 1
    return [classes.get(role, 0) for role in found.guess], found.is_sure and not may_be_classes
