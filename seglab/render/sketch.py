"""A small chart that is drawn once: as SVG for a page, where parts may come and go, or as a report's PNG."""

import io
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from seglab.render import pictures, plots
from seglab.render.markup import element

INK, BLUE, PINK = "currentColor", "#1a7fe0", "#d6249f"
PRINTED = 1.5  # a PNG's pixels for each unit
_ANCHORS = {"l": "start", "m": "middle", "r": "end"}


class Sketch:
    """Places are values on its axes. `margins` are left, top, right and bottom."""

    def __init__(
        self, size: tuple[int, int], x: ArrayLike, y: ArrayLike, margins: tuple[int, int, int, int]
    ) -> None:
        self.size, self._ends = size, np.array([x, y], float).T
        self._origin = np.array([margins[0], size[1] - margins[3]])
        self._extent = np.array([size[0] - margins[2], margins[1]]) - self._origin
        self._svg: list[Markup] = []
        self._png: list[Callable[[plots.Canvas, ImageDraw.ImageDraw], object]] = []

    def at(self, places: ArrayLike) -> np.ndarray:
        low, high = self._ends
        return (self._origin + (np.asarray(places) - low) / (high - low) * self._extent).round(1)

    def _add(self, svg: Markup, png: Callable[..., object], **live: object) -> None:
        """A part with `live` attributes is for the page alone."""
        self._svg.append(element("g", svg, **live) if live else svg)
        self._png += [] if live else [png]

    def line(self, places: ArrayLike, color: str = INK, width: float = 2) -> None:
        points = self.at(places).ravel()
        svg = element(
            "polyline",
            points=" ".join(map("{:g}".format, points)),
            fill="none",
            stroke=color,
            stroke_width=width,
        )
        self._add(
            svg, lambda _, draw: draw.line(_printed(points), _ink(color), round(PRINTED * width), "curve")
        )

    def boxes(self, lows: ArrayLike, highs: ArrayLike, color: str, **live: object) -> None:
        corners = np.hstack([self.at(lows), self.at(highs)])[:, [0, 3, 2, 1]]
        path = "".join(f"M{left:g} {top:g}H{right:g}V{low:g}H{left:g}z" for left, top, right, low in corners)
        self._add(
            element("path", d=path, fill=color),
            lambda _, draw: [draw.rectangle(_printed(each), color) for each in corners],
            **live,
        )

    def dot(
        self, place: ArrayLike, color: str, radius: float = 6, rim: str = "white", **live: object
    ) -> None:
        at = self.at(place)
        svg = element("circle", cx=at[0], cy=at[1], r=radius, fill=color, stroke=rim, stroke_width=2)
        self._add(
            svg,
            lambda _, draw: draw.circle(_printed(at), PRINTED * radius, _ink(color), _ink(rim), 3),
            **live,
        )

    def text(
        self, place: ArrayLike, text: str, anchor: str = "m", shift: ArrayLike = (0, 0), **live: object
    ) -> None:
        at = self.at(place) + shift
        svg = element("text", text, x=at[0], y=at[1], text_anchor=_ANCHORS[anchor])
        self._add(svg, lambda canvas, _: canvas.text(_printed(at), text, anchor), **live)

    def fill(self, png: bytes) -> None:
        """A picture over all of the axes."""
        box = self.box
        svg = element("image", href=pictures.data_uri(png), **box)
        left, top, *size = (round(PRINTED * each) for each in box.values())

        def paste(canvas: plots.Canvas, _: object) -> None:
            image = Image.open(io.BytesIO(png)).resize((size[0], size[1]))
            canvas.image.paste(image, (left, top), image)

        self._add(svg, paste)

    @property
    def box(self) -> dict[str, Any]:
        (left, bottom), (width, height) = self._origin.tolist(), self._extent.tolist()
        return {"x": left, "y": bottom + height, "width": width, "height": -height}

    def axes(self, x: Mapping[Any, str], y: Mapping[Any, str], x_title: str, y_title: str = "") -> None:
        """With the labels of the ticks by their values."""
        (left, bottom), (right, top) = self._ends
        self.line([(left, top), (left, bottom), (right, bottom)], "#888888", 1)
        for value, label in x.items():
            self.text((value, bottom), label, "m", (0, 14))
        for value, label in y.items():
            self.text((left, value), label, "r", (-7, 0))
        self.text(((left + right) / 2, bottom), x_title, "m", (0, 34))
        self.text((left, top), y_title, "l", (4 - self._origin[0], -19))

    def svg(self, alt: str, *more: object) -> Markup:
        box = f"0 0 {self.size[0]} {self.size[1]}"
        return element("svg", *self._svg, *more, class_="sketch", viewBox=box, role="group", aria_label=alt)

    def png(self) -> bytes:
        canvas = plots.Canvas(*(round(PRINTED * side) for side in self.size))
        for part in self._png:
            part(canvas, ImageDraw.Draw(canvas.image, "RGBA"))
        return canvas.png()


def _printed(numbers: np.ndarray) -> Any:
    return tuple((PRINTED * numbers).tolist())


def _ink(color: str) -> str:
    return "#1a1a1a" if color == INK else color


def ticks(low: float, high: float, most: int = 5) -> dict[float, str]:
    """Round values in a range."""
    unit = 10 ** np.floor(np.log10((high - low) / most))
    step = next(unit * each for each in (1, 2, 5, 10) if (high - low) / (unit * each) <= most)
    return {
        value: f"{value:,.10g}"
        for value in np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1) * step + 0
    }
