"""Why chromaticity is used: a photo under other light, and the Gaussian in RGB that it is compared with."""

from dataclasses import dataclass

import numpy as np

from segcore.colors import ColorTable

RGB_SQUARED_SIGMAS = 14.156  # this contour holds 99.73% of a 3-D Gaussian, as the default does in rg


def relit(rgb: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """With its R, G and B multiplied by three gains of at most 1."""
    return (rgb * gains.astype(np.float32) + 0.5).astype(np.uint8)


def without_brightness(rgb: np.ndarray) -> np.ndarray:
    """Each color as 400 (r, g, b), so that all grays become one."""
    scale = np.float32(400) / np.maximum(rgb.sum(axis=-1, keepdims=True, dtype=np.float32), 1)
    return np.minimum(rgb * scale + 0.5, 255).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class RgbGaussian:
    """The parametric method without chromaticity: independent normal densities of R, G and B."""

    mean: np.ndarray
    std: np.ndarray

    @classmethod
    def fit(cls, patch_colors: ColorTable) -> RgbGaussian:
        weights = patch_colors.counts / patch_colors.pixels
        mean = weights @ patch_colors.colors
        squares = patch_colors.counts @ (patch_colors.colors - mean) ** 2
        return cls(mean, np.maximum(np.sqrt(squares / max(patch_colors.pixels - 1, 1)), 0.5))

    def squared_sigmas(self, rgb: np.ndarray) -> np.ndarray:
        return (((rgb - self.mean) / self.std) ** 2).sum(axis=-1)

    def selects(self, rgb: np.ndarray) -> np.ndarray:
        return self.squared_sigmas(rgb) < RGB_SQUARED_SIGMAS
