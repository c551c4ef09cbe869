"""What every page starts with. It does not import segcore, so that the home page appears at once."""

import base64
from functools import cache
from pathlib import Path

import streamlit as st

from seglab import server, status

FRONTEND = Path(__file__).with_name("frontend")
CHROMATICITY_PAGE, KMEANS_PAGE = "pages/1_Chromaticity.py", "pages/2_Repetitive_k-means.py"


@cache
def frontend(name: str) -> str:
    return (FRONTEND / name).read_text(encoding="utf-8")


def begin(title: str, *, computes: bool = True) -> None:
    server.prepare()
    # An emoji or Material icon here would be fetched from another host.
    st.set_page_config(title, frontend("icon.svg"), layout="wide")
    st.html(f"<style>{frontend('content.css')}{frontend('page.css')}</style>")
    with st.container(horizontal=True, vertical_alignment="center", key="navigation"):
        st.page_link("app.py", label="**Color Segmentation Lab**", icon=":material/palette:")
        st.page_link(CHROMATICITY_PAGE, label="Chromaticity", icon=":material/draw:")
        st.page_link(KMEANS_PAGE, label="Repetitive k-means", icon=":material/back_hand:")
    status.reserve()
    if computes and not server.kernels_ready.is_set():
        with status.working("Compiling the fast code. The very first start takes about 15 seconds") as update:
            while not server.kernels_ready.wait(0.5):
                update()


def picture(name: str, alt: str) -> None:
    data = base64.b64encode((FRONTEND / name).read_bytes()).decode()
    st.html(f'<figure><img src="data:image/jpeg;base64,{data}" alt="{alt}" style="--aspect: 1.5"></figure>')
