"""From a mask of cells to a mask of pixels, whose edges follow the full-size photo.

This is the fast guided filter (He and Sun, 2015). Around each point a linear function of RGB is fitted to
the coarse mask, and the pixels near the coarse edge are judged by that function.
"""

import numpy as np
import scipy

from segcore.photo import Photo
from segcore.threads import frozen, in_bands, rough_kernel

BLOCK = 4  # cells that share one fit, each way
FIT_SIGMA = 1.3  # in blocks
NOISE = 3.0  # levels: smaller color differences are not trusted
BLUR_SIGMA = 1.2  # in cells
SETTLED = 0.01  # where the blurred mask is this near to 0 or 1, the coarse mask stands
WELL_EXPLAINED = 0.5  # the share of the mask's variance that a fit must explain to be trusted
MOST_TRUST = 0.85
LEVEL = 0.4  # under a half, since an object's rim turns away from the light


def follow_edges(photo: Photo, cells: Photo, odds: np.ndarray) -> np.ndarray:
    """From the log odds of the cells, a bool (h, w)."""
    coarse = odds > 0
    blurred = scipy.ndimage.gaussian_filter(coarse.astype(np.float32), BLUR_SIGMA)
    if not cells.opaque:
        # Hidden cells are no evidence of background.
        seen = scipy.ndimage.gaussian_filter(cells.visible.astype(np.float32), BLUR_SIGMA)
        blurred /= np.maximum(seen, 1e-6)
    fits = frozen(_fit_locally(cells, coarse), np.float32)
    rgb, blurred, mask = frozen(photo.rgb), frozen(blurred), np.empty(photo.shape, bool)
    in_bands(lambda rows: _judge_pixels(rgb, blurred, fits, rows.start, rows.stop, mask), *photo.shape)
    return mask


def _fit_locally(cells: Photo, coarse: np.ndarray) -> np.ndarray:
    """The weights of (R, G, B, 1, blurred mask) around each block: (block rows, block columns, 5)."""
    sums = _sum_products(frozen(cells.rgb), frozen(cells.visible), frozen(coarse))
    sums = scipy.ndimage.gaussian_filter(sums, FIT_SIGMA, axes=(0, 1), truncate=3)
    counts, chosen = sums[..., 3, 3], sums[..., 3, 4]
    mixed = (chosen > 1e-9) & (chosen < counts - 1e-9)
    means = sums[mixed] / counts[mixed][:, None, None]
    ridge = np.diag([NOISE**2, NOISE**2, NOISE**2, 0])
    slopes = np.linalg.solve(means[..., :4] + ridge, means[..., 4:])[..., 0]

    # Where color explains little of the coarse mask, there is no edge to follow, and that mask stands.
    share = means[:, 3, 4]
    explained = ((slopes * means[..., 4]).sum(axis=1) - share**2) / (share * (1 - share))
    trust = np.clip(explained / WELL_EXPLAINED, 0, MOST_TRUST)[:, None]
    fits = np.zeros((*counts.shape, 5))
    fits[..., 4] = 1
    fits[mixed] = np.hstack([trust * slopes, 1 - trust])
    return fits


@rough_kernel
def _sum_products(rgb: np.ndarray, visible: np.ndarray, coarse: np.ndarray) -> np.ndarray:
    """Per block, the sums of (R, G, B, 1) times (R, G, B, 1, mask)."""
    rows, columns = coarse.shape
    sums = np.zeros(((rows + BLOCK - 1) // BLOCK, (columns + BLOCK - 1) // BLOCK, 4, 5), np.float64)
    for y in range(rows):
        for x in range(columns):
            if visible[y, x]:
                terms = (1.0 * rgb[y, x, 0], 1.0 * rgb[y, x, 1], 1.0 * rgb[y, x, 2], 1.0, 1.0 * coarse[y, x])
                row, column = y // BLOCK, x // BLOCK
                for i in range(4):
                    for j in range(5):
                        sums[row, column, i, j] += terms[i] * terms[j]
    return sums


@rough_kernel
def _between(position: float, length: int) -> tuple[int, int, float]:
    """The two samples whose centers lie around a position, and the second one's weight."""
    position = min(max(position - 0.5, 0.0), length - 1.0)
    before = int(position)
    return before, min(before + 1, length - 1), position - before


@rough_kernel
def _judge_pixels(
    rgb: np.ndarray, blurred: np.ndarray, fits: np.ndarray, top: int, bottom: int, mask: np.ndarray
) -> None:
    """Fill rows `top` to `bottom` of `mask`, interpolating `blurred` and `fits` bilinearly."""
    height, width = mask.shape
    rows, columns = blurred.shape
    row_blur = np.empty(columns, np.float64)
    row_fits = np.empty((fits.shape[1], 5), np.float64)
    for y in range(top, bottom):
        row = (y + 0.5) * rows / height
        above, below, down = _between(row, rows)
        for column in range(columns):
            row_blur[column] = (1 - down) * blurred[above, column] + down * blurred[below, column]
        above, below, down = _between(row / BLOCK, len(fits))
        for block in range(len(row_fits)):
            for i in range(5):
                row_fits[block, i] = (1 - down) * fits[above, block, i] + down * fits[below, block, i]
        for column in range(columns):
            start, stop = column * width // columns, (column + 1) * width // columns
            if not SETTLED < row_blur[column] < 1 - SETTLED:
                mask[y, start:stop] = row_blur[column] > 0.5
                continue
            for x in range(start, stop):
                position = (x + 0.5) * columns / width
                left, right, across = _between(position, columns)
                blur = (1 - across) * row_blur[left] + across * row_blur[right]
                terms = (1.0 * rgb[y, x, 0], 1.0 * rgb[y, x, 1], 1.0 * rgb[y, x, 2], 1.0, blur)
                left, right, across = _between(position / BLOCK, len(row_fits))
                score = 0.0
                for i in range(5):
                    score += ((1 - across) * row_fits[left, i] + across * row_fits[right, i]) * terms[i]
                mask[y, x] = score > LEVEL
