"""Each method's preview, share, script and saved work agree with its full-size mask."""

from dataclasses import replace

import numpy as np
import pytest

import segcore
from segcore.kmeans.suggestion import SkinSample
from segcore.photo import resample
from seglab.exercise import what_if
from seglab.runtime import cache, queues
from seglab.runtime.files import Store
from seglab.state import fabric, photos, results, steps
from seglab.state.samples import SAMPLES, opening_marks, sample
from tests.files import icc_profile
from tests.plain import decoded, encoded, scene
from tests.user import WINDOW, User, rectangle

NAME = 'it\'s <b>"my" 手.png'
DATA, OTHER = encoded(scene(600, 800)[0]), encoded(scene(300, 500, seed=1)[0])
PHOTO = segcore.read_photo(DATA)
METHODS = ["gaussian", "histogram", "cut out", "kmeans", "find skin"]


def fresh(method):
    return User("chromaticity" if method in METHODS[:3] else "kmeans")


def worked_on(method):
    user = fresh(method).upload(NAME, DATA).set(method="best" if " " in method else method)
    if method in METHODS[:3]:
        brush = segcore.Patch("brush", (1.1, 0.2, 0, 1, 300.123456, 300), ((-40, 3), (0, 9), (50, -7)), 12)
        user.draw(fabric.to_shapes([brush], WINDOW)[0] | {"width": 90, "height": 16})
        user.draw(rectangle(9, 700, 60, 790, background=True))
        user.mark(log10_threshold=2.7, count_threshold=2).set(fill_holes=True)
    else:
        user.set(seed=3, threshold=0.37, runs=20).do("choose_skin", space="rgb", k=5, value=[3])
        user.do("correct", value=[700, 20], selected=True)
        user.do("retouch", value=[[300, 300], [700.5, 320]], width=7.5, is_skin=False)
    assert user.errors == []
    return user


def full_mask(user):
    return user.session.result().method.mask(PHOTO)


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_the_preview_samples_the_mask_and_the_share_is_exact(self, method):
        user = worked_on(method)
        mask, small = full_mask(user), user.session.result().small
        assert 0 < small.share == mask.mean() < 1
        assert (small.mask == resample(mask, (480, 640))).all()
        assert (decoded(user.download("mask"), "1") == mask).all()

    def test_the_script_reproduces_the_mask(self, method, tmp_path, monkeypatch):
        user = worked_on(method)
        monkeypatch.chdir(tmp_path)
        (tmp_path / NAME).write_bytes(DATA)
        exec(code := user.download("python_script"), {})
        with pytest.raises(SystemExit, match="exists already"):
            exec(code, {})
        assert (b"segcore" in code) == (" " in method)
        assert (decoded(next(tmp_path.glob("*_mask.png")).read_bytes(), "1") == full_mask(user)).all()

    @pytest.mark.parametrize("photo_first", [True, False])
    def test_saved_work_restores_the_mask(self, method, photo_first):
        user, later = worked_on(method), fresh(method)
        saved = user.download("work")
        later.upload(NAME, DATA).open(saved) if photo_first else later.open(saved).upload(NAME, DATA)
        assert later.session.marks == user.session.marks and later.state.replaced == ()
        assert (full_mask(later) == full_mask(user)).all()

    def test_an_unaltered_photo_gives_the_same_mask_again(self, method):
        user = worked_on(method).do("set_alteration", name="resolution", value=100)
        assert "(IoU): 1.000" in what_if.figure(user.session)[0].note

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
    expected, own = user.session.result().model.mask(other), later.session.page.photo
    assert expected.any() and (segcore.open_work(user.download("work")).mask(other) == expected).all()
    later.open(user.download("work"))
    with pytest.raises(segcore.InputError, match="is missing"):
        later.session.result()
    assert (segcore.open_work(later.download("work")).mask(other) == expected).all()
    assert later.do("choose_photo", value=own).session.marks == segcore.Marks()


def test_long_color_work_is_done_outside_the_turn_and_gives_the_same_mask(monkeypatch):
    result, held = worked_on("kmeans").session.result(), []
    monkeypatch.setattr(queues, "is_long", lambda *_: True)
    monkeypatch.setattr(
        queues, "color_work", lambda *_: held.append(len(queues.pixel_work._waiting)) or queues.Queue(1)
    )
    with results.masked(result.source, result.method, "") as (_, mask):
        assert (mask == result.method.mask(PHOTO)).all() and held == [0, 0]


def test_what_if_gives_one_answer_whether_the_clusters_were_suggested_or_chosen():
    user = User("kmeans").do("set_alteration", name="brightness", value=20)
    suggested = what_if.figure(user.session)
    user.do("choose_skin", space="rgb", k=5, value=list(user.session.result().model.skin))
    assert what_if.figure(user.session) == suggested


def test_a_threshold_or_a_choice_of_clusters_never_decodes_or_clusters(monkeypatch):
    kmeans, patches = worked_on("kmeans"), worked_on("gaussian")

    def shares():
        both = (patches.session.result(name) for name in ("gaussian", "histogram"))
        return [result.small.share for result in (kmeans.session.result(), *both)]

    before = shares()
    cache.large.shrink_to(0)
    monkeypatch.delattr(segcore, "read_photo")
    monkeypatch.delattr(segcore.methods, "cluster_colors")
    kmeans.set(threshold=0.1).do("choose_skin", space="rgb", k=5, value=[0])
    patches.mark(log10_threshold=3.3, count_threshold=400)
    assert all(old != new for old, new in zip(before, shares(), strict=True))


