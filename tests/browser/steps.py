"""What the browser tests share."""

import base64

import numpy as np

import segcore
from tests.plain import decoded, encoded, scene

PIXELS, DISK = scene(300, 400)
FILE, OTHER = ("disk.png", encoded(PIXELS)), ("other.png", encoded(np.rot90(PIXELS)))


def mask_of(tab, index=0):
    return decoded(tab.download("Mask", index)[1], "1")


def drawn_marks(work):
    return work.marks.get(work.photo, segcore.Marks())


def toggle(tab, cluster):
    tab.page.get_by_role("checkbox", name=f"Cluster {cluster} is skin").click()
    return tab if tab.hurried else tab.settle()


def painted(tab, selector):
    """A canvas's pixels."""
    uri = tab.page.locator(selector).first.evaluate("canvas => canvas.toDataURL()")
    return decoded(base64.b64decode(uri.split(",")[1]), "RGB")


def saved_file(tab):
    return tab.download("Save work")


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


def every_view(tab):
    """Open each tab, and each view within it."""
    for title in tab.tabs:
        yield tab.press(title) and title
        for view in tab.page.locator('[role=radiogroup][aria-label="View"] label').all_inner_texts()[1:]:
            yield tab.press(view) and view
