"""How work measures any photo. The page and the command line both follow this, and so agree."""

from dataclasses import dataclass, replace

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.classes.labelling import Classes
from segcore.files.work import PAGES, Marks, Page, Work
from segcore.measuring.measurement import Measurement, class_marks, class_strokes, measure
from segcore.measuring.regions import Ruler
from segcore.measuring.settings import MeasureSettings
from segcore.methods import Method
from segcore.model import Model
from segcore.patches import CLASS_ROLES
from segcore.photo import Photo

# Methods whose fitted colors are carried to other photos, each with the page that it is from.
FITTED = {"gaussian": "chromaticity", "histogram": "chromaticity", "kmeans": "kmeans"}
# Methods that start anew on each photo, each with its page and its name there.
ANEW = {
    "cut-out": ("chromaticity", "best"),
    "own clusters": ("kmeans", "kmeans"),
    "skin finder": ("kmeans", "best"),
}


@dataclass(frozen=True, eq=False)
class Plan:
    """For one photo."""

    settings: MeasureSettings
    way: Classes | Model | Method
    marks: Marks
    shared_ruler: Ruler | None

    @classmethod
    def of(cls, work: Work, digest: str = "") -> "Plan":
        settings, marks = settings_of(work), work.marks.get(digest, Marks())
        unlisted = CLASS_ROLES[len(settings.classes) :]  # a sample keeps its patches through a change of job
        marks = replace(marks, strokes=tuple(each for each in marks.strokes if each.role not in unlisted))
        way: Classes | Model | Method
        if settings.method in ANEW:
            name, method = ANEW[settings.method]
            borrowed = work.pages.get(name, Page(PAGES[name]())).settings
            assert not isinstance(borrowed, MeasureSettings)
            way = borrowed.method_for(marks, method)
        else:
            way = work.pages["measure"].models[settings.method] if "measure" in work.pages else work.model
        return cls(settings, way, marks, work.marks.get(settings.scale_photo, Marks()).ruler)

    def classify(self, photo: Photo) -> tuple[np.ndarray, float | None]:
        if isinstance(self.way, Classes):
            own = class_strokes(self.marks.strokes)
            return self.way.labels_and_doubt(photo, class_marks(own, photo.shape) if own else None)
        return self.way.mask(photo).astype(np.uint8), None

    def measure(
        self, photo: Photo, labels: np.ndarray, doubt: float | None, with_objects: bool = True
    ) -> Measurement:
        return measure(
            photo, labels, doubt, self.settings, self.marks.strokes, self.marks.min_area, with_objects
        )

    def ruler(self, shape: tuple[int, int]) -> tuple[Ruler | None, str]:
        """The photo's own, or else the shared one if it fits, or why it does not."""
        shared, (short, long) = self.shared_ruler, sorted(self.settings.scale_shape)
        if self.marks.ruler or not shared or sorted(shape) == [short, long]:
            return self.marks.ruler or shared, ""
        if self.settings.same_view and abs(min(shape) * long - max(shape) * short) <= max(*shape, long):
            return replace(shared, length=shared.length * long / max(shape)), ""
        return None, f"No scale: it was set on a photo of {long} x {short} pixels, and this is another size."


def require_answer(settings: MeasureSettings, way: object) -> None:
    """A class that has no patches is never found, which would read as an answer of 0."""
    needed = {*settings.measured, *(settings.among if settings.answer == "percent" else ())}
    if not settings.measured:
        raise InputError("Choose a class to measure.")
    if isinstance(way, Classes) and (untaught := needed - set(way.taught)):
        raise InputError(f"{settings.classes[min(untaught)]} has no patches yet. Choose it and draw one.")


def checked_settings(work: Work) -> MeasureSettings:
    """For a batch, which must not start unless it can answer."""
    settings, page = settings_of(work), work.pages.get("measure")
    require_answer(settings, page and page.models.get(settings.method))
    return settings


def settings_of(work: Work) -> MeasureSettings:
    """Raises `InputError` if the work cannot measure. With no Measure page, it goes by its fitted colors."""
    if (page := work.pages.get("measure")) is None:
        _ = work.model
        return MeasureSettings(method=next(iter(FITTED))).in_force
    settings = checks.instance("settings", page.settings, MeasureSettings)
    if settings.method not in (*ANEW, *page.models):
        raise InputError("This work has been taught nothing yet. Draw patches on at least two classes.")
    if isinstance(model := page.models.get(settings.method), Classes) and max(model.taught) >= len(
        settings.classes
    ):
        raise InputError("This work's model has more classes than it names.")
    return settings.in_force
