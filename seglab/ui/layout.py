"""Puts markup, charts and tabs on the page."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import plotly.graph_objects as go
import streamlit as st

import segcore
from seglab.render import charts, markup
from seglab.state.session import Session
from seglab.ui import assets, controls

_FIELDS = ("<input", "<select", "<textarea")


def panel(key: str, *content: object, **options: Any) -> None:
    """Markup with controls in it. It keeps its focus and its drags from run to run, unlike `st.html`."""
    data: dict[str, object] = {"html": (html := str(markup.join(content)))}
    if any(field in html for field in _FIELDS):  # others may hold pictures, which are cached while unchanged
        data["actions"] = st.session_state["actions"]
    assets.component("panel")(key=key, data=data, **options)


def say(text: str, kind: str = "info") -> None:
    """A message that may quote users' text, which `st.info` and its kin would read as Markdown."""
    st.html(markup.notice(text, kind))


@contextmanager
def explained() -> Iterator[None]:
    """Show an input problem as a message, and go on with the rest of the page."""
    try:
        yield
    except segcore.InputError as error:
        say(str(error), "warning")
    except MemoryError:
        say(markup.NO_MEMORY, "error")


def tabs(session: Session, contents: Mapping[str, Callable[[Session], None]]) -> None:
    """Only the open one is computed."""
    titles = {title: title for title in contents}
    title = titles.get(session.tab) or next(iter(titles))
    act = controls.view(f"tab {session.name}")
    panel("tabs", controls.choice("View", act, titles, title, hide_label=True, style="tabs"))
    with st.container(key=f"tab-{segcore.safe_stem(title)}"), explained():
        contents[title](session)


def chart(figure: go.Figure, alt: str, **options: Any) -> None:
    st.plotly_chart(figure, config=charts.CONFIG, alt=alt, **options)


def heat_map(figure: go.Figure, alt: str, key: str) -> None:
    """As wide as its column."""
    with st.container(key=f"heat-{key}"):
        chart(figure, alt, height="stretch", key=f"chart-{key}")


def size_heat_maps(shape: tuple[int, int], tallest: int) -> None:
    """Give this page's heat maps the photo's aspect, up to a height in percent of the window's."""
    st.html(
        f'<style>[class*="st-key-heat-"] {{aspect-ratio: {shape[1] / shape[0]}; '
        f"max-height: {tallest}vh}}</style>"
    )
