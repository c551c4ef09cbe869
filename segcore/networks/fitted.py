"""A network with its fitted weights, run in NumPy. `python -m fitting` writes the files in `weights/`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segcore.networks import network
from segcore.networks.planes import ON_BACKGROUND, ON_OBJECT, Planes
from segcore.threads import frozen, rough_kernel, slices

WEIGHTS = Path(__file__).parent / "weights"
FLOATS_AT_ONCE = 300_000  # of the maps between two steps, so that they stay in the processor's cache
WORKING_BYTES = 2**24


def inputs(rgb: np.ndarray, planes: Planes) -> list[np.ndarray]:
    """What `network.log_odds` takes, for one photo."""
    mean, spread = (
        np.tile(np.array(each, np.float32), rgb.shape[1])
        for each in (network.IMAGENET_MEAN, network.IMAGENET_SPREAD)
    )
    standard = ((rgb.reshape(len(rgb), -1) - mean) / spread).reshape(rgb.shape)
    maps = [standard[None], _fold(planes)[None]]
    if ON_OBJECT in planes:
        sides = (network.shrink(planes[name][None, ..., None], 16) for name in (ON_OBJECT, ON_BACKGROUND))
        maps.append(np.concatenate(list(sides), axis=-1))
    return maps


class Network:
    """A layer's weights are one matrix: a row for each input, and a last row of biases."""

    xp: Any = np

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = {name: frozen(matrix, np.float32) for name, matrix in weights.items()}

    def log_odds(self, rgb: np.ndarray, planes: Planes) -> np.ndarray:
        """float32 (rows, columns), that each cell belongs to the mask."""
        return network.log_odds(self, *inputs(rgb, planes))[-1][0, ..., 0]

    def mix(self, name: str, x: np.ndarray, channels: int, ceiling: float | None = None) -> np.ndarray:
        mixed = x.reshape(-1, x.shape[-1]) @ self._weights[name][:-1]
        return self._finish(name, mixed.reshape(*x.shape[:3], channels), ceiling)

    def convolve(
        self, name: str, x: np.ndarray, channels: int, stride: int = 1, ceiling: float | None = None
    ) -> np.ndarray:
        matrix, padded = self._weights[name][:-1], np.zeros(np.add(x.shape[1:], (2, 2, 0)), np.float32)
        padded[1:-1, 1:-1] = x[0]
        windows = sliding_window_view(padded, (3, 3, x.shape[-1]))[::stride, ::stride]
        rows, columns = windows.shape[:2]
        out = np.empty((1, rows, columns, channels), np.float32)
        for band in slices(rows, max(1, FLOATS_AT_ONCE // (columns * len(matrix)))):
            np.matmul(windows[band].reshape(-1, len(matrix)), matrix, out=out[0, band].reshape(-1, channels))
        return self._finish(name, out, ceiling)

    def filter(self, name: str, x: np.ndarray, stride: int, channels: int | None = None) -> np.ndarray:
        weights = self._weights[f"{name}.filter"]
        out = np.empty((x.shape[1] // stride, x.shape[2] // stride, weights.shape[1]), np.float32)
        for band in slices(len(out), max(1, 2 * FLOATS_AT_ONCE // (out[0].size * stride**2))):
            first = max(0, band.start * stride - 1)
            part = x[:, first : band.stop * stride + 1]
            part = self.mix(f"{name}.expand", part, channels, network.CEILING) if channels else part
            _filter(frozen(part[0]), weights, stride, band.start * stride - first, out[band])
        return out.clip(0, network.CEILING, out=out)[None]

    def rectify(self, x: np.ndarray) -> np.ndarray:
        return np.maximum(x, 0)

    def enlarge(self, x: np.ndarray) -> np.ndarray:
        for axis in (2, 1):
            x = x.swapaxes(0, axis)
            near, far = 0.75 * x, 0.25 * np.concatenate([x[:1], x, x[-1:]])
            pairs = np.stack(
                [(near + far[:-2]).swapaxes(0, axis), (near + far[2:]).swapaxes(0, axis)], axis + 1
            )
            x = pairs.reshape(*pairs.shape[:axis], -1, *pairs.shape[axis + 2 :])
        return x

    def _finish(self, name: str, sums: np.ndarray, ceiling: float | None) -> np.ndarray:
        lines = sums.reshape(sums.shape[1], -1)  # NumPy is slow along a short last axis
        lines += np.tile(self._weights[name][-1], sums.shape[2])
        return sums if ceiling is None else sums.clip(0, ceiling, out=sums)


@cache
def fitted(task: str) -> Network:
    # Once a block this large has been freed, glibc keeps that much for reuse (see mallopt(3)). Otherwise
    # every call gets its maps as fresh pages from the system, which takes a third of its time.
    np.empty(WORKING_BYTES, np.uint8)
    with np.load(WEIGHTS / f"{task}.npz") as weights:
        return Network(weights)


def _fold(planes: Planes) -> np.ndarray:
    """Each 2 x 2 block of cells as one place, with four channels for each plane."""
    rows, columns = (side // 2 for side in next(iter(planes.values())).shape)
    blocks = [plane.reshape(rows, 2, columns, 2).transpose(1, 3, 0, 2) for plane in planes.values()]
    return np.moveaxis(np.array(blocks).reshape(-1, rows, columns), 0, -1)


@rough_kernel
def _filter(x: np.ndarray, weights: np.ndarray, stride: int, top: int, out: np.ndarray) -> None:
    """The first row of `out` is centered on row `top` of `x`, beyond which lie zeros."""
    height, width, channels = x.shape
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            for channel in range(channels):
                out[row, column, channel] = weights[9, channel]
            for tap in range(9):
                y, left = top + row * stride + tap // 3 - 1, column * stride + tap % 3 - 1
                if 0 <= y < height and 0 <= left < width:
                    for channel in range(channels):
                        out[row, column, channel] += weights[tap, channel] * x[y, left, channel]
