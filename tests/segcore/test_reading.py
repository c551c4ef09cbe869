import io
import struct
import subprocess
import sys
import tempfile
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from segcore import InputError, read_photo
from segcore.io.memory import free_memory
from segcore.io.reading import upright
from tests.files import icc_profile, png
from tests.plain import encoded, scene

PIXELS = scene(48, 64)[0]


def words(*values):
    return np.array(values, ">u2").tobytes()


def exif(tags):
    result = Image.Exif()
    result.update(tags)
    return result


@pytest.mark.parametrize(
    ("kind", "options", "slack"),
    [
        *((kind, {}, 0) for kind in ("PNG", "TIFF", "BMP")),
        ("TIFF", {"compression": "tiff_lzw"}, 0),
        ("WEBP", {"lossless": True}, 0),
        ("JPEG", {"progressive": True, "quality": 95}, 5),
        ("MPO", {"save_all": True, "append_images": [Image.new("RGB", (8, 8))], "quality": 95}, 5),
        *((kind, {"quality": 95}, 5) for kind in ("AVIF", "HEIF", "GIF")),
    ],
)
def test_every_format_whatever_the_name(kind, options, slack, tmp_path):
    path = tmp_path / "photo.XYZ"
    path.write_bytes(encoded(PIXELS, kind, **options))
    photo = read_photo(path)
    assert abs(photo.rgb - PIXELS.astype(int)).mean() <= slack
    assert photo.visible.all() and photo.notes == ()


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(kind, orientation, monkeypatch):
    monkeypatch.setattr(upright, "STRIP_PIXELS", 500)
    stored = Image.fromarray(PIXELS)
    if kind != "JPEG":
        stored.putalpha(Image.fromarray(np.tri(48, 64, dtype=np.uint8) * 255))
    data = encoded(stored, kind, exif=exif({274: orientation}))
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA"))
    photo = read_photo(data)
    assert np.array_equal(photo.rgb, expected[..., :3]) and np.array_equal(
        photo.visible, expected[..., 3] > 0
    )


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
def test_a_turned_phone_photo_is_turned_once(kind):
    photo = read_photo(encoded(np.rot90(PIXELS), kind, exif=exif({274: 6}).tobytes(), quality=95))
    assert abs(photo.rgb - PIXELS.astype(int)).mean() < 5


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_damaged_exif_does_not_cost_the_photo():
    for damage in (b"Exif\0\0junk", b"Exif\0\0II*\0\xff\xff\xff\x7f"):
        for kind in ("JPEG", "PNG", "WEBP"):
            assert read_photo(encoded(PIXELS, kind, exif=damage)).shape == (48, 64)


@pytest.mark.parametrize(("name", "red"), [("Display P3", (234, 51, 35)), ("Adobe RGB", (219, 0, 0))])
def test_wide_gamut_is_converted(name, red):
    # sRGB's pure red, as these spaces write it.
    photo = read_photo(encoded(Image.new("RGB", (2, 2), red), icc_profile=icc_profile(name)))
    assert photo.rgb[0, 0].tolist() == pytest.approx([255, 0, 0], abs=3)
    assert photo.notes == (f"Converted from {name} to sRGB.",)


def test_spaces_that_are_named_without_a_profile():
    camera = encoded(Image.new("RGB", (8, 8), (219, 0, 0)), "JPEG", exif=exif({0x8769: {0xA005: {1: "R03"}}}))
    phone = encoded(Image.new("RGB", (64, 64), (234, 51, 35)), "HEIF", color_primaries=12, quality=95)
    for data, name in ((camera, "Adobe RGB"), (phone, "Display P3")):
        photo = read_photo(data)
        assert photo.rgb[0, 0, 0] > 250 and name in photo.notes[0]


def test_an_srgb_profile_moves_no_pixel_and_a_damaged_one_is_reported():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tagged, damaged = (read_photo(encoded(PIXELS, icc_profile=profile)) for profile in (srgb, b"junk"))
    assert (tagged.rgb == PIXELS).all() and (damaged.rgb == PIXELS).all()
    assert tagged.notes == () and "damaged" in damaged.notes[0]


