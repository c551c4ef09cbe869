"""Generated heaps of ellipses, whose number is known."""

import numpy as np


def heap(seed: int, radius: float, length: float, count: int = 40, overlap: float = 0.04) -> np.ndarray:
    """Ellipses `length` times as long as wide, of about the area of a disk of `radius`.

    Each slides toward the middle until it overlaps the others by `overlap` of its area.
    """
    rng, side = np.random.default_rng(seed), int(radius * (4 * np.sqrt(count) + 12))
    mask, reach = np.zeros((side, side), bool), int(1.2 * radius * np.sqrt(length)) + 2
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    for _ in range(count):
        size, turn, bearing = radius * rng.uniform(0.8, 1.2), *rng.uniform(0, 2 * np.pi, 2)
        along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
        shape = along**2 / length + across**2 * length <= size**2
        for distance in range(side // 2 - reach - 1, -1, -1):
            row, column = (side // 2 + int(distance * f(bearing)) for f in (np.sin, np.cos))
            place = mask[row - reach : row + reach + 1, column - reach : column + reach + 1]
            if np.count_nonzero(place & shape) > overlap * np.count_nonzero(shape):
                break
        place |= shape
    return mask
