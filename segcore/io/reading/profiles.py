"""Convert 8-bit pixels to sRGB, from an ICC profile or a tagged space."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageCms

from segcore.io.reading.tags import Space

Convert = Callable[[Image.Image], Image.Image]


def as_is(strip: Image.Image) -> Image.Image:
    return strip if strip.mode in ("RGB", "RGBA") else strip.convert("RGB")


def converter(image: Any, profile: bytes | Space | None) -> tuple[Convert, list[str]]:
    """What turns strips of an image into sRGB (any fourth band is not color), and notes for the user."""
    mode = image.mode
    if isinstance(profile, Space):
        brightest = np.max(image.getextrema()[:3]) if profile.is_hdr and mode in ("RGB", "RGBA") else 255
        to_srgb = profile.converter(255, brightest)
        return lambda strip: Image.fromarray(to_srgb(np.asarray(strip.convert("RGB")))), [profile.note]
    base = mode if mode in ("CMYK", "LAB") else "L" if mode in ("1", "L", "LA") else "RGB"
    if base == "LAB":
        source, name = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")), "CIELAB"
    elif profile is None:
        return as_is, (
            ["This CMYK file has no color profile, so its colors are approximate."] if base == "CMYK" else []
        )
    try:
        if base != "LAB":
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile or b""))
            name = " ".join((source.profile.profile_description or "its color profile").split())[:60]
            if base == "L" and source.profile.xcolor_space == "RGB ":
                base = "RGB"
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), base, "RGB")
    except OSError, ImageCms.PyCMSError:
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
