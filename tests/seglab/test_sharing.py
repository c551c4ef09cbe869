"""The cache and the turns that let a class share one server."""

import threading
import time

import numpy as np
import pytest

import segcore
from seglab import cache
from seglab.chroma import model as chroma
from seglab.clustering import model as clustering
from seglab.photos import Source
from seglab.session import Desk, Slot
from seglab.turns import Lane
from tests.plain import encoded, scene


def test_the_cache_drops_the_least_recently_used_by_bytes():
    store = cache.ByteCache(250_000)
    store.put("a", np.zeros(100_000, np.uint8))
    store.put("b", (np.zeros(100_000, np.uint8)[:1],))  # a view keeps its whole array alive
    store.get("a")
    store.put("c", bytes(100_000))
    assert [store.get(key) is not None for key in "abc"] == [True, False, True]
    assert 200_000 < store.held <= 250_000


def test_a_shared_array_counts_once_and_an_oversized_entry_is_alone():
    store, shared = cache.ByteCache(150_000), np.zeros(100_000, np.uint8)
    store.put("a", shared)
    store.put("b", {"again": shared})
    assert store.get("a") is shared
    store.put("c", bytes(900_000))
    assert [store.get(key) is not None for key in "abc"] == [False, False, True]
    store.shrink_to(0)
    assert store.held == 0


def test_interrupted_work_is_not_cached():
    with pytest.raises(ZeroDivisionError):
        cache.remember("interrupted", lambda: 1 / 0)
    assert cache.remember("interrupted", lambda: 5) == 5


def test_a_lane_admits_one_at_a_time_in_order_and_survives_a_failure():
    lane, order = Lane(1), []

    def work(number):
        with lane.turn(), lane.turn():
            order.append(number)

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    with pytest.raises(ZeroDivisionError), lane.turn():
        for waiting, thread in enumerate(threads, 2):
            thread.start()
            while len(lane._queue) < waiting:
                time.sleep(0.001)
        assert order == []
        raise ZeroDivisionError
    for thread in threads:
        thread.join()
    assert order == [0, 1, 2, 3]


def desk_with(settings, seed):
    return Desk("test", settings, [Slot(Source.of("same name.png", encoded(scene(700, 900, seed)[0])))])


def test_a_threshold_or_a_choice_of_clusters_never_decodes_or_clusters(monkeypatch):
    kmeans, patches = desk_with(segcore.KMeansSettings(), 1), desk_with(segcore.ChromaticitySettings(), 1)
    patches.set_patches((segcore.Patch.box(300, 300, 350, 350),))
    before = [
        method.sketch().share for method in (clustering.cluster_skin(kmeans), *chroma.textbook(patches))
    ]
    cache.large.shrink_to(0)
    for name in ("read_photo", "cluster_colors"):
        monkeypatch.delattr(segcore, name)
    kmeans.settings.threshold, kmeans.marks_on(kmeans.source).skin[5] = 0.1, (0,)
    patches.settings.log10_threshold, patches.settings.count_threshold = 3.0, 900
    after = [method.sketch().share for method in (clustering.cluster_skin(kmeans), *chroma.textbook(patches))]
    assert all(old != new for old, new in zip(before, after, strict=True))


def test_no_result_stands_for_another_input_and_an_eviction_loses_nothing():
    def mean(seed, *patches):
        desk = desk_with(segcore.ChromaticitySettings(), seed)
        desk.set_patches((segcore.Patch.box(300, 300, 350, 350), *patches))
        return tuple(chroma.textbook(desk)[0].model.mean)

    results = [mean(1), mean(2), mean(1, segcore.Patch.box(0, 0, 1, 1))]
    assert len(set(results)) == 3
    cache.small.shrink_to(0)
    cache.large.shrink_to(0)
    assert mean(2) == results[1]
