"""The networks' inputs besides the photo. Each is a named float32 plane of cells, with values of about 1."""

import numpy as np

from segcore.networks.paths import Steps
from segcore.spaces import log_opponent
from segcore.threads import frozen, rough_kernel

LOG_OFFSET = 20
# Light varies across an object, so lightness says less about it than hue does.
COLOR_SCALE = np.array([0.5, 1.5, 1.2], np.float32)[:, None, None]
BANDWIDTH = 0.07  # of the color densities
SAMPLES = 40  # that stand for the colors of a set of cells
TOLL, FARTHEST = 1e-4, 4  # of paths

ON_OBJECT, ON_BACKGROUND = "on the object's patches", "on the background's patches"

Planes = dict[str, np.ndarray]


def object_planes(rgb: np.ndarray, on_object: np.ndarray, on_background: np.ndarray) -> Planes:
    colors = colors_of(rgb)
    steps = Steps.between(colors, TOLL)
    return _shared_planes(colors, steps) | {
        ON_OBJECT: on_object.astype(np.float32),
        ON_BACKGROUND: on_background.astype(np.float32),
        "near the object's patches": _nearness(on_object),
        "near the background's patches": _nearness(on_background),
        "path from the object's patches": _path_from(on_object, steps),
        "path from the background's patches": _path_from(on_background, steps),
        "colored like the object's patches": _colored_like(on_object, colors),
        "colored like the background's patches": _colored_like(on_background, colors),
    }


def skin_planes(rgb: np.ndarray) -> Planes:
    colors = colors_of(rgb)
    return _shared_planes(colors, Steps.between(colors, TOLL)) | {
        "redness": 2 * colors[1],
        "yellowness": 2 * colors[2],
    }


def colors_of(rgb: np.ndarray) -> np.ndarray:
    """(3, rows, columns) lightness, redness and yellowness."""
    return np.ascontiguousarray(np.moveaxis(log_opponent(rgb, LOG_OFFSET), -1, 0)) * COLOR_SCALE


def _shared_planes(colors: np.ndarray, steps: Steps) -> Planes:
    frame = np.pad(np.zeros_like(colors[0, 2:, 2:], bool), 1, constant_values=True)
    # A wrong exposure or white balance moves the mean along, and leaves these three as they were.
    lighter, redder, yellower = 2 * (colors - colors.mean(axis=(1, 2), keepdims=True))
    return {
        "lighter than the mean": lighter,
        "redder than the mean": redder,
        "yellower than the mean": yellower,
        "path from the frame": _path_from(frame, steps),
        "colored like the frame": _colored_like(frame, colors),
    }


def _path_from(cells: np.ndarray, steps: Steps) -> np.ndarray:
    return np.log(steps.distances(cells, FARTHEST) + 0.01) / 2 + 1


def _nearness(cells: np.ndarray) -> np.ndarray:
    rows, columns = cells.shape
    even = Steps(
        *(frozen(np.ones(shape, np.float32)) for shape in ((rows - 1, columns), (columns - 1, rows)))
    )
    return 2 - np.log(even.distances(cells, rows + columns) + 4) / 2


def _colored_like(cells: np.ndarray, colors: np.ndarray) -> np.ndarray:
    """The log of a kernel density of the cells' colors, and its floor where there are no such cells."""
    points, places = colors.reshape(3, -1) / np.float32(BANDWIDTH), np.flatnonzero(cells)
    chosen = places[np.linspace(0, len(places) - 1, SAMPLES if len(places) else 0).astype(int)]
    density = np.zeros(cells.size, np.float32)
    add_kernels(frozen(points), frozen(points[:, chosen]), density)
    return np.log(density / SAMPLES + 1e-6).reshape(cells.shape) / 4 + 1.5


@rough_kernel
def add_kernels(points: np.ndarray, samples: np.ndarray, sums: np.ndarray) -> None:
    """At (3, n) points, from (3, m) samples. The tail is heavy, so a far color is still nearer to one set."""
    one = np.float32(1)
    for sample in range(samples.shape[1]):
        a, b, c = samples[0, sample], samples[1, sample], samples[2, sample]
        for i in range(points.shape[1]):
            da, db, dc = points[0, i] - a, points[1, i] - b, points[2, i] - c
            falloff = one / (one + da * da + db * db + dc * dc)
            sums[i] += falloff * falloff
