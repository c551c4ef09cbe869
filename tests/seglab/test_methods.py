"""Each method's preview, share, script and saved work agree with its full-size mask."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import segcore
from segcore.kmeans.suggestion import SkinSample
from segcore.photo import resample
from segcore.work.methods import METHODS
from seglab.exercise import outline, what_if
from seglab.kmeans import report
from seglab.runtime import cache, queues
from seglab.runtime.files import Store
from seglab.state import fabric, originals, results, steps
from seglab.state.samples import SAMPLES, opening_marks, sample
from tests.files import icc_profile
from tests.plain import decoded, encoded, scene
from tests.user import WINDOW, User, rectangle

NAME = 'it\'s <b>"my" 手.png'
DATA, OTHER = encoded(scene(600, 800)[0]), encoded(scene(300, 500, seed=1)[0])
PHOTO = segcore.read_photo(DATA)


def fresh(method):
    return User(METHODS[method].page)


def worked_on(method):
    user = fresh(method).upload(NAME, DATA).set(method=method)
    if user.page == "chromaticity":
        brush = segcore.Patch("brush", (1.1, 0.2, 0, 1, 300.123456, 300), ((-40, 3), (0, 9), (50, -7)), 12)
        user.draw(fabric.to_shapes([brush], WINDOW)[0] | {"width": 90, "height": 16})
        user.draw(rectangle(9, 700, 60, 790, background=True))
        user.mark(tolerance=1.9, count_threshold=2).set(fill_holes=True)
    else:
        user.set(seed=3, threshold=0.37, runs=20).tick([3])
        user.do("correct", value=[700, 20], selected=True)
        user.do("retouch", value=[[300, 300], [700.5, 320]], width=7.5, is_skin=False)
    return user


def full_mask(user):
    return user.session.chosen().method.mask(PHOTO)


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


def test_long_color_work_is_done_outside_the_turn_and_gives_the_same_mask(monkeypatch):
    result, held = worked_on("kmeans").session.chosen(), []
    monkeypatch.setattr(queues, "is_long", lambda *_: True)
    monkeypatch.setattr(
        queues, "color_work", lambda *_: held.append(len(queues.pixel_work._waiting)) or queues.Queue(1)
    )
    with results.masked(result.original, result.method, "") as (_, mask):
        assert (mask == result.method.mask(PHOTO)).all() and held == [0, 0]


def test_what_if_gives_one_answer_whether_the_clusters_were_suggested_or_chosen():
    user = User("kmeans").set(runs=10).do("set_view", name="trial", value=[100, 20, 0])
    suggested = what_if.figure(user.session)
    user.tick(list(user.session.chosen().model.skin))
    assert what_if.figure(user.session) == suggested


def test_a_threshold_or_a_choice_of_clusters_never_decodes_or_clusters(monkeypatch):
    kmeans, patches = worked_on("kmeans"), worked_on("gaussian")

    def shares():
        both = (patches.session.chosen(name) for name in ("gaussian", "histogram"))
        return [result.small.share for result in (kmeans.session.chosen(), *both)]

    before = shares()
    cache.large.shrink_to(0)
    monkeypatch.delattr(segcore, "read_photo")
    monkeypatch.delattr(segcore.kmeans.runs, "pick_starts")
    kmeans.set(threshold=0.1).tick([0])
    patches.mark(tolerance=0.7, count_threshold=400)
    assert all(old != new for old, new in zip(before, shares(), strict=True))


def empty_caches():
    for each in cache.ALL:
        each.shrink_to(0)


def test_room_for_a_photo_costs_no_clustering_and_no_skin_finders_mask(monkeypatch):
    session = worked_on("kmeans").session
    before = [session.chosen(name).small.share for name in ("kmeans", "find_skin")]
    cache.small.shrink_to(0)
    cache.large.shrink_to(0)
    monkeypatch.delattr(segcore, "read_photo")
    monkeypatch.delattr(segcore.kmeans.runs, "pick_starts")
    assert [session.chosen(name).small.share for name in ("kmeans", "find_skin")] == before


def test_a_full_size_cut_out_leaves_its_small_mask(monkeypatch):
    result = worked_on("cut_out").session.chosen()
    size = result.original.preview.photo.shape
    empty_caches()
    with result.full_size("Working") as (_, mask):
        monkeypatch.delattr(results, "masked")
    assert (result.small.mask == resample(mask, size)).all() and result.small.share == mask.mean()


def test_a_photo_that_is_being_worked_on_is_not_dropped_to_make_room(monkeypatch):
    original = (
        User().upload("large.bmp", encoded(np.zeros((2000, 2400, 3), np.uint8), "BMP")).session.original
    )
    _ = original.preview
    monkeypatch.setattr("segcore.io.memory.free_memory", lambda: 30 * cache.MB)
    monkeypatch.delattr(segcore, "read_photo")
    for _ in range(2):
        with original.full_size("Working", bytes_per_pixel=4) as photo:
            assert photo.shape == (2000, 2400)


def test_a_pixels_color_comes_from_the_preview_only_where_that_is_the_same_pixel():
    original = worked_on("kmeans").session.original
    diagonal = [(step, step + 7) for step in range(600)]
    assert sum(original.preview.sampled_color(*at) is not None for at in diagonal) > 300
    assert all((results.color_at(original, *at) == PHOTO.rgb[at]).all() for at in diagonal)
    with pytest.raises(segcore.InputError, match="row"):
        results.color_at(original, 600, 0)


def test_a_preview_and_its_skin_come_back_from_files_that_no_visitor_can_name(monkeypatch):
    monkeypatch.setattr(originals, "previews", store := Store())
    original = sample("hand_gray")
    empty_caches()
    made = original.preview, original.skin_sample
    assert [np.load(each.file.open()).files[0] for each in store._uploads.values()] == ["colors", "colors"]
    empty_caches()
    monkeypatch.delattr(segcore, "read_photo")
    monkeypatch.delattr(SkinSample, "of")
    assert (original.preview.photo.rgb == made[0].photo.rgb).all() and original.preview.photo.opaque
    assert (original.skin_sample.is_skin == made[1].is_skin).all()


def test_no_result_stands_for_another_input_and_an_eviction_loses_nothing():
    def mean(seed, *shapes):
        user = User().upload("same name.png", encoded(scene(700, 900, seed)[0]))
        return tuple(user.draw(rectangle(300, 300, 350, 350), *shapes).session.chosen().model.fitted.mean)

    means = [mean(1), mean(2), mean(1, rectangle(0, 0, 1, 1))]
    assert len(set(means)) == 3
    empty_caches()
    assert mean(2) == means[1]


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
