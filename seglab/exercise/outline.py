"""A report's outline: the exercise's questions, each with its numbered figures and the student's pins."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from segcore import InputError
from segcore.work.document import Pin
from seglab.render.figures import Figure
from seglab.runtime import cache, queues
from seglab.state.session import AnySession

Maker = Callable[[AnySession], list[Figure]]


@dataclass(frozen=True)
class Question:
    title: str
    text: str
    figures: tuple[Maker, ...]  # those that the exercise asks for


@dataclass(frozen=True)
class Exercise:
    title: str
    formulas: Mapping[str, str]
    questions: Mapping[str, Question]
    pins: Mapping[str, tuple[Maker, str]]  # by kind: its figures, and the question that it starts under

    def question_of(self, pin: Pin) -> str:
        if pin.question in self.questions:
            return pin.question
        return self.pins[pin.kind][1] if pin.kind in self.pins else list(self.questions)[-1]


@dataclass(frozen=True)
class Entry:
    """`id` stays with a figure when others come and go. One that cannot be made has the number 0."""

    id: str
    number: int
    figure: Figure
    pin: Pin | None = None


def _made(maker: Maker, session: AnySession) -> list[Figure]:
    page = session.page
    marks = [session.state.marks(digest) for digest in page.photos]
    inputs = session.originals, page.shown, page.settings, marks, session.state.own_tab.view
    key = cache.fingerprint((maker.__module__, maker.__qualname__, inputs))

    def make() -> list[Figure]:
        with queues.report_work.turn():
            return maker(session)

    try:
        with queues.work_on(key).turn():  # the page and a download may both ask
            return cache.remember(("figures", key), make)
    except InputError as error:
        return [Figure("", "", note=str(error))]


def _pinned(exercise: Exercise, session: AnySession, pin: Pin) -> list[Figure]:
    then = session.at(pin)
    if pin.kind not in exercise.pins:
        return [
            Figure("scores", f"{then.original.label}: each method against a reference mask", table=pin.table)
        ]
    return _made(exercise.pins[pin.kind][0], then)


def sections(exercise: Exercise, session: AnySession) -> Iterator[tuple[str, Iterator[Entry]]]:
    """Each question's name and its figures, which are made on demand and must be taken in order."""
    numbers, session = count(1), session.handed_in()

    def entries(name: str) -> Iterator[Entry]:
        made = [(f"{name} {i}", None, maker) for i, maker in enumerate(exercise.questions[name].figures)]
        pins = [(pin.id, pin, None) for pin in session.page.pins if exercise.question_of(pin) == name]
        for key, pin, maker in (*made, *pins):
            figures = _pinned(exercise, session, pin) if pin else _made(maker, session) if maker else []
            for part, figure in enumerate(figures):
                figure = replace(figure, caption=pin.caption) if pin and part == 0 else figure
                yield Entry(
                    f"{key} {part}", next(numbers) if figure.title else 0, figure, None if part else pin
                )

    return ((name, entries(name)) for name in exercise.questions)


def all_entries(exercise: Exercise, session: AnySession) -> Iterator[Entry]:
    return (entry for _, entries in sections(exercise, session) for entry in entries if entry.number)
