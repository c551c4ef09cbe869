"""The teacher's, the student's and the lab user's jobs, from start to finish."""

import csv
import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS
from tests.plain import decoded, encoded, scene

PIXELS, DISK = scene(600, 800)
FILE, OTHER = ("disk.png", encoded(PIXELS)), ("other.png", encoded(np.rot90(PIXELS)))


def rows_of(download):
    return list(csv.DictReader(io.StringIO(download[1].decode("utf-8-sig"))))


def test_a_teacher_plays_a_run_with_no_round_trip(visit):
    page = visit(KMEANS).press("k = 2").press("One run")
    picture = page.page.locator(".heatmaplayer image")
    first = picture.get_attribute("href") or picture.get_attribute("xlink:href")
    page.page.evaluate("() => { window.sent = 0; WebSocket.prototype.send = () => window.sent++ }")
    page.page.locator(".updatemenu-button", has_text="Play").click()
    page.page.wait_for_function(
        r"/Step (\d+) of \1$/.test(document.querySelector('.slider-label').textContent)"
    )
    assert (picture.get_attribute("href") or picture.get_attribute("xlink:href")) != first
    assert page.page.evaluate("window.sent") == 0


def test_a_teacher_shows_the_arithmetic_of_a_pixel(visit):
    pixels = np.full((50, 50, 3), (200, 100, 50), np.uint8)
    pixels[:, 20:] = (9, 9, 200)
    page = (
        visit(CHROMATICITY).upload(("a.png", encoded(pixels))).drag((0.1, 0.1), (0.3, 0.3)).press("One pixel")
    )
    assert page.text.count("not selected") == 2
    text = page.drag((0.2, 0.8), on=".pointer").text
    assert "200 / 350\t0.5714" in text and "½⌋\t18" in text and "not selected" not in text


def test_a_student_hands_in_a_report_and_a_script(visit, tmp_path):
    page = visit(KMEANS).upload(FILE)
    mask = decoded(page.download("Mask")[1], "1")
    assert "Overlap of the two masks" in page.press("What if").text and "Colors in common" in page.text
    assert "480,000" in page.press("Cost").text
    page.press("Hand in").page.get_by_role("textbox", name="Your notes").fill("<b>Blue</b> is easy")
    (tmp_path / "report.html").write_bytes(page.download("Report")[1])  # with no pause after typing
    (tmp_path / FILE[0]).write_bytes(FILE[1])
    subprocess.run([sys.executable, "-"], input=page.download("Script")[1], cwd=tmp_path, check=True)
    assert (decoded((tmp_path / "mask.png").read_bytes(), "1") == mask).all()
    page.page.context.set_offline(True)
    page.page.goto((tmp_path / "report.html").as_uri())
    assert "<b>Blue</b> is easy" in page.page.inner_text("body")
    assert (
        page.page.locator('img[alt^="Map "]').count() == 20
        and page.page.locator(".barlayer .trace").count() == 6
    )


def test_a_lab_user_measures_batches_and_comes_back(visit):
    page = visit(CHROMATICITY).upload(FILE).drag((0.3, 0.3), (0.5, 0.7)).slide("Density over", -5)
    mask = decoded(page.download("Mask")[1], "1")
    page.press("Measure").drag((0.1, 0.1), (0.6, 0.1), on=".pointer")
    assert "Real area" not in page.text
    region = rows_of(page.fill("Real length", "40").download("CSV"))[0]
    assert float(region["area_mm2"]) == pytest.approx(np.pi * 20**2, rel=0.02)
    assert ((decoded(page.download("Cut-out")[1])[..., 3] > 0) == mask).all()

    page.press("Batch").upload(FILE, ("=bad.jpg", b"junk"), OTHER, to="Add photos")
    table = rows_of(page.download("Table (CSV)"))
    assert [row["area_px"] for row in table] == [str(mask.sum()), "", str(mask.sum())]
    archive = zipfile.ZipFile(io.BytesIO(page.download("Masks (ZIP)")[1]))
    assert (decoded(archive.read(table[2]["mask"]), "1") == np.rot90(mask)).all()

    saved = page.press("Hand in").download("Save work")
    later = visit(CHROMATICITY).upload(OTHER).press("Hand in")
    assert "Nothing was changed" in later.upload(("cut.json", saved[1][:99]), to="Open saved work").text
    later.upload(saved, to="Open saved work").press("Batch").upload(OTHER, to="Add photos")
    assert (
        later.chosen("Apply") == "The colors of the opened work: parametric"
        and "disk.png is missing" in later.text
    )
    assert rows_of(later.download("Table (CSV)"))[0]["area_px"] == str(mask.sum())
    later.press("Results")
    assert (decoded(later.upload(FILE).download("Mask")[1], "1") == mask).all()
    later.press("Move").drag((0.4, 0.5), (0.85, 0.5))
    assert segcore.score_mask(decoded(later.download("Mask")[1], "1"), ~DISK).iou > 0.99


@pytest.mark.parametrize(("path", "methods"), [(CHROMATICITY, 3), (KMEANS, 4)])
def test_scoring_against_a_reference(visit, path, methods):
    page = visit(path).upload(FILE)
    if path == CHROMATICITY:
        page.drag((0.3, 0.3), (0.5, 0.7))
    score = segcore.score_mask(decoded(page.download("Mask")[1], "1"), DISK)
    assert "not a mask" in page.press("Score").upload(FILE, to="Reference").text
    assert (
        "Check the guess"
        in page.upload(("ilastik.png", encoded(2 - DISK.astype(np.uint8))), to="Reference").text
    )
    assert f"{score.iou:.3f}\t{score.precision:.3f}" in page.text
    assert "marks no object" in page.press("Not scored").text
    page.upload(("truth.jpg", encoded(DISK, "JPEG")), to="Reference")
    assert f"{score.iou:.3f}\t{score.precision:.3f}\t{score.recall:.3f}\t{score.f1:.3f}" in page.text
    assert page.page.locator('img[alt$="errors"]').count() == methods
    assert page.page.locator(".js-plotly-plot").count() == methods - 1


def test_a_click_corrects_the_best_skin_mask(visit):
    page = visit(KMEANS).upload(FILE).press("Best mask")
    assert segcore.score_mask(decoded(page.download("Mask")[1], "1"), DISK).iou > 0.95
    page.drag((0.4, 0.5), on=".st-key-correct .pointer")
    assert decoded(page.download("Mask")[1], "1")[DISK].mean() < 0.1
    assert decoded(page.press("Undo click").download("Mask")[1], "1")[DISK].mean() > 0.95
