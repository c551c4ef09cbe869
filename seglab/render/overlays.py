"""A measurement's classes and outlines, to lay over the photo."""

import numpy as np
import scipy
from PIL import Image, ImageColor, ImageDraw, ImageFont

from segcore.measuring.measurement import CLASS_COLORS, LEFT_OUT, Measurement
from segcore.photo import under_centers
from seglab.render import pictures

MOST_NUMBERED = 120
TINT = 80  # of 255
RULER_COLOR = "#00e5ff"
Point = tuple[float, float]

_TINTS = np.array(
    [(*ImageColor.getrgb(color), TINT) for color in CLASS_COLORS] + [(8, 14, 34, 170)], np.uint8
)
_TINTS[0] = 0


def overlay(
    result: Measurement | None,
    part: tuple[slice, slice],
    side: int,
    *,
    tinted: bool,
    line: tuple[Point, Point] | None = None,
) -> Image.Image:
    """RGBA, `side` long, of a part of the photo. Objects are outlined if there are any, and else classes."""
    corner, extent = np.array([[span.start, span.stop - span.start] for span in part]).T
    shape = np.maximum(1, np.round(extent * side / extent.max())).astype(int)
    rgba = np.zeros((*shape, 4), np.uint8)
    if result:
        grid = [start + under_centers(n, size) for start, size, n in zip(corner, extent, shape, strict=True)]
        classes = result.labels.at(*grid)
        shapes = result.numbers.at(*grid) if result.numbers else classes * (classes != LEFT_OUT)
        around = np.pad(shapes, 1, "edge")
        sides = around[2:, 1:-1], around[:-2, 1:-1], around[1:-1, 2:], around[1:-1, :-2]
        is_rim = np.any([shapes != other for other in sides], axis=0)  # one pixel on either side
        rgba = _TINTS[classes if tinted else classes * (classes == LEFT_OUT)]
        owners = scipy.ndimage.maximum_filter(classes % LEFT_OUT, 3)
        rgba[is_rim, :3], rgba[is_rim, 3] = _TINTS[owners[is_rim], :3], 255
    image = Image.fromarray(rgba)
    draw = ImageDraw.Draw(image)

    def placed(rows_and_columns: object) -> list[Point]:
        return [(x, y) for y, x in ((np.array(rows_and_columns) - corner) * shape / extent).tolist()]

    if result and result.objects and not tinted:
        places = enumerate(placed(result.objects.centroids + 0.5), 1)
        seen = [(n, at) for n, at in places if 0 <= at[0] < image.width and 0 <= at[1] < image.height]
        font = ImageFont.load_default(15)
        for number, at in seen * (len(seen) <= MOST_NUMBERED):
            draw.text(at, str(number), "white", font, anchor="mm", stroke_width=2, stroke_fill="black")
    for color, width in (("black", 4), (RULER_COLOR, 2)) if line else ():
        draw.line(placed(np.array(line)[:, ::-1]), color, width)
    return image


def thumbnail(picture: np.ndarray, result: Measurement) -> bytes:
    """A small (h, w, 3) copy of the photo, under its classes."""
    height, width = result.labels.shape
    tints = overlay(
        Measurement(result.labels, None), np.s_[0:height, 0:width], max(picture.shape), tinted=True
    )
    photo = Image.fromarray(picture).resize(tints.size)
    photo.paste(tints, mask=tints)
    return pictures.jpeg(np.asarray(photo))
