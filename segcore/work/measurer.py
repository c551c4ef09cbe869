"""How a work measures any photo. The page, the command and Python all go this way, and so agree."""

from dataclasses import dataclass, replace

import numpy as np

from segcore.checks import InputError
from segcore.classes.labelling import Classes
from segcore.measuring.measurement import Measurement, measure
from segcore.measuring.regions import Ruler
from segcore.measuring.settings import MeasureSettings
from segcore.photo import Photo
from segcore.work.document import Classifier, Work, classify
from segcore.work.marks import Marks
from segcore.work.methods import run_anew


@dataclass(frozen=True, eq=False)
class Measurer:
    """For one photo, by the method that is chosen on the work's own page."""

    settings: MeasureSettings
    classifier: Classifier
    marks: Marks
    shared_ruler: Ruler | None

    @classmethod
    def of(cls, work: Work, digest: str = "") -> "Measurer":
        settings, marks = settings_of(work), work.marks.get(digest, Marks())
        shared = work.marks.get(settings.scale_photo, Marks()).ruler
        return cls(settings, work.classifier(digest), marks, shared)

    def classify(self, photo: Photo) -> tuple[np.ndarray, float | None]:
        return classify(self.classifier, photo, self.marks)

    def measure(
        self, photo: Photo, labels: np.ndarray, doubt: float | None, with_objects: bool = True
    ) -> Measurement:
        marks = self.marks
        return measure(
            photo, labels, doubt, self.settings, marks.measure_patches, marks.min_area, with_objects
        )

    def ruler(self, shape: tuple[int, int]) -> tuple[Ruler | None, str]:
        """The photo's own, or else the shared one if it fits, or why it does not."""
        shared, (short, long) = self.shared_ruler, sorted(self.settings.scale_shape)
        if self.marks.ruler or not shared or sorted(shape) == [short, long]:
            return self.marks.ruler or shared, ""
        if self.settings.same_view and abs(min(shape) * long - max(shape) * short) <= max(*shape, long):
            return replace(shared, length=shared.length * long / max(shape)), ""
        return None, f"No scale: it was set on a photo of {long} x {short} pixels, and this is another size."


def require_answer(settings: MeasureSettings, classifier: object) -> None:
    """A class that has no patches is never found, which would read as an answer of 0."""
    needed = {*settings.measured, *(settings.among if settings.answer == "percent" else ())}
    if not settings.measured:
        raise InputError("Choose a class to measure.")
    if isinstance(classifier, Classes) and (untaught := needed - set(classifier.taught)):
        raise InputError(f"{settings.classes[min(untaught)]} has no patches yet. Choose it and draw one.")


def checked_settings(work: Work) -> MeasureSettings:
    """For a batch, which must not start unless it can answer."""
    require_answer(settings := settings_of(work), None if run_anew(work.settings.method) else work.model)
    return settings


def settings_of(work: Work) -> MeasureSettings:
    """Raises `InputError` if the work cannot measure. An exercise's page gives its mask's share."""
    own = work.settings
    settings = own if isinstance(own, MeasureSettings) else MeasureSettings(method=own.method)
    model = None if run_anew(own.method) else work.model
    if isinstance(model, Classes) and max(model.taught) >= len(settings.classes):
        raise InputError("This work's model has more classes than it names.")
    return settings.in_force
