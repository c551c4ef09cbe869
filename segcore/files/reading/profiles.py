"""Find which colors a file's numbers stand for, and convert them to sRGB."""

import io
import struct
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageCms

Convert = Callable[[Image.Image], Image.Image]

# Red, green and blue chromaticities (ITU-T H.273; Adobe RGB (1998) specification), all with a D65 white,
# and the parameters of an ICC parametric tone curve of type 3.
_SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
NAMED_SPACES = {
    "Display P3": ((0.680, 0.320, 0.265, 0.690, 0.150, 0.060), _SRGB_CURVE),
    "Rec. 2020": ((0.708, 0.292, 0.170, 0.797, 0.131, 0.046), _SRGB_CURVE),
    "Adobe RGB": ((0.640, 0.330, 0.210, 0.710, 0.150, 0.060), (563 / 256, 1, 0, 0, 0)),
}
_H273_PRIMARIES = {9: "Rec. 2020", 12: "Display P3"}
_D65, _D50 = np.array([0.95046, 1, 1.08906]), np.array([0.9642, 1, 0.8249])
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def icc_profile(name: str) -> bytes:
    """A minimal ICC profile of a named space, for files that name their space and embed no profile."""
    primaries, curve = NAMED_SPACES[name]
    x, y = np.reshape(primaries, (3, 2)).T
    to_xyz = np.array([x, y, 1 - x - y])
    to_xyz *= np.linalg.solve(to_xyz, _D65)
    adapted = np.linalg.solve(_BRADFORD, np.diag(_BRADFORD @ _D50 / (_BRADFORD @ _D65)) @ _BRADFORD @ to_xyz)

    def fixed(values: np.ndarray | tuple[float, ...]) -> bytes:
        return np.rint(np.array(values) * 65536).astype(">i4").tobytes()

    text = name.encode("utf-16-be").ljust(24, b"\0")
    tags = {b"desc": struct.pack(">4s4xII4sII", b"mluc", 1, 12, b"enUS", 2 * len(name), 28) + text}
    tags[b"wtpt"] = b"XYZ \0\0\0\0" + fixed(_D50)
    for channel, column in zip((b"r", b"g", b"b"), adapted.T, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(column)
        tags[channel + b"TRC"] = b"para\0\0\0\0\0\3\0\0" + fixed(curve)
    table, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for signature, body in tags.items():
        table += struct.pack(">4sII", signature, end, len(body))
        end += len(body)
    header = struct.pack(">I4xI12s12x4s28x", end, 0x04300000, b"mntrRGB XYZ ", b"acsp") + fixed(_D50)
    return header.ljust(128, b"\0") + table + b"".join(tags.values())


def declared_profile(image: Image.Image, interoperability: object) -> bytes | None:
    """The embedded profile, or one for the space that a HEIC's color tag or a camera's EXIF names."""
    if image.info.get("icc_profile"):
        return bytes(image.info["icc_profile"])
    name = _H273_PRIMARIES.get((image.info.get("nclx_profile") or {}).get("color_primaries", 0))
    if interoperability == "R03":  # the DCF standard's mark
        name = "Adobe RGB"
    return icc_profile(name) if name else None


def as_is(strip: Image.Image) -> Image.Image:
    return strip if strip.mode in ("RGB", "RGBA") else strip.convert("RGB")


def converter(mode: str, profile: bytes | None) -> tuple[Convert, list[str]]:
    """What turns strips of this mode into sRGB (any fourth band is not color), and notes for the user."""
    base = mode if mode in ("CMYK", "LAB") else "L" if mode in ("1", "L", "LA") else "RGB"
    if base == "LAB":
        source, name = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")), "CIELAB"
    elif profile is None:
        return as_is, ["This CMYK file has no color profile, so its colors are approximate."] * (
            base == "CMYK"
        )
    try:
        if base != "LAB":
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile or b""))
            name = " ".join((source.profile.profile_description or "its color profile").split())[:60]
            if base == "L" and source.profile.xcolor_space == "RGB ":
                base = "RGB"
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), base, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return as_is, ["The color profile is damaged or does not fit the pixels, so they were read as sRGB."]

    def convert(strip: Image.Image) -> Image.Image:
        return transform.apply(strip if strip.mode == base else strip.convert(base))

    if base in ("RGB", "L") and _changes_nothing(convert, base):
        return as_is, []
    return convert, [f"Converted from {name} to sRGB."]


def _changes_nothing(convert: Convert, mode: str) -> bool:
    """sRGB profiles go by many names and differ only by rounding, which must not move any pixel."""
    levels = np.arange(0, 256, 17, dtype=np.uint8)
    probe = Image.fromarray(np.stack(np.meshgrid(levels, levels, levels), -1).reshape(64, 64, 3)).convert(
        mode
    )
    return bool(np.abs(np.asarray(convert(probe), int) - np.asarray(probe.convert("RGB"))).max() <= 1)
