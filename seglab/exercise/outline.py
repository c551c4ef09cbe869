"""A report's outline: the exercise's questions, each with its numbered figures and the student's pins."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from segcore import InputError
from segcore.work.document import Page, Pin, Question
from seglab.render.figures import Figure
from seglab.runtime import cache, queues
from seglab.state.session import AnySession

Maker = Callable[[AnySession], list[Figure]]
NOTES = Question("notes", "Notes", "")  # the last section, which also takes what has lost its question


@dataclass(frozen=True)
class Exercise:
    title: str
    method: Callable[[Any], Mapping[str, str]]  # for these settings, each step and its formula
    questions: Mapping[Question, tuple[Maker, ...]]  # its own, with the figures that each asks for
    pins: Mapping[str, tuple[Maker, str]]  # by kind: its figures, and the question that it starts under
    conditions: tuple[str, ...] = ()  # what the student notes down of each photo

    def asked(self, page: Page[Any]) -> dict[str, Question]:
        """The teacher's questions, or else its own."""
        questions = self.questions if page.questions is None else page.questions
        return {question.id: question for question in questions if question.id != NOTES.id}

    def section_of(self, page: Page[Any], pin: Pin) -> str:
        usual = self.pins[pin.kind][1] if pin.kind in self.pins else list(self.questions)[-1].id
        return name if (name := pin.question or usual) in self.asked(page) else NOTES.id


@dataclass(frozen=True)
class Entry:
    """`id` stays with a figure when others come and go. One that cannot be made has the number 0."""

    id: str
    number: int
    figure: Figure
    pin: Pin | None = None
    is_repeat: bool = False  # of the earlier figure with this number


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


def sections(exercise: Exercise, session: AnySession) -> Iterator[tuple[Question, Iterator[Entry]]]:
    """Each question and its figures, which are made on demand and must be taken in order."""
    numbers, session = dict[bytes, int](), session.handed_in()
    page, makers = session.page, {question.id: own for question, own in exercise.questions.items()}

    def numbered(key: str, figures: list[Figure], pin: Pin | None = None) -> Iterator[Entry]:
        for part, figure in enumerate(figures):
            is_repeat = (content := cache.fingerprint(figure)) in numbers
            number = numbers.setdefault(content, len(numbers) + 1) if figure.title else 0
            own = None if part else pin
            captioned = replace(figure, caption=own.caption) if own else figure
            yield Entry(f"{key} {part}", number, captioned, own, is_repeat)

    def entries(name: str) -> Iterator[Entry]:
        for index, maker in enumerate(makers.get(name, ())):
            yield from numbered(f"{name} {index}", _made(maker, session))
        for pin in page.pins:
            if exercise.section_of(page, pin) == name:
                yield from numbered(pin.id, _pinned(exercise, session, pin), pin)

    return ((question, entries(question.id)) for question in (*exercise.asked(page).values(), NOTES))


def all_entries(exercise: Exercise, session: AnySession) -> Iterator[Entry]:
    """Each figure once."""
    made = (entry for _, entries in sections(exercise, session) for entry in entries)
    return (entry for entry in made if entry.number and not entry.is_repeat)
