"""The classical tools that the best masks are measured against.

Each takes uint8 RGB (h, w, 3), and some the bool (h, w) patches too, and returns a bool (h, w) mask.
"""

import cv2
import numpy as np
from scipy import ndimage
from skimage.feature import multiscale_basic_features
from skimage.future import fit_segmenter, predict_segmenter
from sklearn.ensemble import RandomForestClassifier

GRABCUT_ITERATIONS = 5


def backprojection(rgb: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """OpenCV's tutorial: a hue-saturation histogram of the object, backprojected, smoothed by a disc."""
    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
    ranges = [0, 180, 0, 256]
    histogram = cv2.calcHist([hsv], [0, 1], inside.astype(np.uint8), [30, 32], ranges)
    cv2.normalize(histogram, histogram, 0, 255, cv2.NORM_MINMAX)
    likeness = cv2.calcBackProject([hsv], [0, 1], histogram, ranges, 1)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    return cv2.filter2D(likeness, -1, disc) > 50


def nearest_patch(rgb: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """The pixels that lie nearer to an object patch than to a background patch."""
    return ndimage.distance_transform_edt(~inside) < ndimage.distance_transform_edt(~outside)


def grabcut(rgb: np.ndarray, inside: np.ndarray, outside: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """OpenCV's GrabCut from a first guess, with the patches held fixed."""
    labels = np.where(guess, cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    labels[inside], labels[outside] = cv2.GC_FGD, cv2.GC_BGD
    cv2.setRNGSeed(0)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(rgb, labels, None, *models, GRABCUT_ITERATIONS, cv2.GC_INIT_WITH_MASK)
    return (labels == cv2.GC_FGD) | (labels == cv2.GC_PR_FGD)


def random_forest(rgb: np.ndarray, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """scikit-image's trainable segmentation, with the settings of its gallery example."""
    features = multiscale_basic_features(rgb, edges=False, sigma_min=1, sigma_max=16, channel_axis=-1)
    forest = RandomForestClassifier(n_estimators=50, max_depth=10, max_samples=0.05, random_state=0)
    forest = fit_segmenter(inside + 2 * outside, features, forest)
    return predict_segmenter(features, forest) == 1


def ycbcr_box(rgb: np.ndarray) -> np.ndarray:
    """Chai and Ngan's skin box: Cb from 77 to 127 and Cr from 133 to 173."""
    return cv2.inRange(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb), (0, 133, 77), (255, 173, 127)) > 0


def kovac_rule(rgb: np.ndarray) -> np.ndarray:
    """Kovac, Peer and Solina's skin rule for daylight."""
    red, green, blue = np.moveaxis(rgb.astype(int), -1, 0)
    bright = (red > 95) & (green > 40) & (blue > 20)
    return bright & (np.ptp(rgb, axis=-1) > 15) & (red - green > 15) & (red > blue)
