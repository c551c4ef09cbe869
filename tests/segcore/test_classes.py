"""Taught classes."""

import numpy as np
import pytest
import scipy

import segcore
from segcore import InputError, Photo, fit_classes
from segcore.runlengths import RunLengths

PAPER, LEAF, LESION = (225, 220, 210), (70, 130, 40), (140, 90, 45)
Y, X = np.mgrid[:300, :400]


def painted(truth, colors, blur=0.0, noise=3):
    pixels = scipy.ndimage.gaussian_filter(np.array(colors, float)[truth], (blur, blur, 0))
    noisy = pixels + np.random.default_rng(0).normal(0, noise, pixels.shape)
    return Photo.from_array(noisy.clip(0, 255).astype(np.uint8))


def disk(row, column, radius):
    return (Y - row) ** 2 + (X - column) ** 2 < radius**2


def patches(*squares):
    marks = np.full(Y.shape, -1)
    for each, row, column in squares:
        marks[row - 5 : row + 5, column - 5 : column + 5] = each
    return marks


TRUTH = disk(150, 200, 120) + 1 * disk(150, 200, 25)
MARKS = patches((0, 10, 10), (1, 150, 120), (2, 150, 200))


def test_another_photo_in_other_light_is_labelled():
    model = fit_classes([(painted(TRUTH, [PAPER, LEAF, LESION]), MARKS)])
    truth = disk(140, 180, 110) + 1 * disk(100, 150, 15)
    labels = model.labels(painted(truth, np.array([PAPER, LEAF, LESION]) * (0.8, 0.7, 0.6)))
    assert labels.dtype == np.uint8 and (labels == truth).mean() > 0.998


def test_patches_are_pooled_and_a_class_may_be_left_out():
    photo = painted(TRUTH, [PAPER, LEAF, LESION])
    examples = [(photo, patches((0, 10, 10))), (Photo.from_array(photo.rgb[::-1]), patches((5, 150, 120)))]
    assert set(np.unique(fit_classes(examples).labels(photo))) == {0, 5}


def test_own_patches_are_obeyed_there_and_a_stray_one_spreads_nowhere():
    photo, marks = painted(TRUTH, [PAPER, LEAF, LESION]), MARKS.copy()
    marks[60:68, 200:208] = 2
    model = fit_classes([(photo, marks)])
    assert (model.labels(photo) == np.where(marks >= 0, marks, TRUTH)).mean() > 0.999
    assert (model.labels(photo)[60:68, 200:208] == 2).all()
    assert (model.labels(Photo.from_array(photo.rgb[:, ::-1])) == TRUTH[:, ::-1]).mean() > 0.999


def test_a_stroke_that_crosses_soil_does_not_make_soil_a_plant():
    truth, marks = 1 * disk(150, 200, 50), patches((0, 20, 20))
    marks[148:152, 120:280] = 1  # 38% of it is on soil
    photo = painted(truth, [(110, 90, 70), LEAF], noise=10)
    other = Photo.from_array(photo.rgb[::-1])
    assert fit_classes([(photo, marks)]).labels(other).mean() == pytest.approx(truth.mean(), rel=0.03)


def test_lines_one_pixel_wide_are_kept():
    truth = 1 * (disk(150, 200, 40) | (X % 50 == 25))
    photo = painted(truth, [PAPER, LEAF])
    assert (fit_classes([(photo, patches((0, 10, 10), (1, 150, 200)))]).labels(photo) == truth).all()


@pytest.mark.parametrize(
    "colors", [(PAPER, LEAF), ((20, 20, 20), (230, 220, 200)), ((240,) * 3, (30, 25, 20))]
)
def test_blurred_edges_leave_areas_within_two_percent(colors):
    truth = 1 * ((Y % 100 - 50.3) ** 2 + (X % 100 - 50.2) ** 2 < 12**2)
    photo = painted(truth, colors, blur=1)
    labels = fit_classes([(photo, patches((0, 10, 10), (1, 50, 50)))]).labels(photo)
    assert labels.sum() == pytest.approx(truth.sum(), rel=0.02)


def test_eight_classes_and_one_that_lies_between_the_backgrounds_colors():
    colors = [
        (200, 40, 40),
        (40, 200, 40),
        (40, 40, 200),
        (220, 220, 40),
        (30,) * 3,
        (128,) * 3,
        (240,) * 3,
        (200, 40, 200),
    ]
    photo = painted(X // 50, colors)
    marks = patches(*((i, 150, 25 + 50 * i) for i in range(8)))
    assert (fit_classes([(photo, marks)]).labels(photo) == X // 50).mean() > 0.99
    grays = painted(X // 134, colors[4:7])
    model = fit_classes([(grays, patches((0, 150, 50), (1, 150, 200), (0, 150, 350)))])
    assert (model.labels(Photo.from_array(grays.rgb[::-1])) == (X // 134 == 1)).mean() > 0.99


def test_transparent_pixels_are_background_and_teach_nothing():
    rgba = np.dstack([painted(TRUTH, [PAPER, LEAF, LESION]).rgb, 255 * (X < 190)]).astype(np.uint8)
    model = fit_classes([(photo := Photo.from_array(rgba), MARKS)])
    assert model.taught == (0, 1) and not model.labels(photo)[:, 190:].any()
    assert model.labels(Photo.from_array(np.array([[LEAF]], np.uint8))).tolist() == [[1]]


@pytest.mark.parametrize(
    ("marks", "said"),
    [
        (patches((1, 9, 9)), "two classes"),
        (MARKS[1:], "shape"),
        (MARKS * 1.0, "integer"),
        (MARKS * 8, "A mark"),
    ],
)
def test_bad_marks_are_named(marks, said):
    with pytest.raises(InputError, match=said):
        segcore.fit_classes([(painted(TRUTH, [PAPER, LEAF, LESION]), marks)])


def test_run_lengths_give_the_image_back():
    runs = RunLengths.of(TRUTH.astype(np.uint8))
    assert (runs.image() == TRUTH).all() and (runs.counts() == np.bincount(TRUTH.ravel())).all()
    assert (runs.at(np.arange(0, 300, 7), np.arange(3, 400, 5)) == TRUTH[::7, 3::5]).all()


def test_a_photo_that_is_given_twice_obeys_both_sets_of_marks():
    photo = painted(TRUTH, [PAPER, LEAF, LESION])
    labels = fit_classes([(photo, patches((2, 290, 390))), (photo, MARKS)]).labels(photo)
    assert (labels[290, 390], labels[10, 10]) == (2, 0)