def empty_caches():
    for each in cache.ALL:
        each.shrink_to(0)


def test_room_for_a_photo_costs_no_clustering_and_no_skin_finders_mask(monkeypatch):
    session = worked_on("kmeans").session
    before = [session.result(name).small.share for name in ("kmeans", "best")]
    cache.small.shrink_to(0)
    cache.large.shrink_to(0)
    monkeypatch.delattr(segcore, "read_photo")
    monkeypatch.delattr(segcore.methods, "cluster_colors")
    assert [session.result(name).small.share for name in ("kmeans", "best")] == before


def test_a_full_size_cut_out_leaves_its_small_mask(monkeypatch):
    result = worked_on("cut out").session.result()
    size = result.source.preview.photo.shape
    empty_caches()
    with result.full_size("Working") as (_, mask):
        monkeypatch.delattr(results, "masked")
    assert (result.small.mask == resample(mask, size)).all() and result.small.share == mask.mean()


def test_a_photo_that_is_being_worked_on_is_not_dropped_to_make_room(monkeypatch):
    source = User().upload("large.bmp", encoded(np.zeros((2000, 2400, 3), np.uint8), "BMP")).session.source
    _ = source.preview
    monkeypatch.setattr(photos, "free_memory", lambda: 30 * cache.MB)
    monkeypatch.delattr(segcore, "read_photo")
    for _ in range(2):
        with source.full_size("Working", bytes_per_pixel=4) as photo:
            assert photo.shape == (2000, 2400)


def test_a_pixels_color_comes_from_the_preview_only_where_that_is_the_same_pixel():
    source = worked_on("kmeans").session.source
    diagonal = [(step, step + 7) for step in range(600)]
    assert sum(source.preview.sampled_color(*at) is not None for at in diagonal) > 300
    assert all((results.color_at(source, *at) == PHOTO.rgb[at]).all() for at in diagonal)
    with pytest.raises(segcore.InputError, match="row"):
        results.color_at(source, 600, 0)


def test_a_preview_and_its_skin_come_back_from_files_that_no_visitor_can_name(monkeypatch):
    monkeypatch.setattr(photos, "store", store := Store())
    source = sample("hand_gray")
    empty_caches()
    made = source.preview, source.skin_sample
    assert [type(key) for key in store._uploads] == [tuple, tuple]  # they are unpickled
    empty_caches()
    monkeypatch.delattr(segcore, "read_photo")
    monkeypatch.delattr(SkinSample, "of")
    assert (source.preview.photo.rgb == made[0].photo.rgb).all() and source.preview.photo.opaque
    assert (source.skin_sample.is_skin == made[1].is_skin).all()


def test_no_result_stands_for_another_input_and_an_eviction_loses_nothing():
    def mean(seed, *shapes):
        user = User().upload("same name.png", encoded(scene(700, 900, seed)[0]))
        return tuple(user.draw(rectangle(300, 300, 350, 350), *shapes).session.result().model.fitted.mean)

    means = [mean(1), mean(2), mean(1, rectangle(0, 0, 1, 1))]
    assert len(set(means)) == 3
    empty_caches()
    assert mean(2) == means[1]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_opens_on_a_result_that_both_methods_agree_on(name):
    session = User().do("choose_photo", value=sample(name).digest).session
    one, other = (session.result(method).small for method in ("gaussian", "histogram"))
    assert 0.02 < one.share < 0.55 and segcore.score_mask(one.mask, other.mask).iou > 0.45


@pytest.mark.parametrize("method", ["gaussian", "histogram", "kmeans"])
def test_the_browsers_tables_give_the_mask_and_share_at_every_step(method):
    result = worked_on(method).session.result()
    listed = steps.steps_of(result.model, 2.7)
    thresholds = sorted(step.threshold for step in listed)
    ranks, shares = steps.ranks(result, thresholds, None), steps.shares(result, thresholds)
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
    assert (decoded(next(tmp_path.glob("*_mask.png")).read_bytes()) == decoded(user.download("mask"))).all()


def test_the_opening_sample_shows_what_the_exercise_teaches():
    source = sample("astronaut")
    photo = segcore.read_photo(source.file)
    red, green, blue = np.moveaxis(photo.rgb.astype(int), 2, 0)
    suit = (red > 1.4 * green) & (green > blue) & (red > 60) & (np.arange(512)[:, None] > 220)
    inside = segcore.rasterize(opening_marks(source.digest).patches, photo.shape)
    gaussian = segcore.fit_gaussian(photo, inside)
    rungs = [gaussian.mask(photo, threshold)[suit].mean() for threshold in gaussian.ladder()]
    assert rungs[0] < 0.25 and rungs[-1] > 0.85 and min(np.diff(rungs)) > 0.05
    shaded = inside | segcore.rasterize([segcore.Patch.box(420, 190, 460, 230)], photo.shape)
    one, two = (segcore.fit_histogram(photo, mask).mask(photo)[suit].mean() for mask in (inside, shaded))
    assert two > one + 0.15
