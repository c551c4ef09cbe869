"""One k-means run as an animation that plays in the browser."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import ImageColor

import segcore
from segcore.io.export import CLUSTER_COLORS
from seglab.render import charts

CLOUD_SIDE = 56  # the cloud is a grid of this many pixels along the photo's longer side
TRAIL = "#d6249f"  # unlike any cluster's color, on either theme
EYE = 1.6, -1.35, 0.55
NUMBER_PIXELS = 30  # the room that a centroid's number takes
LABEL_PIXELS = 2_000_000  # in all frames together, so that a long run still loads quickly


def player(path: list[segcore.Solutions], preview: segcore.Photo, is_narrow: bool) -> go.Figure:
    small = preview.sampled(min(220, max(24, int((LABEL_PIXELS / len(path)) ** 0.5))))
    k, places = path[0].k, np.array([step.swatches for step in path], np.float32)
    offsets = _fan(places[-1], 150 if is_narrow else 210)

    def moving(index: int) -> list[dict[str, Any]]:
        labels = small.paint(path[index].labels(small.table.colors, 0) + np.uint8(1))
        trails = np.concatenate([places[: index + 1], np.full((1, k, 3), np.nan, np.float32)])
        return [
            _points(places[index]),
            _points(trails.swapaxes(0, 1).reshape(-1, 3)),
            {"type": "heatmap", "z": labels},
        ]

    centroids, trails, labels = moving(0)
    centroids |= {"mode": "markers", "name": "", "hovertemplate": "%{x:.1f}, %{y:.1f}, %{z:.1f}"}
    centroids["marker"] = {"size": 4, "color": CLUSTER_COLORS[:k]}
    trails |= {"mode": "lines+markers", "line": {"color": TRAIL, "width": 4}, "hoverinfo": "skip"}
    trails["marker"] = {"size": 2, "color": TRAIL}
    colors = ["rgba(0,0,0,0)", *CLUSTER_COLORS[:k]]  # 0 is a transparent pixel
    labels |= {"zmin": 0, "zmax": k, "colorscale": [[i / k, color] for i, color in enumerate(colors)]}
    labels |= {"showscale": False, "hovertemplate": "Cluster %{z}<extra></extra>"}
    frames = [
        {
            "name": str(i + 1),
            "data": moving(i),
            "traces": [0, 1, 2],
            "layout": {"scene.annotations": _numbers(places[i], offsets)},
        }
        for i in range(len(path))
    ]
    xaxis, yaxis = charts.image_axes()
    scene: dict[str, Any] = {
        f"{axis}axis": {"title": {"text": name}, "range": [0, 255]}
        for axis, name in zip("xyz", "RGB", strict=True)
    }
    camera = {"eye": dict(zip("xyz", EYE, strict=True)), "center": {"x": 0, "y": 0, "z": -0.12}}
    scene |= {"aspectmode": "cube", "camera": camera, "annotations": _numbers(places[0], offsets)}
    return charts.figure(
        [centroids, trails, labels, _cloud(preview)],
        frames,
        scene=scene | {"domain": {"y": [0.42, 1]} if is_narrow else {"x": [0, 0.56]}},
        xaxis=xaxis | {"domain": [0, 1] if is_narrow else [0.58, 1]},
        yaxis=yaxis | {"domain": [0, 0.4] if is_narrow else [0, 1]},
        showlegend=False,
        height=620 if is_narrow else 500,
        uirevision="kept",
        **_controls(len(path)),
    )


def _points(places: np.ndarray) -> dict[str, Any]:
    return {"type": "scatter3d", **dict(zip("xyz", places.T.tolist(), strict=True))}


def _fan(places: np.ndarray, cube_pixels: float) -> np.ndarray:
    """(k, 2) pixels from each centroid to its number, so that none covers a centroid or another number."""
    right = np.cross((0, 0, 1), EYE)
    axes = np.array([right, np.cross(right, EYE)])  # across and down on the screen, before any turning
    spots = places @ (axes.T / np.linalg.norm(axes, axis=1)) * cube_pixels / 255
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    choices = np.concatenate([reach * np.stack([np.sin(turns), -np.cos(turns)], 1) for reach in (36, 54, 72)])
    taken, offsets = list(spots), []
    for spot in spots:
        room = np.abs((spot + choices)[:, None] - taken).max(axis=2).min(axis=1)
        offsets.append(choices[room.clip(max=NUMBER_PIXELS).argmax()])  # the first with room enough
        taken.append(spot + offsets[-1])
    return np.array(offsets)


def _numbers(places: np.ndarray, offsets: np.ndarray) -> list[dict[str, Any]]:
    """Each centroid's dot and number, as an annotation, which the cloud cannot hide."""
    look = {"arrowhead": 6, "arrowwidth": 2, "arrowsize": 1.5, "borderpad": 1, "bordercolor": "gray"}
    return [
        dict(zip(("x", "y", "z", "ax", "ay"), place, strict=True))
        | look
        | {
            "text": f"<b> {number} </b>",
            "bgcolor": color,
            "arrowcolor": color,
            "font": {"size": 15, "color": "white" if sum(ImageColor.getrgb(color)) < 380 else "black"},
        }
        for number, (place, color) in enumerate(
            zip(np.hstack([places, offsets]).tolist(), CLUSTER_COLORS, strict=False), 1
        )
    ]


def _cloud(preview: segcore.Photo) -> dict[str, Any]:
    colors = preview.sampled(CLOUD_SIDE).table.colors
    marker = {"size": 1.8, "opacity": 0.3, "color": [f"#{color.tobytes().hex()}" for color in colors]}
    return _points(colors) | {"mode": "markers", "marker": marker, "hoverinfo": "skip"}


def _controls(steps: int) -> dict[str, Any]:
    def go_to(label: str, frames: list[Any] | None, milliseconds: int = 0) -> dict[str, Any]:
        how = {"frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}}
        return {
            "label": label,
            "method": "animate",
            "args": [frames, how | {"mode": "immediate", "fromcurrent": True}],
        }

    buttons = [go_to("Play", None, max(60, min(500, 8000 // steps))), go_to("Pause", [None])]
    menu = {"type": "buttons", "direction": "left", "buttons": buttons, "showactive": False}
    menu |= {
        "x": 0,
        "y": 0,
        "xanchor": "left",
        "yanchor": "top",
        "pad": {"t": 8},
        "font": {"color": "#1a7fc9"},
    }
    slider = {
        "steps": [go_to(str(i), [str(i)]) for i in range(1, steps + 1)],
        "x": 0,
        "y": 0,
        "pad": {"t": 20},
    }
    slider["currentvalue"] = {"prefix": "Step ", "suffix": f" of {steps}", "xanchor": "right"}
    return {"updatemenus": [menu], "sliders": [slider], "margin": {"l": 8, "r": 16, "t": 0, "b": 90}}
