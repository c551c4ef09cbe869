"""sRGB, CIELAB, and the spaces that k-means can cluster in."""

import numpy as np

from segcore.colors import ColorTable, count_colors

# IEC 61966-2-1: linear sRGB to XYZ. Each row is divided by the D65 white, so that white is (1, 1, 1).
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_TO_XYZ /= _TO_XYZ.sum(axis=1, keepdims=True)
_KNEE = 6 / 29  # CIE 15: below this, CIELAB's cube root becomes a line

SPACES = ("rgb", "lab")
# Lightness counts a quarter as much as color, and all three axes fit in a byte.
_LAB_SCALE = np.array([0.25, 1.0, 1.0])
_LAB_OFFSET = np.array([0.0, 128.0, 128.0])
_OPPONENT_AXES = np.array([[0.34, 1, 0.25], [0.34, -1, 0.25], [0.34, 0, -0.5]], np.float32)


def to_linear(rgb: np.ndarray) -> np.ndarray:
    """sRGB levels, 0 to 255, to light, 0 to 1."""
    level = rgb / 255
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


def from_linear(light: np.ndarray) -> np.ndarray:
    """Light to sRGB levels, clipped to 0 to 255."""
    light = light.clip(0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


_LIGHT = to_linear(np.arange(256))


def rgb_to_lab(rgb: np.ndarray) -> np.ndarray:
    """sRGB (..., 3), 0 to 255, to CIELAB under D65."""
    xyz = (_LIGHT[rgb] if rgb.dtype == np.uint8 else to_linear(rgb)) @ _TO_XYZ.T
    x, y, z = np.moveaxis(np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def lab_to_rgb(lab: np.ndarray) -> np.ndarray:
    y = (lab[..., 0] + 16) / 116
    root = np.stack([y + lab[..., 1] / 500, y, y - lab[..., 2] / 200], axis=-1)
    xyz = np.where(root > _KNEE, root**3, 3 * _KNEE**2 * (root - 4 / 29))
    return from_linear(xyz @ np.linalg.inv(_TO_XYZ).T)


def into_space(colors: np.ndarray, space: str) -> np.ndarray:
    """sRGB (..., 3) as points of a clustering space. Those of "lab" are rounded to uint8."""
    if space == "rgb":
        return colors
    return np.rint(rgb_to_lab(colors) * _LAB_SCALE + _LAB_OFFSET).astype(np.uint8)


def table_in_space(table: ColorTable, space: str) -> ColorTable:
    if space == "rgb":
        return table
    return count_colors(table.map(lambda colors: into_space(colors, space).T).T, table.counts)


def out_of_space(points: np.ndarray, space: str) -> np.ndarray:
    """Points (..., 3) of a clustering space as float sRGB."""
    return points if space == "rgb" else lab_to_rgb((points - _LAB_OFFSET) / _LAB_SCALE)


def log_opponent(rgb: np.ndarray, offset: float) -> np.ndarray:
    """sRGB (..., 3) as float32 lightness, redness and yellowness, in which a change of light is a shift.

    `offset` levels are added before the logarithm, which near black would only magnify noise.
    """
    return np.log(rgb.astype(np.float32) + np.float32(offset)) @ _OPPONENT_AXES
