"""Choose a photo: a sample, one from the visitor's list, an upload or the webcam."""

from seglab.render import markup
from seglab.state import fabric, samples
from seglab.state.session import AnySession
from seglab.ui import controls, layout


def choose_photo(session: AnySession) -> None:
    """The picker for the page's shown photo."""
    state, original = session.state, session.original
    own = state.own_photos()
    suiting = map(samples.sample, samples.SUITING[session.name].split())
    groups = {
        "Your photos": {
            photo.digest: photo.label + (" (missing)" if photo.file is None else "") for photo in own
        },
        "Samples": {each.digest: each.label for each in (*suiting, *session.originals) if each.title},
    }
    act = controls.replacing(session.act("upload", purpose="photo"))
    buttons = [
        controls.select(
            "Photo",
            controls.replacing(session.act("choose_photo")),
            groups,
            original.digest,
            hide_label=True,
            style="grow",
        ),
        controls.upload("Upload", act, many=True),
        controls.button("Webcam", act, kind="webcam", icon="camera", style="icon"),
    ]
    if not original.title:
        question = (
            f"Remove {original.label} with its marks and pins from this work? Undo cannot bring it back."
        )
        remove = controls.replacing(session.act_on_photo("remove_photo"))
        buttons.append(controls.button("Remove photo", remove, icon="delete", style="icon", confirm=question))
    missing = ", ".join(photo.label for photo in own if photo.file is None and photo != original)
    note = markup.notice(f"Missing from the opened work: {missing}. Its marks are kept.", "quiet")
    layout.panel("picker", controls.row(*buttons, style="picker"), (note if missing else ""))


def reading_notes(session: AnySession) -> None:
    notes = " ".join(session.original.preview.notes)
    layout.panel("reading-notes", (markup.notice(notes, "quiet") if notes else ""))


def clickable_photo(session: AnySession, pixel: tuple[int, int], remark: str = "") -> None:
    """Pick one full-size pixel."""
    preview, dots = session.original.preview, [(controls.center_of(*pixel), fabric.COLORS[False, ""])]
    act, alt = session.act_on_photo("pick_pixel"), "Photo: click a pixel"
    caption = controls.caption(f"Click any pixel. This is row {pixel[0]:,}, column {pixel[1]:,}.{remark}")
    layout.panel(
        "probe", controls.pointer(preview.picture, alt, act, preview.shape, dots=dots, tallest=56), caption
    )