def test_cmyk_and_lab():
    cyan = read_photo(encoded(Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG"))
    assert cyan.rgb[0, 0].tolist() == pytest.approx([0, 255, 255], abs=2) and "approximate" in cyan.notes[0]
    lab = read_photo(encoded(Image.fromarray(PIXELS).convert("LAB"), "TIFF"))
    assert abs(lab.rgb - PIXELS.astype(int)).mean() < 1.5


def test_transparency_by_channel_palette_and_key():
    palette = Image.fromarray(np.array([[0, 1]], np.uint8))
    palette.putpalette([9, 9, 9, 200, 0, 0])
    files = [
        encoded(np.array([[(9, 9, 9, 0), (200, 0, 0, 1)]], np.uint8), icc_profile=icc_profile("Display P3")),
        encoded(np.array([[(9, 0), (200, 255)]], np.uint8)),
        encoded(palette, transparency=0),
        encoded(palette, "GIF", transparency=0),
        png(2, 1, 4, 0, [b"\xf3"], words(15)),
        png(2, 1, 8, 2, [bytes([1, 2, 3, 1, 2, 4])], words(1, 2, 3)),
        png(2, 1, 16, 0, [words(40000, 40001)], words(40000)),
        png(2, 1, 16, 2, [words(40000, 5, 6, 40001, 5, 6)], words(40000, 5, 6)),
        encoded(np.array([[np.nan, 0.5]], np.float32), "TIFF"),
    ]
    assert [read_photo(data).visible.tolist() for data in files] == [[[False, True]]] * len(files)


@pytest.mark.parametrize(
    ("values", "dtype", "levels", "stretched"),
    [
        ([0, 32896, 65535], np.uint16, [0, 128, 255], False),
        ([0, 1365, 4095], np.uint16, [0, 85, 255], True),
        ([30000, 30100, 30300], np.uint16, [0, 85, 255], True),
        ([0, 0.2, 1], np.float32, [0, 51, 255], False),
        ([-10, 0, 20], np.float32, [0, 85, 255], True),
        ([0, 100_000, 300_000], np.int32, [0, 85, 255], True),
        ([32896] * 3, np.uint16, [128] * 3, False),
    ],
)
def test_deep_gray_keeps_its_gradient(values, dtype, levels, stretched):
    photo = read_photo(encoded(np.array([values], dtype), "TIFF"))
    assert photo.rgb[0].T.tolist() == [levels] * 3
    assert any("stretched" in note for note in photo.notes) == stretched


def test_twelve_bits_in_a_sixteen_bit_color_or_alpha_file_are_stretched():
    color = read_photo(png(2, 1, 16, 2, [words(4095, 1365, 273, 273, 273, 273)]))
    assert color.rgb[0].tolist() == [[255, 85, 17], [17, 17, 17]] and "stretched" in color.notes[0]
    gray = read_photo(png(4, 1, 16, 4, [words(4095, 65535, 1365, 65535, 0, 9, 60000, 0)]))
    assert gray.rgb[0, :2, 0].tolist() == [255, 85] and gray.visible.tolist() == [[True, True, True, False]]


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "TIFF"])
def test_several_frames_give_the_first(kind):
    red, blue = Image.new("RGB", (8, 8), "red"), Image.new("RGB", (8, 8), "blue")
    photo = read_photo(encoded(red, kind, save_all=True, append_images=[blue]))
    assert photo.rgb[0, 0, 0] > 250 and "first frame" in photo.notes[0]


@pytest.mark.parametrize("shape", [(1, 1), (200, 20_000), (20_000, 1)])
def test_extreme_shapes(shape):
    photo = read_photo(encoded(np.full((*shape, 3), 7, np.uint8)))
    assert photo.shape == shape and photo.table.counts.tolist() == [shape[0] * shape[1]]
    assert photo.reduced(640).rgb.min() == photo.sampled(640).rgb.max() == 7


