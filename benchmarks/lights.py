"""A camera's white balance gone wrong, as gains on linear light."""

import numpy as np

from segcore.spaces import from_linear, to_linear

GAIN = 1.4
LIGHTS = {
    "as taken": (1, 1, 1),
    "cool": (1 / GAIN, 1, GAIN),
    "warm": (GAIN, 1, 1 / GAIN),
    "green": (1, GAIN, 1),
    "magenta": (1, 1 / GAIN, 1),
}


def in_light(rgb: np.ndarray, gains: tuple[float, ...]) -> np.ndarray:
    levels = from_linear(to_linear(np.arange(256))[:, None] * gains).round().astype(np.uint8)
    return levels[rgb, range(3)]
