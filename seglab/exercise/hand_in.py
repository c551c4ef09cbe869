"""Take the work away: a report, the code, and a file that restores it."""

import streamlit as st

from segcore.files.work import MAX_NOTES
from seglab.exercise.script import script
from seglab.state.session import Session
from seglab.ui import controls, layout
from seglab.ui.methods import choose_method

LONGEST_SHOWN = 20_000  # characters; highlighting long brush strokes would freeze the browser


def hand_in(session: Session) -> None:
    about = "They go into the report and the saved work, as you typed them."
    layout.panel(
        "hand-in",
        controls.notes("Your notes", session.act("set_notes"), session.page.notes, MAX_NOTES, help=about),
        controls.row(
            controls.download("Report", session.name, "report_html", style="primary"),
            controls.download("Save work", session.name, "work"),
            controls.upload("Open saved work", session.act("upload", purpose="work")),
        ),
    )
    st.markdown("**Show the code**")
    code = script(choose_method(session))
    st.code(
        code if len(code) < LONGEST_SHOWN else f"{code[:2000]} ...\n{code[-600:]}",
        wrap_lines=True,
        height=260,
    )
    layout.panel(
        "script",
        controls.row(
            controls.download("Script", session.name, "python_script"),
            controls.download("Photo", session.name, "photo_file"),
            controls.caption("Run it in the folder that holds the photo."),
        ),
    )
