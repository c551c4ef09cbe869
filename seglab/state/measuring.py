"""What the Measure page's work gives: the taught model, and a photo's measurement."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from segcore import Classes, InputError, Model, Photo, Work
from segcore.classes.teaching import Example, teach, with_specimens
from segcore.measuring.measurement import Measurement, class_marks
from segcore.objects.sizes import color_sums
from segcore.runlengths import RunLengths
from segcore.work.measurer import Measurer, labels_of
from segcore.work.methods import CLASSES, METHODS, run_anew
from seglab.runtime import cache, queues, status
from seglab.state import library, results
from seglab.state.canvas import study_of
from seglab.state.originals import Original
from seglab.state.session import AnySession, MeasureSession, Session
from seglab.state.state import State

Labelled = tuple[RunLengths, float | None]  # the classes, and the doubt


def teachers(state: State) -> list[Original]:
    return list(map(state.original, library.teachers(state)))


def _taught(state: State, for_saving: bool) -> Classes:
    originals, saved = teachers(state), state.work.pages["measure"].models.get(CLASSES)
    if isinstance(saved, Classes) and not (originals and all(each.file for each in originals)):
        return saved
    patches = {each: state.marks(each.digest).class_patches for each in originals}

    def example(original: Original) -> Example:
        def learn() -> Example:
            with original.briefly() as photo:
                return Example.of(photo, class_marks(patches[original], photo.shape))

        return cache.remember(("example", original.key, patches[original]), learn)

    key = [(original.key, own) for original, own in patches.items()]
    model = cache.remember(("classes", key), lambda: teach(list(map(example, originals))))
    if not (for_saving or study_of(state).keeps_alike):
        return model
    return cache.remember(("specimens", key), lambda: with_specimens(model, list(map(example, originals))))


def lender(state: State) -> AnySession:
    """The exercise whose colors the chosen method carries to other photos."""
    return Session(state, METHODS[study_of(state).method].page).handed_in()


def _borrowed(state: State) -> Model | Classes | None:
    """From the exercise's photo, or if that is missing, as opened work has it."""
    exercise, name = lender(state), study_of(state).method
    saved = exercise.page.models | state.work.pages["measure"].models
    if exercise.original.file is None and name in saved:
        return saved[name]
    try:
        return exercise.chosen(name).fitted
    except InputError as error:
        raise InputError(f"On the exercise's page: {error}") from error


def fitted_work(state: State, for_saving: bool = False) -> Work:
    """The work on its Measure page, with the model that its chosen method has now."""
    if not run_anew(name := study_of(state).method):
        state = state.with_page(
            "measure", models={name: _taught(state, for_saving) if name == CLASSES else _borrowed(state)}
        )
    photo = state.work.pages["measure"].photo
    return replace(state.work, page="measure", marks=state.work.marks | {photo: state.marks(photo)})


def models(state: State) -> dict[str, Model | Classes]:
    """For saved work."""
    with suppress(InputError):
        return fitted_work(state, for_saving=True).pages["measure"].models
    return {}


@contextmanager
def labelling(original: Original, measurer: Measurer) -> Iterator[tuple[Photo, Labelled]]:
    """A turn with the full-size photo."""
    if isinstance(measurer.classifier, Classes):
        with original.full_size("Measuring") as photo:
            yield photo, measurer.classify(photo)
    else:
        with results.masked(original, measurer.classifier, "Measuring") as (photo, mask):
            yield photo, (labels_of(photo, mask.astype(np.uint8)), None)


def measured(session: MeasureSession, with_objects: bool = True) -> tuple[Measurer, Measurement]:
    """Of the shown photo. Objects are found outside the turn for full-size work, and hold nobody up."""
    original = session.original
    measurer = Measurer.of(fitted_work(session.state), original.digest)
    key = original.key, measurer.classifier, measurer.marks.class_patches

    def label() -> Labelled:
        with labelling(original, measurer) as (_, labelled):
            return labelled

    def colors(spans: np.ndarray, ends: np.ndarray) -> np.ndarray:
        with original.briefly() as photo:
            return color_sums(photo, spans, ends)

    def measure() -> Measurement:
        labelled = cache.remember(("labels", key), label)
        with queues.object_work.turn(), status.working("Finding the objects") as progress:
            return measurer.measure(*labelled, colors if with_objects else None, progress)

    asked = "measurement", key, measurer.question
    return measurer, cache.find((asked, True)) or cache.remember((asked, with_objects), measure)