BAD_FILES = {
    "empty": b"",
    "PDF": b"%PDF-1.7 ...",
    "not an image": b"Dear teacher,",
    "cut short": b"II*\0\x08\0\0\0",
    "RAW file": encoded(PIXELS, "TIFF", tiffinfo={50706: b"\1\4\0\0"}),
    "camera RAW": b"\0\0\0\x18ftypcrx \0\0\0\1",
    "transparent": encoded(np.zeros((2, 2, 4), np.uint8)),
    "11,000 x 11,000 pixels, over the limit of 120": png(11_000, 11_000, 8, 2, []),
    "over the limit of 120": png(50_000, 50_000, 8, 2, []),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_names_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        read_photo(BAD_FILES[cause])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("kept", [0.01, 0.6])
def test_a_file_cut_short(kind, kept):
    data = encoded(scene()[0], kind)
    with pytest.raises(InputError, match="cut short"):
        read_photo(data[: max(16, int(len(data) * kept))])


def test_a_missing_or_oversized_file(tmp_path):
    with pytest.raises(InputError, match="Check the path"):
        read_photo(tmp_path / "gone.jpg")
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(101 * 2**20)
    with pytest.raises(InputError, match="over the limit of 100 MB"):
        read_photo(tmp_path / "huge.jpg")


@pytest.mark.skipif(sys.platform != "linux", reason="sets a Linux resource limit")
def test_a_photo_too_large_for_the_memory_cap_is_refused_from_its_header():
    program = """
import resource, sys, psutil, segcore
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 300 * 2**20,) * 2)
segcore.read_photo(sys.stdin.buffer.read())"""
    result = subprocess.run(
        [sys.executable, "-c", program], input=png(10_000, 10_000, 8, 2, []), capture_output=True
    )
    assert b"InputError: This 100-megapixel photo does not fit" in result.stderr


@pytest.mark.parametrize(
    ("membership", "folder", "files"),
    [
        (
            "0::/class/app",
            "class",
            {"memory.max": 9000, "memory.current": 5000, "memory.stat": "inactive_file 300"},
        ),
        (
            "4:memory:/gone",
            "memory",
            {
                "memory.limit_in_bytes": 9000,
                "memory.usage_in_bytes": 5000,
                "memory.stat": "total_active_file 300",
            },
        ),
    ],
)
def test_a_containers_limit_counts(membership, folder, files, tmp_path):
    contents = {"proc/self/cgroup": membership} | {
        f"sys/fs/cgroup/{folder}/{name}": x for name, x in files.items()
    }
    for name, text in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))
    assert free_memory(tmp_path) == 4300


def test_converting_by_distinct_color_equals_converting_every_pixel():
    image, profile = Image.fromarray(scene(900, 1000)[0]), icc_profile("Display P3")
    expected = ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"))
    assert np.array_equal(read_photo(encoded(image, "TIFF", icc_profile=profile)).rgb, expected)


@pytest.mark.parametrize("compression", [None, "tiff_adobe_deflate"])
def test_twelve_bits_in_a_sixteen_bit_color_tiff_are_stretched(compression):
    samples = np.array([4095, 1365, 273], "<u2").tobytes()
    strip = zlib.compress(samples) if compression else samples
    tags = {
        256: 1,
        257: 1,
        258: 16,
        259: 8 if compression else 1,
        262: 2,
        273: 8,
        277: 3,
        278: 1,
        279: len(strip),
    }
    directory = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    data = (
        b"II*\0"
        + struct.pack("<I", 40)
        + strip.ljust(32, b"\0")
        + struct.pack("<H", len(tags))
        + directory
        + bytes(4)
    )
    assert read_photo(data).rgb[0, 0].tolist() == [255, 85, 17]


@pytest.mark.parametrize("make", [tempfile.NamedTemporaryFile, tempfile.SpooledTemporaryFile])
def test_any_binary_file_that_can_seek(make):
    with make() as file:
        file.write(encoded(scene(6, 8)[0]))
        assert read_photo(file).shape == (6, 8)
    for wrong in (file, io.StringIO("text")):
        with pytest.raises(InputError, match="binary file"):
            read_photo(wrong)


@pytest.mark.parametrize("channels", [3, 4])
def test_a_converted_photo_has_the_table_of_its_new_pixels(channels):
    pixels = np.random.default_rng(0).integers(0, 256, (90, 70, channels), np.uint8)
    photo = read_photo(encoded(pixels, icc_profile=icc_profile("Display P3")))
    counted = photo.colors_under(np.ones(photo.shape, bool))
    assert np.array_equal(photo.table.colors, counted.colors) and len(counted) < 90 * 70
    assert np.array_equal(photo.table.counts, counted.counts)
