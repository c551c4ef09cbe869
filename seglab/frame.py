"""What every page starts with. It imports the views late, so that the home page appears at once."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from seglab.runtime import hooks
from seglab.ui import assets, icons

if TYPE_CHECKING:
    from seglab.state.session import AnySession

Places = tuple[DeltaGenerator, DeltaGenerator]  # for the work's buttons, and for notices
_CONTENT_STYLE = (Path(__file__).with_name("render") / "content.css").read_text(encoding="utf-8")


def header(title: str) -> tuple[object, Places]:
    """Gives the browser's message, if that is what began this run, and places for what it answers."""
    hooks.distrust_old_messages()
    # An emoji or Material icon here would be fetched from another host.
    st.set_page_config(title, assets.text("icon.svg"), layout="wide")
    styles = "".join(map(assets.text, ("controls.css", "page.css", "teaching.css", "hand_in.css")))
    st.html(f"<style>{_CONTENT_STYLE}{icons.STYLE}{styles}</style>")
    with st.container(horizontal=True, vertical_alignment="center", key="navigation"):
        st.page_link("home.py", label="**Color Segmentation Lab**")
        st.page_link(assets.PAGES["chromaticity"], label="Chromaticity")
        st.page_link(assets.PAGES["kmeans"], label="Repetitive k-means")
        st.page_link(assets.PAGES["measure"], label="Measure")
        buttons = st.container(width="content", key="work")
    asked = {"lesson": st.query_params.get("lesson")}
    message = assets.component("inbox")(asked, key="inbox", on_message_change=lambda: None).message
    if message and asked["lesson"] is not None:  # the browser has stored the request by now
        del st.query_params["lesson"]
    return message, (buttons, st.container(key="messages"))


@contextmanager
def page(title: str, name: str) -> Iterator[AnySession]:
    """Around the whole of a page that shows the visitor's work."""
    message, places = header(title)
    from seglab import visitor

    with visitor.answering(message, name, places) as session:
        yield session


def list_lessons(message: object, places: Places) -> None:
    """End the page that shows no work. Uploads and downloads go on behind it."""
    from seglab import visitor
    from seglab.ui.lessons import show_lessons

    with visitor.answering(message, "", places):
        show_lessons()


def picture(name: str, alt: str) -> None:
    data = base64.b64encode((assets.FRONTEND / name).read_bytes()).decode()
    st.html(f'<figure><img src="data:image/jpeg;base64,{data}" alt="{alt}" style="--aspect: 1.5"></figure>')
