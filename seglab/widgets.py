"""Streamlit's widgets, tied to values that outlive them."""

import functools
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ParamSpec

import streamlit as st

import segcore
from seglab import markup, status

P = ParamSpec("P")

TYPING_SECONDS = 0.4
_DEFAULT_ARGUMENT = {"segmented_control": "default", "pills": "default"}


def control(
    widget: Any, label: str, key: str, value: Any, store: Callable[[Any], object], **options: Any
) -> None:
    """A widget that shows `value` and hands a new one to `store`.

    Streamlit forgets a widget that is not on screen, so the truth is kept in the visitor's `Work`.
    """
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    if widget.__name__ != "selectbox":
        options[_DEFAULT_ARGUMENT.get(widget.__name__, "value")] = value
    widget(label, key=key, on_change=lambda: store(st.session_state[key]), **options)


def bound(widget: Any, label: str, owner: object, name: str, **options: Any) -> None:
    """A widget for one attribute of an object."""
    key = options.pop("key", f"{type(owner).__name__}-{name}")
    control(widget, label, key, getattr(owner, name), functools.partial(setattr, owner, name), **options)


def choice(label: str, owner: object, name: str, titles: Mapping[Any, str], **options: Any) -> None:
    """A row of buttons, one of which is always down."""
    options |= {"options": list(titles), "format_func": titles.get, "required": True}
    bound(st.segmented_control, label, owner, name, **options)


def download(label: str, file_name: str, build: Callable[[], bytes], **options: Any) -> None:
    """A button whose file is built only when it is clicked, in another thread: `build` reads no state."""
    options = {"icon": ":material/download:", "key": f"download-{label}"} | options
    st.download_button(label, build, file_name, on_click="ignore", **options)


def after_typing(build: Callable[[], bytes]) -> Callable[[], bytes]:
    """For a download beside a text field. The click also sends the text, and would otherwise overtake it."""

    def patiently() -> bytes:
        time.sleep(TYPING_SECONDS)
        return build()

    return patiently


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
        say("The server has too little memory free for this. Try again, or use a smaller photo.", "error")


def fragment(draw: Callable[P, None]) -> Callable[P, None]:
    """A part of the page that reruns alone, with its own place for the status."""

    @st.fragment
    @functools.wraps(draw)
    def part(*args: P.args, **kwargs: P.kwargs) -> None:
        status.reserve()
        with explained():
            draw(*args, **kwargs)

    return part


def tabs(owner: Any, contents: Mapping[str, Callable[[], None]]) -> None:
    """Tabs of which only the open one, `owner.tab`, is computed.

    They are a row of buttons: the browser redraws `st.tabs` on every rerun, which makes a slider lag.
    """
    owner.tab = owner.tab or next(iter(contents))
    titles = {title: title for title in contents}
    choice(
        "View",
        owner,
        "tab",
        titles,
        key=f"tabs-{owner.name}",
        label_visibility="collapsed",
        width="stretch",
        wrap=True,
    )
    with st.container(key=f"tab-{segcore.safe_stem(owner.tab)}"), explained():
        contents[owner.tab]()
