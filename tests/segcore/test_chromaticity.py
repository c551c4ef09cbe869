import math

import numpy as np
import pytest
from hypothesis import assume, given, strategies

import segcore
from segcore import Photo, fit_gaussian, fit_histogram
from tests import plain


def row(*colors):
    return Photo.from_array(np.array([colors], np.uint8))


def first(count, photo):
    return np.arange(photo.shape[1])[None] < count


def test_worked_values():
    photo = row((200, 100, 50), (255, 255, 0))
    assert segcore.rg(photo.rgb[0])[0] == pytest.approx([0.5714, 0.2857], abs=5e-5)
    assert np.argwhere(fit_histogram(photo, first(2, photo)).counts).tolist() == [[16, 16], [18, 9]]


def test_halves_round_up():
    photo = row((1, 1, 0))  # 0.5 x 1 + 1/2 = 1, where rounding to even gives 0
    assert fit_histogram(photo, first(1, photo), bins=2).counts.tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize("bins", [2, 32, 101, 255, 256])
def test_every_possible_ratio_falls_in_its_bin(bins):
    red, rest = np.indices((256, 511)).reshape(2, -1)[:, 1:]
    colors = np.c_[red, np.minimum(rest, 255), np.maximum(rest - 255, 0)]
    total = colors.sum(axis=1, keepdims=True)
    found = segcore.Histogram(np.zeros((bins, bins), int)).bin_of(colors.astype(np.uint8))
    assert (found == (2 * colors[:, :2] * (bins - 1) + total) // (2 * total)).all()


@given(plain.images(), strategies.integers(2, 64), strategies.integers(0, 99))
def test_generated_images_agree_with_the_plain_formulas(pixels, bins, seed):
    patches = np.random.default_rng(seed).random(pixels.shape[:2]) < 0.5
    photo, colored = Photo.from_array(pixels), pixels[patches & pixels.any(axis=2)]
    assume(len(colored))
    gaussian, histogram = fit_gaussian(photo, patches), fit_histogram(photo, patches, bins)

    std = np.maximum(plain.rg(colored).std(axis=0, ddof=min(1, len(colored) - 1)), 0.001)
    expected = plain.log10_density(pixels, plain.rg(colored).mean(axis=0), std)
    np.testing.assert_allclose(gaussian.std, std)
    np.testing.assert_allclose(gaussian.log10_density(photo), expected, rtol=1e-9, atol=1e-9)
    assert (gaussian.mask(photo, 1e-30) == (expected > -30)).all()
    assert abs(gaussian.raw_view(photo) - 255 * 10 ** (expected - expected.max())).max() <= 0.5001

    counts = np.zeros((bins, bins), int)
    for color in colored:
        counts[plain.bin_of(color, bins)] += 1
    projected = np.array([[counts[plain.bin_of(c, bins)] if c.any() else 0 for c in line] for line in pixels])
    assert (histogram.counts == counts).all()
    assert (histogram.backproject(photo) == projected).all()
    assert (histogram.mask(photo, 1) == (projected > 1)).all()
    assert abs(histogram.raw_view(photo) - 255 * (projected / projected.max())).max() <= 0.5001


def test_slip_each_density_has_its_own_sigma():
    photo = row((40, 29, 31), (60, 31, 9), (50, 30, 20))  # sigmas 0.1 and 0.01, with the last at the mean
    gaussian = fit_gaussian(photo, first(3, photo))
    assert gaussian.std == pytest.approx([0.1, 0.01])
    assert 10 ** gaussian.log10_density(photo)[0, 2] == pytest.approx(1 / (2 * math.pi * 0.1 * 0.01))


def test_slip_the_density_does_not_fall_with_the_patch_size():
    small, large = (row(*[(40, 29, 31), (60, 31, 9)] * n) for n in (500, 50_000))
    one, other = (fit_gaussian(photo, photo.visible.copy()) for photo in (small, large))
    assert one.peak == pytest.approx(other.peak, rel=0.002)
    assert one.ladder(write_up=True) == pytest.approx([1, 1e-6, 1e-12, 1e-18, 1e-24], rel=1e-9, abs=0)


def test_slip_black_is_neither_fitted_nor_selected():
    photo = row((0, 0, 200), (0, 0, 0))
    gaussian, histogram = fit_gaussian(photo, first(2, photo)), fit_histogram(photo, first(2, photo))
    assert (gaussian.pixels, histogram.counts.sum()) == (1, 1)
    assert gaussian.mask(photo, 0).tolist() == histogram.mask(photo).tolist() == [[True, False]]


def test_slip_pure_yellow_is_kept():
    photo = row((255, 255, 0), (90, 90, 0), (255, 0, 0))
    assert fit_histogram(photo, first(1, photo)).backproject(photo).tolist() == [[1, 1, 0]]


def test_slip_a_second_patch_adds_its_counts_and_an_overlap_counts_once():
    photo = row((200, 9, 9), (200, 9, 9), (9, 200, 9))
    patches = segcore.rasterize([segcore.Patch.box(0, 0, 1, 2), segcore.Patch.box(0, 1, 1, 3)], photo.shape)
    assert fit_histogram(photo, patches).backproject(photo).tolist() == [[2, 2, 1]]


def test_a_flat_patch_selects_its_own_color_at_any_brightness():
    photo = row((200, 100, 50), (100, 50, 25), (190, 110, 50))
    assert fit_gaussian(photo, first(1, photo)).mask(photo).tolist() == [[True, True, False]]


def test_the_default_threshold_and_the_ladder_are_contours():
    gaussian = segcore.Gaussian(np.array([0.5, 0.3]), np.array([0.02, 0.01]), 10)
    assert gaussian.sigmas_at(gaussian.default_threshold) ** 2 == pytest.approx(11.83, abs=0.005)
    assert [gaussian.sigmas_at(rung) for rung in gaussian.ladder()] == pytest.approx([1, 2, 3.4, 5, 8])


def test_transparent_pixels_are_in_no_patch_or_mask():
    photo = row((200, 9, 9, 255), (9, 200, 9, 0), (200, 9, 9, 0))
    for model in (fit_gaussian(photo, first(3, photo)), fit_histogram(photo, first(3, photo))):
        assert model.mask(photo).tolist() == [[True, False, False]]


@pytest.mark.parametrize("fit", [fit_gaussian, fit_histogram])
@pytest.mark.parametrize(("count", "reason"), [(0, "no visible pixel"), (1, "all black")])
def test_patches_without_color_say_why(fit, count, reason):
    photo = row((0, 0, 0), (9, 9, 200))
    with pytest.raises(segcore.InputError, match=reason):
        fit(photo, first(count, photo))


def test_grayness_is_recognized():
    photo = row((200, 198, 195), (200, 100, 50))
    assert fit_gaussian(photo, first(1, photo)).is_nearly_gray
    assert not fit_gaussian(photo, first(2, photo)).is_nearly_gray
    assert row((5, 5, 5), (90, 91, 90)).table.is_gray and not photo.table.is_gray


def test_rg_keeps_the_shape_of_a_picture():
    pixels = np.array([[(200, 100, 50), (0, 0, 0), (9, 9, 0)]], np.uint8)
    expected = np.array([[(4 / 7, 2 / 7), (np.nan, np.nan), (0.5, 0.5)]])
    for part in (np.s_[:], 0, (0, 0)):
        np.testing.assert_array_equal(segcore.rg(pixels[part]), expected[part], strict=True)
