"""The teacher's editor of a page's questions. It takes the place of Hand in until it is closed."""

from dataclasses import asdict
from functools import partial

from markupsafe import Markup

from segcore.work.document import MAX_QUESTIONS
from seglab.exercise.outline import Exercise
from seglab.render.markup import tag
from seglab.state.session import AnySession
from seglab.ui import controls, layout

LONGEST = 5000
ABOUT = (
    "Your questions are saved with this work. Removing one of the exercise's own also removes its figures. "
    "An answer or a pin whose question is gone moves to Notes."
)


def _view(session: AnySession) -> str:
    return f"editing questions {session.name}"


def is_open(session: AnySession) -> bool:
    return session.state.viewing(_view(session), False)


def switch(session: AnySession) -> Markup:
    act = controls.view(_view(session)) | {"value": not is_open(session)}
    if is_open(session):
        return controls.button("Done", act, style="primary")
    return controls.button("For teachers: edit the questions", act, icon="edit", style="plain")


def editor(exercise: Exercise, session: AnySession) -> None:
    asked, cards = exercise.asked(session.page), []
    act = partial(session.act, own=[asdict(question) for question in exercise.questions])
    for number, (key, question) in enumerate(asked.items(), 1):
        edit, move = partial(act, "edit_question", id=key), partial(act, "move_question", id=key)
        top = controls.row(
            controls.line(f"Heading {number}", edit(name="title"), question.title, style="grow"),
            controls.button("Move up", move(by=-1), icon="up", style="icon", idle=number == 1),
            controls.button("Move down", move(by=1), icon="down", style="icon", idle=number == len(asked)),
            controls.button(
                "Remove question",
                act("remove_question", id=key),
                icon="delete",
                style="icon",
                confirm=f"Remove question {number}? Its answer and its pins move to Notes.",
            ),
            style="bottom",
        )
        text = controls.notes(
            f"Question {number}", edit(name="text"), question.text, LONGEST, hide_label=True
        )
        cards.append(tag("div", top, text, kind="card question-card"))
    # A button of the kind "download" sends a new id with its action.
    additions = [controls.button("Add a question", act("add_question"), kind="download", icon="add")]
    additions += [
        controls.button(f"Put back: {question.title}", act("add_question", id=question.id), icon="add")
        for question in exercise.questions
        if question.id not in asked
    ]
    reset = controls.button(
        "Use the exercise's own questions",
        session.act("reset_questions"),
        icon="restart",
        idle=session.page.questions is None,
        confirm="Drop your changes to the questions? Answers and pins are kept.",
    )
    if len(asked) >= MAX_QUESTIONS:
        additions = [controls.caption(f"A page holds {MAX_QUESTIONS} questions at most.")]
    last = controls.row(*additions), controls.row(reset, switch(session), style="apart")
    layout.panel(
        "questions",
        tag("h3", "The questions"),
        controls.caption(ABOUT),
        tag("div", *cards, kind="cards"),
        *last,
    )
