import numpy as np
import pytest
from hypothesis import assume, given, strategies

import segcore
from segcore import Photo, Verdict, repetitive_kmeans, threads
from segcore.colors import count_colors
from segcore.kmeans import lloyd
from segcore.kmeans.boxes import pack_boxes
from segcore.kmeans.suggestion import SkinSample
from segcore.spaces import into_space, lab_to_rgb, rgb_to_lab
from tests import plain


def reds(*levels):
    return Photo.from_array(np.array([[(level, 0, 0) for level in levels]], np.uint8))


def converge(table, starts):
    centroids = np.array([starts], float)
    sums, steps = np.zeros((1, len(starts), 4), np.int64), np.zeros(1, np.int64)
    lloyd.converge(pack_boxes(table)[0], lloyd.new_memo(len(starts), 1), centroids, sums, steps)
    return centroids[0], sums[0, :, 3].tolist(), steps[0]


def assert_plain(pixels, k, runs, seed=0, starts=None):
    clusters = repetitive_kmeans(Photo.from_array(pixels), k, runs, seed, starts=starts)
    counts, assignments = np.zeros((k, *pixels.shape[:2]), int), clusters.assignments()
    assert (assignments.shape, assignments.dtype) == ((*pixels.shape[:2], runs), np.uint8)
    for run, starts in enumerate(clusters.starts):
        labels, centroids, steps = plain.lloyd(pixels, starts)
        labels, centroids = plain.aligned(labels, centroids)
        solution = clusters.solution_of_run[run]
        assert clusters.iterations[run] == steps
        assert (clusters.centroids[run] == centroids).all()
        assert (clusters.solutions.labels(pixels.reshape(-1, 3), solution) == labels).all()
        assert clusters.labels_at(0, 0)[run] == labels[0]
        assert (assignments[..., run].ravel() == labels).all()
        error = ((pixels.reshape(-1, 3) - centroids[labels]) ** 2).sum(axis=1).mean()
        assert clusters.errors[solution] == pytest.approx(error, abs=1e-8)
        counts += labels.reshape(pixels.shape[:2]) == np.arange(k)[:, None, None]
    assert (clusters.probability_maps() == counts / runs).all()
    assert clusters.shares == pytest.approx(counts.mean(axis=(1, 2)) / runs)
    assert (clusters.skin_mask([0], 0.5) == (counts.argmax(axis=0) == 0) & (counts[0] / runs > 0.5)).all()


def test_four_points_by_hand():
    # {0} {2, 10, 12} moves to 0 and 8; {0, 2} {10, 12} moves to 1 and 11; the third step changes nothing.
    centroids, sizes, steps = converge(reds(0, 2, 10, 12).table, [(0, 0, 0), (2, 0, 0)])
    assert (centroids[:, 0].tolist(), sizes, steps) == ([1, 11], [2, 2], 3)


@pytest.mark.parametrize(("first", "second", "expected"), [(0, 4, [1, 4]), (4, 0, [3, 0])])
def test_a_tie_goes_to_the_centroid_picked_first(first, second, expected):
    centroids, _, _ = converge(reds(0, 2, 4).table, [(first, 0, 0), (second, 0, 0)])
    assert centroids[:, 0].tolist() == expected


def test_an_empty_cluster_keeps_its_centroid():
    centroids, sizes, _ = converge(reds(0, 2).table, [(0, 0, 0), (200, 9, 9)])
    assert (centroids.tolist(), sizes) == ([[1, 0, 0], [200, 9, 9]], [2, 0])


def test_sums_of_a_hundred_million_pixels_do_not_overflow():
    table = segcore.ColorTable(reds(250, 255).table.colors, threads.frozen(np.array([6e7, 5e7], np.uint32)))
    centroids, sizes, _ = converge(table, [(250, 0, 0), (255, 0, 0)])
    assert (centroids[:, 0].tolist(), sizes) == ([250, 255], [6e7, 5e7])


@given(plain.images(), strategies.integers(2, 12), strategies.integers(0, 99))
def test_generated_images_agree_with_plain_lloyd(pixels, k, seed):
    colors = len(np.unique(pixels.reshape(-1, 3), axis=0))
    assume(colors > 1)
    assert_plain(pixels, min(k, colors), 25, seed)


@given(plain.images(), strategies.integers(2, 6), strategies.integers(0, 99))
def test_own_starts_with_twins_and_fractions_agree_with_plain_lloyd(pixels, k, seed):
    k = min(k, len(np.unique(pixels.reshape(-1, 3), axis=0)))
    assume(k > 1)
    rng = np.random.default_rng(seed)
    few = np.vstack([rng.choice(pixels.reshape(-1, 3), 3), rng.uniform(0, 255, (2, 3))])
    assert_plain(pixels, k, 25, starts=rng.choice(few, (25, k)))


