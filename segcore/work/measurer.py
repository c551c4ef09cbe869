"""How a work measures any photo. The page, the command and Python all go this way, and so agree."""

from dataclasses import dataclass, replace

import numpy as np

from segcore.checks import InputError
from segcore.classes.labelling import LEFT_OUT, Classes
from segcore.measuring.measurement import Measurement, measure
from segcore.measuring.objects import ColorSums
from segcore.measuring.regions import UNITS, Ruler
from segcore.measuring.settings import MeasureSettings, Scale
from segcore.photo import Photo
from segcore.runlengths import RunLengths
from segcore.threads import Progress
from segcore.work.document import Classifier, Work, classify
from segcore.work.marks import OWN_SETTINGS, Marks
from segcore.work.methods import run_anew

SCALE_NAMES = {"ruler": "ruler", "dpi": "DPI", "card": "card"}


@dataclass(frozen=True)
class Study:
    """What all of a work's rows share, so that no column mixes units."""

    settings: MeasureSettings
    unit: str  # of real sizes, or empty if no photo has a scale

    @classmethod
    def of(cls, work: Work) -> Study:
        """By the method that is chosen on the work's own page. An exercise's gives its mask's share."""
        own = work.settings
        settings = (own if isinstance(own, MeasureSettings) else MeasureSettings(method=own.method)).in_force
        scales = settings.scale, *(marks.scale for marks in work.marks.values())
        return cls(settings, next((scale.unit for scale in scales if scale and scale.is_set), ""))

    @property
    def is_real(self) -> bool:
        """Whether sizes are in real units for all rows. If only single photos have a scale, pixels lead."""
        return self.settings.scale.is_set


@dataclass(frozen=True, eq=False)
class Measurer:
    """For one photo. Its `settings` are the study's, but for those that the photo has of its own."""

    study: Study
    settings: MeasureSettings
    classifier: Classifier
    marks: Marks

    @classmethod
    def of(cls, work: Work, digest: str = "") -> Measurer:
        study, marks, classifier = Study.of(work), work.marks.get(digest, Marks()), work.classifier(digest)
        if isinstance(classifier, Classes) and max(classifier.taught) >= len(study.settings.classes):
            raise InputError("This work's model has more classes than it names.")
        own = {name: getattr(marks, name) for name in OWN_SETTINGS if getattr(marks, name) is not None}
        return cls(study, replace(study.settings, **own), classifier, marks)

    def classify(self, photo: Photo) -> tuple[RunLengths, float | None]:
        labels, doubt = classify(self.classifier, photo, self.marks)
        return labels_of(photo, labels), doubt

    def measure(
        self,
        labels: RunLengths,
        doubt: float | None,
        color_sums: ColorSums | None,
        progress: Progress | None = None,
    ) -> Measurement:
        specimens = self.classifier.specimens if isinstance(self.classifier, Classes) else np.empty((0, 4))
        return measure(labels, doubt, self.settings, self.marks.edits, specimens, color_sums, progress)

    @property
    def question(self) -> object:
        """All that `measure` depends on, besides the classifier."""
        asked = self.settings
        objects = (
            asked.object_classes,
            asked.parts_objects,
            asked.keeps_alike,
            asked.has_wholes,
            asked.min_area,
        )
        return objects, asked.region, asked.scale.kind == "card" and asked.scale.card, self.marks.edits

    def alone(self, result: Measurement) -> Study:
        """For a table of this photo only, which can be in real units whatever the others have."""
        if self.ruler(result)[0]:
            return Study(self.settings, self.study.unit)
        return Study(replace(self.settings, scale=Scale()), "")

    def ruler(self, result: Measurement) -> tuple[Ruler | None, str]:
        """In the study's unit, or else why there is none."""
        scale, shape = self.settings.scale, result.labels.shape
        if (ruler := scale.ruler(result.card[0])) is None:
            return None, result.card[1] if scale.is_set else ""
        (short, long), unit = sorted(scale.shape), self.study.unit
        ruler = replace(ruler, length=ruler.length * (UNITS[unit] / UNITS[ruler.unit]), unit=unit)
        if scale.kind != "ruler" or self.marks.scale or sorted(shape) == [short, long]:
            return ruler, ""
        if self.settings.same_view and abs(min(shape) * long - max(shape) * short) <= max(*shape, long):
            return replace(ruler, length=ruler.length * long / max(shape)), ""
        return None, f"No scale: the ruler was drawn on {long} x {short} pixels, and this is another size."

    @property
    def scale_origin(self) -> str:
        kind = SCALE_NAMES[self.settings.scale.kind]
        return f"this photo's own {kind}" if self.marks.scale else f"the study's {kind}"


def labels_of(photo: Photo, labels: np.ndarray) -> RunLengths:
    """From uint8 (h, w) classes, which are changed in place."""
    return RunLengths.of(photo.hide(labels, LEFT_OUT))


def require_answer(settings: MeasureSettings, classifier: object) -> None:
    """A class that has no patches is never found, which would read as an answer of 0."""
    needed = {*settings.measured, *(settings.among if settings.answer == "percent" else ())}
    if not settings.measured:
        raise InputError("Choose a class to measure.")
    if isinstance(classifier, Classes) and (untaught := needed - set(classifier.taught)):
        raise InputError(f"{settings.classes[min(untaught)]} has no patches yet. Choose it and draw one.")


def checked_study(work: Work) -> Study:
    """For a batch, which must not start unless it can answer."""
    require_answer((study := Study.of(work)).settings, None if run_anew(work.settings.method) else work.model)
    return study
