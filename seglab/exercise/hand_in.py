"""The tab on which the report is put together: a heading, an answer to each question, pins and code."""

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from segcore import KMeansSettings
from segcore.work.document import MAX_NOTES, Pin
from seglab.exercise import outline, questions, script, writing
from seglab.exercise.outline import NOTES, Entry, Exercise
from seglab.render import figures, markup, prose
from seglab.render.markup import tag
from seglab.state.session import AnySession
from seglab.ui import controls, layout
from seglab.ui.methods import method_choice

HINT = (
    "Answers print as you type them, with **bold**, *italics*, `code` and math such as $\\sigma^2$. "
    "Press Pin on any result to add it here."
)


def hand_in(exercise: Exercise, session: AnySession) -> None:
    with st.container(key="hand-in"):
        if questions.is_open(session):
            questions.editor(exercise, session)
            return
        lacking = _top(exercise, session)
        failures = st.container()
        if exercise.conditions:
            layout.panel("conditions", tag("h3", "The photos"), *_conditions(exercise, session))
        # The text fields come first, so that the student can write while the figures are being made.
        places = _answers(exercise, session)
        layout.panel("code", *_code(session))
        listing = st.container()
        layout.panel("script", *_script(session), controls.row(questions.switch(session), style="foot"))
        reasons = {}
        for (_, entries), place in zip(outline.sections(exercise, session), places, strict=True):
            with place:
                for entry in entries:
                    _card(exercise, session, entry)
                    if not entry.number:
                        reasons[entry.figure.note] = True
        if reasons and not lacking:
            failures.html(markup.notice(f"Some figures are missing. {' '.join(reasons)}", "warning"))
        if not session.page.texts.get(writing.CODE, "").strip():
            with listing, layout.explained():
                code = markup.element("pre", script.listing(session), class_="listing", tabindex=0)
                layout.panel("listing", code)


def _top(exercise: Exercise, session: AnySession) -> list[str]:
    """Gives the reasons that it has named for figures to be missing."""
    page, unseen = session.name, writing.lacking_figures(session)
    lacking = [*unseen, *writing.lacking_words(exercise, session)]

    def warning(reasons: list[str]) -> str | None:
        return "\n\n".join([*reasons, "Download it as it is?"]) if reasons else None

    fields = (
        _line(session, key.capitalize(), key, default)
        for key, default in zip(writing.HEADING, ("", exercise.title, "The day you download it"), strict=True)
    )
    state = " ".join(lacking) or "Every question has its answer."
    buttons = controls.row(
        controls.download("Report", page, "report_html", style="primary", confirm=warning(lacking)),
        controls.download("Figures (ZIP)", page, "figures_zip", confirm=warning(unseen)),
        tag("div", markup.notice(state, "warning" if unseen else "info"), kind="grow lacking"),
        style="top",
    )
    layout.panel("hand-in-top", controls.row(*fields), buttons, controls.caption(HINT))
    return unseen


def _line(session: AnySession, label: str, key: str, default: str = "") -> Markup:
    value = session.page.texts.get(key, "")
    return controls.line(label, session.act("write", name=key), value, default, style="grow")


def _conditions(exercise: Exercise, session: AnySession) -> list[Markup]:
    return [
        markup.element(
            "div",
            tag("b", f"Photo {number}: {original.label}"),
            controls.row(
                *(_line(session, each, writing.condition_key(original, each)) for each in exercise.conditions)
            ),
            role="group",
            aria_label=f"The setting of photo {number}",
        )
        for number, original in enumerate(session.originals, 1)
    ]


def _box(label: str, act: controls.Act, text: str, hide_label: bool = False) -> Markup:
    """An answer, and beside it how it will print."""
    shown = tag("div", controls.caption("As it will print"), prose.html(text), kind="printed")
    box = controls.notes(label, act, text, MAX_NOTES, hide_label=hide_label)
    return tag("div", box, shown if text.strip() else "", kind="writing")


