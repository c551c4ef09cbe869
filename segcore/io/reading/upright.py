"""Copy decoded pixels into upright arrays."""

from typing import Any

import numpy as np
from PIL import Image

from segcore.io.reading import profiles
from segcore.io.reading.depth import EightBit
from segcore.threads import in_bands, kernel, slices

STRIP_PIXELS = 1 << 17  # a strip stays in the processor's cache while it is converted and turned

# For each EXIF orientation, the view of an upright array that is laid out like the stored pixels:
# the step along rows, the step along columns, and whether the two are then swapped.
_AS_STORED = {
    2: (1, -1, False),
    3: (-1, -1, False),
    4: (-1, 1, False),
    5: (1, 1, True),
    6: (1, -1, True),
    7: (-1, -1, True),
    8: (-1, 1, True),
}


def _layout(orientation: Any) -> tuple[int, int, bool]:
    return _AS_STORED.get(orientation if isinstance(orientation, int) else 1, (1, 1, False))


def turned(stored: np.ndarray, orientation: Any) -> np.ndarray:
    """An upright view of (h, w)."""
    row_step, column_step, swapped = _layout(orientation)
    return (stored.T if swapped else stored)[::row_step, ::column_step]


def upright_arrays(
    image: Image.Image | EightBit, convert: profiles.Convert, orientation: Any
) -> tuple[np.ndarray, np.ndarray | None]:
    """RGB and alpha, made a strip at a time, so that only the decoded image and the result are ever whole."""
    row_step, column_step, swapped = _layout(orientation)
    width, height = image.size
    shape = (width, height) if swapped else (height, width)
    rgb = np.empty((*shape, 3), np.uint8)
    alpha = np.empty(shape, np.uint8) if image.has_transparency_data else None

    def as_stored(upright: np.ndarray) -> np.ndarray:
        flipped = upright[::row_step, ::column_step]
        return flipped.swapaxes(0, 1) if swapped else flipped

    # Where each stored row starts in the upright pixels, and how far apart its pixels lie there.
    down, across = (stride // 3 for stride in as_stored(rgb).strides[:2])
    origin = max(0, -down) * (height - 1) + max(0, -across) * (width - 1)

    def converted(top: int, bottom: int) -> Image.Image:
        strip = image.crop((0, top, width, bottom))
        if alpha is not None and isinstance(image, EightBit):
            as_stored(alpha)[top:bottom] = image.alpha(slice(top, bottom))
        elif alpha is not None:
            strip = strip.convert("RGBA")
            as_stored(alpha)[top:bottom] = np.asarray(strip.getchannel("A"))
        return convert(strip)

    def copy_band(band: slice) -> None:
        words = np.empty((min(max(1, STRIP_PIXELS // width), height), width), "<u4")
        window = Image.frombuffer("RGBA", words.shape[::-1], words, "raw", "RGBA", 0, 1)
        for rows in slices(band.stop - band.start, len(words)):
            top, bottom = band.start + rows.start, band.start + rows.stop
            if isinstance(image, Image.Image) and (image.mode, convert, alpha is None) == (
                "RGB",
                profiles.as_is,
                True,
            ):
                strip, offset = image, top
            else:
                strip, offset = converted(top, bottom), 0
            # Pillow keeps RGB in four bytes too. Its core paste is one copy, where `np.asarray` makes three.
            window.im.paste(strip.im, (0, -offset, width, strip.height - offset))
            _place(words[: bottom - top], rgb.reshape(-1), origin + top * down, down, across)

    in_bands(copy_band, height, width)
    return rgb, alpha


@kernel
def _place(pixels: np.ndarray, rgb: np.ndarray, origin: int, down: int, across: int) -> None:
    """Unpack (rows, w) of RGBX words into flat RGB, writing in the order of the destination."""
    rows, width = pixels.shape
    if across == 1:
        for y in range(rows):
            line, out = pixels[y], rgb[3 * (origin + y * down) :]
            for x in range(width):
                out[3 * x], out[3 * x + 1], out[3 * x + 2] = line[x], line[x] >> 8, line[x] >> 16
        return
    for first in range(0, width, 16):
        for y in range(rows):
            for x in range(first, min(first + 16, width)):
                at, word = 3 * (origin + y * down + x * across), pixels[y, x]
                rgb[np.uint64(at)], rgb[np.uint64(at + 1)] = word, word >> 8
                rgb[np.uint64(at + 2)] = word >> 16
