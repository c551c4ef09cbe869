"""What How it works shows, against plain formulas and values worked by hand."""

import numpy as np
import pytest

import segcore
from segcore import overlay, shading
from segcore.kmeans.explaining import Trace, alike, growing_maps, histories, one_by_one
from seglab.state.samples import sample
from tests.plain import scene


def grays(*levels):
    return np.repeat(np.array(levels, np.uint8), 3).reshape(1, -1, 3)


def test_a_runs_errors_by_hand():
    # 0 | 2 10 moves to 0 and 6; 0 2 | 10 moves to 1 and 10. Each channel adds as much.
    trace = Trace.of(segcore.Photo.from_array(grays(0, 2, 10)).table, grays(0, 2)[0], "rgb")
    assert trace.steps.centroids[..., 0].tolist() == [[0, 2], [0, 6], [1, 10]]
    assert trace.errors == pytest.approx([64, 32, 20, 2, 2])


@pytest.mark.parametrize("space", ["rgb", "lab"])
def test_the_error_never_rises_and_ends_at_the_runs_own(space):
    runs = segcore.repetitive_kmeans(scene()[0], 4, 5, space=space)
    for run, start in enumerate(runs.starts):
        trace = Trace.of(runs.photo.table, start, space)
        assert (np.diff(trace.errors) < 1e-9).all() and (trace.steps.centroids[-1] == runs.ends[run]).all()
        assert trace.errors[-1] == pytest.approx(runs.errors[runs.solution_of_run[run]])


def test_the_opening_samples_14_solutions_are_three_and_the_best_is_not_the_commonest():
    runs = segcore.repetitive_kmeans(segcore.read_photo(sample("hand_on_teal").file), 5)
    found = [
        (runs.solutions.counts[g].sum(), round(runs.errors[g[0]])) for g in alike(runs.solutions, runs.errors)
    ]
    assert len(runs.solutions) == 14 and found == [(81, 383), (16, 265), (3, 433)]


def test_equal_errors_alone_make_no_group():
    centroids = np.array([grays(0, 100)[0], grays(101, 1)[0], grays(0, 200)[0]], float)
    assert alike(one_by_one("rgb", centroids), np.full(3, 50)) == [[0, 1], [2]]


def test_growing_maps_end_as_the_probability_maps():
    runs = segcore.repetitive_kmeans(pixels := scene()[0], 5, 25)
    labels, which = histories(runs.solutions, pixels.reshape(-1, 3))
    maps = growing_maps(labels[runs.solution_of_run], 5)[..., which]
    assert (maps[:, -1] == 4 * runs.count_maps().reshape(5, -1)).all()
    assert (maps[:, 0].argmax(axis=0) == runs.assignments()[..., 0].ravel()).all()


def test_a_shadow_leaves_r_and_g_and_leaves_the_rgb_gaussian():
    lit = np.array([[190, 90, 40], [210, 110, 60]], np.uint8)
    shaded, fit = (
        shading.relit(lit, np.full(3, 0.5)),
        shading.RgbGaussian.fit(segcore.Photo.from_array(lit[None]).table),
    )
    assert shaded.tolist() == [[95, 45, 20], [105, 55, 30]] and fit.std == pytest.approx([200**0.5] * 3)
    assert fit.selects(lit).all() and not fit.selects(shaded).any()
    assert (shading.without_brightness(shaded) == shading.without_brightness(lit)).all()


@pytest.mark.parametrize("level", [0, 60, 120, 180, 255])
def test_the_overlay_shows_on_a_photo_of_any_brightness(level):
    mask = np.arange(32) < 16 + np.zeros((16, 1))
    shown = overlay.veiled(np.full((16, 32, 3), level, np.uint8), mask)
    assert (shown[mask] == level).all() and np.ptp(shown[~mask], axis=0).min() > 50
