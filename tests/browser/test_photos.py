"""Choosing photos, good and bad, and taking one through k-means."""

import io
import re

import numpy as np
import psutil
import pytest

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS
from tests.browser.steps import every_view, toggle
from tests.plain import decoded, encoded, scene

PIXELS, DISK = scene(600, 800)
FILE = ("hand.png", encoded(PIXELS))


def test_home_leads_to_finished_results_that_fit_a_projector(visit):
    for link, maps in (("Segment by chromaticity", 2), ("Find skin with k-means", 5)):
        page = visit("").press(link)
        page.page.locator(".heatmaplayer image").nth(maps - 1).wait_for()
        box = page.page.locator(".heatmaplayer image").last.bounding_box()
        assert "% selected" in page.text and box["y"] + box["height"] < 720


def test_an_upload_goes_through_kmeans_to_a_skin_mask(visit):
    page = visit(KMEANS).upload(FILE)
    clusters = segcore.repetitive_kmeans(segcore.read_photo(FILE[1]), 5)
    name, data = page.download("Mask")
    assert name == "hand_skin_k5_mask.png" and (decoded(data, "1") == clusters.skin_mask()).all()
    assert (decoded(page.press("k = 2").download("Mask")[1], "1") == DISK).all()
    assert (
        np.load(io.BytesIO(page.press("k = 5").download("Maps")[1]))["counts"] == clusters.count_maps()
    ).all()

    page.drag((0.5, 0.5), on=".js-plotly-plot").slide("Agreement needed", 20)
    expected = clusters.skin_mask([0, *clusters.suggested_skin], 0.2)
    page.press("Chromaticity").press("Repetitive k-means")
    assert (decoded(page.download("Mask")[1], "1") == expected).all()
    assert "more than 20%" in page.text

    page.press("How it works").press("One pixel").drag((0.4, 0.5), on=".pointer")
    row, column = map(int, re.search(r"at row (\d+), column (\d+)", page.text).groups())
    assert (row, column) == pytest.approx(
        (300, 320), abs=3
    ) and f"RGB {tuple(PIXELS[row, column].tolist())}" in page.text
    assert page.press("Experiments").page.locator('img[alt^="k = "]').count() == 6


def test_settings_change_the_clustering(visit):
    page = visit(KMEANS).upload(FILE).press("Settings").fill("Runs", "7").fill("Seed", "11")
    page.press("Less shading").press("Optimal matching").press("12").page.keyboard.press("Escape")
    clusters = segcore.repetitive_kmeans(segcore.read_photo(FILE[1]), 12, 7, 11, space="lab", align="match")
    assert (
        np.load(io.BytesIO(page.press("k = 12").download("Maps")[1]))["counts"] == clusters.count_maps()
    ).all()


def test_a_bad_file_keeps_the_work_and_its_name_stays_text(visit):
    page = visit(CHROMATICITY).slide("Tolerance", 50)
    before, name = page.download("Mask")[1], "**a** <i>b :red[c] $d$ 手.jpg"
    assert f"{name}: This is a PDF" in page.upload((name, b"%PDF-1.4")).text
    assert page.download("Mask")[1] == before
    assert "This file is empty" in page.upload(("empty.jpg", b"")).text
    page.upload((name, FILE[1])).drag((0.35, 0.45), (0.45, 0.55))
    assert page.download("Mask")[0] == "a_i_b_red_c_d_手_parametric_mask.png"


def test_odd_photos_get_reasons(visit):
    page = visit(KMEANS).upload(("three.png", encoded(np.array([[0, 90, 200]], np.uint8))))
    assert "only 3 distinct colors, too few for k = 5" in page.text
    assert "the app sees no skin here" in page.press("k = 2").text
    page.press("Chromaticity").choose("Photo", "three.png")
    assert "all black" in page.drag((0.05, 0.3), (0.25, 0.7)).text
    assert "no color to go by" in page.drag((0.4, 0.3), (0.9, 0.7)).text


@pytest.mark.parametrize("path", [CHROMATICITY, KMEANS])
@pytest.mark.parametrize(
    "shape", [(1, 1), (200, 20_000), (1000, 1000)], ids=["one pixel", "panorama", "transparent"]
)
def test_every_tab_holds_on_an_extreme_photo(visit, path, shape):
    pixels = scene(*shape)[0]
    if shape == (1000, 1000):  # two rows that the preview misses
        pixels = np.dstack([pixels, np.isin(np.indices(shape)[0], (501, 504)) * np.uint8(255)])
    page = visit(path).upload(("odd.png", encoded(pixels)))
    if path == CHROMATICITY:
        assert "% selected" in page.drag((0.3, 0.3), (0.6, 0.7)).text
    for _ in every_view(page):
        assert page.page.get_by_test_id("stException").all_inner_texts() == []
    assert b"Figure 1." in page.download("Report")[1] or shape == (1, 1)


def test_a_changed_setting_or_leaving_cancels_a_long_job(visit, server):
    noise = np.random.default_rng(0).integers(0, 256, (1500, 1500, 3), np.uint8)
    page = visit(KMEANS).press("Settings").fill("Runs", "1000").press("12")
    runs = page.page.get_by_label("Runs", exact=True)
    clustering = page.page.locator(".status:has(progress[value])", has_text="1,000 runs")
    page.hurried = True
    page.upload(("noise.bmp", encoded(noise, "BMP")))
    clustering.wait_for()
    assert "% selected" in visit(KMEANS).upload(FILE).text  # another visitor is not held up
    page.fill("Runs", "2")  # the 4,000 runs would take many minutes
    clusters = segcore.repetitive_kmeans(segcore.Photo.from_array(noise), 5, 2)
    assert (decoded(page.download("Mask")[1], "1") == clusters.skin_mask()).all()

    if not runs.is_visible():
        page.press("Settings")
    runs.fill("1000")
    runs.blur()
    clustering.wait_for()
    page.page.goto("about:blank")
    process = psutil.Process(server.process.pid)
    assert any(process.cpu_percent(0.5) < 20 for _ in range(40))


def test_a_file_over_the_limit_shows_why(visit, tmp_path):
    with (tmp_path / "huge.tif").open("wb") as file:
        file.truncate(105 * 2**20)
    page = visit(KMEANS).upload(tmp_path / "huge.tif")
    assert "huge.tif: This file is 105.0 MB, over the limit" in page.text and "% selected" in page.text


def test_ticks_follow_their_part_and_undo_goes_back_to_where_they_were_made(visit):
    page = toggle(visit(KMEANS).upload(FILE, ("other.png", encoded(PIXELS[::-1]))), 1)
    chosen = decoded(page.download("Mask")[1], "1")
    assert "Following the skin you chose" in page.press("Settings").fill("Seed", "5").text
    page.page.keyboard.press("Escape")
    assert segcore.score_mask(decoded(page.download("Mask")[1], "1"), chosen).iou > 0.85
    assert page.press("Photo 2").press("k = 2").chosen("Photo") == "other.png"
    page.press("Measure").press("Undo").press("Undo")
    assert page.page.url.endswith(KMEANS) and page.chosen("Photo") == "hand.png"
    assert "Skin, k = 5" in page.text and "suggested skin" in page.text
