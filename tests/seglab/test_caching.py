"""What the server keeps, what it drops, and what it never does twice."""

import numpy as np
import pytest

import segcore
from segcore.kmeans.suggestion import SkinSample
from segcore.photo import resample
from seglab.runtime import cache, queues
from seglab.runtime.files import Store
from seglab.state import originals, results
from seglab.state.samples import sample
from tests.plain import encoded, scene
from tests.user import User, rectangle
from tests.worked import PHOTO, worked_on


def test_long_color_work_is_done_outside_the_turn_and_gives_the_same_mask(monkeypatch):
    result, held = worked_on("kmeans").session.chosen(), []
    monkeypatch.setattr(queues, "is_long", lambda *_: True)
    monkeypatch.setattr(
        queues, "color_work", lambda *_: held.append(len(queues.pixel_work._waiting)) or queues.Queue(1)
    )
    with results.masked(result.original, result.method, "") as (_, mask):
        assert (mask == result.method.mask(PHOTO)).all() and held == [0, 0]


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
