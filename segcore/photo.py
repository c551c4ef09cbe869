"""A decoded photo: upright 8-bit sRGB pixels, and which of them are visible."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from segcore import checks, inline
from segcore.checks import InputError
from segcore.colors import SLAB, ColorTable, count_colors
from segcore.threads import frozen, in_bands, in_threads, slices

MAX_PIXELS = 120_000_000


@dataclass(frozen=True, eq=False)
class Stored:
    """What a file held that its colors do not show. It matters when the picture is a mask."""

    values: np.ndarray | None = None  # (h, w): its gray values or palette indices
    is_palette: bool = False
    alpha: np.ndarray | None = None  # uint8 (h, w)


@dataclass(eq=False, repr=False)
class Photo:
    """Make one with `read_photo` or `Photo.from_array`. Its arrays are read-only.

    `rgb` is uint8 (h, w, 3) and `visible` is bool (h, w). `notes` say what reading the file changed.
    """

    rgb: np.ndarray
    visible: np.ndarray
    notes: tuple[str, ...] = ()
    stored: Stored = field(default=Stored(), init=False)
    _reduced: dict[int, Photo] = field(default_factory=dict, init=False)

    @classmethod
    def from_array(cls, pixels: np.ndarray) -> Photo:
        """Copy uint8 (h, w, 3) RGB, or (h, w, 4) RGBA in which alpha 0 hides a pixel."""
        _check_pixels(pixels, "pixels must be")
        rgb = np.empty((*pixels.shape[:2], 3), np.uint8)
        in_bands(lambda rows: np.copyto(rgb[rows], pixels[rows, :, :3]), *rgb.shape[:2])
        if pixels.shape[2] == 3:
            return adopt(rgb)
        photo = require_visible(adopt(rgb, pixels[..., 3] > 0))
        photo.stored = Stored(alpha=pixels[..., 3].copy())
        return photo

    def __repr__(self) -> str:
        return f"<Photo {self.shape[1]} x {self.shape[0]}>"

    def _repr_png_(self) -> bytes:
        return inline.png(self.thumbnail(inline.PHOTO_SIDE))

    def __getstate__(self) -> dict[str, object]:
        """Pickling would spell out an opaque photo's `visible`."""
        return vars(self) | {"visible": None if self.opaque else self.visible}

    def __setstate__(self, state: dict[str, Any]) -> None:
        adopted = adopt(state["rgb"], state["visible"])
        vars(self).update(state, rgb=adopted.rgb, visible=adopted.visible)

    @property
    def shape(self) -> tuple[int, int]:
        return self.rgb.shape[0], self.rgb.shape[1]

    @property
    def opaque(self) -> bool:
        """Whether every pixel is visible, in which case `visible` takes no memory."""
        return not any(self.visible.strides)

    @property
    def visible_pixels(self) -> int:
        return self.visible.size if self.opaque else int(np.count_nonzero(self.visible))

    @cached_property
    def table(self) -> ColorTable:
        """The visible colors and their counts, counted on first use."""
        return count_colors(self.rgb, None if self.opaque else self.visible)

    def apply(
        self, write: Callable[[np.ndarray, np.ndarray], object], dtype: type, hidden: float = 0
    ) -> np.ndarray:
        """(h, w), from `write(colors, out)` on slabs of (n, 3) pixels, and `hidden` where not visible."""
        pixels = self.rgb.reshape(-1, 3)
        result: np.ndarray = np.empty(len(pixels), dtype)

        def apply_band(band: slice) -> None:
            for part in slices(band.stop - band.start, SLAB):
                write(pixels[band][part], result[band][part])

        in_bands(apply_band, len(pixels))
        return self.hide(result.reshape(self.shape), hidden)

    def color_at(self, row: int, column: int) -> np.ndarray:
        """One visible pixel's uint8 (3,) color."""
        row = checks.integer("row", row, 0, self.shape[0] - 1)
        column = checks.integer("column", column, 0, self.shape[1] - 1)
        if not self.visible[row, column]:
            raise InputError(f"The pixel at row {row}, column {column} is transparent. Choose a visible one.")
        return self.rgb[row, column].copy()

    def colors_under(self, mask: np.ndarray) -> ColorTable:
        """The table of the visible pixels where a bool (h, w) is true."""
        mask = checks.mask("mask", mask, self.shape)
        return count_colors(self.rgb, mask if self.opaque else mask & self.visible)

    def paint(self, values: np.ndarray) -> np.ndarray:
        """Spread one value per color of `table`, (..., n), over the pixels: (..., h, w), 0 where hidden."""
        if not isinstance(values, np.ndarray) or values.shape[-1:] != (len(self.table),):
            raise InputError(
                f"values must have shape (..., {len(self.table)}), got {checks.describe(values)}."
            )
        return self.hide(self.table.paint(values, self.rgb), 0)

    def hide(self, image: np.ndarray, fill: float) -> np.ndarray:
        """Overwrite the hidden pixels of (..., h, w) in place."""
        if not self.opaque:
            np.copyto(image, image.dtype.type(fill), where=~self.visible)
        return image

    def sampled(self, side: int) -> Photo:
        """A copy at most `side` long, of true pixels: a mask of it is a sample of the full-size mask."""
        shape = fit_within(self.shape, checks.integer("side", side, 1))
        if shape == self.shape:
            return self
        return adopt(resample(self.rgb, shape), None if self.opaque else resample(self.visible, shape))

    def reduced(self, side: int) -> Photo:
        """A copy at most `side` long in which each pixel averages an area. It is kept for the next call."""
        shape = fit_within(self.shape, checks.integer("side", side, 1))
        if shape == self.shape:
            return self
        if side not in self._reduced:
            visible = None if self.opaque else resample(self.visible, shape)
            self._reduced[side] = adopt(average_down(self.rgb, shape), visible)
        return self._reduced[side]

    def thumbnail(self, side: int) -> Image.Image:
        """RGBA, at most `side` long."""
        small = self.sampled(2 * side).reduced(side)
        return Image.fromarray(np.dstack([small.rgb, small.visible * np.uint8(255)]))


