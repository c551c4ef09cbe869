"""A color space that discounts shading, and two ways to say how typical a color is."""

import numpy as np

from segcore.threads import frozen, rough_kernel

LIGHTNESS_WEIGHT = 0.5
REDNESS_WEIGHT = 1.8
# Added to the intensity before taking a logarithm or dividing, since near black both only magnify noise.
LOG_OFFSET, RATIO_OFFSET = 15, 30
GRAYISH = 0.12


def discount_shading(rgb: np.ndarray) -> np.ndarray:
    """sRGB (..., 3) as float32 (log lightness, redness, yellowness). A shadow moves mostly the first."""
    red, green, blue = np.moveaxis(rgb.astype(np.float32), -1, 0)
    intensity = (red + green + blue) / 3
    redness = REDNESS_WEIGHT * (red - green) / (intensity + RATIO_OFFSET)
    yellowness = ((red + green) / 2 - blue) / (intensity + RATIO_OFFSET)
    # Gloss changes saturation more than hue, so saturation is reduced to its square root.
    squeeze = 1 / np.sqrt(np.sqrt(redness**2 + yellowness**2 + GRAYISH**2))
    lightness = LIGHTNESS_WEIGHT * np.log(intensity + LOG_OFFSET)
    return np.stack([lightness, redness * squeeze, yellowness * squeeze], axis=-1)


def squared_mahalanobis(points: np.ndarray, weights: np.ndarray, least_sigma: float) -> np.ndarray:
    """How far each of `points` (n, d) lies from the Gaussian fitted to them under `weights` (n,)."""
    weights = weights / weights.sum()
    offsets = points - weights @ points
    covariance = (offsets.T * weights) @ offsets + least_sigma**2 * np.eye(points.shape[1])
    return (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)


def density(points: np.ndarray, weights: np.ndarray, most_samples: int = 256) -> np.ndarray:
    """The kernel density at each of `points` (n, 4), from those with weight: (n,), above 0 and up to 1.

    The kernel is one unit wide and has a heavy tail, so that a color far from two sets of samples is
    still nearer to one of them.
    """
    total = np.cumsum(weights)
    evenly_by_weight = np.searchsorted(total, (np.arange(most_samples) + 0.5) / most_samples * total[-1])
    chosen, repeats = np.unique(evenly_by_weight, return_counts=True)
    shares = frozen(repeats / most_samples, np.float32)
    return _sum_kernels(frozen(points.T, np.float32), frozen(points[chosen], np.float32), shares)


@rough_kernel
def _sum_kernels(axes: np.ndarray, samples: np.ndarray, shares: np.ndarray) -> np.ndarray:
    one = np.float32(1)
    sums = np.zeros(axes.shape[1], np.float32)
    for sample in range(len(samples)):
        a, b, c, d = samples[sample, 0], samples[sample, 1], samples[sample, 2], samples[sample, 3]
        share = shares[sample]
        for i in range(len(sums)):
            da, db, dc, dd = axes[0, i] - a, axes[1, i] - b, axes[2, i] - c, axes[3, i] - d
            falloff = one / (one + da * da + db * db + dc * dc + dd * dd)
            sums[i] += share * falloff * falloff * falloff
    return sums
