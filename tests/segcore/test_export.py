import csv
import io

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import segcore
from segcore.io.export import distinct_stems
from tests.files import icc_profile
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


def located(kind, space="R98", **options):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N", 0x1C: "Secretville"}
    exif[0x8769] = {0xA005: {1: space}}
    return encoded(PIXELS, kind, exif=exif.tobytes(), xmp=b"<x:xmpmeta>Secretville</x:xmpmeta>", **options)


def png_with_text():
    (text := PngImagePlugin.PngInfo()).add_text("Location", "Secretville")
    return located("PNG", "R03", pnginfo=text)


LOCATED = {
    "JPEG": lambda: located("JPEG", "R03", comment="Secretville"),
    "JPEG with a video": lambda: located("JPEG", progressive=True) + b"ftypmp42 Secretville",
    "JPEG in Display P3": lambda: located(
        "JPEG", icc_profile=icc_profile("Display P3"), restart_marker_rows=1
    ),
    "MPO": lambda: located("MPO", save_all=True, append_images=[Image.fromarray(PIXELS)]),
    "PNG": png_with_text,
    "HEIC with a video": lambda: located("HEIF") + b"\0\0\0\x13mpvdSecretville",
    "HEIC in Adobe RGB": lambda: located("HEIF", "R03"),
    "AVIF": lambda: located("AVIF"),
    "WebP": lambda: located("WEBP"),
    "TIFF": lambda: encoded(PIXELS, "TIFF", description="Secretville"),
}


@pytest.mark.parametrize("kind", LOCATED)
def test_a_saved_photo_has_the_same_pixels_and_no_location(kind):
    digest = segcore.file_digest(data := LOCATED[kind]())
    pages = {"kmeans": segcore.Page(segcore.KMeansSettings(), (digest,))}
    saved = segcore.save_work(segcore.Work("kmeans", pages, files={digest: data}))
    copy = segcore.open_work(saved).files[digest]
    assert b"Secretville" in data and b"Secretville" not in saved + copy
    assert not Image.open(io.BytesIO(copy)).getexif().get_ifd(0x8825)
    assert np.array_equal(segcore.read_photo(copy).rgb, segcore.read_photo(data).rgb)
    assert len(copy) <= len(data) or kind in ("WebP", "TIFF", "HEIC in Adobe RGB")
