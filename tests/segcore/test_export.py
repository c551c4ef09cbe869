import csv
import io
import zipfile

import numpy as np
import pytest
from PIL import Image

import segcore
from segcore.files.export import distinct_stems
from tests.plain import decoded, encoded, scene

PIXELS, DISK = scene(31, 43)
PHOTO = segcore.Photo.from_array(PIXELS)


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_a_mask_is_black_and_white():
    image = Image.open(io.BytesIO(segcore.mask_png(DISK)))
    assert image.mode == "L" and (np.asarray(image) == DISK * 255).all()


def test_stems_are_numbered_only_where_they_would_clash():
    names = ["001_a.jpg", "a.jpg", "A.png", "a_2.jpg", "a.jpg"]
    assert distinct_stems(names) == ["001_a", "a", "A_3", "a_2", "a_4"]


def test_a_cut_out_keeps_nothing_of_the_rest_and_no_metadata():
    exif = Image.Exif()
    exif[0x8825] = {1: "N"}
    data = segcore.cutout_png(segcore.read_photo(encoded(PIXELS, exif=exif)), DISK)
    rgba = decoded(data)
    assert (rgba[DISK, :3] == PIXELS[DISK]).all() and (rgba[DISK, 3] == 255).all() and not rgba[~DISK].any()
    assert Image.open(io.BytesIO(data)).info == {}


@pytest.mark.parametrize("runs", [100, 300])
def test_maps_and_labels(runs):
    clusters = segcore.repetitive_kmeans(PHOTO, 3, runs)
    saved = np.load(io.BytesIO(segcore.maps_npz(PHOTO, clusters.solutions)))
    assert saved["counts"].dtype.kind == "u" and saved["runs"] == runs
    assert (saved["counts"] / runs == clusters.probability_maps()).all()
    labels = segcore.labels_png(PHOTO, clusters.solutions)
    assert (np.asarray(Image.open(io.BytesIO(labels))) == saved["counts"].argmax(axis=0)).all()
    assert b"tRNS" not in labels and labels[24:26] == bytes([8, 3])  # else ImageJ opens it as RGB
    assert len(np.unique(decoded(labels, "RGB").reshape(-1, 3), axis=0)) == 3


def test_text_cannot_become_a_formula():
    names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "a;=1", 'a,"b"\n手.jpg']
    rows = rows_of(segcore.table_csv({"file": names, "n": [-1] * 7}))
    assert [row["file"] for row in rows] == ["'=1+1", "'+1", "'-1", "'@SUM(A1)", "' =1", "a;'=1", names[-1]]
    assert rows[0]["n"] == "-1"


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("../../a b.JPG", "a_b"),
        ('<b>"x"*.png', "b_x"),
        ("हाथ 手.heic", "हाथ_手"),
        ("???.png", "photo"),
        ("-rf.png", "rf"),
    ],
)
def test_safe_stems(name, stem):
    assert segcore.safe_stem(name) == stem


def test_a_batch_goes_on_past_a_bad_file_and_keeps_namesakes_apart():
    files = [("a.png", encoded(PIXELS)), ("=bad.pdf", b"%PDF"), ("a.png", encoded(PIXELS[:10]))]
    rows = [segcore.segment_file(*file, lambda photo: photo.rgb[..., 0] > 100) for file in files]
    table = rows_of(segcore.batch_csv(rows, segcore.Ruler((0, 0), (1, 0), 2)))
    assert [row["area_px"] for row in table] == [str(DISK.sum()), "", str(DISK[:10].sum())]
    assert table[0]["area_mm2"] == str(4 * DISK.sum())
    assert table[1]["file"] == "'=bad.pdf" and "PDF" in table[1]["error"]
    archive = zipfile.ZipFile(io.BytesIO(segcore.batch_zip(rows)))
    assert archive.namelist() == [table[0]["mask"], table[2]["mask"]] == ["a_mask.png", "a_2_mask.png"]
    assert (decoded(archive.read("a_2_mask.png"), "1") == DISK[:10]).all()
