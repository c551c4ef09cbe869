"""TIFF layouts, color tags, and files that are cut short."""

import io
import itertools
import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from PIL import Image

import segcore
from segcore import InputError, read_photo
from segcore.io.reading import upright
from tests.files import icc_profile, png, tiff
from tests.plain import encoded, scene

PIXELS = scene(40, 48)[0].copy()
PIXELS[0, :2] = [(0, 0, 0), (255, 255, 255)]
WHITES = {"u1": 255, "u2": 65535, "u4": 2**32 - 1, "i2": 32767, "i4": 2**31 - 1, "f2": 1, "f4": 1, "f8": 1}


@pytest.mark.parametrize("kind", WHITES)
def test_every_tiff_layout_gives_the_photo(kind):
    values = PIXELS / 255 * WHITES[kind]
    values = (values if kind[0] == "f" else np.rint(values)).astype(kind)
    layouts = {
        "gray": (values[..., 1], {}),
        "interleaved": (values, {"photometric": "rgb"}),
        "planar": (np.moveaxis(values, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}),
    }
    packings = [{}, {"compression": "zlib"}, {"compression": "lzw", "predictor": True}, {"tile": (16, 32)}]
    for name, order, packing in itertools.product(layouts, "<>", packings):
        photo = read_photo(tiff(layouts[name][0], byteorder=order, **layouts[name][1], **packing))
        assert (photo.rgb == (PIXELS[..., 1:2] if name == "gray" else PIXELS)).all(), (name, order, packing)


def test_signed_color_float_levels_alpha_inks_and_inverted_gray():
    signed, levels = (PIXELS.astype(np.int32) * 257 - 32768).astype(np.int16), PIXELS[1:].astype(np.float32)
    assert (read_photo(tiff(signed, photometric="rgb")).rgb == PIXELS).all()
    assert (read_photo(tiff(levels, photometric="rgb")).rgb == PIXELS[1:]).all()
    faded = read_photo(
        tiff(np.array([[(40, 20, 10, 51), (0, 0, 0, 0)]], np.uint8), extrasamples=["assocalpha"])
    )
    assert faded.rgb[0, 0].tolist() == [200, 100, 50] and faded.visible.tolist() == [[True, False]]
    cyan = tiff(np.full((2, 2, 4), (65535, 0, 0, 0), np.uint16), photometric="separated")
    assert read_photo(cyan).rgb[0, 0].tolist() == [0, 255, 255]
    for dtype, top in ((np.uint8, 255), (np.uint16, 65535)):
        assert read_photo(tiff(np.array([[0, top]], dtype), photometric="miniswhite")).rgb[
            0, :, 0
        ].tolist() == [255, 0]


@pytest.mark.parametrize("axes", ["CYX", "ZCYX", "TZCYX"])
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_an_imagej_channel_stack_is_one_color_photo(axes, scale):
    stack = np.zeros((2,) * (len(axes) - 3) + (3, 40, 48), scale.dtype)
    stack[(0,) * (len(axes) - 3)] = np.moveaxis(PIXELS, 2, 0) * scale
    photo = read_photo(tiff(stack, imagej=True, metadata={"axes": axes, "mode": "composite"}))
    assert (
        (photo.rgb == PIXELS).all()
        and "merged" in photo.notes[-1]
        and len(photo.notes) == 1 + (axes != "CYX")
    )


def test_a_stacks_own_channel_colors_count():
    luts = [np.outer(color, np.arange(256)).astype(np.uint8) for color in ((0, 0, 1), (0, 1, 0))]
    data = tiff(np.moveaxis(PIXELS, 2, 0)[:0:-1], imagej=True, metadata={"axes": "CYX", "LUTs": luts})
    assert (read_photo(data).rgb == PIXELS * [0, 1, 1]).all()


COLORS = np.array([(40, 160, 50), (200, 190, 180), (205, 140, 110)])
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])  # BT.2087


