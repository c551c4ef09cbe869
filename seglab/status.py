"""The line that tells a visitor what the server is doing for them.

Streamlit stops a script only inside its own calls, so each update is also where a changed setting or a
closed tab cancels the work.
"""

import html
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

SECONDS_BETWEEN_UPDATES = 0.15

_run = threading.local()  # a download is built in a thread that has no page, and so no slot


def reserve() -> None:
    """Keep one place for the status. Elements that came and went would shift the canvas and reset it."""
    _run.slot, _run.texts = st.empty(), []


@contextmanager
def working(text: str, done: float | None = None) -> Iterator[Callable[..., None]]:
    """Show `text` during the block. Yields a function that takes the finished fraction, or a new text."""
    slot, texts = getattr(_run, "slot", None), getattr(_run, "texts", [])
    shown_at = 0.0

    def update(fraction: float | None = done, detail: str = text) -> None:
        nonlocal shown_at
        if slot is not None and time.monotonic() - shown_at > SECONDS_BETWEEN_UPDATES:
            shown_at = time.monotonic()
            value = "" if fraction is None else f' value="{fraction:.3f}"'
            message = html.escape(" · ".join([*texts[:depth], detail]))
            slot.html(f'<div class="status" role="status">{message}<progress{value}></progress></div>')

    depth = len(texts)
    texts.append(text)
    try:
        update()
        yield update
    finally:
        texts.pop()
        if slot is not None and not texts:
            slot.empty()
