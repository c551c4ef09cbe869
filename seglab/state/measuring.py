"""What the Measure page's work gives: the taught model, and a photo's measurement."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from segcore import Classes, InputError, MeasureSettings, Model, Photo, Work
from segcore.classes.teaching import Example, teach
from segcore.measuring.measurement import Measurement, class_marks, class_patches
from segcore.work.measurer import Measurer
from segcore.work.methods import CLASSES, METHODS, run_anew
from seglab.runtime import cache
from seglab.state import results
from seglab.state.originals import Original
from seglab.state.session import AnySession, MeasureSession, Session
from seglab.state.state import State

BYTES_PER_PIXEL = {False: 6, True: 11}  # without and with objects


def settings_of(state: State) -> MeasureSettings:
    return state.work.pages["measure"].settings


def teachers(state: State) -> list[Original]:
    """Every photo that has patches of a class, and no other. The page lists them."""
    marked = state.work.marks.items()
    return [state.original(digest) for digest, marks in marked if class_patches(marks.measure_patches)]


def _taught(state: State) -> Classes:
    originals, saved = teachers(state), state.work.pages["measure"].models.get(CLASSES)
    if isinstance(saved, Classes) and not (originals and all(each.file for each in originals)):
        return saved
    patches = {each: class_patches(state.marks(each.digest).measure_patches) for each in originals}

    def example(original: Original) -> Example:
        def learn() -> Example:
            with original.briefly() as photo:
                return Example.of(photo, class_marks(patches[original], photo.shape))

        return cache.remember(("example", original.key, patches[original]), learn)

    key = "classes", [(original.key, own) for original, own in patches.items()]
    return cache.remember(key, lambda: teach([example(original) for original in originals]))


def lender(state: State) -> AnySession:
    """The exercise whose colors the chosen method carries to other photos."""
    return Session(state, METHODS[settings_of(state).method].page).handed_in()


def _borrowed(state: State) -> Model | Classes | None:
    """From the exercise's photo, or if that is missing, as opened work has it."""
    exercise, name = lender(state), settings_of(state).method
    saved = exercise.page.models | state.work.pages["measure"].models
    if exercise.original.file is None and name in saved:
        return saved[name]
    try:
        return exercise.chosen(name).fitted
    except InputError as error:
        raise InputError(f"On the exercise's page: {error}") from error


def fitted_work(state: State) -> Work:
    """The work on its Measure page, with the model that its chosen method has now."""
    if not run_anew(name := settings_of(state).method):
        state = state.with_page(
            "measure", models={name: _taught(state) if name == CLASSES else _borrowed(state)}
        )
    photo = state.work.pages["measure"].photo
    return replace(state.work, page="measure", marks=state.work.marks | {photo: state.marks(photo)})


def models(state: State) -> dict[str, Model | Classes]:
    """For saved work."""
    with suppress(InputError):
        return fitted_work(state).pages["measure"].models
    return {}


@contextmanager
def measuring(
    original: Original, measurer: Measurer, with_objects: bool = True
) -> Iterator[tuple[Photo, Measurement]]:
    """A turn with the full-size photo."""
    room = BYTES_PER_PIXEL[with_objects]
    if isinstance(measurer.classifier, Classes):
        with original.full_size("Measuring", room) as photo:
            yield photo, measurer.measure(photo, *measurer.classify(photo), with_objects)
    else:
        with results.masked(original, measurer.classifier, "Measuring", room) as (photo, mask):
            yield photo, measurer.measure(photo, mask.view("uint8"), None, with_objects)


def measured(session: MeasureSession, with_objects: bool = True) -> tuple[Measurer, Measurement]:
    """Of the shown photo."""
    original = session.original
    measurer = Measurer.of(fitted_work(session.state), original.digest)

    def compute() -> Measurement:
        with measuring(original, measurer, with_objects) as (_, result):
            return result

    settings, marks = measurer.settings, measurer.marks
    key = original.key, measurer.classifier, marks.measure_patches, marks.min_area
    whole = cache.find(("measurement", key, settings.measured, settings.parts_objects, True))
    parts = "measurement", key, settings.measured, settings.parts_objects, with_objects
    return measurer, whole or cache.remember(parts, compute)
