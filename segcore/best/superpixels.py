"""A photo as about 1,800 small regions of even color, and which of them touch.

Three sizes of thing appear in this package. A *pixel* belongs to the full-size photo, a *cell* is a pixel
of its reduced copy, and a *region* is a superpixel of about 36 cells.
"""

import math
from dataclasses import dataclass

import numpy as np

from segcore.best.colors import LIGHTNESS_WEIGHT, discount_shading
from segcore.photo import Photo
from segcore.threads import frozen, rough_kernel

CELLS = 256 * 256
LONGEST_SIDE = 4096
SPACING = 6  # cells between neighboring regions
COMPACTNESS = 0.1  # the color difference that counts as much as one spacing
ROUNDS = 3


@dataclass(frozen=True)
class Superpixels:
    """n regions, and the m pairs of them that touch. Areas and lengths are in units of `SPACING`."""

    labels: np.ndarray  # (rows, columns): each cell's region, or n where it is hidden
    area: np.ndarray  # (n,)
    rgb: np.ndarray  # (n, 3)
    color: np.ndarray  # (n, 3), with shading discounted
    roughness: np.ndarray  # (n,): the mean step in log intensity from one cell to the next
    frame: np.ndarray  # (n,): the length of the photo's frame that a region holds
    rim: np.ndarray  # (n,): the same for the outline of what is visible
    first: np.ndarray  # (m,)
    second: np.ndarray  # (m,)
    contact: np.ndarray  # (m,): the length of the shared boundary
    sharpness: np.ndarray  # (m,): the mean color step from cell to cell across that boundary

    def __len__(self) -> int:
        return len(self.area)

    def paint(self, chosen: np.ndarray) -> np.ndarray:
        """Spread bool (n,) over the cells."""
        return np.append(chosen, False)[self.labels]

    def blur(self, values: np.ndarray, times: int = 1) -> np.ndarray:
        """Average each region's value (n,) with its neighbors', weighted by their contact."""
        ends = np.concatenate([self.first, self.second])
        others = np.concatenate([self.second, self.first])
        contact = np.tile(self.contact, 2)
        weight = 1 + np.bincount(ends, contact, len(self))
        for _ in range(times):
            values = (values + np.bincount(ends, contact * values[others], len(self))) / weight
        return values

    def color_distances(self, region: int) -> np.ndarray:
        """How far (n,) each region's color is from one region's, with lightness at half weight."""
        return np.linalg.norm((self.color - self.color[region]) * [0.5, 1, 1], axis=1)

    def mean_of(self, values: np.ndarray) -> np.ndarray:
        """Each region's mean (n,) of one value per cell."""
        return np.bincount(self.labels.ravel(), values.ravel())[: len(self)] / (self.area * SPACING**2)

    def share_of(self, cells: np.ndarray) -> np.ndarray:
        """The area (n,) that a bool (rows, columns) covers in each region."""
        return np.bincount(self.labels[cells], minlength=len(self) + 1)[:-1] / SPACING**2


def reduce_to_cells(photo: Photo, cells: int = CELLS) -> Photo:
    height, width = photo.shape
    side = max(height, width) * math.sqrt(cells / (height * width))
    return photo.reduced(min(round(side), LONGEST_SIDE))


