"""Splitting, correcting and measuring objects."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from benchmarks.heaps import heap
from segcore import InputError, MeasureSettings, Patch, Photo, fit_classes, rasterize, split_objects
from segcore.classes.labelling import LEFT_OUT
from segcore.measuring.edits import Edit
from segcore.measuring.measurement import measure
from segcore.measuring.settings import Region
from segcore.objects.sizes import color_sums
from segcore.runlengths import RunLengths
from segcore.work.pairing import pair_up

Y, X = np.mgrid[:200, :300]
NO_SPECIMENS = np.empty((0, 4))
COUNT = MeasureSettings(("Background", "Seed"), "count", (1,), ())


def ellipse(row, column, long, short=None, turn=0.0):
    along = (X - column) * np.cos(turn) + (Y - row) * np.sin(turn)
    across = (Y - row) * np.cos(turn) - (X - column) * np.sin(turn)
    return (along / long) ** 2 + (across / (short or long)) ** 2 <= 1


def measured(mask, *strokes, settings=COUNT, specimens=NO_SPECIMENS):
    photo = Photo.from_array((mask[..., None] * (200, 100, 50)).astype(np.uint8))
    edits, labels = [Edit(each, (1,), True) for each in strokes], RunLengths.of(mask.astype(np.uint8))
    return measure(labels, None, settings, edits, specimens, partial(color_sums, photo))


def stroke(role, *points):
    return Patch("brush", points=points, width=4, role=role)


PAIR = ellipse(100, 100, 30) | ellipse(100, 156, 30)


def test_touching_disks_part_at_their_neck_and_specks_go():
    mask = PAIR | ellipse(20, 20, 1.5)
    numbers = split_objects(mask)
    assert numbers.max() == 2 and ((numbers > 0) == PAIR).all()
    assert (numbers[PAIR & (X < 126)] == 1).all() and (numbers[PAIR & (X > 130)] == 2).all()
    assert split_objects(mask, touching=False, min_area=1).max() == 2


@pytest.mark.parametrize(("radius", "length"), [(7, 1), (8, 2.6), (15, 1.7), (30, 2.6)])
def test_heaps_are_counted_within_five_percent(radius, length):
    assert abs(split_objects(heap(1, radius, length, 40, 0.02)).max() - 40) <= 2


def test_lobed_long_and_square_shapes_stay_whole():
    angle, distance = np.arctan2(Y - 100, X - 150), np.hypot(Y - 100, X - 150)
    for shape in (
        distance < 60 + 25 * np.cos(5 * angle),
        ellipse(100, 150, 140, 14, 0.4),
        (abs(X - 150) < 70) & (abs(Y - 99) < 70),
    ):
        assert split_objects(shape).max() == 1


def test_rings_and_rods_stay_whole_and_small_things_count_beside_a_large_one():
    rings = np.any([ellipse(50, x, 30) & ~ellipse(50, x, 22) for x in (50, 150, 250)], axis=0)
    rods = np.any([(abs(Y - y - X / 9) < 4) & (abs(X - 150) < 120) for y in (100, 125, 150)], axis=0)
    assert split_objects(rings | rods).max() == 6
    seeds = np.any([ellipse(180, x, 5) for x in range(20, 290, 28)], axis=0)
    assert split_objects(seeds | ((abs(Y - 80) < 70) & (abs(X - 150) < 130))).max() == 11


def test_what_is_unlike_the_marked_objects_is_left_out_until_it_is_clicked():
    disks = np.any([ellipse(y, x, 9) for y in (60, 100, 140) for x in (40, 80, 96)], axis=0)
    mask = disks | ((abs(X - 220) < 50) & (abs(Y - 100) < 60)) | (abs(Y - 190) < 3)
    photo, marks = Photo.from_array((mask[..., None] * (200, 100, 50)).astype(np.uint8)), np.full(Y.shape, -1)
    marks[:20, :20], marks[57:63, 37:43] = 0, 1
    model = fit_classes([(photo, marks)])
    assert model.objects(photo).max() == 9 and ((model.objects(photo) > 0) == disks).all()
    for clicks, expected in (((), (9, 2)), ((stroke("keep", (220, 100)),), (10, 1))):
        result = measured(mask, *clicks, specimens=model.specimens)
        assert (result.count, result.left_out) == expected


@pytest.mark.parametrize("degrees", [0, 1, 3, 30, 45, 89])
def test_a_blade_is_as_wide_however_it_is_turned(degrees):
    y, x = np.mgrid[-320:320, -320:320] + 0.5
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    found = measured((abs(x * cos + y * sin) < 300) & (abs(y * cos - x * sin) < 10)).objects
    assert (found.lengths[0], found.widths[0]) == pytest.approx((600, 20), abs=0.6) and len(found) == 1


def test_eaten_holes_are_not_filled():
    leaf = ellipse(100, 150, 130, 80) & ~np.any([ellipse(100, x, 8) for x in range(60, 250, 25)], axis=0)
    assert measured(leaf).objects.areas.tolist() == [leaf.sum()]


def test_empty_full_and_speckled_masks():
    assert split_objects(np.zeros((5, 5), bool)).max() == 0
    assert (split_objects(np.ones((50, 9), bool)) == 1).all()
    with pytest.raises(InputError, match="22,500 separate objects"):
        split_objects(np.tile(np.pad(np.ones((4, 4), bool), 1), (150, 150)))


def test_a_rectangle_and_an_ellipse_by_hand():
    found = measured(((Y < 20) & (X >= 10) & (X < 70)) | ellipse(120, 180, 60, 25, 0.5)).objects
    assert (found.areas[0], found.lengths[0], found.widths[0]) == (1200, pytest.approx(60), 20)
    assert found.centroids[0].tolist() == [9.5, 39.5] and found.mean_colors[0].tolist() == [200, 100, 50]
    assert found.is_cut.tolist() == [True, False] and found.class_areas[0, 1] == 1200
    sizes = found.areas[1], found.lengths[1], found.widths[1], found.perimeters[1]
    assert sizes == pytest.approx((np.pi * 60 * 25, 120, 50, 278.5), rel=0.02)


def test_pinholes_do_not_swell_a_perimeter():
    whole = ellipse(100, 150, 60)
    holed = whole & ~((Y % 9 == 0) & (X % 9 == 0) & ellipse(100, 150, 55))
    assert measured(holed).objects.perimeters.tolist() == measured(whole).objects.perimeters.tolist()


def test_a_click_or_a_stroke_joins_splits_and_removes():
    assert measured(PAIR, stroke("join", (120, 100))).count == 1
    assert measured(PAIR, stroke("join", (100, 100), (156, 100))).count == 1
    long = ellipse(100, 150, 80, 20)
    for cut in (stroke("split", (150, 100)), stroke("split", (150, 60), (150, 140))):
        assert measured(long, cut).objects.areas == pytest.approx([long.sum() / 2] * 2, rel=0.02)
    left = measured(PAIR, stroke("remove", (160, 100)))
    assert left.count == 1 and left.areas[1] == pytest.approx(PAIR.sum() / 2, rel=0.02)
    assert measured(PAIR, stroke("remove", (5, 5)), stroke("split", (-50, 900))).count == 2


def test_a_region_leaves_the_rest_out():
    result = measured(PAIR, settings=replace(COUNT, region=Region((Patch.box(50, 50, 150, 110),))))
    assert sum(result.areas) == 6000 and result.labels.image()[0, 0] == LEFT_OUT
    assert result.objects.is_cut.tolist() == [True]


@pytest.mark.parametrize(
    "patch", [Patch.box(-9, 280, 40, 400), Patch.box(300, 0, 310, 9), stroke("", (3, 4), (90, 70))]
)
def test_a_patchs_box_holds_what_it_covers(patch):
    image, (box, covered) = np.zeros(Y.shape, bool), patch.cover(Y.shape)
    image[box] = covered
    assert (image == rasterize([patch], Y.shape)).all()


def test_the_answer_by_hand():
    severity = MeasureSettings()
    assert (severity.title, severity.value([60, 30, 10], 4, None)) == ("Lesion, % of Leaf + Lesion", 25)
    assert replace(severity, among=()).value([60, 30, 10], 4, None) == 10
    assert severity.value([60, 0, 0], 0, None) is None


def test_references_are_paired_by_name():
    references = ["A.png", "b_mask.png", "c_annotation.png", "d.png", "d.tif"]
    assert pair_up(["a.jpg", "b.jpg", "c_image.jpg", "d.jpg", "e.jpg"], references) == [
        [0],
        [1],
        [2],
        [3, 4],
        [],
    ]


def test_our_own_label_files_find_their_photo_unless_two_could_be_meant():
    assert pair_up(["leaf 1.jpg"], ["leaf_1_labels.png"]) == [[0]]
    assert pair_up(["leaf 1.jpg", "leaf+1.jpg"], ["leaf_1_labels.png"]) == [[], []]
