"""The server's side of frontend/journal.js: take a tab's actions, and answer with its new state."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from seglab import jobs
from seglab.render.markup import tag
from seglab.runtime.visits import Task, Visit, visits
from seglab.state import actions, saving, state
from seglab.state.session import Session
from seglab.state.state import State
from seglab.ui import assets, controls, layout

GREETING_SECONDS = 60


@contextmanager
def answering(message: Any, page: str, places: tuple[DeltaGenerator, DeltaGenerator]) -> Iterator[Session]:
    reply: dict[str, object] = {
        "run": secrets.token_hex(4),
        "build": assets.build(),
        "answers": bool(message),
    }
    try:
        visit = _visit_of(message)
    except (KeyError, TypeError, ValueError) as error:
        visit, reply["refusal"] = (
            None,
            f"This tab's earlier work was set aside, since it cannot be opened: {error}",
        )
    if visit is None:
        assets.component("reply")(key="reply", data=reply)
        # The browser answers at once, which ends this run. Ending it here would blank the page meanwhile.
        for _ in range(GREETING_SECONDS * 10):
            time.sleep(0.1)
            _stop_if_superseded()
        st.stop()
    with visit.running(Task(visit, _stop_if_superseded, is_script=True)):
        with visit.lock:
            jobs.commit(visit, actions.apply(visit.state, message["actions"] if message else ()), page)
            current: State = visit.state
            reply |= {"token": visit.token, "actions": current.actions}
            reply |= {"changes": visit.changes, "revision": visit.revision}
        if not message or message.get("revision") != reply["revision"]:
            is_blank = current.work == state.first_state().work and not current.file_ids()
            reply |= {"state": state.to_text(current), "files": sorted(current.file_ids()), "blank": is_blank}
        st.session_state["token"], st.session_state["actions"] = visit.token, current.actions
        assets.component("reply")(key="reply", data=reply)
        if message:
            st.session_state["narrow"] = bool(message.get("narrow"))
        name = page or next(iter(saving.used_pages(current)), current.work.page)  # the home page has no work
        session = Session(current, name, st.session_state.get("narrow", False))
        with places[0]:
            _show_work_buttons(session)
        with places[1]:
            _show_notices(current)
        yield session


def _visit_of(message: Any) -> Visit | None:
    token = message["token"] if message else st.session_state.get("token", "")
    if token not in visits and message and "state" in message:
        stored = message["state"]
        visits.setdefault(token, Visit(token, state.from_text(stored) if stored else state.first_state()))
    if visit := visits.get(token):
        visit.seen = time.monotonic()
    return visit


def _stop_if_superseded() -> None:
    """Streamlit stops a script only inside its own calls."""
    st.session_state.get("token")


def _show_work_buttons(session: Session) -> None:
    question = "Erase all photos and work from this browser?"
    buttons = (
        controls.download("Save work", session.name, "work", style="plain"),
        controls.upload("Open work", session.act("upload", purpose="work"), style="plain"),
        controls.button(
            "Start over", {}, kind="start over", icon="restart_alt", style="plain", confirm=question
        ),
    )
    layout.panel("work-buttons", controls.row(*buttons), width="content")


def _show_notices(current: State) -> None:
    def line(text: str, kind: str, *buttons: object) -> object:
        return tag("div", tag("span", text), *buttons, kind=f"notice row {kind}")

    def close(label: str, **act: object) -> object:
        return controls.button(label, act, icon="close", style="icon plain")

    lines = [line(n.text, n.kind, close("Dismiss", do="dismiss", text=n.text)) for n in current.notices]
    if current.replaced:
        back = controls.button("Switch back", {"do": "switch_back", "keep": False})
        text = "Some of your settings or marks were replaced. The earlier ones are kept until you close this."
        lines.append(
            line(text, "warning", back, close("Let the earlier ones go", do="switch_back", keep=True))
        )
    layout.panel("notices", *lines)
