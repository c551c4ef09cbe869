"""A measurement's outlines, to lay over the photo. They lie outside what they go around."""

import io

import numpy as np
import scipy
from PIL import Image, ImageColor, ImageDraw, ImageFont

from segcore.classes.labelling import LEFT_OUT
from segcore.measuring.measurement import CLASS_COLORS, Measurement
from segcore.measuring.settings import Point
from segcore.overlay import veil
from segcore.photo import Photo, under_centers

NUMBERED_WIDTH, MOST_NUMBERED = 24, 150  # in the picture's pixels: a number would bury a narrower object
RULER_COLOR, UNCOUNTED_COLOR = "#00e5ff", "#ff7a1a"

_COLORS = np.array([(*ImageColor.getrgb(color), 255) for color in CLASS_COLORS], np.uint8)


def overlay(
    result: Measurement | None,
    part: tuple[slice, slice],
    side: int,
    *,
    of_objects: bool,
    line: tuple[Point, Point] | None = None,
) -> Image.Image:
    """RGBA, `side` long, of a part of the photo: the outlines of the classes, or of the objects."""
    corner, extent = np.array([[span.start, span.stop - span.start] for span in part]).T
    shape = np.maximum(1, np.round(extent * side / extent.max())).astype(int)
    rgba = np.zeros((*shape, 4), np.uint8)
    if result:
        grid = [start + under_centers(n, size) for start, size, n in zip(corner, extent, shape, strict=True)]
        classes = result.labels.at(*grid)
        np.copyto(rgba, veil(rgba.shape), where=classes[..., None] == LEFT_OUT)
        classes = shapes = classes % LEFT_OUT
        numbers = result.numbers.at(*grid) if of_objects and result.numbers else None
        if numbers is not None and result.objects:  # other classes, such as a card, keep their outlines
            is_other = result.objects.class_areas.sum(axis=0) == 0
            shapes = np.where(
                numbers > 0, numbers * LEFT_OUT + classes, classes * (is_other[classes] & (numbers == 0))
            )
        is_rim = _widened(shapes) > shapes
        rgba[is_rim] = _COLORS[_widened(classes * (shapes > 0))[is_rim]]
        if numbers is not None:
            rgba[_widened(numbers < 0) & (numbers >= 0)] = (*ImageColor.getrgb(UNCOUNTED_COLOR), 255)
    image = Image.fromarray(rgba)
    draw = ImageDraw.Draw(image)

    def placed(rows_and_columns: object) -> list[Point]:
        return [(x, y) for y, x in ((np.array(rows_and_columns) - corner) * shape / extent).tolist()]

    if of_objects and result and (objects := result.objects):
        has_room = objects.widths * side / extent.max() >= NUMBERED_WIDTH
        places = [(n, at) for n, at in enumerate(placed(objects.centroids + 0.5), 1) if has_room[n - 1]]
        seen = [(n, at) for n, at in places if 0 <= at[0] < image.width and 0 <= at[1] < image.height]
        font = ImageFont.load_default(14)
        for number, at in seen if len(seen) <= MOST_NUMBERED else ():
            draw.text(at, str(number), "white", font, anchor="mm", stroke_width=1, stroke_fill="black")
    for color, width in (("black", 4), (RULER_COLOR, 2)) if line else ():
        draw.line(placed(np.array(line)[:, ::-1]), color, width)
    return image


def _widened(image: np.ndarray) -> np.ndarray:
    return scipy.ndimage.maximum_filter(image, 3)


def overlay_jpeg(photo: Photo, result: Measurement, side: int, *, of_objects: bool) -> bytes:
    """The photo at most `side` long, under its outlines."""
    small = Image.fromarray(photo.sampled(2 * side).reduced(side).rgb)
    whole = np.s_[0 : result.labels.shape[0], 0 : result.labels.shape[1]]
    outlines = overlay(result, whole, max(small.size), of_objects=of_objects).resize(small.size)
    small.paste(outlines, mask=outlines)
    small.save(file := io.BytesIO(), "JPEG", quality=85, subsampling=0)
    return file.getvalue()
