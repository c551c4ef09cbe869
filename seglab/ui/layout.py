"""Puts markup, charts and tabs on the page."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

import segcore
from seglab.render import charts, markup
from seglab.runtime import failures
from seglab.state.session import AnySession
from seglab.ui import assets, controls

_FIELDS = ("<input", "<select", "<textarea", 'role="tab"')


def panel(key: str, *content: object, **options: Any) -> None:
    """Markup with controls in it. It keeps its focus and its drags from run to run, unlike `st.html`."""
    data: dict[str, object] = {"html": (html := str(markup.join(content)))}
    if any(field in html for field in _FIELDS):  # others may hold pictures, which are cached while unchanged
        data["applied"] = st.session_state["applied"]
    assets.component("panel")(key=key, data=data, **options)


def say(text: str, kind: str = "info") -> None:
    """A message that may quote users' text, which `st.info` and its kin would read as Markdown."""
    st.html(markup.notice(text, kind))


@contextmanager
def explained() -> Iterator[None]:
    """Show a problem as a message, and go on with the rest of the page."""
    try:
        yield
    except segcore.InputError as error:
        say(str(error), "warning")
    except Exception as error:
        say(failures.reported(error, "A view was not drawn"), "error")


Views = Mapping[str, Callable[[AnySession], None]]


def _undo_and_redo(session: AnySession) -> Markup:
    buttons = []
    for do, steps, key in (("undo", session.state.undo, "Z"), ("redo", session.state.redo, "Y")):
        about = f"{do.title()}{f' {steps[-1].what}' if steps else ''} (Ctrl+{key})"
        buttons.append(
            controls.button(do.title(), session.act(do), icon=do, style="icon", idle=not steps, help=about)
        )
    return controls.row(*buttons, style="tight history")


def tabs(session: AnySession, contents: Views, hint: str = "") -> None:
    """Only the open one is computed. The `hint` says what to do on the first."""
    first, pins, name = next(iter(contents)), len(session.page.pins), f"tab {session.name}"
    titles = {title: f"{title} ({pins})" if title == "Hand in" and pins else title for title in contents}
    chosen = session.state.viewing(name, "")
    chosen = chosen if chosen in contents else first
    guide = markup.tag("p", hint if chosen == first else "", kind="hint")
    row = controls.tabs(name, titles, chosen), _undo_and_redo(session), guide
    panel("tabs", markup.tag("div", *row, kind="tab-row"))
    with st.container(key="tab"), explained():
        contents[chosen](session)


def choose_view(session: AnySession, name: str, titles: Collection[str]) -> tuple[str, Markup]:
    """One of the views within a tab, and the control that chooses it."""
    name = f"{name} {session.name}"
    chosen = session.state.viewing(name, "")
    chosen = chosen if chosen in titles else next(iter(titles))
    return chosen, controls.choice(
        "View", controls.view(name), {t: t for t in titles}, chosen, hide_label=True
    )


def views(session: AnySession, name: str, contents: Views) -> None:
    chosen, control = choose_view(session, name, contents)
    panel("views", control)
    with explained():
        contents[chosen](session)


def chart(figure: go.Figure, alt: str, **options: Any) -> None:
    st.plotly_chart(figure, config=charts.CONFIG, alt=alt, **options)


def heat_map(name: str, top: int, unit: str, alt: str) -> None:
    """The scene's map of this name, as wide as its column."""
    with st.container(key=f"heat-{name}"):
        chart(charts.heat_map(name, top, unit), alt, height="stretch", key=f"chart-{name}")


def size_pictures(aspect: float) -> None:
    """Give this page's heat maps and live pictures the photo's aspect."""
    st.html(f"<style>.stApp {{--aspect: {aspect}}}</style>")
