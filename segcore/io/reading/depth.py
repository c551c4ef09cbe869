"""Bring samples of any type down to 8 bits, a strip at a time."""

import numpy as np
from PIL import Image

from segcore.checks import InputError
from segcore.io.reading.header import Samples
from segcore.io.reading.tags import Space
from segcore.threads import slices

# Samples that stay under a quarter of their range come from a sensor with fewer bits than the file.
LITTLE_OF_RANGE = 0.25


class EightBit:
    """Samples, as far like a Pillow image as reading needs. A `space` is applied at their full depth."""

    def __init__(self, samples: Samples, space: Space | None) -> None:
        self.samples, self.notes = samples, []
        self.size = samples.values.shape[1::-1]
        self.mode = "RGB" if space else samples.mode
        self.has_transparency_data = samples.alpha is not None
        self._range, self._convert = (0.0, float(samples.white)), None
        if samples.values.dtype == np.uint8 and not space:
            return
        least, most = self._extremes()
        if space:
            self._convert = space.converter(65535, min(max(most / samples.white, 0), 1) * 65535)
            self.notes.append(space.note)
        if samples.mode != "CMYK" and not (space and space.is_hdr):
            self._fit_range(least, most)

    def _extremes(self) -> tuple[float, float]:
        values, alpha, found = self.samples.values, self.samples.alpha, []
        for rows in slices(len(values), max(1, 2**18 // self.size[0])):
            strip = values[rows] if alpha is None else values[rows][alpha[rows] > 0]
            if strip.dtype.kind == "f" and not (finite := np.isfinite(strip)).all():
                strip, self.has_transparency_data = strip[finite.all(axis=-1)], True
            found += [float(strip.min()), float(strip.max())] if strip.size else []
        if not found:
            raise InputError("This image has no visible values: all are transparent or not numbers.")
        return min(found), max(found)

    def _fit_range(self, least: float, most: float) -> None:
        white, kind = self.samples.white, self.samples.values.dtype
        is_color = self.samples.mode == "RGB"
        # An offset would change chromaticities, so unsigned color is only multiplied.
        floor = 0.0 if is_color or (least == most and most > 0) else least
        if is_color and kind.kind == "i" and kind.itemsize <= 2 and least < -0.05 * white:
            floor, most = -white - 1, white  # signed color that uses its negative half
        elif is_color and white != 127 and 255 * LITTLE_OF_RANGE <= most <= 255:
            most = 255  # 8-bit levels in a wider type
        is_outside = floor < 0 or most > white
        if most > floor and (is_outside or (least < most and most - floor < white * LITTLE_OF_RANGE)):
            self._range = floor, most
            if self._range != (0, 255):
                self.notes.insert(0, f"Values from {floor:g} to {most:g} were stretched to fill 0 to 255.")

    def alpha(self, rows: slice) -> np.ndarray:
        """uint8, and 0 only where a pixel is wholly transparent or is not a number."""
        values, given = self.samples.values[rows], self.samples.alpha
        shares = (
            np.ones(values.shape[:2]) if given is None else np.nan_to_num(given[rows] / self.samples.white)
        )
        return np.ceil(shares.clip(0, 1) * 255 - 1e-6).astype(np.uint8) * np.isfinite(values).all(axis=2)

    def crop(self, box: tuple[int, int, int, int]) -> Image.Image:
        samples, rows = self.samples, slice(box[1], box[3])
        levels = samples.values[rows]
        if levels.dtype != np.uint8 or self._convert or samples.premultiplied or samples.mixing is not None:
            levels = self._levels(rows)
        levels = 255 - levels if samples.inverted else levels
        return Image.frombytes(self.mode, levels.shape[1::-1], levels.tobytes())

    def _levels(self, rows: slice) -> np.ndarray:
        samples, (black, white) = self.samples, self._range
        exact: type = np.float64 if samples.values.dtype.itemsize > 2 else np.float32
        shares = np.nan_to_num(
            (samples.values[rows].astype(exact) - black) / (white - black), posinf=0, neginf=0
        )
        if samples.premultiplied and samples.alpha is not None:
            shares *= samples.white / np.maximum(samples.alpha[rows, :, None], 1e-9, dtype=exact)
        shares = (shares if samples.mixing is None else shares.clip(0) @ samples.mixing).clip(0, 1)
        if self._convert:
            return self._convert(
                np.broadcast_to((shares * 65535 + 0.5).astype(np.uint16), (*shares.shape[:2], 3))
            )
        return (shares * 255 + 0.5).astype(np.uint8)
