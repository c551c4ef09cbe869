"""The report as it is downloaded: the method, each question's figures and answer, and the code."""

from collections.abc import Iterable, Iterator
from typing import IO

from markupsafe import Markup

from segcore import InputError
from seglab import __version__
from seglab.exercise import outline, script, writing
from seglab.exercise.outline import NOTES, Entry, Exercise
from seglab.render import figures, markup, prose, report
from seglab.render.markup import tag
from seglab.state.originals import Original
from seglab.state.session import AnySession
from seglab.state.state import TODAY


def write(exercise: Exercise, session: AnySession, file: IO[bytes]) -> None:
    report.write(file, session.page.texts.get("title", exercise.title), _parts(exercise, session))


def _parts(exercise: Exercise, session: AnySession) -> Iterator[Markup]:
    texts = session.page.texts
    about = filter(None, (texts.get("name"), texts.get("date", session.state.viewing(TODAY, ""))))
    byline = Markup(" · ").join(map(prose.inline, about))
    yield tag("p", tag("span", byline), tag("span", f"Color Segmentation Lab {__version__}"), kind="byline")
    if lacking := writing.lacking_figures(session):
        yield markup.notice(" ".join(lacking), "warning")
    yield tag("section", tag("h2", "Method"), report.formulas(exercise.method(session.settings)))
    if exercise.conditions:
        photos = (_photo(exercise, session, *each) for each in enumerate(session.originals, 1))
        yield tag("section", tag("h2", "The photos"), tag("div", *photos, kind="photos"))
    for number, (question, entries) in enumerate(outline.sections(exercise, session), 1):
        if question is not NOTES:
            heading = tag("h2", f"{number}. ", prose.inline(question.title))
            asked = tag("div", prose.html(question.text), kind="question")
            yield tag("section", heading, asked, *_figures(entries), _answer(texts.get(question.id, "")))
        elif notes := [*_figures(entries), *_notes(exercise, session)]:
            yield tag("section", tag("h2", NOTES.title), *notes)
    yield _code(session)


def _photo(exercise: Exercise, session: AnySession, number: int, original: Original) -> Markup:
    lines = [tag("b", f"Photo {number}: {original.label}")]
    try:
        picture = markup.figure(original.preview.picture, f"Photo {number}", "")
        lines.append(tag("div", "{1:,} × {0:,} pixels".format(*original.preview.shape)))
    except InputError:
        picture = markup.notice("Missing", "warning")
    for condition in exercise.conditions:
        noted = session.page.texts.get(writing.condition_key(original, condition), "not given")
        lines.append(tag("div", f"{condition}: ", prose.inline(noted)))
    return picture + tag("div", *lines)


def _figures(entries: Iterable[Entry]) -> Iterator[Markup]:
    for entry in entries:
        if not entry.is_repeat:
            yield figures.html(entry.number, entry.figure)
        elif entry.figure.caption or not entry.pin:
            said = tag("b", f"See Figure {entry.number}. "), prose.inline(entry.figure.caption)
            yield tag("p", *said, kind="repeat")


def _answer(text: str) -> Markup:
    return tag("div", prose.html(text) if text.strip() else tag("i", "Not answered."), kind="answer")


def _notes(exercise: Exercise, session: AnySession) -> Iterator[Markup]:
    for key, label in writing.stray_answers(exercise, session).items():
        yield tag("p", label, kind="question") + _answer(session.page.texts[key])
    if session.page.notes.strip():
        yield _answer(session.page.notes)


def _code(session: AnySession) -> Markup:
    code, about = session.page.texts.get(writing.CODE, ""), "Pasted in by the author of this report."
    if not code.strip():
        try:
            code, about = script.listing(session), "From the app. It gives the exercise's masks exactly."
        except InputError as error:
            return tag("section", tag("h2", "Code"), markup.notice(str(error), "warning"))
    return tag("section", tag("h2", "Code"), tag("p", about, kind="question"), tag("pre", "\n" + code))