def hdr_signal(curve, gain=1):
    """The colors in Rec. 2020 with white at 203 cd/m², by BT.2100's formulas, as stripes of (64, 192, 3)."""
    nits = ((COLORS / 255 + 0.055) / 1.055) ** 2.4 @ TO_2020.T * 203 * gain
    if curve == 16:
        power = (nits / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        light = nits / 1000 * (nits / 1000 @ [0.2627, 0.6780, 0.0593])[:, None] ** (-0.2 / 1.2)
        high = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(light <= 1 / 12, np.sqrt(3 * light), high)
    return np.tile(signal.repeat(64, axis=0), (64, 1, 1))


def tagged(kind, signal, primaries, curve):
    words = np.rint(signal * 65535).astype(np.uint16)
    if kind == "PNG":
        rows = [row.astype(">u2").tobytes() for row in words]
        return png(*words.shape[1::-1], 16, 2, rows, cICP=bytes([primaries, curve, 0, 1]))
    if kind == "AVIF":
        codes = {"primaries": primaries, "transfer": curve, "bitspersample": 10}
        return bytes(imagecodecs.avif_encode(words >> 6, level=100, speed=10, **codes))
    if kind == "TIFF":
        return tiff(words, iccprofile=icc_profile("Rec. 2020", cicp=bytes([primaries, curve, 0, 1])))
    codes = {"color_primaries": primaries, "transfer_characteristics": curve, "matrix_coefficients": 9}
    pillow_heif.encode(
        "RGB;16", words.shape[1::-1], words.tobytes(), file := io.BytesIO(), quality=-1, **codes
    )
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize(("curve", "name"), [(16, "PQ"), (18, "HLG")])
def test_hdr_comes_out_as_ordinary_srgb(kind, curve, name):
    photo = read_photo(tagged(kind, hdr_signal(curve), 9, curve))
    assert abs(photo.rgb[32, 32::64] - COLORS).max() <= 4 and name in photo.notes[0]
    bright = read_photo(tagged(kind, hdr_signal(curve, gain=4), 9, curve)).rgb[32, 32::64]
    assert segcore.rg(bright) == pytest.approx(segcore.rg(COLORS.astype(np.uint8)), abs=0.025)


@pytest.mark.parametrize("kind", ["PNG", "AVIF", "HEIF"])
def test_a_color_tag_with_no_profile(kind):
    photo = read_photo(tagged(kind, np.full((64, 64, 3), (234, 51, 35)) / 255, 12, 13))
    assert photo.rgb[9, 9].tolist() == pytest.approx([255, 0, 0], abs=12) and "Display P3" in photo.notes[0]


def test_pngs_own_tags_in_their_order():
    def read(level, **chunks):
        return read_photo(png(1, 1, 8, 2, [bytes([level] * 3)], **chunks)).rgb[0, 0, 0]

    linear, usual = struct.pack(">I", 100_000), struct.pack(">I", 45_455)
    assert [read(55, gAMA=linear), read(55, gAMA=usual), read(55, gAMA=linear, sRGB=b"\0")] == [128, 55, 55]
    assert [read(55, gAMA=linear, cICP=bytes([1, 13, 0, 1])), read(235, cICP=bytes([1, 13, 0, 0]))] == [
        55,
        255,
    ]


def test_long_metadata():
    history = b"XML:com.adobe.xmp\0\0" + zlib.compress(b" " * 5_000_000)
    assert read_photo(png(1, 1, 8, 2, [b"abc"], zTXt=history)).rgb.tobytes() == b"abc"


NOISY = np.random.default_rng(0).integers(0, 256, (130, 200, 3), np.uint8)
FRAMES = {"save_all": True, "append_images": [Image.fromarray(NOISY[::-1])]}
WHOLE = {
    **{
        kind: lambda kind=kind: encoded(NOISY, kind)
        for kind in ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF")
    },
    **{
        f"{kind} frames": lambda kind=kind: encoded(NOISY, kind, **FRAMES)
        for kind in ("GIF", "PNG", "WEBP", "MPO")
    },
    "progressive": lambda: encoded(NOISY, "JPEG", progressive=True),
    "tiled HEIC": lambda: encoded(NOISY, "HEIF", tile_size=64),
    "deep PNG": lambda: bytes(imagecodecs.png_encode(NOISY * np.uint16(257))),
    "tiled TIFF": lambda: tiff(NOISY, tile=(32, 32), compression="jpeg"),
    "LZW": lambda: tiff(NOISY * np.uint16(257), compression="lzw", rowsperstrip=16),
    "stack": lambda: tiff(np.moveaxis(NOISY, 2, 0), imagej=True, metadata={"axes": "CYX"}),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_a_cut_anywhere_is_refused_unless_it_costs_no_pixel(kind):
    data = WHOLE[kind]()
    whole, refused = read_photo(data).rgb, 0
    cuts = [data[:end] for end in (*np.linspace(4, len(data) - 1, 25, dtype=int), len(data) - 20)]
    padded = [cut.ljust(len(data), b"\0") for cut in cuts[3:-3]] * (
        kind in ("JPEG", "progressive", "tiled HEIC")
    )
    for cut in cuts + padded:
        try:
            assert (read_photo(cut).rgb == whole).all(), len(cut)
        except InputError:
            refused += 1
    assert refused > 10


def test_a_fault_of_ours_is_not_blamed_on_the_file(monkeypatch):
    monkeypatch.setattr(upright, "_place", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        read_photo(encoded(PIXELS))
