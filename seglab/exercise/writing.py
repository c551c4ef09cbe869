"""What the student has written in a page's `texts`, and what the report still lacks."""

from segcore import InputError
from segcore.work.methods import METHODS, methods_of
from seglab.exercise.outline import Exercise
from seglab.state.originals import Original
from seglab.state.session import AnySession

HEADING, CODE = ("name", "title", "date"), "code"
_CONDITION = "setting "


def condition_key(original: Original, condition: str) -> str:
    """By the photo, so that it follows that photo to another slot."""
    return f"{_CONDITION}{original.digest} {condition}"


def stray_answers(exercise: Exercise, session: AnySession) -> dict[str, str]:
    """The keys of answers whose question was removed, each with what is still known of that question."""
    taken, own = {*HEADING, CODE, *exercise.asked(session.page)}, {q.id: q.text for q in exercise.questions}
    return {
        key: f"To a question that was removed: {own[key]}" if key in own else "To a question that was removed"
        for key in session.page.texts
        if key not in taken and not key.startswith(_CONDITION)
    }


def lacking_figures(session: AnySession) -> list[str]:
    """The reasons that are known before any figure is made."""
    used = (*session.page.photos, *(digest for pin in session.page.pins for digest in pin.photos))
    originals = map(session.state.original, dict.fromkeys(used))
    reasons = [f"{each.label} is missing, and so are its figures." for each in originals if each.file is None]
    try:
        METHODS[methods_of(session.name)[0]].of(session.settings, session.marks)
    except InputError as error:
        reasons.append(f"There are no figures yet. {error}")
    return reasons


def lacking_words(exercise: Exercise, session: AnySession) -> list[str]:
    def is_blank(key: str) -> bool:
        return not session.page.texts.get(key, "").strip()

    unanswered = [number for number, key in enumerate(exercise.asked(session.page), 1) if is_blank(key)]
    undescribed = [
        number
        for number, original in enumerate(session.originals, 1)
        if any(is_blank(condition_key(original, condition)) for condition in exercise.conditions)
    ]
    lacking = ["your name"] if is_blank("name") else []
    if undescribed:
        lacking.append(f"the setting of {_numbered('photo', undescribed)}")
    if unanswered:
        lacking.append(f"an answer to {_numbered('question', unanswered)}")
    return [f"The report lacks {'; '.join(lacking)}."] if lacking else []


def _numbered(noun: str, numbers: list[int]) -> str:
    *first, last = map(str, numbers)
    return f"{noun}s {', '.join(first)} and {last}" if first else f"{noun} {last}"
