"""A picture that reports where it was clicked or dragged. Plotly's heat maps report nothing."""

from collections.abc import Callable, Sequence

import streamlit as st

from seglab import pictures
from seglab.frame import frontend

Point = tuple[float, float]

_component = st.components.v2.component(
    "seglab.pointer", js=frontend("pointer.js"), css=frontend("pointer.css")
)


def pointer(
    picture: bytes,
    alt: str,
    shape: tuple[int, int],
    on_point: Callable[[Point, Point], object],
    *,
    key: str,
    dots: Sequence[tuple[Point, str]] = (),
    line: tuple[Point, Point] | None = None,
    box: tuple[Point, Point] | None = None,
    drags: bool = False,
    tallest: int = 50,
) -> None:
    """Show a picture of a photo of `shape`, and call `on_point(start, end)`. Points are the photo's (x, y).

    `tallest` is in percent of the window's height.
    """

    def report() -> None:
        if gesture := st.session_state[key].get("gesture"):
            on_point(tuple(gesture["start"]), tuple(gesture["end"]))

    data = {"src": pictures.data_uri(picture), "alt": alt, "height": shape[0], "width": shape[1]}
    data |= {"dots": list(dots), "line": line, "box": box, "drags": drags, "tallest": tallest}
    _component(key=key, data=data, on_gesture_change=report)


def pixel_at(point: Point, shape: tuple[int, int]) -> tuple[int, int]:
    """The row and column under an (x, y)."""
    return min(max(int(point[1]), 0), shape[0] - 1), min(max(int(point[0]), 0), shape[1] - 1)


def center_of(row: int, column: int) -> Point:
    return column + 0.5, row + 0.5
