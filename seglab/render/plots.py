"""What the report's PNGs are drawn on, and its plot of one pixel's runs."""

import io
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from segcore.io.export import CLUSTER_COLORS
from seglab.render import lettering


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGB", (width, height), "white")
        self.draw = ImageDraw.Draw(self.image)

    def text(self, at: tuple[float, float], text: object, anchor: str, room: float = np.inf) -> None:
        """`anchor` says whether `at` is its left, middle or right. It shrinks to fit the `room`."""
        ink = lettering.line(str(text), room)
        left = at[0] - ink.width * "lmr".index(anchor[0]) / 2
        self.image.paste("#1a1a1a", (round(left), round(at[1] - ink.height / 2)), ink)

    def picture(self, image: Image.Image, corner: tuple[int, int]) -> None:
        self.image.paste(image, corner)
        self.draw.rectangle((*corner, corner[0] + image.width, corner[1] + image.height), outline="#999")

    def png(self) -> bytes:
        self.image.save(file := io.BytesIO(), "PNG", compress_level=3, dpi=(250, 250))
        return file.getvalue()


def pixel_runs(labels: Mapping[int, np.ndarray]) -> bytes:
    """For each k, the cluster that one pixel got in each run, and how often it got each."""
    left, width, bar, row = 170, 1060, 240, 32
    canvas, top = Canvas(1600, sum(k * row + 26 for k in labels) + 80), 10
    for k, clusters in labels.items():
        canvas.text((10, top + k * row / 2), f"k = {k}", "l")
        for cluster, count in enumerate(np.bincount(clusters, minlength=k)):
            y, color = top + (k - cluster - 0.5) * row, CLUSTER_COLORS[cluster]
            canvas.text((left - 20, y), cluster + 1, "r")
            canvas.draw.line((left, y, left + width, y), "#ddd", 2)
            for run in np.flatnonzero(clusters == cluster):
                canvas.draw.circle((left + width * run / max(1, len(clusters) - 1), y), 6, color, "#333")
            end = left + width + 50 + bar * count / len(clusters)
            canvas.draw.rectangle((left + width + 50, y - 10, end, y + 10), color)
            canvas.text((end + 10, y), count, "l")
        top += k * row + 26
    runs = len(next(iter(labels.values())))
    for run in np.unique(np.linspace(1, runs, 5).round()):
        canvas.text((left + width * (run - 1) / max(1, runs - 1), top), int(run), "m")
    for x, name in (
        (left - 60, "Cluster"),
        (left + width / 2, "Run"),
        (left + width + 50 + bar / 2, "Frequency"),
    ):
        canvas.text((x, top + 42), name, "m")
    return canvas.png()
