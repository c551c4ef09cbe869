"""The photo with the canvas on it, and the drawing tools."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st
from streamlit_drawable_canvas import st_canvas

from segcore import Patch
from segcore.photo import adopt
from seglab import cache, fabric, pictures, widgets
from seglab.fabric import Window
from seglab.frame import frontend
from seglab.photos import Source
from seglab.pointer import Point, pointer
from seglab.session import Desk

TOOLS = {"rect": "Rectangle", "circle": "Circle", "freedraw": "Brush", "edit": "Move"}
BACKDROP_SIDE = 900
SMALLEST_WINDOW = 40  # photo pixels

_adapter = st.components.v2.component("seglab.canvas_adapter", js=frontend("canvas.js"))


@dataclass
class Easel:
    """The drawing tools, and where they stand on the current photo."""

    digest: str = ""
    tool: str = "rect"
    background: bool = False
    brush: int = 16
    zoom: int = 1
    center: Point = (0, 0)
    # The canvas loses shapes if it is fed its own drawing, so it is replaced when it falls out of step.
    mounts: int = 0
    mounted_with: dict[str, Any] = field(default_factory=dict)
    showing: tuple[str, Window, tuple[Patch, ...]] | None = None


def _easel(desk: Desk) -> Easel:
    state: Easel = st.session_state.setdefault("easel", Easel())
    if state.digest != desk.source.digest:
        height, width = desk.source.view.shape
        state.digest, state.zoom, state.center = desk.source.digest, 1, (width / 2, height / 2)
    return state


def draw_patches(desk: Desk) -> None:
    state, source = _easel(desk), desk.source
    window = Window.around(state.center, state.zoom, source.view.shape)
    with st.container(horizontal=True, gap="xsmall", horizontal_alignment="distribute"):
        widgets.choice("Tool", state, "tool", TOOLS, label_visibility="collapsed")
        with st.container(horizontal=True, gap="xsmall", width="content", key="undo"):
            st.button("Undo", on_click=desk.undo, disabled=not desk.history)
            st.button(
                "Clear",
                on_click=desk.set_patches,
                args=((),),
                disabled=not desk.marks_on(source).patches,
            )
    _canvas(desk, state, window)
    left, right = st.columns(2, wrap=False)
    with left:
        roles, about = {False: "Object", True: "Background"}, "Only the best mask uses background patches."
        widgets.choice("Patches mark the", state, "background", roles, help=about)
        if state.tool == "freedraw":
            widgets.bound(st.slider, "Brush size", state, "brush", min_value=2, max_value=80)
    with right:
        zooms = [2**step for step in range(10) if max(source.view.shape) >> step >= SMALLEST_WINDOW]
        if len(zooms) > 1:
            about = "Once zoomed in, click the small photo below to move the view."
            options = {"options": zooms, "format_func": "{}×".format, "help": about}
            widgets.bound(st.select_slider, "Zoom", state, "zoom", **options)
        if state.zoom > 1:
            _overview(source, state, window)
    if state.tool == "edit":
        st.caption("Click one patch, then drag it or its handles, or delete it with the ✕ on the photo.")


def _canvas(desk: Desk, state: Easel, window: Window) -> None:
    source, marks = desk.source, desk.marks_on(desk.source)
    wanted = (source.digest, window, marks.patches)
    if state.showing != wanted or f"drawing-{state.mounts}" not in st.session_state:
        state.mounts, state.showing = state.mounts + 1, wanted
        state.mounted_with = {"objects": fabric.to_shapes(marks.patches, window)}
    key, (width, height) = f"drawing-{state.mounts}", window.canvas_size

    def receive() -> None:
        if desk.source == source and key == f"drawing-{state.mounts}":
            shapes = st.session_state[key]["drawing"]["raw"]["objects"]
            desk.set_patches(fabric.to_patches(shapes, window, marks.patches))
            state.showing = (source.digest, window, marks.patches)

    # Given to the canvas itself, the photo would be blurred, and would cause one more rerun on loading.
    backdrop = cache.remember(("backdrop", source.digest, window), lambda: _backdrop(source, window))
    st.html(
        f"<style>.st-key-canvas {{--canvas-aspect: {width / height}; "
        f"background-image: url({backdrop})}}</style>"
    )
    brushing = state.tool == "freedraw"
    with st.container(key="canvas"):
        st_canvas(
            fill_color=fabric.paint(state.background, 0.25),
            stroke_color=fabric.paint(state.background, 0.55 if brushing else 1),
            stroke_width=state.brush if brushing else fabric.OUTLINE_WIDTH,
            width=width,
            height=height,
            drawing_mode="rect" if state.tool == "edit" else state.tool,
            initial_drawing=state.mounted_with,
            key=key,
            on_change=receive,
        )
    _adapter(key="canvas-adapter", data={"key": key, "editing": state.tool == "edit"})


def _backdrop(source: Source, window: Window) -> str:
    if (window.height, window.width) == source.view.shape:
        return pictures.data_uri(source.view.picture)
    part = np.s_[window.top : window.top + window.height, window.left : window.left + window.width]
    with source.glance() as photo:
        crop = adopt(photo.rgb[part], photo.visible[part])
    return pictures.data_uri(pictures.jpeg(pictures.flatten(crop.reduced(BACKDROP_SIDE))))


def _overview(source: Source, state: Easel, window: Window) -> None:
    def move(_: Point, center: Point) -> None:
        state.center = center

    box = (window.left, window.top), (window.left + window.width, window.top + window.height)
    pointer(
        source.view.picture,
        "Click to move the view",
        source.view.shape,
        move,
        key="overview",
        box=box,
        tallest=15,
    )
