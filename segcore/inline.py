"""The pictures that a notebook shows of a photo, a fit or clusters."""

import io
from collections.abc import Callable, Mapping

import numpy as np
import scipy
from PIL import Image, ImageDraw, ImageFont

PHOTO_SIDE, PANEL_SIDE, PLANE_SIDE = 480, 240, 360
GAP, CAPTION, MARGIN = 8, 22, 36
NARROWEST = 160  # leaves room for the captions


def png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def panels_png(panels: Mapping[str, Image.Image], footer: str) -> bytes:
    """Pictures of one size in rows, each under its caption."""
    size = next(iter(panels.values())).size
    width, height = (max(1, side * PANEL_SIDE // max(size)) for side in size)
    across, down = max(width, NARROWEST) + GAP, height + CAPTION + GAP
    columns = 2 if len(panels) == 4 else 3
    rows = -(-len(panels) // columns)
    sheet, draw = _sheet(columns * across + GAP, rows * down + CAPTION + GAP)
    for place, (caption, picture) in enumerate(panels.items()):
        left, top = GAP + place % columns * across, GAP + CAPTION + place // columns * down
        draw.text((left, top - CAPTION + 2), caption, "black")
        draw.rectangle((left - 1, top - 1, left + width, top + height), outline="gray")
        picture = picture.convert("RGBA").resize((width, height), Image.Resampling.NEAREST)
        sheet.paste(picture, (left, top), picture)
    draw.text((GAP, sheet.height - CAPTION), footer, "black")
    return png(sheet)


def rg_plane(side: int) -> tuple[np.ndarray, np.ndarray]:
    """The brightest color (side, side, 3) of each r across and g upward, and where there is one."""
    g, r = (np.indices((side, side)) + 0.5) / side
    shares = np.stack([r, g, 1 - r - g], axis=-1)[::-1]
    colors = np.rint(255 * shares.clip(0) / shares.max(axis=-1, keepdims=True)).astype(np.uint8)
    return colors, shares[..., 2] > -0.5 / side


def rg_plane_png(value_of: Callable[[np.ndarray], np.ndarray], caption: str) -> bytes:
    """The rg triangle in its true colors: outlined and bright where (n, 3) colors have a value over 0."""
    colors, is_color = rg_plane(PLANE_SIDE)
    values = value_of(colors.reshape(-1, 3)).reshape(is_color.shape)
    is_lit = (values > 0) & is_color
    light = np.where(is_lit, 0.65 + 0.35 * values / max(values.max(), 1), 0.45)
    plane = np.where(is_color[..., None], colors * light[..., None], 255).astype(np.uint8)
    is_rim = scipy.ndimage.maximum_filter(is_lit, 3) & ~is_lit
    plane[is_rim] = 255 * is_color[is_rim, None]  # white on the triangle, and black beside it

    sheet, draw = _sheet(PLANE_SIDE + 2 * MARGIN, PLANE_SIDE + 2 * MARGIN)
    sheet.paste(Image.fromarray(plane), (MARGIN, MARGIN))
    draw.text((MARGIN, GAP), caption, "black")
    bottom = MARGIN + PLANE_SIDE
    for tick in np.arange(6) / 5:
        draw.text((MARGIN + tick * PLANE_SIDE, bottom + 4), f"{tick:g}", "black", anchor="mt")
        draw.text((MARGIN - 4, bottom - tick * PLANE_SIDE), f"{tick:g}", "black", anchor="rm")
    draw.text((MARGIN + PLANE_SIDE / 2, bottom + 18), "r", "black", anchor="mt")
    draw.text((GAP, MARGIN + PLANE_SIDE / 2), "g", "black", anchor="lm")
    return png(sheet)


def _sheet(width: int, height: int) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    draw = ImageDraw.Draw(sheet := Image.new("RGB", (width, height), "white"))
    draw.font = ImageFont.load_default(14)
    return sheet, draw
