import numpy as np


def chromaticity(rgb: np.ndarray) -> np.ndarray:
    """(r, g) = (R, G) / (R + G + B). Black has none, and gets NaN."""
    with np.errstate(invalid="ignore"):
        return rgb[..., :2] / rgb.sum(axis=-1, keepdims=True, dtype=float)


def fit_gaussian(patch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and sample standard deviation of r and g. The floor lets a flat patch select its color."""
    rg = chromaticity(patch[patch.any(axis=-1)])
    return rg.mean(axis=0), np.maximum(rg.std(axis=0, ddof=min(1, len(rg) - 1)), 0.001)


def log10_density(rgb: np.ndarray, mean: np.ndarray, std: np.ndarray) -> np.ndarray:
    """The joint density p(r) p(g), as a logarithm, since it can be far smaller than a float."""
    logs = -(((chromaticity(rgb) - mean) / std) ** 2) / 2 - np.log(std * np.sqrt(2 * np.pi))
    return np.where(rgb.any(axis=-1), logs.sum(axis=-1) / np.log(10), -np.inf)


def parametric(rgb: np.ndarray, patch: np.ndarray, threshold: float | None) -> np.ndarray:
    """With no threshold, take the contour that holds 99.73% of the Gaussian."""
    mean, std = fit_gaussian(patch)
    if threshold is None:
        threshold = (1 - 0.9973) / (2 * np.pi * std[0] * std[1])
    return log10_density(rgb, mean, std) > np.log10(threshold)


def bin_of(rgb: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    """floor(x (bins - 1) + 1/2) for r and for g, in whole numbers, so that halves round up."""
    total = np.maximum(rgb.sum(axis=-1, dtype=np.int32), 1)
    r, g = ((2 * rgb[..., i].astype(np.int32) * (bins - 1) + total) // (2 * total) for i in (0, 1))
    return r, g


def non_parametric(rgb: np.ndarray, patch: np.ndarray, bins: int, threshold: float) -> np.ndarray:
    """Count the patch pixels in each bin. Every pixel then takes the count of its own bin."""
    histogram = np.zeros((bins, bins), int)
    np.add.at(histogram, bin_of(patch[patch.any(axis=-1)], bins), 1)
    return (histogram[bin_of(rgb, bins)] > threshold) & rgb.any(axis=-1)
