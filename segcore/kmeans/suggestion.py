"""Which clusters look like skin, judged by their centroids alone."""

import numpy as np

from segcore.spaces import rgb_to_lab

# Blood and melanin keep skin of every tone between pink and orange-yellow in CIELAB hue, at a moderate
# chroma for its lightness. The limits were set on the HGR and 11k Hands photos.
HUES = (-30.0, 88.0)
SATURATIONS = (0.04, 0.9)  # chroma / (L* + 16), which shading does not change
LEAST_LIGHTNESS = 12.0  # below this, hue is mostly noise
LEAST_RED = 2.5  # a*; with less in every cluster, the photo has no skin
GREEN_CAST = 0.3  # a green backdrop tints the hand, and lowers that bar by this share of its own a*
# Beige and wood pass those tests too, but beside real skin they are paler or yellower.
SHARE_OF_REDDEST = 0.5
HUE_BEYOND_REDDEST = 25.0


def suggest_skin(colors: np.ndarray) -> tuple[int, ...]:
    """The indices of the skin-like colors among (k, 3) sRGB, if any."""
    lightness, a, b = rgb_to_lab(colors).T
    hue, saturation = np.degrees(np.arctan2(b, a)), np.hypot(a, b) / (lightness + 16)
    plausible = (hue > HUES[0]) & (hue < HUES[1]) & (lightness > LEAST_LIGHTNESS)
    plausible &= (saturation > SATURATIONS[0]) & (saturation < SATURATIONS[1])
    if not (plausible & (a > LEAST_RED + GREEN_CAST * min(a.min(), 0))).any():
        return ()
    reddest = np.where(plausible, a, 0).argmax()
    plausible &= (a >= SHARE_OF_REDDEST * a[reddest]) & (hue < hue[reddest] + HUE_BEYOND_REDDEST)
    return tuple(np.flatnonzero(plausible).tolist())