def test_twin_starts_by_hand():
    # The first twin takes all and moves to 6, which leaves {0, 2} to the second.
    starts = np.zeros((1, 2, 3))
    clusters = repetitive_kmeans(reds(0, 2, 10, 12), 2, starts=starts)
    path = [step.centroids[0, :, 0].tolist() for step in clusters.replay(clusters.photo.table, 0)]
    assert (clusters.runs, path) == (1, [[0, 0], [0, 6], [1, 11]])
    assert starts.flags.writeable and not starts.any()


def test_own_starts_in_lab_are_srgb_and_replay():
    pixels = plain.scene()[0]
    table, starts = Photo.from_array(pixels).table, pixels[::40, ::50][:2, :3]
    runs = segcore.cluster_colors(table, 3, starts=starts.tolist(), space="lab")
    _, centroids, steps = plain.lloyd(into_space(pixels.reshape(-1, 3), "lab"), into_space(starts[1], "lab"))
    path = runs.replay(table, 1)
    assert (sorted(path[-1].centroids[0].tolist()), len(path)) == (sorted(centroids.tolist()), steps)
    assert (path[-1].centroids[0] == runs.centroids[1]).all()


@pytest.mark.parametrize("k", [2, 3, 5, 12])
def test_many_boxes_agree_with_plain_lloyd(k):
    noise = np.random.default_rng(k).integers(0, 256, (60, 160, 3), np.uint8)
    assert_plain(np.vstack([plain.scene(40)[0], noise]), k, 12 if k < 12 else 2)
    assert_plain(noise, k, 2, starts=noise[:2, np.arange(k) // 2])


@pytest.mark.parametrize("spread", [(1, 1, 1), (1, 0.1, 0.1), (1, 1, 0), (1, 0, 0)])
def test_the_boxes_hold_every_color_once_and_within_their_bounds(spread):
    rng = np.random.default_rng(0)
    turned = (rng.normal(0, 60, (300, 300, 3)) * spread) @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    table = Photo.from_array((128 + turned).clip(0, 255).astype(np.uint8)).table
    boxes, squares = pack_boxes(table)
    colors = boxes.colors[..., None] >> [0, 8, 16] & 255
    again = count_colors(colors.astype(np.uint8), boxes.weights)
    assert (again.colors == table.colors).all() and (again.counts == table.counts).all()
    assert squares == (table.colors.astype(int) ** 2).sum(axis=1) @ table.counts
    middles, widths = boxes.bounds.reshape(-1, 2, 3, lloyd.TILE).transpose(1, 0, 3, 2).reshape(2, -1, 1, 3)
    assert (abs(colors @ boxes.axes.T - middles) < widths / 2).all()


def test_a_full_memo_changes_nothing():
    table = Photo.from_array(np.random.default_rng(0).integers(0, 256, (60, 60, 3), np.uint8)).table
    runs = segcore.cluster_colors(table, 7, 1000)
    assert runs.iterations.sum() > 3 * lloyd.REMEMBERED
    assert [converge(table, starts)[2] for starts in runs.starts] == runs.iterations.tolist()


def test_starts_follow_pixel_counts_and_never_repeat_a_color():
    photo = reds(*[10] * 90, *[100] * 8, *[200] * 2)
    starts = np.concatenate([repetitive_kmeans(photo, 2, 1000, seed).starts[..., 0] for seed in range(5)])
    assert (starts[:, 0] != starts[:, 1]).all()
    assert (starts[:, 0] == 10).mean() == pytest.approx(0.9, abs=0.015)
    assert (starts[starts[:, 0] == 10, 1] == 100).mean() == pytest.approx(0.8, abs=0.02)


def test_the_number_of_threads_does_not_matter(monkeypatch):
    results = []
    for count in (1, 5):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        clusters = repetitive_kmeans(Photo.from_array(plain.scene(900, 1000)[0]), 5, 60)
        results.append((clusters.centroids, clusters.iterations, clusters.count_maps()))
    assert all(map(np.array_equal, *results, strict=True))


def test_too_few_colors_says_how_many():
    with pytest.raises(segcore.InputError, match="only 2 distinct colors, too few for k = 3"):
        repetitive_kmeans(reds(1, 1, 9), 3)


def test_transparent_pixels_are_in_no_cluster():
    photo = Photo.from_array(
        np.array([[(9, 0, 0, 255), (200, 0, 0, 1), (90, 0, 0, 0), (9, 0, 0, 0)]], np.uint8)
    )
    clusters = repetitive_kmeans(photo, 2, 3)
    assert clusters.probability_maps()[:, 0].tolist() == [[1, 0, 0, 0], [0, 1, 0, 0]]
    assert clusters.assignments().tolist() == [[[0] * 3, [1] * 3, [255] * 3, [255] * 3]]
    assert clusters.skin_mask([0, 1]).tolist() == [[True, True, False, False]]
    with pytest.raises(segcore.InputError, match="transparent"):
        clusters.labels_at(0, 2)


def test_m_is_refused_before_any_of_it_is_made(monkeypatch):
    clusters = repetitive_kmeans(np.resize(reds(0, 9).rgb, (1024, 1024, 3)), 2)
    monkeypatch.setattr("segcore.kmeans.runs.free_memory", lambda: 99 * 2**20)
    monkeypatch.delattr(segcore.Solutions, "labels_in_each")
    with pytest.raises(segcore.InputError, match=r"\(1024, 1024, 100\) needs 100 MB.* 99 MB .*labels_at"):
        clusters.assignments()


def test_skin_needs_the_most_probable_cluster_strictly_over_the_threshold():
    verdict = Verdict.of(np.array([[50, 51, 30, 29], [50, 49, 30, 36], [0, 0, 40, 35]], np.uint8), 100)
    assert verdict.cluster.tolist() == [0, 0, 2, 1]
    assert verdict.is_skin([0], 0.5).tolist() == [False, True, False, False]
    assert verdict.is_skin([0, 1], 0.36).tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("skin_and_rest", "suggested"),
    [
        ([(0, 70), (20, 0), (8, 2)], (1, 2)),
        ([(0, 70), (20, 0), (2, 8)], (1,)),  # the last would lower F1 from 40/42 to 44/52
        ([(0, 88), (5, 7)], (1,)),  # all the skin that there is, with a sleeve
        ([(0, 40), (25, 35)], ()),  # the same, with a wall
        ([(0, 47), (30, 23)], (1,)),  # a large hand, with the table's edge
        ([(0, 67), (10, 23)], ()),
        ([(0, 50), (0, 50)], ()),
    ],
)
def test_the_suggested_clusters_by_hand(skin_and_rest, suggested):
    counts = np.ravel(skin_and_rest)
    clusters, is_rest = np.divmod(np.repeat(range(len(counts)), counts), 2)
    sample = SkinSample(np.eye(3)[clusters], is_rest == 0)  # a color stands for its cluster's votes
    assert sample.best_clusters(np.transpose) == suggested


def test_matching_undoes_the_swaps_that_sorting_makes():
    # Two blobs of nearly equal red, so that small differences between runs decide their order.
    rng = np.random.default_rng(1)
    blobs = np.array([(120, 40, 40), (120, 200, 40), (120, 120, 220)])[rng.integers(0, 3, (40, 40))]
    photo = Photo.from_array((blobs + rng.normal(0, 12, blobs.shape)).clip(0, 255).astype(np.uint8))
    by_sort, by_match = (repetitive_kmeans(photo, 4, align=align) for align in ("sort", "match"))
    assert by_sort.solutions.swapped_runs > 0 == by_match.solutions.swapped_runs
    assert by_match.probability_maps().max(axis=0).mean() > by_sort.probability_maps().max(axis=0).mean()
    assert (np.sort(by_match.centroids, axis=1) == np.sort(by_sort.centroids, axis=1)).all()


def test_lab_follows_color_where_rgb_follows_shading():
    light = np.linspace(0.4, 1, 60)[None, :, None]
    pixels = (np.array([[(230, 170, 150)], [(170, 200, 170)]]) * light).astype(np.uint8)
    in_rgb, in_lab = (repetitive_kmeans(Photo.from_array(pixels), 2, space=space) for space in ("rgb", "lab"))
    assert np.ptp(in_lab.count_maps().argmax(axis=0), axis=1).tolist() == [0, 0]
    assert np.ptp(in_rgb.count_maps().argmax(axis=0), axis=1).tolist() == [1, 1]
    _, centroids, steps = plain.lloyd(into_space(pixels.reshape(-1, 3), "lab"), in_lab.starts[0])
    assert (sorted(centroids.tolist()), steps) == (sorted(in_lab.centroids[0].tolist()), in_lab.iterations[0])


def test_cielab_of_red_and_back():
    lab = rgb_to_lab(np.array([255, 0, 0], np.uint8))
    assert lab == pytest.approx([53.24, 80.09, 67.20], abs=0.05)
    assert lab_to_rgb(lab) == pytest.approx([255, 0, 0], abs=1e-6)


def test_a_replay_goes_from_the_starts_to_the_result():
    clusters = repetitive_kmeans(Photo.from_array(plain.scene()[0]), 4, 5)
    path = clusters.replay(clusters.photo.table, 3)
    assert len(path) == clusters.iterations[3]
    assert (path[0].centroids[0, path[0].precedence[0]] == clusters.starts[3]).all()
    assert (path[-1].centroids[0] == clusters.centroids[3]).all()


def test_progress_rises_to_one_and_can_cancel():
    photo, seen = Photo.from_array(plain.scene()[0]), []
    repetitive_kmeans(photo, 3, progress=seen.append)
    assert len(seen) > 1 and seen == sorted(seen) and seen[-1] == 1
    with pytest.raises(ZeroDivisionError):
        repetitive_kmeans(photo, 3, progress=lambda _: 1 / 0)


def test_the_census_gives_the_full_size_area():
    clusters = repetitive_kmeans(Photo.from_array(plain.scene()[0]), 5, 300)
    shares, census = clusters.solutions.census(clusters.photo.table)
    assert shares == pytest.approx(clusters.probability_maps().mean(axis=(1, 2)))
    assert census[[1, 4], 151:].sum() == clusters.skin_mask([1, 4]).sum() > 0
