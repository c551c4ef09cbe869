"""The teacher's, the student's and the lab user's jobs, from start to finish."""

import base64
import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS
from tests.browser.steps import mask_of, painted, work_of
from tests.plain import decoded, encoded, scene
from tests.user import User, rectangle

PIXELS, DISK = scene(600, 800)
FILE, OTHER = ("disk.png", encoded(PIXELS)), ("other.png", encoded(np.rot90(PIXELS)))


def test_a_teacher_shows_the_arithmetic_of_a_pixel(visit):
    pixels = np.full((50, 50, 3), (200, 100, 50), np.uint8)
    pixels[:, 20:] = (9, 9, 200)
    page = (
        visit(CHROMATICITY)
        .upload(("a.png", encoded(pixels)))
        .drag((0.1, 0.1), (0.3, 0.3))
        .press("How it works")
        .press("One pixel")
    )
    assert page.text.count("not selected") == 2
    text = page.drag((0.2, 0.8), on=".pointer").text
    assert "200 / 350\t0.57143" in text and "½⌋\t18" in text and "not selected" not in text


def test_the_live_camera_shows_pythons_mask(visit):
    page = visit(CHROMATICITY, permissions=["camera"]).press("Webcam")
    page.press("Take the photo").page.get_by_role("option", name="webcam.jpg").wait_for(state="attached")
    model = work_of(page.settle().drag((0.05, 0.6), (0.2, 0.9))).model
    sent = []
    page.page.on("request", lambda request: sent.append(request.method))
    page.press("Live").page.get_by_text("stays on this device").wait_for()
    page.press("Black and white").page.evaluate(
        """() => new Promise((done) => {
            const read = CanvasRenderingContext2D.prototype.getImageData;
            CanvasRenderingContext2D.prototype.getImageData = function (...box) {
                this.canvas.dataset.raw = this.canvas.toDataURL();
                HTMLVideoElement.prototype.requestVideoFrameCallback = done;
                return read.apply(this, box);
            };
        }).then(() => null)"""
    )
    raw = page.page.locator(".camera canvas").get_attribute("data-raw").split(",")[1]
    expected = model.mask(segcore.read_photo(base64.b64decode(raw)))
    assert expected.shape == (720, 1280) and 0 < expected.mean() < 1 and set(sent) == {"GET"}
    assert ((painted(page, ".camera canvas")[..., 0] > 0) == expected).all()


def test_with_no_camera_live_says_why(visit):
    none = "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotFoundError'))"
    assert "has no camera" in visit(KMEANS, before=none).press("Live").page.inner_text("dialog")


def test_a_student_pins_answers_and_hands_in(visit, tmp_path):
    page = (
        visit(CHROMATICITY)
        .upload(("PXL_20240915_183042117.png", FILE[1]))
        .drag((0.35, 0.25), (0.45, 0.3))
        .press("Pin")
    )
    mask = mask_of(page.drag((0.35, 0.7), (0.45, 0.75)).press("Pin"))
    page.reload().press("Hand in (2)").fill("Name", "Zoë <b>").fill(
        "What does a second patch", "It fills **in** $\\sigma_r^2$"
    )
    page.page.get_by_label("Caption").first.fill("Only the lit side")
    page.press("Move down")
    (tmp_path / "report.html").write_bytes(page.download("Report")[1])
    figures = zipfile.ZipFile(io.BytesIO(page.download("Figures (ZIP)")[1]))
    assert len(figures.namelist()) == 6 and page.download("PNG", 5)[1] == figures.read(figures.namelist()[5])
    name, data = page.download("Photo")
    (tmp_path / name).write_bytes(data)
    subprocess.run([sys.executable, "-I", "-"], input=page.download("Script")[1], cwd=tmp_path, check=True)
    assert (decoded(next(tmp_path.glob("*/*_mask.png")).read_bytes(), "1") == mask).all()

    page.page.context.set_offline(True)
    page.page.goto((tmp_path / "report.html").as_uri())
    captions = page.page.locator(".figure > .caption").all_inner_texts()
    assert "2 patches" in captions[1] and "1 patch:" in captions[5] and captions[5].endswith("the lit side")
    assert (
        "Zoë <b>" in page.page.inner_text(".byline")
        and page.page.locator(".answer strong, .answer math").count() == 2
    )


@pytest.mark.parametrize("name", ["chromaticity", "kmeans"])
def test_the_report_fits_the_paper_and_shows_no_latex(browser, name, tmp_path):
    user = (
        User(name)
        .upload(f"PXL_20240915_183042117{'_long' * 20}.png", OTHER[1])
        .draw(rectangle(200, 100, 250, 150))
    )
    (tmp_path / "report.html").write_bytes(
        user.set(**{"runs": 10} if name == "kmeans" else {}).download("report_html")
    )
    page = browser.new_page(
        viewport={"width": 680, "height": 940}
    )  # A4's width and Letter's height, less margins
    page.emulate_media(media="print")
    page.goto((tmp_path / "report.html").as_uri())
    assert "\\" not in page.inner_text("body") and page.locator(".warning").count() == 0
    assert page.evaluate(
        "[...document.querySelectorAll('body *')].every((e) => e.getBoundingClientRect().right < 681)"
    )
    assert page.evaluate(
        "[...document.querySelectorAll('.figure')].every((sheet) => sheet.offsetHeight < 940)"
    )
    assert page.evaluate("[...document.querySelectorAll('.whole')].every((e) => e.offsetHeight < 940 * 0.4)")
    widths = page.locator('img[alt^="Cluster"]').evaluate_all("images => images.map((image) => image.width)")
    assert len(widths) == 20 * (name == "kmeans") and all(width > 3 / 2.54 * 96 for width in widths)
    page.close()


def test_a_click_corrects_the_best_skin_mask(visit):
    page = visit(KMEANS).upload(FILE).press("Experiments").press("Skin finder")
    assert segcore.score_mask(decoded(page.download("Mask")[1], "1"), DISK).iou > 0.95
    page.drag((0.4, 0.5), on=".st-key-correct .pointer")
    assert decoded(page.download("Mask")[1], "1")[DISK].mean() < 0.1
    assert decoded(page.press("Undo").download("Mask")[1], "1")[DISK].mean() > 0.95


def test_hurried_brush_strokes_correct_the_skin_finder_and_outlast_a_reload(visit):
    page = (
        visit(KMEANS, delay=0.3)
        .upload(FILE)
        .settle()
        .press("Experiments")
        .settle()
        .press("Skin finder")
        .settle()
    )
    before = mask_of(page)
    page.press("Erase").drag((0.2, 0.5), (0.9, 0.5), on=".pointer")
    page.press("Brush in").drag((0.9, 0.1), (0.9, 0.9), on=".pointer").drag((0.1, 0.1), on=".pointer")
    assert page.page.locator(".pointer polyline").count() > 0  # shown before the server has answered
    for keys in ("Control+z", "Control+z", "Control+y"):
        page.page.keyboard.press(keys)
    page.reload()
    erased, added = work_of(page).marks[segcore.file_digest(FILE[1])].corrections
    assert np.allclose(erased.outline()[[0, -1]], [(160, 300), (720, 300)], atol=3) and erased.background
    expected = before & ~segcore.rasterize([erased], DISK.shape, background=True)
    assert (mask_of(page) == expected | segcore.rasterize([added], DISK.shape)).all()
    assert page.page.locator(".pointer polyline").count() == 0
