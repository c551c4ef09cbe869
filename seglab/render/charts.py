"""Plotly figures that several pages use."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from segcore.io.export import CLUSTER_COLORS
from seglab.render import pictures

CONFIG = {"displayModeBar": False, "showTips": False, "scrollZoom": False}


def figure(traces: Sequence[dict[str, Any]], frames: Sequence[Any] = (), **layout: Any) -> go.Figure:
    """Unchecked and with no template: those take far longer than making the figure."""
    layout = {"margin": {"l": 0, "r": 0, "t": 0, "b": 0}, "template": {}, **layout}
    return go.Figure({"data": list(traces), "layout": layout, "frames": list(frames)}, _validate=False)


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 6}, "automargin": True, **options}


def image_axes() -> tuple[dict[str, Any], dict[str, Any]]:
    """Hidden axes with square pixels and the first row on top. They let a finger scroll the page."""
    plain = {"visible": False, "constrain": "domain", "fixedrange": True}
    return plain, {**plain, "scaleanchor": "x", "autorange": "reversed"}


def heat_map(name: str, top: int, unit: str) -> go.Figure:
    """For whole numbers from 0 to `top`. The browser fills it with the scene's map of this name."""
    colors = pictures.SCALE_COLORS
    trace = {"type": "heatmap", "meta": name, "z": [], "zmin": 0, "zmax": top}
    trace |= {"showscale": False, "hoverongaps": False}
    trace["colorscale"] = [[i / (len(colors) - 1), color] for i, color in enumerate(colors)]
    trace["hovertemplate"] = f"%{{z}} {unit}<extra></extra>"
    xaxis, yaxis = image_axes()
    return figure([trace], xaxis=xaxis, yaxis=yaxis)


def histogram(values: np.ndarray, x_title: str) -> go.Figure:
    counts, edges = np.histogram(
        values, min(30, max(8, round(len(values) ** 0.5) * 2)), (0, values.max() * 1.05)
    )
    trace = {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts,
        "marker": {"color": CLUSTER_COLORS[0]},
    }
    trace["hovertemplate"] = "%{y} near %{x:.3s}<extra></extra>"
    axes: dict[str, Any] = {
        "xaxis": axis(x_title, fixedrange=True),
        "yaxis": axis("Objects", fixedrange=True),
    }
    return figure([trace], height=170, bargap=0.05, **axes)


def agreement(theirs: Sequence[float], ours: Sequence[float], names: Sequence[str], unit: str) -> go.Figure:
    """Points on the diagonal agree."""
    ends = [min(0, *theirs, *ours), max(*theirs, *ours) * 1.05 or 1]
    diagonal: dict[str, Any] = {"type": "scatter", "mode": "lines", "x": ends, "y": ends, "hoverinfo": "skip"}
    points: dict[str, Any] = {
        "type": "scatter",
        "mode": "markers",
        "x": theirs,
        "y": ours,
        "text": list(map(escape, names)),
    }
    points |= {
        "marker": {"color": CLUSTER_COLORS[0]},
        "hovertemplate": "%{text}: %{y:.3g} for %{x:.3g}<extra></extra>",
    }
    axes: dict[str, Any] = {
        name: axis(f"{title}, {unit}".removesuffix(", "), fixedrange=True)
        for name, title in (("xaxis", "Reference"), ("yaxis", "Measured"))
    }
    line = {"line": {"dash": "dot", "color": "gray"}}
    return figure([diagonal | line, points], height=220, showlegend=False, **axes)


def curves(x: np.ndarray, lines: Mapping[str, Sequence[float]], at: float, x_title: str) -> go.Figure:
    """Scores from 0 to 1 against a threshold, with the current one marked."""
    traces = [
        {"type": "scatter", "mode": "lines", "x": x, "y": list(y), "name": name, "line": {"color": color}}
        for (name, y), color in zip(lines.items(), CLUSTER_COLORS, strict=False)
    ]
    mark = {"type": "line", "x0": at, "x1": at, "y0": 0, "y1": 1, "line": {"dash": "dot", "color": "gray"}}
    layout: dict[str, Any] = {
        "xaxis": axis(x_title),
        "yaxis": axis("Score", range=[0, 1.02]),
        "hovermode": "x unified",
    }
    return figure(traces, shapes=[mark], height=260, legend={"orientation": "h", "y": 1.15}, **layout)
