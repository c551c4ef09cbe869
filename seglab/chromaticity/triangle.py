"""The true-color rg triangle, with the patch histogram, or with the Gaussian among the photo's colors."""

from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

import segcore
from segcore.work.methods import NonParametric, Parametric
from seglab.render import charts, pictures, plots
from seglab.state.results import Result

DOTS_SIDE = 48  # the photo's colors are shown by a grid of this many pixels along its longer side


@cache
def _backdrop() -> dict[str, Any]:
    place = {"xref": "x", "yref": "y", "x": 0, "y": 1, "sizex": 1, "sizey": 1, "sizing": "stretch"}
    return {"source": pictures.data_uri(pictures.png(plots.true_colors(256))), "layer": "below", **place}


def _triangle(traces: list[dict[str, Any]]) -> go.Figure:
    """The legend and the color bar stand above the plot, where no zoom can put them over it."""
    plain = {"range": [-0.02, 1.02], "showgrid": False, "zeroline": False, "constrain": "domain"}
    return charts.figure(
        traces,
        images=[_backdrop()],
        xaxis=charts.axis("r", **plain),
        yaxis=charts.axis("g", scaleanchor="x", constraintoward="top", **plain),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        margin={"l": 0, "r": 0, "t": 56, "b": 0},
        height=450,
    )


def histogram(result: Result[NonParametric]) -> go.Figure:
    fitted = result.model.fitted
    counts, step = (
        np.where(fitted.counts.T > 0, fitted.counts.T, np.nan).astype(np.float32),
        1 / (fitted.bins - 1),
    )
    trace = {
        "type": "heatmap",
        "z": counts,
        "x0": 0,
        "y0": 0,
        "dx": step,
        "dy": step,
        "zmin": 0,
        "hoverongaps": False,
    }
    trace["colorscale"] = [[0, plots.BIN_COLORS[0]], [1, plots.BIN_COLORS[1]]]
    trace["colorbar"] = {
        "title": {"text": "Patch pixels"},
        "orientation": "h",
        "thickness": 10,
        "y": 1,
        "outlinewidth": 1,
    }
    return _triangle([trace | {"hovertemplate": "r %{x:.3f}, g %{y:.3f}: %{z} patch pixels<extra></extra>"}])


def contour(result: Result[Parametric]) -> np.ndarray:
    """(n, 2) points at which the density equals the threshold."""
    fitted, angles = result.model.fitted, np.linspace(0, 2 * np.pi, 91)
    return (
        fitted.mean
        + fitted.sigmas_at(result.model.threshold) * fitted.std * np.c_[np.cos(angles), np.sin(angles)]
    )


def gaussian(result: Result[Parametric], pixel: np.ndarray | None = None) -> go.Figure:
    """`pixel` is the (r, g) of one more point to mark."""

    def trace(name: str, points: np.ndarray, mode: str, **style: object) -> dict[str, Any]:
        r, g = points.T.astype(np.float32)
        return {"type": "scatter", "mode": mode, "x": r, "y": g, "name": name, "hoverinfo": "skip", **style}

    colors = segcore.rg(result.original.preview.photo.sampled(DOTS_SIDE).table.colors)
    sigmas = result.model.fitted.sigmas_at(result.model.threshold)
    traces = [
        trace("Photo", colors, "markers", marker={"size": 3, "color": "rgba(90, 90, 90, 0.6)"}),
        trace(
            f"Threshold, {sigmas:.2f} σ",
            contour(result),
            "lines",
            line={"color": plots.CONTOUR, "width": 2.5},
        ),
    ]
    if pixel is not None:
        marker = {"symbol": "x", "size": 14, "color": "black", "line": {"color": "white", "width": 2}}
        traces.append(trace("Pixel", pixel[None], "markers", marker=marker))
    return _triangle(traces)
