import pickle

import numpy as np
import pytest

from segcore import Photo


@pytest.mark.parametrize("levels", [3, 40, 256])
def test_the_table_counts_and_paints_every_visible_pixel(levels):
    pixels = np.random.default_rng(0).integers(0, levels, (901, 1003, 4), np.uint8)
    photo, codes = Photo.from_array(pixels), pixels[..., :3] @ [65536, 256, 1]
    expected, counts = np.unique(codes[pixels[..., 3] > 0], return_counts=True)
    found = photo.table.colors @ [65536, 256, 1]
    assert np.array_equal(np.sort(found), expected) and np.array_equal(
        photo.table.counts[found.argsort()], counts
    )
    assert np.array_equal(photo.paint(found), codes * photo.visible)
    assert np.array_equal(photo.paint(found % 3 == 1), (codes % 3 == 1) & photo.visible)
    assert not photo.paint(found < 0).any()


def test_a_photo_is_its_own_read_only_copy():
    pixels = np.zeros((2, 4, 3), np.uint8)
    photo = Photo.from_array(pixels[:, ::-2])
    pixels += 9
    assert photo.rgb.max() == 0 and not photo.rgb.flags.writeable and not photo.visible.flags.writeable


@pytest.mark.parametrize("alpha", [0, 255])
def test_a_pickled_photo_is_as_it_was(alpha):
    photo = Photo.from_array(np.array([[[1, 2, 3, 255], [4, 5, 6, alpha]]], np.uint8))
    copy = pickle.loads(pickle.dumps(photo))
    assert copy.rgb.tolist() == [[[1, 2, 3], [4, 5, 6]]] and not copy.rgb.flags.writeable
    assert copy.visible.tolist() == [[True, alpha > 0]] and copy.opaque == (alpha > 0)


def test_sampling_takes_true_pixels_and_reducing_averages():
    photo = Photo.from_array(np.array([[0, 30, 90, 100, 100, 250]], np.uint8)[..., None].repeat(3, axis=2))
    assert photo.sampled(2).rgb[0, :, 0].tolist() == [30, 100]
    assert photo.reduced(2).rgb[0, :, 0].tolist() == [40, 150]
