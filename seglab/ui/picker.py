"""Choose a photo: a sample, one from the visitor's list, an upload or the webcam."""

from seglab.render import markup
from seglab.state import fabric, samples
from seglab.state.session import Session
from seglab.ui import controls, layout


def choose_photo(session: Session) -> None:
    """The picker for the page's shown photo."""
    state, source = session.state, session.source
    own = state.own_photos()
    groups = {
        "Your photos": {photo.digest: photo.label + " (missing)" * (photo.file is None) for photo in own},
        "Samples": {digest: sample.label for digest, sample in samples.by_digest().items()},
    }
    act = session.act("upload", purpose="photo")
    buttons = [
        controls.select(
            "Photo", session.act("choose_photo"), groups, source.digest, hide_label=True, style="grow"
        ),
        controls.upload("Upload", act, many=True),
        controls.button("Webcam", act, kind="webcam", icon="photo_camera", style="icon"),
    ]
    if not source.title:
        question = f"Remove {source.label} with its marks and pins from this browser?"
        remove = session.act_on_photo("remove_photo")
        buttons.append(controls.button("Remove photo", remove, icon="delete", style="icon", confirm=question))
    missing = ", ".join(photo.label for photo in own if photo.file is None and photo != source)
    note = markup.notice(f"Missing from the opened work: {missing}. Its marks are kept.", "quiet")
    layout.panel("picker", controls.row(*buttons, style="picker"), note * bool(missing))


def reading_notes(session: Session) -> None:
    notes = " ".join(session.source.preview.notes)
    layout.panel("reading-notes", markup.notice(notes, "quiet") * bool(notes))


def clickable_photo(session: Session, pixel: tuple[int, int]) -> None:
    """Pick one full-size pixel."""
    preview, dots = session.source.preview, [(controls.center_of(*pixel), fabric.COLORS[False, ""])]
    act, alt = session.act_on_photo("pick_pixel"), "Photo: click a pixel"
    caption = controls.caption(f"Click any pixel. This is row {pixel[0]:,}, column {pixel[1]:,}.")
    layout.panel(
        "probe", controls.pointer(preview.picture, alt, act, preview.shape, dots=dots, tallest=56), caption
    )
