"""The true-color rg triangle, with the photo's colors, the patch histogram and the Gaussian's contour."""

from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

import segcore
from seglab.render import charts, pictures
from seglab.state.results import Result

DOTS_SIDE = 48  # the photo's colors are shown by a grid of this many pixels along its longer side


@cache
def _true_colors() -> str:
    g, r = (np.indices((256, 256)) + 0.5) / 256
    shares = np.stack([r, g, 1 - r - g], axis=-1)[::-1]
    rgb = 255 * shares.clip(0) / shares.max(axis=-1, keepdims=True)
    return pictures.data_uri(pictures.png(np.dstack([rgb, 255 * (shares[..., 2] >= 0)]).astype(np.uint8)))


def triangle(parametric: Result, other: Result, pixel: np.ndarray | None = None) -> go.Figure:
    """`pixel` is the (r, g) of one more point to mark."""
    traces = [_photo_colors(parametric.source.preview.photo), _bins(other.model.fitted), _contour(parametric)]
    if pixel is not None:
        marker = {"symbol": "x", "size": 14, "color": "black", "line": {"color": "white", "width": 2}}
        traces.append(
            {"type": "scatter", "mode": "markers", "x": pixel[:1], "y": pixel[1:], "marker": marker}
        )
        traces[-1]["name"] = "This pixel"
    backdrop = {"source": _true_colors(), "xref": "x", "yref": "y", "x": 0, "y": 1, "sizex": 1, "sizey": 1}
    plain = {"range": [-0.02, 1.02], "showgrid": False, "zeroline": False, "constrain": "domain"}
    return charts.figure(
        traces,
        images=[backdrop | {"layer": "below", "sizing": "stretch"}],
        xaxis=charts.axis("r", **plain),
        yaxis=charts.axis("g", scaleanchor="x", **plain),
        legend={"x": 1, "y": 1, "xanchor": "right", "bgcolor": "rgba(0,0,0,0)"},
        height=440,
    )


def _photo_colors(preview: segcore.Photo) -> dict[str, Any]:
    colors = preview.sampled(DOTS_SIDE).table.colors
    r, g = segcore.rg(colors).T.astype(np.float32)
    marker = {"size": 3, "color": "rgba(70, 70, 70, 0.55)"}
    trace = {"type": "scatter", "mode": "markers", "x": r, "y": g, "marker": marker, "hoverinfo": "skip"}
    return trace | {"name": "The photo's colors"}


def _bins(histogram: segcore.Histogram) -> dict[str, Any]:
    counts = np.where(histogram.counts.T > 0, histogram.counts.T, np.nan).astype(np.float32)
    step = 1 / (histogram.bins - 1)
    trace = {"type": "heatmap", "z": counts, "x0": 0, "y0": 0, "dx": step, "dy": step, "zmin": 0}
    trace |= {"colorscale": [[0, "rgba(255,255,255,0.6)"], [1, "rgba(20,20,90,0.95)"]], "hoverongaps": False}
    trace["colorbar"] = {
        "title": {"text": "Patch pixels"},
        "len": 0.45,
        "thickness": 12,
        "x": 0.78,
        "y": 0.55,
    }
    return trace | {"hovertemplate": "r %{x:.3f}, g %{y:.3f}: %{z} patch pixels<extra></extra>"}


def _contour(parametric: Result) -> dict[str, Any]:
    gaussian, angles = parametric.model.fitted, np.linspace(0, 2 * np.pi, 91)
    sigmas = gaussian.sigmas_at(parametric.model.threshold)
    r, g = (gaussian.mean + sigmas * gaussian.std * np.c_[np.cos(angles), np.sin(angles)]).T
    trace = {"type": "scatter", "mode": "lines", "x": r, "y": g, "line": {"color": "#0030ff", "width": 2}}
    return trace | {"name": f"Threshold, {sigmas:.1f} σ", "hoverinfo": "skip"}
