"""Reference masks as labelling tools save them."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import segcore
from segcore import InputError, read_photo, reference_mask
from tests.files import tiff
from tests.plain import encoded, scene

PIXELS, DISK = scene()
PHOTO = segcore.Photo.from_array(PIXELS)
RING = ndimage.binary_dilation(DISK, iterations=3) & ~DISK
SPECK = np.zeros_like(DISK)
SPECK[50:56, 50:56] = True
SOFT = (ndimage.gaussian_filter(DISK * 255.0, 2)).round().astype(np.uint8)
ROWS, COLUMNS = np.indices(DISK.shape)
CELLS = (ROWS // 6 * 27 + COLUMNS // 6 + 1) * ((ROWS % 6 > 1) & (COLUMNS % 6 > 1))  # 540 of them


def palette(indices, colors, kind="PNG"):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.array([colors.get(i, (0, 0, 0)) for i in range(256)], np.uint8).tobytes())
    return encoded(image, kind)


def painted(mask, inside, outside):
    return np.where(mask[..., None], inside, outside).astype(np.uint8)


def read(data, **choice):
    return reference_mask(read_photo(data), PHOTO, **choice)


KNOWN = {
    "labelme": (palette(DISK, {1: (128, 0, 0)}), DISK),
    "labelme, a small object": (palette(SPECK, {1: (128, 0, 0)}), SPECK),
    "labelme as RGB": (encoded(painted(SPECK, (0, 0, 128), 0)), SPECK),
    "a palette that is all black": (palette(DISK, {}), DISK),
    "a palette with white first": (palette(~DISK, {0: (255, 255, 255)}), DISK),
    "one bit": (encoded(DISK), DISK),
    "0 and 1": (encoded(DISK.astype(np.uint8)), DISK),
    "0 and 1 in 16 bits": (encoded(DISK.astype(np.uint16)), DISK),
    "0 and 1 as floats": (tiff(DISK.astype(np.float32)), DISK),
    "classes": (encoded((DISK + SPECK * 1).astype(np.uint8)), DISK),
    "16-bit cells": (encoded(CELLS.astype(np.uint16)), CELLS > 0),
    "32-bit cells": (tiff(CELLS.astype(np.int32)), CELLS > 0),
    "8-bit cells": (encoded((CELLS * (CELLS < 256)).astype(np.uint8)), (CELLS > 0) & (CELLS < 256)),
    "a few 8-bit cells": (encoded((CELLS * (CELLS < 13)).astype(np.uint8)), (CELLS > 0) & (CELLS < 13)),
    "colored cells": (encoded((CELLS[..., None] * [71, 37, 113] % 251).astype(np.uint8)), CELLS % 251 > 0),
    "ImageJ's inverting table": (tiff(DISK * np.uint8(255), photometric="miniswhite"), DISK),
    "a faint halo": (encoded(np.dstack([PIXELS, DISK * np.uint8(255) + RING * np.uint8(2)])), DISK),
    "soft alpha": (encoded(np.dstack([PIXELS, SOFT])), SOFT > 127),
    "black on transparent": (encoded(painted(DISK, (0, 0, 0, 255), 0)), DISK),
    "a see-through overlay": (encoded(painted(DISK, (255, 0, 0, 90), 0)), DISK),
    "JPEG": (encoded(DISK, "JPEG"), DISK),
}


@pytest.mark.parametrize("kind", KNOWN)
def test_the_object_is_found(kind):
    data, truth = KNOWN[kind]
    assert (read(data) == truth * 255).all()


@pytest.mark.parametrize(
    "data",
    [
        palette(DISK * 15 + RING * 255, {15: (192, 128, 128), 255: (224, 224, 192)}),
        encoded(painted(DISK, (128, 0, 0), painted(RING, (224, 224, 192), 0))),
        encoded((DISK * 15 + RING * 255).astype(np.uint8)),
        encoded((DISK * 255 + RING * 128).astype(np.uint8)),
    ],
    ids=["VOC", "VOC as RGB", "VOC as gray", "trimap"],
)
def test_an_outline_is_not_scored(data):
    assert (read(data) == DISK * 255 + RING * 128).all()


@pytest.mark.parametrize(
    "data", [encoded(SOFT), encoded(painted(DISK, (128, 0, 0), 0), "JPEG")], ids=["soft", "lossy"]
)
def test_blurred_edges(data):
    assert segcore.score_mask(DISK, read(data)).iou > 0.98


UNCLEAR = {
    "ilastik": (encoded((2 - DISK).astype(np.uint8)), 1),
    "Weka": (palette(~DISK, {0: (255, 0, 0), 1: (79, 255, 130)}, "TIFF"), 0),
    "black on white": (encoded(~DISK * np.uint8(255)), 0),
    "two colors": (encoded(painted(DISK, (9, 90, 200), (250, 250, 0))), (9, 90, 200)),
}


@pytest.mark.parametrize("kind", UNCLEAR)
def test_an_unclear_file_needs_a_choice_and_offers_a_guess(kind):
    data, value = UNCLEAR[kind]
    with pytest.raises(InputError, match="which of its labels"):
        read(data)
    assert (read(data, objects=[value]) == DISK * 255).all()
    found = segcore.find_labels(read_photo(data))
    assert (found.paint(PHOTO, found.guess) == DISK * 255).all()


def test_choosing_among_classes():
    data = KNOWN["classes"][0]
    assert (read(data, objects=[2], ignored=[0]) == SPECK * 255 + ~DISK * 128).all()
    with pytest.raises(InputError, match="among the labels 0, 1, 2, got 7"):
        read(data, objects=[7])


def test_nothing_is_never_a_perfect_score():
    with pytest.raises(InputError, match="marks no object"):
        read(encoded(np.zeros_like(DISK)))
    score = segcore.score_mask(np.zeros_like(DISK), np.zeros_like(DISK))
    assert (score.iou, score.precision, score.recall, score.f1) == (0, 0, 0, 0)