def find_superpixels(rgb: np.ndarray, visible: np.ndarray, kinds: np.ndarray | None = None) -> Superpixels:
    """Group cells (rows, columns, 3). Cells of different `kinds`, 0 to 2, never share a region."""
    colors = discount_shading(rgb)
    labels = _superpixels(frozen(np.moveaxis(colors, -1, 0)), frozen(visible), SPACING, COMPACTNESS)
    if kinds is not None:
        labels = 3 * labels + kinds
    sizes = np.bincount(labels[visible], minlength=labels.max() + 1)
    count = np.count_nonzero(sizes)
    labels = np.where(visible, np.cumsum(sizes > 0)[labels] - 1, count)
    sizes = sizes[sizes > 0]

    def total(where: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(where.ravel(), None if values is None else values.ravel(), count + 1)[:count]

    mean_rgb = np.stack([total(labels, rgb[..., channel]) / sizes for channel in range(3)], axis=1)
    pairs, steps, roughness = _compare_neighbors(frozen(labels, np.int64), frozen(colors), count)
    pairs, pair_of_step, contact = np.unique(pairs, return_inverse=True, return_counts=True)
    around = np.pad(visible, 1)
    surrounded = around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    return Superpixels(
        labels=labels,
        area=sizes / SPACING**2,
        rgb=mean_rgb,
        color=discount_shading(mean_rgb).astype(float),
        roughness=roughness / LIGHTNESS_WEIGHT,
        frame=total(np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])) / SPACING,
        rim=total(labels[visible & ~surrounded]) / SPACING,
        first=pairs // count,
        second=pairs % count,
        contact=contact / SPACING,
        sharpness=np.bincount(pair_of_step, steps) / contact,
    )


@rough_kernel
def _superpixels(planes: np.ndarray, visible: np.ndarray, spacing: int, compactness: float) -> np.ndarray:
    """SLIC (Achanta et al., 2012): k-means on color and position, each center searching only nearby.

    A region may come in pieces, which lets it follow a thin stripe or a speckle.
    """
    rows, columns = visible.shape
    across = (columns + spacing - 1) // spacing
    count = across * ((rows + spacing - 1) // spacing)
    pull = np.float32((compactness / spacing) ** 2)
    labels = np.empty((rows, columns), np.int32)
    nearest = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            labels[y, x] = y // spacing * across + x // spacing
    for _ in range(ROUNDS):
        sums = np.zeros((count, 6), np.float32)
        for y in range(rows):
            for x in range(columns):
                nearest[y, x] = 1e30
                if visible[y, x]:
                    label = labels[y, x]
                    for axis in range(3):
                        sums[label, axis] += planes[axis, y, x]
                    sums[label, 3] += y
                    sums[label, 4] += x
                    sums[label, 5] += 1
        for label in range(count):
            size = sums[label, 5]
            if size == 0:
                continue
            light, red, yellow = sums[label, 0] / size, sums[label, 1] / size, sums[label, 2] / size
            row, column = sums[label, 3] / size, sums[label, 4] / size
            for y in range(max(0, int(row) - spacing), min(rows, int(row) + spacing + 2)):
                for x in range(max(0, int(column) - spacing), min(columns, int(column) + spacing + 2)):
                    dy, dx = np.float32(y) - row, np.float32(x) - column
                    dl, dr, db = planes[0, y, x] - light, planes[1, y, x] - red, planes[2, y, x] - yellow
                    distance = dl * dl + dr * dr + db * db + pull * (dy * dy + dx * dx)
                    if distance < nearest[y, x]:
                        nearest[y, x] = distance
                        labels[y, x] = label
    return labels


@rough_kernel
def _compare_neighbors(
    labels: np.ndarray, colors: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For adjacent cells in two regions, the pair's code and the color step. Also each region's roughness."""
    rows, columns = labels.shape
    pairs = np.empty(2 * labels.size, np.int64)
    steps = np.empty(2 * labels.size, np.float64)
    roughness, inner_steps = np.zeros(count, np.float64), np.zeros(count, np.float64)
    found = 0
    for down in range(2):
        right = 1 - down
        for y in range(rows - down):
            for x in range(columns - right):
                here, there = labels[y, x], labels[y + down, x + right]
                if here == count or there == count:
                    continue
                if here == there:
                    roughness[here] += abs(colors[y, x, 0] - colors[y + down, x + right, 0])
                    inner_steps[here] += 1
                    continue
                step = 0.0
                for axis in range(3):
                    step += (colors[y, x, axis] - colors[y + down, x + right, axis]) ** 2
                pairs[found] = min(here, there) * count + max(here, there)
                steps[found] = math.sqrt(step)
                found += 1
    for label in range(count):
        roughness[label] /= max(inner_steps[label], 1.0)
    return pairs[:found], steps[:found], roughness
