"""Each method's preview, share, script and saved work agree with its full-size mask."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import segcore
from segcore.photo import resample
from segcore.work.methods import METHODS
from seglab.exercise import outline, what_if
from seglab.kmeans import report
from seglab.state import steps
from seglab.state.samples import SAMPLES, opening_marks, sample
from tests.files import icc_profile
from tests.plain import decoded, encoded, scene
from tests.user import User, rectangle
from tests.worked import DATA, NAME, OTHER, PHOTO, fresh, full_mask, worked_on


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_the_preview_samples_the_mask_and_the_share_is_exact(self, method):
        user = worked_on(method)
        mask, small = full_mask(user), user.session.chosen().small
        assert 0 < small.share == mask.mean() < 1
        assert (small.mask == resample(mask, (480, 640))).all()
        assert (decoded(user.download("mask"), "1") == mask).all()

    def test_the_script_reproduces_the_mask(self, method, tmp_path, monkeypatch):
        user = worked_on(method)
        monkeypatch.chdir(tmp_path)
        (tmp_path / NAME).write_bytes(DATA)
        shutil.copy(sample("hands_outdoors").file, tmp_path)
        exec(code := user.download("python_script"), {})
        with pytest.raises(SystemExit, match="exists already"):
            exec(code, {})
        assert (b"segcore" in code) == (user.session.chosen().fitted is None)
        assert (decoded(max(tmp_path.glob("*/it_s*_mask.png")).read_bytes(), "1") == full_mask(user)).all()

    def test_saved_work_gives_this_mask_in_the_app_in_python_and_in_a_batch(self, method, tmp_path):
        user = worked_on(method)
        mask, work = full_mask(user), segcore.open_work(saved := user.download("work"))
        later = fresh(method).open(saved)
        assert later.session.marks == user.session.marks and (full_mask(later) == mask).all()
        assert (work.mask(PHOTO) == mask).all()
        (tmp_path / "photo").write_bytes(DATA)
        assert segcore.measure_files(work, [tmp_path / "photo"])[0].answer == pytest.approx(100 * mask.mean())

    def test_an_unaltered_photo_gives_the_same_mask_again(self, method):
        user = worked_on(method).do("set_view", name="trial", value=[100, 100, 0])
        assert "overlap 1.00" in what_if.figure(user.session)[0].pictures[4].label

    def test_the_report_keeps_users_text_as_text(self, method):
        user = worked_on(method).do("set_notes", value="<script>alert(1)</script> **so**")
        body = user.download("report_html").decode().split("<body>")[-1]
        assert (
            "&lt;script&gt;alert(1)&lt;/script&gt; <strong>so</strong>" in body and "&lt;b&gt;&#34;my" in body
        )
        assert "notice warning" not in body and body.count("<img") > 10


@pytest.mark.parametrize("method", ["gaussian", "histogram", "kmeans"])
def test_saved_colors_apply_to_another_photo_only_when_asked(method):
    user, later, other = (
        worked_on(method),
        fresh(method).upload("other.png", OTHER),
        segcore.read_photo(OTHER),
    )
    expected, own = user.session.chosen().model.mask(other), later.session.page.photo
    assert expected.any() and (segcore.open_work(user.download("work")).mask(other) == expected).all()
    assert later.session.page.photo == own and later.session.marks == segcore.Marks()


@pytest.mark.parametrize("method", ["cut_out", "find_skin"])
def test_work_that_lacks_its_photo_refuses_to_guess_which_marks_apply(method):
    user = worked_on(method)
    work = replace(segcore.open_work(user.download("work")), files={})
    with pytest.raises(segcore.InputError, match="digest="):
        work.mask(PHOTO)
    with pytest.raises(segcore.InputError, match="has no model"):
        _ = work.model
    assert (work.mask(PHOTO, digest=segcore.file_digest(DATA)) == full_mask(user)).all()


@pytest.mark.parametrize("method", ["gaussian", "histogram", "cut_out"])
def test_the_later_patch_wins(method):
    user = User().upload(NAME, DATA).set(method=method).draw(rectangle(280, 300, 320, 340, background=True))
    assert full_mask(user.draw(rectangle(290, 310, 310, 330)))[295:305, 315:325].mean() > 0.9
    with pytest.raises(segcore.InputError, match=r"cover"):
        full_mask(user.draw(rectangle(280, 300, 320, 340, background=True)))


@pytest.mark.parametrize("change", [{"seed": 1}, {"runs": 7}, {"align": "match"}, {"space": "lab"}])
def test_ticks_follow_the_part_that_was_chosen_at_every_k(change):
    # Equally red, so that sorting numbers them by chance.
    colors = [(100, 20, 20), (100, 220, 20), (100, 20, 220), (100, 220, 220), (100, 120, 120)]
    noise = np.random.default_rng(0).integers(-3, 4, (40, 100, 3))
    pixels = (np.repeat(colors, [30, 30, 20, 10, 10], axis=0) + noise).astype(np.uint8)
    user = User("kmeans").upload("stripes.png", encoded(pixels)).set(runs=1, ks=[3, 5], seed=2)
    before = {k: user.tick([0], k).set(k=k).session.chosen().small.mask for k in (3, 5)}
    user.set(**change)
    for k, mask in before.items():
        result = user.set(k=k).session.chosen()
        sets = ([i for i in range(k) if bits >> i & 1] for bits in range(2**k))
        photo = segcore.Photo.from_array(pixels)
        best = max(segcore.score_mask(result.model.fitted.skin_mask(photo, each), mask).iou for each in sets)
        assert segcore.score_mask(result.small.mask, mask).iou == best > 0


def test_one_choice_serves_every_k_only_when_asked():
    user = User("kmeans").upload(NAME, DATA).tick([0, 1, 2])
    wall = user.session.chosen().small.mask
    assert segcore.score_mask(user.set(k=2).session.chosen().small.mask, wall).iou == 0
    user.do("share_skin", clustering=vars(user.session.settings.clustering(5)))
    assert segcore.score_mask(user.session.chosen().small.mask, wall).recall == 1


def test_looking_changes_nothing_that_is_handed_in_or_measured():
    def outputs():
        user.page = "measure"
        labels, user.page = user.download("class_labels"), "kmeans"
        return (
            labels,
            user.download("python_script"),
            [
                each.figure
                for each in outline.all_entries(report.EXERCISE, user.session)
                if each.figure.name != "cost"
            ],
        )

    user = User("kmeans").set(runs=3).do("choose_method", value="kmeans")
    before = outputs()
    user.do("switch_slot", value=1).set(k=2).do("set_view", name="trial", value=[100, 100, 80])
    assert user.do("set_view", name="what if method kmeans", value="find_skin") and outputs() == before
    assert b"hands_outdoors" in user.set(hand_in_photo=1, method="find_skin").download("python_script")


def test_what_if_gives_one_answer_whether_the_clusters_were_suggested_or_chosen():
    user = User("kmeans").set(runs=10).do("set_view", name="trial", value=[100, 20, 0])
    suggested = what_if.figure(user.session)
    user.tick(list(user.session.chosen().model.skin))
    assert what_if.figure(user.session) == suggested


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_opens_on_a_result_that_both_methods_agree_on(name):
    session = User().do("choose_photo", value=sample(name).digest).session
    one, other = (session.chosen(method).small for method in ("gaussian", "histogram"))
    assert 0.02 < one.share < 0.55 and segcore.score_mask(one.mask, other.mask).iou > 0.45


@pytest.mark.parametrize("method", ["gaussian", "histogram", "kmeans"])
def test_the_browsers_tables_give_the_mask_and_share_at_every_step(method):
    result = worked_on(method).session.chosen()
    listed = steps.steps_of(result.model, steps.position_of(result))
    thresholds = sorted(step.threshold for step in listed)
    ranks, shares = steps.ranks(result, thresholds, None), steps.shares(result, thresholds)
    if steps.goes_by_chromaticity(result):
        ranks = ranks[steps.places(result.original, None)]
    assert result.model.threshold in thresholds and len(thresholds) < 256
    for rank, threshold in enumerate(thresholds):
        mask = replace(result.model, threshold=threshold).mask(PHOTO)
        assert ((ranks > rank) == resample(mask, (480, 640))).all() and shares[rank] == mask.mean()


@pytest.mark.parametrize("method", ["gaussian", "kmeans"])
def test_the_cameras_table_has_every_colors_verdict(method):
    user = worked_on(method).set(**{"runs": 2} if method == "kmeans" else {})
    bits = np.unpackbits(
        np.frombuffer(user.download("color_table", method=method), np.uint8), bitorder="little"
    )
    assert (bits[PHOTO.rgb @ [1, 256, 65536]] == full_mask(user)).all()


ODD_FILES = {
    "turned.jpg": lambda: encoded(
        PHOTO.rgb[::4, ::4],
        "JPEG",
        exif=b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0",
    ),
    "wide.jpg": lambda: encoded(PHOTO.rgb[::4, ::4], "JPEG", icc_profile=icc_profile("Display P3")),
    "clear.png": lambda: encoded(np.dstack([PHOTO.rgb, scene(600, 800)[1] * np.uint8(255)])[::4, ::4]),
    "phone.heic": lambda: encoded(PHOTO.rgb[::4, ::4], "HEIF", color_primaries=12),
}


@pytest.mark.parametrize("name", ODD_FILES)
def test_the_script_reads_any_photo_as_the_app_does(name, tmp_path, monkeypatch):
    user = User().upload(name, ODD_FILES[name]()).draw(rectangle(60, 60, 80.5, 90))
    monkeypatch.chdir(tmp_path)
    photo = user.download("photo_file")
    assert (user.file_name == name) == (name != "phone.heic")
    (tmp_path / user.file_name).write_bytes(photo)
    exec(user.download("python_script"), {})
    assert (decoded(next(tmp_path.glob("*/*_mask.png")).read_bytes()) == decoded(user.download("mask"))).all()


def test_the_opening_sample_shows_what_the_exercise_teaches():
    original = sample("astronaut")
    photo = segcore.read_photo(original.file)
    red, green, blue = np.moveaxis(photo.rgb.astype(int), 2, 0)
    suit = (red > 1.4 * green) & (green > blue) & (red > 60) & (np.arange(512)[:, None] > 220)
    inside = segcore.rasterize(opening_marks(original.digest).patches, photo.shape)
    gaussian = segcore.fit_gaussian(photo, inside)
    rungs = [gaussian.mask(photo, threshold)[suit].mean() for threshold in gaussian.ladder()]
    assert rungs[0] < 0.25 and rungs[-1] > 0.85 and min(np.diff(rungs)) > 0.05
    shaded = inside | segcore.rasterize([segcore.Patch.box(420, 190, 460, 230)], photo.shape)
    one, two = (segcore.fit_histogram(photo, mask).mask(photo)[suit].mean() for mask in (inside, shaded))
    assert two > one + 0.15
