"""The server's side of frontend/journal.js: take a tab's actions, and answer with the work's new state."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from segcore import checks
from segcore.work.document import MAX_TITLE
from seglab import jobs
from seglab.render.markup import element, tag
from seglab.runtime import failures, visits
from seglab.runtime.visits import Task, Visit
from seglab.state import dispatch, library, record
from seglab.state.session import AnySession, Session
from seglab.state.state import DECIMAL_COMMA, State, secret
from seglab.ui import assets, controls, layout, parcels

GREETING_SECONDS = 60


@contextmanager
def answering(message: Any, page: str, places: tuple[DeltaGenerator, DeltaGenerator]) -> Iterator[AnySession]:
    reply: dict[str, object] = {
        "run": secrets.token_hex(4),
        "build": assets.build(),
        "answers": bool(message),
    }
    # A page switch starts a run with no message.
    given: dict[str, Any] = message or st.session_state.get("known", {}) | {"actions": (), "stamp": ""}
    try:
        reply["tab"] = given.get("tab")
        visit = _visit_of(given) if message else visits.find(given.get("work", ""))
    except Exception as error:
        visit, reply["refusal"] = None, failures.reported(error, "A browser's work was not opened")
    if visit is None:
        assets.component("reply")(key="reply", data=reply)
        # The browser answers at once, which ends this run. Ending it here would blank the page meanwhile.
        for _ in range(GREETING_SECONDS * 10):
            time.sleep(0.1)
            _stop_if_superseded()
        st.stop()
    tab = given["tab"]
    with visit.running(Task(visit, _stop_if_superseded, is_script=True)):
        with visit.lock:
            visit.tabs.add(tab)
            jobs.commit(visit, _after(visit.state, given), (tab, page))
            state, stored = replace(visit.state, tab=tab), visit.record
            reply["changes"] = visit.changes
        visits.make_room()
        held = st.session_state["held"] = set(given.get("held", ()))
        reply |= parcels.packed({} if given.get("stamp") == stored["stamp"] else {"record": stored}, held)
        reply |= {"applied": {name: each.applied for name, each in state.tabs.items()}}
        go_to = state.own_tab.go_to if state.own_tab.go_to != page else ""
        reply |= {"told": state.own_tab.told, "link": list(assets.PAGES).index(go_to) + 1 if go_to else 0}
        reply["replacing"] = any(
            a.page == page and a.slot == state.work.pages[page].shown for a in state.arrivals
        )
        st.session_state["known"] = {
            name: given.get(name) for name in ("work", "tab", "previous", "confirmed", "narrow", "held")
        }
        st.session_state["applied"] = state.own_tab.applied
        assets.component("reply")(key="reply", data=reply)
        name = page or next(iter(library.used_pages(state)), state.work.page)  # the home page has no work
        session: AnySession = Session(state, name, bool(given.get("narrow")))
        with places[0]:
            _show_work_buttons(session, stored["title"])
        with places[1]:
            _show_notices(state)
        with layout.explained():
            yield session


def _visit_of(message: Any) -> Visit | None:
    """None if the browser has a newer state than the server, and has yet to send it."""
    for name in ("work", "tab", "previous"):
        secret(f"The id of a {name}", message.get(name))
    checks.integer("confirmed", message["confirmed"], 0, 2**53)
    for action in message["actions"]:
        secret("The id of a tab", action["tab"])
        checks.integer("An action's number", action["number"], 1, 2**53)
    visit = visits.find(message["work"])
    if visit and visit.state.revision >= message["revision"]:
        return visit
    if "record" not in message:
        return None
    return visits.admit(Visit(message["work"], record.from_record(message["record"])))


def _after(state: State, message: Any) -> State:
    """Other tabs' actions come first, since they may be those of this tab before a reload."""
    own = [action for action in message["actions"] if action["tab"] == message["tab"]]
    state = dispatch.apply(
        state, (action for action in message["actions"] if action["tab"] != message["tab"])
    )
    if message["tab"] not in state.tabs:
        presets: dict[str, object] = {DECIMAL_COMMA: message.get("decimalComma") is True}
        presets["touch"] = message.get("touch") is True
        state = dispatch.joined(state, message["tab"], message["previous"], message["confirmed"], presets)
    return dispatch.apply(state, own)


def _stop_if_superseded() -> None:
    """Streamlit stops a script only inside its own calls."""
    st.session_state.get("known")


def _show_work_buttons(session: AnySession, title: str) -> None:
    name = controls.line(
        "Call this work", {"do": "name_work"}, session.state.work.title, title, most=MAX_TITLE
    )
    question = "Erase all photos and works from this browser?"
    buttons = (
        controls.menu("Works", "folder", name, element("div", data_own=True, data_works=True), style="plain"),
        controls.download("Save work", session.name, "work", style="plain"),
        controls.upload("Open work", session.act("upload", purpose="work"), style="plain"),
        controls.button("Start over", {}, kind="start over", icon="restart", style="plain", confirm=question),
    )
    layout.panel("work-buttons", controls.row(*buttons), width="content")


def _show_notices(state: State) -> None:
    lines = [
        tag(
            "div",
            tag("span", notice.text),
            controls.button(
                "Dismiss", {"do": "dismiss", "text": notice.text}, icon="close", style="icon plain"
            ),
            kind=f"notice row {notice.kind}",
        )
        for notice in state.notices
    ]
    layout.panel("notices", *lines)
