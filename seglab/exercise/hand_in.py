"""Put the report together: a title, an answer to each question, the pins, and the script."""

from collections.abc import Iterator
from datetime import date
from typing import IO

import streamlit as st
from markupsafe import Markup

from segcore import KMeansSettings
from segcore.work.document import MAX_NOTES, Pin
from seglab.exercise import outline
from seglab.exercise.outline import Entry, Exercise
from seglab.exercise.script import script
from seglab.render import figures, markup, prose, report
from seglab.state.session import AnySession
from seglab.ui import controls, layout
from seglab.ui.methods import method_choice

LONGEST_SHOWN = 12_000  # characters; highlighting long brush strokes would freeze the browser


def _heading(exercise: Exercise) -> dict[str, str]:
    """What stands at the top of the report where the student has written nothing else."""
    return {"name": "", "title": exercise.title, "date": date.today().isoformat()}


def hand_in(exercise: Exercise, session: AnySession) -> None:
    texts, page = session.page.texts, session.name
    with st.container(key="hand-in"):
        fields = (
            controls.line(
                name.capitalize(), session.act("write", name=name), texts.get(name, ""), default, style="grow"
            )
            for name, default in _heading(exercise).items()
        )
        buttons = (
            controls.download("Report", page, "report_html", style="primary"),
            controls.download("Figures (ZIP)", page, "figures_zip"),
            controls.download("Script", page, "python_script"),
            controls.caption(
                "Answers may use Markdown, and math such as $\\sigma^2$. "
                "Press Pin on any result to add it here."
            ),
        )
        layout.panel("hand-in-top", controls.row(*fields), controls.row(*buttons), _choices(session))
        # The text fields come first, so that the student can write while the figures are being made.
        places = {}
        for number, (name, question) in enumerate(exercise.questions.items(), 1):
            st.html(markup.tag("h3", f"{number}. {question.title}"))
            places[name] = st.container(key=f"figures-{name}")
            answer = controls.notes(
                question.text, session.act("write", name=name), texts.get(name, ""), MAX_NOTES
            )
            layout.panel(f"answer-{name}", answer)
        layout.panel(
            "notes", controls.notes("Your notes", session.act("set_notes"), session.page.notes, MAX_NOTES)
        )
        code = st.container()
        for name, entries in outline.sections(exercise, session):
            with places[name]:
                for entry in entries:
                    _card(exercise, session, entry)
        with code, layout.explained():
            _script(session)


def _choices(session: AnySession) -> Markup:
    """Hand in's own, which no other view changes."""
    settings, handed_in = session.settings, session.handed_in()
    parts = [method_choice(session, session.setting("method"), settings.method)]
    about = (
        f"The report and the script are of {handed_in.original.label}. Saved work applies this method too."
    )
    if isinstance(settings, KMeansSettings) and settings.ks:
        photos, ks = {0: "Of photo 1", 1: "Of photo 2"}, {k: f"At k = {k}" for k in settings.ks}
        act = session.setting
        parts.append(
            controls.choice("Photo", act("hand_in_photo"), photos, settings.hand_in_photo, hide_label=True)
        )
        parts.append(
            controls.select("k", act("hand_in_k"), {"": ks}, handed_in.settings.shown_k, hide_label=True)
        )
        about = (
            "The What if figure and Measure take this photo and k too, and saved work applies this method."
        )
    return controls.row(markup.tag("b", "The script:"), *parts) + controls.caption(about)


def _card(exercise: Exercise, session: AnySession, entry: Entry) -> None:
    download = controls.download("PNG", session.name, "figure_png", style="plain", figure=entry.id)
    title = controls.row(markup.tag("span", figures.title(entry.number, entry.figure), kind="grow"), download)
    content = markup.tag("div", (title if entry.number else ""), figures.body(entry.figure), kind="card")
    layout.panel(f"figure-{entry.id}", content)
    if entry.pin:
        layout.panel(f"pin-{entry.pin.id}", _pin_controls(exercise, session, entry.pin))


def _pin_controls(exercise: Exercise, session: AnySession, pin: Pin) -> Markup:
    question = exercise.question_of(pin)
    among = [other.id for other in session.page.pins if exercise.question_of(other) == question]
    titles = {name: each.title for name, each in exercise.questions.items()}
    moves = (
        controls.button(
            label, session.act("move_pin", id=pin.id, among=among, by=by), icon=icon, style="icon"
        )
        for label, by, icon in (("Move up", -1, "up"), ("Move down", 1, "down"))
        if len(among) > 1
    )
    return controls.row(
        controls.line(
            "Caption", session.act("edit_pin", id=pin.id, name="caption"), pin.caption, style="grow"
        ),
        controls.select(
            "Goes under", session.act("edit_pin", id=pin.id, name="question"), {"": titles}, question
        ),
        *moves,
        controls.button(
            "Remove pin",
            session.act("unpin", id=pin.id),
            icon="delete",
            style="icon",
            confirm="Remove this pin?",
        ),
        style="bottom",
    )


def _script(session: AnySession) -> None:
    st.html(markup.tag("h3", "The script"))
    photo = controls.download("Photo", session.name, "photo_file")
    layout.panel(
        "script",
        controls.row(
            photo,
            controls.caption("Run the script in the folder that holds this photo."),
        ),
    )
    code = script(session.handed_in().chosen())
    st.code(code if len(code) < LONGEST_SHOWN else f"{code[:LONGEST_SHOWN]} ...", wrap_lines=True)


def write_report(exercise: Exercise, session: AnySession, file: IO[bytes]) -> None:
    texts = _heading(exercise) | session.page.texts

    def parts() -> Iterator[Markup]:
        yield markup.tag("p", " · ".join(filter(None, (texts["name"], texts["date"]))), kind="byline")
        yield markup.tag("section", markup.tag("h2", "Method"), report.formulas(exercise.formulas))
        for number, (name, entries) in enumerate(outline.sections(exercise, session), 1):
            question, answer = exercise.questions[name], texts.get(name, "")
            shown = [figures.html(entry.number, entry.figure) for entry in entries]
            if shown or answer:
                yield markup.tag(
                    "section",
                    markup.tag("h2", f"{number}. {question.title}"),
                    markup.tag("p", question.text, kind="question"),
                    (markup.tag("div", prose.html(answer), kind="answer") if answer else ""),
                    *shown,
                )
        if session.page.notes:
            yield markup.tag(
                "section",
                markup.tag("h2", "Notes"),
                markup.tag("div", prose.html(session.page.notes), kind="answer"),
            )

    report.write(file, texts["title"], parts())
