"""What the browser tests share."""

import numpy as np

import segcore
from tests.plain import decoded, encoded, scene

PIXELS, DISK = scene(300, 400)
FILE, OTHER = ("disk.png", encoded(PIXELS)), ("other.png", encoded(np.rot90(PIXELS)))


def mask_of(tab, index=0):
    return decoded(tab.download("Mask", index)[1], "1")


def saved_file(tab):
    return tab.press("Hand in").download("Save work")


def work_of(tab):
    return segcore.open_work(saved_file(tab)[1])


def shapes_on_canvas(tab):
    """The canvas's pixels that are painted, as a share of all."""
    return tab.page.locator("canvas.lower-canvas.dc-canvas").evaluate(
        """canvas => {
            const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            return data.filter((level, i) => i % 4 === 3 && level).length / (data.length / 4);
        }"""
    )