type PhotoLike = Photo | np.ndarray


def as_photo(value: PhotoLike, name: str = "photo", *, copy: bool = False) -> Photo:
    """A `Photo` as it is, or one of a uint8 array.

    It borrows RGB pixels, which their owner may change later, so ask for a `copy` to keep it.
    """
    if isinstance(value, Photo):
        return value
    _check_pixels(value, f"{name} must be a Photo or")
    return Photo.from_array(value) if copy or value.shape[2] == 4 else adopt(value)


def _check_pixels(pixels: object, must_be: str) -> None:
    if (
        not isinstance(pixels, np.ndarray)
        or pixels.dtype != np.uint8
        or pixels.shape[2:] not in ((3,), (4,))
        or pixels.size == 0
    ):
        raise InputError(
            f"{must_be} a non-empty uint8 array of shape (h, w, 3) or (h, w, 4), "
            f"got {checks.describe(pixels)}."
        )
    check_size(*pixels.shape[:2])


def adopt(rgb: np.ndarray, visible: np.ndarray | None = None, notes: tuple[str, ...] = ()) -> Photo:
    """A photo that takes over fresh arrays, with no copy and no checks."""
    if visible is None or visible.all():
        return Photo(frozen(rgb), np.broadcast_to(np.True_, rgb.shape[:2]), notes)
    return Photo(frozen(rgb), frozen(visible), notes)


def require_visible(photo: Photo) -> Photo:
    if not photo.opaque and not photo.visible.any():
        raise InputError("Every pixel of this image is transparent. Choose one with something visible.")
    return photo


def check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise InputError(
            f"This image is {width:,} x {height:,} pixels, over the limit of {MAX_PIXELS // 10**6} "
            "megapixels. Save a smaller copy."
        )


def fit_within(shape: tuple[int, int], side: int) -> tuple[int, int]:
    """The (h, w) of the same aspect whose longer side is at most `side`."""
    scale = min(1.0, side / max(shape))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def under_centers(new: int, old: int) -> np.ndarray:
    """For each of `new` pixels along a side, the one of `old` that lies under its center."""
    return (2 * np.arange(new) + 1) * old // (2 * new)


def resample(image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Resize (h, w, ...) by taking the pixel under each new pixel's center."""
    if image.shape[:2] == shape:
        return image
    rows, columns = map(under_centers, shape, image.shape[:2], strict=True)
    return image.take(rows, axis=0).take(columns, axis=1)


def average_down(rgb: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Shrink uint8 (h, w, 3) by area, in strips, since Pillow copies what it is given."""
    height, width = rgb.shape[:2]
    step = height / shape[0]
    small = np.empty((*shape, 3), np.uint8)

    def shrink(rows: slice) -> None:
        top, bottom = rows.start * step, min(rows.stop * step, height)
        strip = Image.fromarray(rgb[int(top) : int(np.ceil(bottom))])
        box = (0, top - int(top), width, bottom - int(top))
        small[rows] = np.asarray(strip.resize((shape[1], rows.stop - rows.start), Image.Resampling.BOX, box))

    in_threads(shrink, slices(shape[0], max(1, int(500_000 / (width * step)))))
    return small
