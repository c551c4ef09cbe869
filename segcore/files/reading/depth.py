"""Bring 16-bit and floating-point samples down to 8 bits, and apply a transparent color key."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageChops
from PIL.ExifTags import Base as Tag

from segcore.checks import InputError
from segcore.threads import slices

# Samples that stay under a quarter of their range come from a sensor with fewer bits than the file.
LITTLE_OF_RANGE = 0.25
_OTHER_BYTE = {";16B": ";16L", ";16L": ";16B", ";16N": ";16B" if np.little_endian else ";16L"}


def raw_mode(image: Image.Image) -> str:
    """How the file packs its samples. Only known before the image is loaded."""
    tiles = getattr(image, "tile", None)
    arguments = tiles[0].args if tiles else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def is_deep_color(packing: str) -> bool:
    return packing.startswith(("RGB;16", "RGBA;16", "RGBX;16", "LA;16")) and packing[-4:] in _OTHER_BYTE


def to_eight_bits(
    image: Image.Image, packing: str, reopen: Callable[[], Any]
) -> tuple[Image.Image, list[str]]:
    """A loaded image with at most 8 bits a sample, and notes on what that took."""
    key = image.info.get("transparency")
    if packing in ("L;2", "L;4") and key is not None:
        # Pillow scales such levels to 0-255, but not the key.
        top = 2 ** int(packing[-1]) - 1
        image.info["transparency"] = (key & top) * 255 // top
    if image.mode == "F" or image.mode.startswith("I"):
        return _deep_gray(image, key)
    # Of 16-bit color Pillow keeps the high bytes, which is right unless the low ones matter.
    if is_deep_color(packing):
        brightest = np.array(image.getextrema())[:3].max()
        if key is not None or brightest < 256 * LITTLE_OF_RANGE:
            return _deep_color(image, _low_bytes(reopen(), packing), key)
    return image, []


def _deep_gray(image: Image.Image, key: int | None) -> tuple[Image.Image, list[str]]:
    def read(rows: slice) -> np.ndarray:
        return np.asarray(image.crop((0, rows.start, image.width, rows.stop)))[..., None]

    full_scale = 1.0 if image.mode == "F" else 65535
    gray, notes = _rescale(read, image.size, full_scale, key, keep_black=False)
    if getattr(image, "tag_v2", {}).get(Tag.PhotometricInterpretation) == 0:
        # Zero is white here, which Pillow undoes only up to 8 bits.
        gray = Image.merge(gray.mode, [ImageChops.invert(gray.getchannel(0)), *gray.split()[1:]])
    return gray, notes


def _deep_color(high: Image.Image, low: Image.Image, key: Any) -> tuple[Image.Image, list[str]]:
    def read(rows: slice) -> np.ndarray:
        box = (0, rows.start, high.width, rows.stop)
        return (np.asarray(high.crop(box), np.uint16) << 8 | np.asarray(low.crop(box)))[..., :3]

    color, notes = _rescale(read, high.size, 65535, key, keep_black=True)
    if high.mode == "RGBA":
        color.putalpha(high.getchannel("A"))
    return color, notes


def _low_bytes(image: Any, packing: str) -> Image.Image:
    """Decode again with the byte order swapped, so that Pillow keeps the other half of each sample."""
    gray_alpha = packing.startswith("LA")
    swapped = "RGBA" if gray_alpha else packing[:-4] + _OTHER_BYTE[packing[-4:]]
    image.tile = [
        tile._replace(args=(swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped)
        for tile in image.tile
    ]
    return image.getchannel("G").convert("RGBA") if gray_alpha else image


def _rescale(
    read: Callable[[slice], np.ndarray], size: tuple[int, int], full_scale: float, key: Any, keep_black: bool
) -> tuple[Image.Image, list[str]]:
    """Map strips of (rows, w, channels) to 0-255. The key color and non-finite samples turn transparent."""
    strips = slices(size[1], max(1, 2**18 // size[0]))

    def shown(samples: np.ndarray) -> np.ndarray:
        return np.isfinite(samples).all(axis=2) if key is None else (samples != key).any(axis=2)

    ranges = [(s.min(), s.max()) for rows in strips if (s := (strip := read(rows))[shown(strip)]).size]
    if not ranges:
        raise InputError("This image has no visible values: all are transparent or not numbers.")
    least, most = float(np.min(ranges)), float(np.max(ranges))
    # An offset would change chromaticities, so color is only ever multiplied.
    floor = 0.0 if keep_black or (least == most and most > 0) else least
    out_of_range = least < 0 or most > full_scale
    stretch = most > floor and (
        out_of_range or (least < most and most - floor < full_scale * LITTLE_OF_RANGE)
    )
    black, white = (floor, most) if stretch else (0.0, full_scale)

    levels = np.empty((size[1], size[0], read(strips[0]).shape[2] + 1), np.uint8)
    for rows in strips:
        samples = read(rows)
        scaled = (np.nan_to_num(samples).astype(np.float64) - black) * (255 / (white - black))
        levels[rows, :, :-1] = np.rint(scaled.clip(0, 255))
        levels[rows, :, -1] = shown(samples) * np.uint8(255)
    note = f"Values from {black:g} to {white:g} were stretched to fill 0 to 255."
    image = Image.fromarray(levels)
    return image if not levels[..., -1].all() else image.convert(image.mode[:-1]), [note] * stretch
