"""What the Measure page's work gives: the taught model, and a photo's measurement."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import cast

from segcore import Classes, InputError, MeasureSettings, Model, Photo, Work
from segcore.classes.teaching import Lesson, teach
from segcore.files.plan import ANEW, FITTED, Plan
from segcore.measuring.measurement import Measurement, class_marks, class_strokes
from segcore.patches import CLASS_ROLES
from seglab.runtime import cache
from seglab.state import results, samples
from seglab.state.photos import Source
from seglab.state.session import Session
from seglab.state.state import State

BYTES_PER_PIXEL = {False: 6, True: 11}  # without and with objects


def settings_of(state: State) -> MeasureSettings:
    return cast(MeasureSettings, state.work.pages["measure"].settings)


def own_teachers(state: State) -> list[Source]:
    return [photo for photo in state.own_photos() if class_strokes(state.marks(photo.digest).strokes)]


def teachers(state: State, shown: str = "") -> list[Source]:
    """The user's photos with patches. A sample teaches only alone: for itself, or while there are none."""
    sample = samples.by_digest().get(_teaching_photo(state))
    own = own_teachers(state)
    if sample and class_strokes(state.marks(sample.digest).strokes) and (shown == sample.digest or not own):
        return [sample]
    return own


def _teaching_photo(state: State) -> str:
    photo = state.work.pages["measure"].photo
    return photo if photo in samples.by_digest() else state.viewing("batch teacher", "")


def with_teacher_kept(state: State) -> State:
    """A sample goes on teaching the batch while one of the batch's photos takes its place."""
    return state.with_view("batch teacher", _teaching_photo(state))


def _taught(state: State, shown: str) -> Classes:
    sources, saved = teachers(state, shown), state.work.pages["measure"].models.get("classes")
    at_hand = [source for source in sources if source.file]
    if isinstance(saved, Classes) and (at_hand != sources or not sources):
        return saved
    roles = CLASS_ROLES[: len(settings_of(state).classes)]
    patches = {
        each: tuple(s for s in state.marks(each.digest).strokes if s.role in roles) for each in at_hand
    }

    def lesson(source: Source) -> Lesson:
        def learn() -> Lesson:
            with source.briefly() as photo:
                return Lesson.of(photo, class_marks(patches[source], photo.shape))

        return cache.remember(("lesson", source.key, patches[source]), learn)

    key = "classes", [(source.key, own) for source, own in patches.items()]
    return cache.remember(key, lambda: teach([lesson(source) for source in at_hand if patches[source]]))


def _borrowed(state: State, method: str) -> Model | Classes:
    """From the exercise page's photo, or else as opened work has it."""
    exercise = Session(state, FITTED[method])
    try:
        return exercise.result(method).model
    except InputError as error:
        for page in (state.work.pages["measure"], exercise.page):
            if method in page.models:
                return page.models[method]
        raise InputError(f"On the exercise's page: {error}") from error


def fitted_work(state: State, shown: str = "") -> Work:
    """The work with the model that its chosen method has now."""
    if (method := settings_of(state).method) not in ANEW:
        model = _taught(state, shown) if method == "classes" else _borrowed(state, method)
        state = state.with_page("measure", models={method: model})
    opening = {digest: state.marks(digest) for digest in samples.by_digest()}
    return replace(state.work, marks=opening | state.work.marks)


def models(state: State) -> dict[str, Model | Classes]:
    """For saved work."""
    with suppress(InputError):
        return state.work.pages["measure"].models | fitted_work(state).pages["measure"].models
    return {}


@contextmanager
def measuring(source: Source, plan: Plan, with_objects: bool = True) -> Iterator[tuple[Photo, Measurement]]:
    """A turn with the full-size photo."""
    if isinstance(plan.way, Classes):
        with source.full_size("Measuring", BYTES_PER_PIXEL[with_objects]) as photo:
            yield photo, plan.measure(photo, *plan.classify(photo), with_objects)
    else:
        with results.masked(source, plan.way, "Measuring", BYTES_PER_PIXEL[with_objects]) as (photo, mask):
            yield photo, plan.measure(photo, mask.view("uint8"), None, with_objects)


def measured(session: Session, with_objects: bool = True) -> tuple[Plan, Measurement]:
    """Of the shown photo."""
    source = session.source
    plan = Plan.of(fitted_work(session.state, source.key), source.key)

    def compute() -> Measurement:
        with measuring(source, plan, with_objects) as (_, result):
            return result

    settings, marks = plan.settings, plan.marks
    key = source.key, plan.way, marks.strokes, marks.min_area, settings.measured, settings.parts_objects
    whole = cache.find(("measurement", key, True))
    return plan, whole or cache.remember(("measurement", key, with_objects), compute)
