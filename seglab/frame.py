"""What every page starts with. It imports segcore late, so that the home page appears at once."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from seglab.runtime import hooks, server, status
from seglab.ui import assets

if TYPE_CHECKING:
    from seglab.state.session import Session

CHROMATICITY_PAGE, KMEANS_PAGE = "pages/1_Chromaticity.py", "pages/2_Repetitive_k-means.py"
_CONTENT_STYLE = (Path(__file__).with_name("render") / "content.css").read_text(encoding="utf-8")
_START_OVER = (
    '<button type="button" class="button plain" data-act="{}" data-kind="start over" data-icon="restart_alt" '
    'data-confirm="Erase all photos and work from this browser?">Start over</button>'
)


def header(title: str) -> object:
    """Gives the browser's message, if that is what began this run."""
    hooks.distrust_old_messages()
    # An emoji or Material icon here would be fetched from another host.
    st.set_page_config(title, assets.text("icon.svg"), layout="wide")
    st.html(f"<style>{_CONTENT_STYLE}{assets.text('controls.css')}{assets.text('page.css')}</style>")
    with st.container(horizontal=True, vertical_alignment="center", key="navigation"):
        st.page_link("home.py", label="**Color Segmentation Lab**", icon=":material/palette:")
        st.page_link(CHROMATICITY_PAGE, label="Chromaticity", icon=":material/draw:")
        st.page_link(KMEANS_PAGE, label="Repetitive k-means", icon=":material/back_hand:")
        assets.component("panel")(key="start-over", data={"html": _START_OVER}, width="content")
    return assets.component("inbox")(key="inbox", on_message_change=lambda: None).message


@contextmanager
def page(title: str, name: str) -> Iterator["Session"]:
    """Around the whole of a page that shows the visitor's work."""
    message = header(title)
    from seglab import visitor

    with visitor.answering(message, name) as session:
        if not server.kernels_ready.is_set():
            with status.working(
                "Compiling the fast code. The very first start takes about 15 seconds"
            ) as update:
                while not server.kernels_ready.wait(0.1):
                    update()
        visitor.show_notices(session.state)
        yield session


def keep_up(message: object) -> None:
    """End a page that shows no work. Uploads and downloads go on behind it."""
    from seglab import visitor

    with visitor.answering(message, ""):
        pass


def picture(name: str, alt: str) -> None:
    data = base64.b64encode((assets.FRONTEND / name).read_bytes()).decode()
    st.html(f'<figure><img src="data:image/jpeg;base64,{data}" alt="{alt}" style="--aspect: 1.5"></figure>')
