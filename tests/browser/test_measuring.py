"""The Measure page's jobs, and scoring on the exercise pages."""

import csv
import io
import zipfile

import numpy as np
import pytest

import segcore
from benchmarks.driver import CHROMATICITY, MEASURE
from tests.browser.steps import DISK, FILE, shapes_on_canvas
from tests.plain import encoded, seeds

PIXELS, SEEDS = seeds(5)


def headline(tab):
    return tab.settle().page.locator(".headline b").inner_text()


def rows(tab, label):
    return list(csv.DictReader(io.StringIO(tab.download(label)[1].decode("utf-8-sig"))))


def teach(tab):
    tab.upload(("seeds.png", encoded(PIXELS))).settle()
    tab.press("Set up for").press("Object count").settle().page.keyboard.press("Escape")
    tab.press("Background").drag((0.05, 0.05), (0.3, 0.2))
    return tab.press("Object").drag((0.47, 0.46), (0.53, 0.54))


def test_count_correct_and_scale_on_a_slow_link(visit):
    tab = teach(visit(MEASURE, delay=0.2))
    assert headline(tab) == "5"
    tab.press("Objects and scale").settle()
    tab.press("Remove").drag((0.87, 0.5)).press("Join").drag((0.21, 0.5)).press("Split").drag((0.5, 0.5))
    assert headline(tab) == "4"
    tab.press("Undo")
    assert headline(tab) == "3"
    tab.press("Ruler").drag((0.1, 0.9), (0.9, 0.9)).settle().fill("The line", "24").settle()
    tab.drag((0.5, 0.9), (0.53, 0.9)).settle().fill("The line", "1,8").settle()  # short, and it still counts
    areas = [float(row["area"]) for row in rows(tab.reload(), "CSV")]
    assert areas[1] == pytest.approx(np.pi * 22**2 * 0.2**2, rel=0.12) and len(areas) == 3
    tab.press("Area, mm²").settle()
    assert tab.page.locator(".st-key-objects td").first.inner_text() == "1"
    tab.press("Region").drag((0.4, 0.2), (0.6, 0.8))
    assert headline(tab) == "1"
    assert shapes_on_canvas(tab.press("Chromaticity").settle()) > 0


def test_a_batch_goes_on_behind_other_tabs_and_a_reload_and_opens_its_photos(visit):
    tab = teach(visit(MEASURE, delay=0.1, rate=200_000))
    files = [(f"{count}.png", encoded(seeds(count)[0]) + bytes(30_000)) for count in (1, 2, 3, 4)]
    tab.press("Many photos").settle().upload(*files, ("notes.txt", b"text"), to="Add photos").press("Teach")
    tab.settle().reload().press("Many photos").settle()
    assert "4 of 5 measured" in tab.text and "notes.txt: This file is not an image" in tab.text
    tab.upload(("3_mask.png", segcore.mask_png(seeds(3)[1])), to="Add references").settle()
    assert "mean IoU 1.000 against 1" in tab.text
    assert [row["objects"] for row in rows(tab, "By photo (CSV)")] == ["1", "2", "3", "4", ""]
    assert len(zipfile.ZipFile(io.BytesIO(tab.download("Pictures (ZIP)")[1])).namelist()) == 8
    assert "Bias" in tab.text and tab.page.locator(".st-key-agreement .point").count() == 1
    tab.upload(("9.png", encoded(PIXELS)), to="Add references").settle()
    assert "so left out: 1" in tab.text
    assert "4 of 4 measured" in tab.press("9.png").press("Remove notes.txt").settle().text
    assert "left out" not in tab.text
    tab.page.locator(".tile", has_text="3.png").click()
    assert headline(tab) == "3" and tab.chosen("Photo") == "3.png"
    tab.press("Objects and scale").settle().press("Remove").drag((0.5, 0.5)).press("Many photos").settle()
    assert len(rows(tab, "By object (CSV)")) == 9


def test_the_language_presets_the_decimal_comma_and_outlines_hide_at_once(visit):
    tab = visit(MEASURE, locale="de-DE").press("Objects and scale")
    assert b"object;class" in tab.download("CSV")[1]
    assert b"object,class" in tab.press("Options").press("Decimal comma").download("CSV")[1]

    def picture():
        return tab.page.locator(".drawing > canvas").first.evaluate("canvas => canvas.toDataURL()")

    outlined, tab.hurried = picture(), True
    assert tab.press("Outlines") and picture() != outlined
    assert tab.press("Outlines") and picture() == outlined


def test_the_user_says_which_label_of_a_reference_is_the_object(visit):
    tab = (
        visit(CHROMATICITY).upload(FILE).drag((0.45, 0.45), (0.55, 0.55)).press("Experiments").press("Score")
    )
    tab.upload(("labels.png", encoded((1 + DISK).astype(np.uint8))), to="Reference")

    def iou():
        return float(tab.page.locator(".st-key-scores td").nth(1).inner_text())

    assert "does not say which label" in tab.text and iou() > 0.9
    tab.press("Object", 1).press("Background", 2)
    assert iou() < 0.1
