"""The least that Streamlit can do for each timed gesture. `?kind=` chooses the app."""

import io

import numpy as np
import streamlit as st
from PIL import Image


def picture(level: int) -> None:
    """A 640 x 480 mask that differs with the level."""
    file = io.BytesIO()
    Image.fromarray(np.tri(480, 640, level, bool)).save(file, "PNG")
    st.image(file.getvalue(), output_format="PNG")


def heat_maps(images: list[np.ndarray]) -> None:
    import plotly.graph_objects as go

    grid = st.grid(5, min_column_width=110)
    for index, image in enumerate(images):
        figure = go.Figure(go.Heatmap(z=image, showscale=False), {"margin": dict.fromkeys("lrtb", 0)})
        grid.plotly_chart(figure, height=180, key=f"map-{index}")


st.set_page_config(layout="wide")
kind = st.query_params.get("kind")
if kind == "slider":
    picture(st.slider("Threshold", 0, 400, 200))
elif kind == "canvas":
    from streamlit_drawable_canvas import st_canvas

    drawing = st_canvas(drawing_mode="rect", stroke_width=2, width=440, height=330, key="canvas").json_data
    picture(len(drawing["objects"]))
elif kind == "upload":
    file = st.file_uploader("Photo", key="upload-bare")
    photo = Image.open(file).convert("RGB") if file else Image.new("RGB", (256, 192))
    photo.thumbnail((256, 256), Image.Resampling.NEAREST)
    picture(int(np.asarray(photo).sum()) % 400)
    heat_maps([np.asarray(photo)[..., index % 3] // (32 + index) for index in range(5)])
else:
    heat_maps([np.tri(256, dtype=np.uint8)])
