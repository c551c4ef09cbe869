"""Regions, scores and experiments."""

import math

import numpy as np
import pytest

import segcore
from segcore import InputError, Photo, measure_regions, reference_mask, score_mask
from tests.plain import scene


def flat(height, width, color=(10, 20, 30)):
    return Photo.from_array(np.full((height, width, len(color)), color, np.uint8))


def gray(rows):
    return Photo.from_array(np.array(rows, np.uint8)[..., None].repeat(3, axis=2))


def test_regions_by_hand():
    photo = gray([[10, 0, 0, 0, 90], [0, 30, 0, 0, 0], [0, 50, 0, 0, 0]])
    regions = measure_regions(photo, photo.rgb[..., 0] > 0)
    assert (regions.areas.tolist(), regions.total_area, regions.share) == ([3, 1], 4, 4 / 15)
    assert regions.centroids.tolist() == [[1, 2 / 3], [0, 4]]
    assert regions.mean_colors[:, 0].tolist() == [30, 90]
    listed = measure_regions(photo, photo.rgb[..., 0] > 0, min_area=2)
    assert (len(listed), listed.total_regions, listed.total_area) == (1, 2, 4)


@pytest.mark.parametrize("degrees", [0, 13, 30, 45])
def test_perimeters_hold_at_any_angle(degrees):
    c, s = 200 * math.cos(math.radians(degrees)), 200 * math.sin(math.radians(degrees))
    for shape, length in (("rectangle", 800), ("ellipse", 200 * math.pi)):
        mask = segcore.rasterize([segcore.Patch(shape, (c, s, -s, c, 150, 150))], (300, 300))
        assert measure_regions(flat(300, 300), mask).perimeters[0] == pytest.approx(length, rel=0.02)


def test_a_ruler_gives_real_units():
    table = measure_regions(flat(10, 20), np.ones((10, 20), bool)).columns(
        segcore.Ruler((0, 0), (3, 4), 10, "cm")
    )
    assert table["area_cm2"].tolist() == [800]
    assert table["perimeter_cm"] == pytest.approx(2 * table["perimeter_px"], abs=0.1)


def test_an_empty_mask_and_hidden_pixels_have_no_area():
    photo = Photo.from_array(np.array([[(1, 1, 1, 255), (1, 1, 1, 0)]], np.uint8))
    assert len(measure_regions(photo, np.zeros((1, 2), bool))) == 0
    whole = measure_regions(photo, np.ones((1, 2), bool))
    assert (whole.total_area, whole.share) == (1, 1)


def test_scores_by_hand():
    mask = np.array([[1, 1, 1, 0, 0, 1, 0]], bool)
    score = score_mask(mask, np.array([[255, 255, 0, 255, 255, 128, 0]], np.uint8))
    assert (score.iou, score.precision, score.recall, score.f1) == (2 / 5, 2 / 3, 1 / 2, 4 / 7)


def test_references_as_people_save_them():
    photo = flat(1, 4)
    assert reference_mask(gray([[252, 3, 128, 0]]), photo).tolist() == [[255, 0, 128, 0]]
    assert reference_mask(gray([[1, 0, 0, 1]]), photo).tolist() == [[255, 0, 0, 255]]
    assert reference_mask(gray([[255, 0]]), flat(2, 4)).tolist() == [[255, 255, 0, 0]] * 2
    cut_out = Photo.from_array(np.array([[(90, 40, 20, 255)] * 3 + [(0, 0, 0, 0)]], np.uint8))
    assert reference_mask(cut_out, photo).tolist() == [[255, 255, 255, 0]]


def test_a_wrong_reference_is_refused():
    with pytest.raises(InputError, match="40 x 30 and the photo is 30 x 40"):
        reference_mask(flat(30, 40), flat(40, 30))
    photo = Photo.from_array(scene()[0])
    with pytest.raises(InputError, match="not a mask"):
        reference_mask(photo, photo)


def test_altering_by_hand():
    photo = flat(20, 40, (200, 100, 100))
    assert (segcore.alter(photo).rgb == photo.rgb).all()
    altered = segcore.alter(photo, resolution=0.5, brightness=0.5, tint=1)
    assert altered.shape == (10, 20)
    assert (altered.rgb[0, 0].tolist(), altered.rgb[0, -1].tolist()) == ([100, 50, 50], [100, 40, 28])


def test_separation_by_hand():
    # Red is 100 +- 10 inside and 120 +- 10 outside; half of each side is 110.
    photo = Photo.from_array(np.array([[(red, 0, 0) for red in (90, 110, 110, 130)]], np.uint8))
    apart = segcore.separation(photo, np.array([[True, True, False, False]]))
    assert (apart.distance, apart.overlap) == pytest.approx((2, 0.5), abs=0.001)


def test_cost_by_hand():
    clusters = segcore.repetitive_kmeans(gray([[0, 0, 9]]), 2, runs=10)
    cost = segcore.cost(clusters, clusters.photo.table)
    assert (cost.pixels, cost.colors, cost.steps_per_run) == (3, 2, 2)
    assert (cost.direct_distances, cost.direct_bytes) == (3 * 2 * 20, 30)
