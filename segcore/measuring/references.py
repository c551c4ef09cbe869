"""Score a photo's classes against a reference from a folder of them."""

from dataclasses import dataclass

import numpy as np

from segcore.checks import InputError
from segcore.measuring.labels import FEW, Label, Labels
from segcore.measuring.measurement import LEFT_OUT
from segcore.measuring.scoring import OBJECT, UNDECIDED, score_mask
from segcore.measuring.settings import NOT_SCORED, MeasureSettings
from segcore.photo import Photo
from segcore.runlengths import RunLengths


@dataclass(frozen=True)
class Comparison:
    roles: tuple[tuple[Label, int], ...] = ()  # each label with its class, unless there are many
    iou: float | None = None
    areas: tuple[int, ...] = ()
    problem: str = ""


def compare(photo: Photo, labels: RunLengths, found: Labels, settings: MeasureSettings) -> Comparison:
    guess, is_sure = _guess(found, settings)
    chosen = settings.reference_classes
    classes = [chosen.get(label.name, each) for label, each in zip(found.labels, guess, strict=True)]
    roles = tuple(zip(found.labels, classes, strict=True)) if len(classes) <= FEW + 1 else ()
    if not is_sure and not all(label.name in chosen for label in found.labels):
        return Comparison(roles, problem="Not scored: say which class each label of the reference is.")
    try:
        truth = found.paint(photo, [LEFT_OUT if each == NOT_SCORED else each for each in classes])
    except InputError as error:
        return Comparison(roles, problem=str(error))
    own = labels.image()
    truth[own == LEFT_OUT] = LEFT_OUT
    wanted = np.isin(range(LEFT_OUT + 1), settings.measured)
    score = score_mask(wanted[own], np.r_[wanted[:-1] * OBJECT, UNDECIDED].astype(np.uint8)[truth])
    areas = tuple(RunLengths.of(truth).counts(LEFT_OUT)[:LEFT_OUT].tolist())
    return Comparison(roles, score.iou if score.hits + score.extra + score.missed else None, areas)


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
