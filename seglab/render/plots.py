"""The report's two charts, as pictures: a browser would draw them otherwise, and the server has none."""

import io
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from segcore.io.export import CLUSTER_COLORS
from seglab.render import lettering

# Grays are nowhere in the triangle, and a white bin would look like a hole in it.
BIN_COLORS, CONTOUR = ("#8a8a96", "#000000"), "#0050ff"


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


def true_colors(side: int) -> np.ndarray:
    """The rg triangle as RGBA, with g upward."""
    g, r = (np.indices((side, side)) + 0.5) / side
    shares = np.stack([r, g, 1 - r - g], axis=-1)[::-1]
    rgb = 255 * shares.clip(0) / shares.max(axis=-1, keepdims=True)
    return np.dstack([rgb, 255 * (shares[..., 2] >= 0)]).astype(np.uint8)


def rg_histogram(counts: np.ndarray, contour: np.ndarray, most: int = 0) -> bytes:
    """`counts[r_bin, g_bin]` over the true colors, and a line through (n, 2) points.

    `most` is the top of a scale that it shares with another.
    """
    side, left, top, most = 600, 90, 20, max(most, counts.max())
    plot = Image.new("RGBA", (side, side), "white")
    plot.alpha_composite(Image.fromarray(true_colors(side)))
    draw, half, (pale, dark) = (
        ImageDraw.Draw(plot),
        0.5 / (len(counts) - 1),
        np.array([*map(ImageColor.getrgb, BIN_COLORS)]),
    )
    for r, g in np.argwhere(counts):
        x, y, share = 2 * half * r, 1 - 2 * half * g, counts[r, g] / most
        color = tuple((pale + share * (dark - pale)).astype(int))
        draw.rectangle(
            [side * at for at in (x - half, y - half, x + half, y + half)],
            color,
            "black" if len(counts) < 80 else None,
        )
    draw.line([(side * r, side * (1 - g)) for r, g in contour], CONTOUR, 4, "curve")

    canvas = Canvas(side + left + 30, side + top + 90)
    canvas.picture(plot, (left, top))
    for tick in np.linspace(0, 1, 6):
        canvas.text((left + side * tick, top + side + 22), f"{tick:.1f}", "m")
        canvas.text((left - 10, top + side * (1 - tick)), f"{tick:.1f}", "r")
    canvas.text((left + side / 2, top + side + 62), "r", "m")
    canvas.text((16, top + side / 2), "g", "m")
    ramp = Image.fromarray(np.linspace(pale, dark, 200).astype(np.uint8)[None]).resize((200, 20))
    canvas.picture(ramp, (left + side - 230, top + 60))
    canvas.text((left + side - 130, top + 36), "Patch pixels", "m")
    canvas.text((left + side - 230, top + 100), "1", "l")
    canvas.text((left + side - 30, top + 100), f"{most:,}", "r")
    return canvas.png()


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
