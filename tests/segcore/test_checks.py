"""Every public function rejects a wrong shape, type or range, and quotes it."""

import re

import pytest

import segcore as sc
from tests.plain import scene

PIXELS, MASK = scene(12, 16)
PHOTO = sc.Photo.from_array(PIXELS)


@pytest.fixture(scope="module")
def fitted():
    return sc.fit_gaussian(PHOTO, MASK), sc.fit_histogram(PHOTO, MASK), sc.repetitive_kmeans(PHOTO, 3, 4)


CASES = [
    ("42", lambda g, h, c: sc.read_photo(42)),
    ("None", lambda g, h, c: sc.memory_to_read(None)),
    ("float64", lambda g, h, c: sc.Photo.from_array(PIXELS / 255)),
    ("(12, 16)", lambda g, h, c: sc.Photo.from_array(PIXELS[..., 0])),
    ("(0, 16, 3)", lambda g, h, c: sc.Photo.from_array(PIXELS[:0])),
    ("float64 array", lambda g, h, c: sc.fit_gaussian(PIXELS / 255, MASK)),
    ("(0, 1, 2, 3)", lambda g, h, c: sc.fit_gaussian(PHOTO, [(0, 1, 2, 3)])),
    ("Patch(", lambda g, h, c: sc.fit_gaussian(PHOTO, sc.Patch.box(0, 1, 2, 3))),
    ("(16, 12)", lambda g, h, c: sc.fit_gaussian(PHOTO, MASK.T)),
    ("int64", lambda g, h, c: sc.fit_histogram(PHOTO, MASK * 1)),
    ("32.5", lambda g, h, c: sc.fit_histogram(PHOTO, MASK, 32.5)),
    ("257", lambda g, h, c: sc.fit_histogram(PHOTO, MASK, 257)),
    ("'a.jpg'", lambda g, h, c: g.log10_density("a.jpg")),
    ("-3", lambda g, h, c: g.mask(PHOTO, -3)),
    ("nan", lambda g, h, c: h.mask(PHOTO, float("nan"))),
    ("None", lambda g, h, c: h.backproject(None)),
    ("13", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 13)),
    ("True", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, True)),
    ("1001", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, 1001)),
    ("-1", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, seed=-1)),
    ("(2, 3)", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, starts=PIXELS[0, :2])),
    ("(4, 3, 3)", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, starts=c.starts)),
    ("[[1], []]", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, starts=[[1], []])),
    ("0", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 3, starts=c.starts[:0])),
    ("256", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, starts=[[(0, 0, 0), (0, 256, 0)]])),
    ("nan", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 3, starts=c.starts * float("nan"))),
    ("float64", lambda g, h, c: sc.rg(PIXELS / 255)),
    ("'hsv'", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, space="hsv")),
    ("'best'", lambda g, h, c: sc.repetitive_kmeans(PHOTO, 2, align="best")),
    ("12", lambda g, h, c: c.labels_at(12, 0)),
    ("-1", lambda g, h, c: c.labels_at(0, -1)),
    ("3", lambda g, h, c: c.skin_mask([3])),
    ("1", lambda g, h, c: c.skin_mask(1)),
    ("50", lambda g, h, c: c.skin_mask(threshold=50)),
    ("4", lambda g, h, c: c.replay(PHOTO.table, 4)),
    ("'x'", lambda g, h, c: c.solutions.census(PHOTO.table, progress="x")),
    ("(16, 12)", lambda g, h, c: sc.cut_out(PHOTO, MASK, MASK.T)),
    ("'box'", lambda g, h, c: sc.cut_out(PHOTO, MASK, ["box"])),
    ("(12, 16)", lambda g, h, c: sc.find_skin(PIXELS[..., 0])),
    ("'star'", lambda g, h, c: sc.Patch("star")),
    ("inf", lambda g, h, c: sc.Patch.box(0, 0, 1, float("inf"))),
    ("'box'", lambda g, h, c: sc.rasterize(["box"], (2, 2))),
    ("0", lambda g, h, c: sc.measure_regions(PHOTO, MASK, min_area=0)),
    ("'furlong'", lambda g, h, c: sc.Ruler((0, 0), (1, 1), 1, "furlong")),
    ("(16, 12)", lambda g, h, c: sc.score_mask(MASK, MASK.T)),
    ("2", lambda g, h, c: sc.alter(PHOTO, resolution=2)),
    ("None", lambda g, h, c: sc.separation(PHOTO, None)),
    ("None", lambda g, h, c: sc.cost(None, PHOTO.table)),
    ("uint8", lambda g, h, c: sc.mask_png(PIXELS)),
    ("None", lambda g, h, c: sc.maps_npz(PHOTO, None)),
    ("None", lambda g, h, c: sc.labels_png(None, c.solutions)),
    ("[1, 2]", lambda g, h, c: sc.table_csv({"a": [1], "b": [1, 2]})),
    ("7", lambda g, h, c: sc.open_work(7)),
    ("'a", lambda g, h, c: sc.open_work("a\0")),
    ("7", lambda g, h, c: sc.measure_files(7, [])),
    ("{}", lambda g, h, c: sc.save_work({})),
    ("2", lambda g, h, c: sc.Model(c.solutions, 2)),
    ("None", lambda g, h, c: sc.save_work(sc.Work("kmeans", None))),
]


@pytest.mark.parametrize(("quoted", "call"), CASES)
def test_the_bad_value_is_quoted(quoted, call, fitted):
    with pytest.raises(sc.InputError, match=f"got .*{re.escape(quoted)}"):
        call(*fitted)