def _answers(exercise: Exercise, session: AnySession) -> list[DeltaGenerator]:
    """Gives the place for each section's figures."""
    texts, places = session.page.texts, []
    for number, (key, question) in enumerate(exercise.asked(session.page).items(), 1):
        layout.panel(f"heading-{number}", tag("h3", f"{number}. ", prose.inline(question.title)))
        places.append(st.container(key=f"figures-{number}"))
        label = question.text or f"Your answer to question {number}"
        box = _box(label, session.act("write", name=key), texts.get(key, ""), hide_label=True)
        layout.panel(f"answer-{number}", tag("div", prose.html(label), kind="asked"), box)
    st.html(tag("h3", NOTES.title))
    places.append(st.container(key="figures-notes"))
    strays = (
        _box(label, session.act("write", name=key), texts[key])
        for key, label in writing.stray_answers(exercise, session).items()
    )
    layout.panel("notes", _box("Your notes", session.act("set_notes"), session.page.notes), *strays)
    return places


def _card(exercise: Exercise, session: AnySession, entry: Entry) -> None:
    if entry.is_repeat:
        said = f"This is the same as Figure {entry.number}, so it prints only once. "
        content = controls.caption(markup.join([said, prose.inline(entry.figure.caption)]))
    else:
        download = controls.download("PNG", session.name, "figure_png", style="plain", figure=entry.id)
        title = controls.row(tag("div", figures.caption(entry.number, entry.figure), kind="grow"), download)
        content = markup.join([title if entry.number else "", figures.body(entry.figure)])
    layout.panel(f"figure-{entry.id}", tag("div", content, kind="card"))
    if entry.pin:
        layout.panel(f"pin-{entry.pin.id}", _pin_controls(exercise, session, entry.pin))


def _pin_controls(exercise: Exercise, session: AnySession, pin: Pin) -> Markup:
    page = session.page
    section = exercise.section_of(page, pin)
    among = [other.id for other in page.pins if exercise.section_of(page, other) == section]
    titles = {key: f"{n}. {each.title}" for n, (key, each) in enumerate(exercise.asked(page).items(), 1)}
    titles[NOTES.id] = NOTES.title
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
            "Goes under", session.act("edit_pin", id=pin.id, name="question"), {"": titles}, section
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


def _code(session: AnySession) -> tuple[Markup, ...]:
    act, own = session.act("write", name=writing.CODE), session.page.texts.get(writing.CODE, "")
    about = (
        "The report ends with your code." if own.strip() else "Without it, the report ends with this code."
    )
    box = controls.notes("Your own code, if you wrote some", act, own, MAX_NOTES, style="code")
    return tag("h3", "Code"), box, controls.caption(about)


def _script(session: AnySession) -> tuple[Markup, ...]:
    """Hand in's own choices, which no other view changes."""
    settings, page, act = session.settings, session.name, session.setting
    labels = ("First photo", "Second photo") if session.page.photos[1:] else ("Photo",)
    files = controls.row(
        controls.download("Script", page, "python_script"),
        *(controls.download(label, page, "photo_file", slot=slot) for slot, label in enumerate(labels)),
    )
    choices = [method_choice(session, act("method"), settings.method)]
    about = "Run the script in the folder that holds the photo. Saved work applies this method too."
    if isinstance(settings, KMeansSettings) and settings.ks:
        photos, ks = {0: "Of photo 1", 1: "Of photo 2"}, {k: f"At k = {k}" for k in settings.ks}
        k = session.handed_in().settings.shown_k
        choices += [
            controls.choice("Photo", act("hand_in_photo"), photos, settings.hand_in_photo, hide_label=True),
            controls.select("k", act("hand_in_k"), {"": ks}, k, hide_label=True),
        ]
        about = (
            "Run the script in the folder that holds the photos. For skin clusters it does both photos and "
            "every k. The skin finder's script, the What if figure, Measure and saved work use these choices."
        )
    return tag("h3", "The script"), controls.row(*choices), controls.caption(about), files
