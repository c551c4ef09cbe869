"""The same scene in other light, on other skin, or through another camera. Colors are float32 sRGB."""

import cv2
import numpy as np
from numpy.random import Generator

from fitting.drawn import clouds

GAMMA = 2.2
SKIN_TONES = np.array(
    [(246, 212, 196), (226, 172, 146), (196, 140, 104), (140, 90, 64), (84, 56, 44), (52, 38, 34)]
)


def scaled(rgb: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return cv2.transform(rgb, np.diag(gains))


def skin_tone(rng: Generator) -> np.ndarray:
    darkness = rng.uniform(0, len(SKIN_TONES) - 1)
    tone = np.array([np.interp(darkness, range(len(SKIN_TONES)), channel) for channel in SKIN_TONES.T])
    return tone * rng.lognormal(0, 0.025, 3)


def tinted(rgb: np.ndarray, where: np.ndarray, color: np.ndarray, share: float = 1) -> np.ndarray:
    """All of `rgb`, scaled so that its mean under the bool `where` moves toward a color."""
    mean = np.array(cv2.mean(rgb, where.view(np.uint8))[:3])
    return scaled(rgb, (((color + 5) / (mean + 5)) ** share).clip(0.2, 3))


def glossy(rng: Generator, rgb: np.ndarray, where: np.ndarray) -> np.ndarray:
    """With the light's own color on the brightest parts, which on dark skin is much of what one sees."""
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    mean, spread = (float(each[0, 0]) for each in cv2.meanStdDev(gray, mask=where.view(np.uint8)))
    gloss = ((gray - mean) / (spread + 2) + rng.uniform(-0.3, 0.7)).clip(0, 2.5) * rng.uniform(10, 45)
    return rgb + cv2.merge([gloss * np.float32(gain) for gain in cast(rng, 1.6)])


def cast(rng: Generator, most: float) -> np.ndarray:
    """Gains for sRGB that stand for a wrong white balance, of up to `most` either way on linear light."""
    warmth, green = rng.uniform(-1, 1, 2)
    return most ** (np.array([warmth, 0.7 * green, -warmth]) / GAMMA + rng.normal(0, 0.05, 3))


def photographed(rng: Generator, rgb: np.ndarray) -> np.ndarray:
    """uint8, after a random exposure, shade, white balance, tone curve, sharpness, noise and compression."""
    if rng.random() < 0.15:
        return cv2.convertScaleAbs(rgb)
    if rng.random() < 0.5:
        shade = np.exp(rng.uniform(0.05, 0.3) * clouds(rng, rgb.shape[:2], rng.uniform(1, 3)))
        rgb = rgb * cv2.merge([shade] * 3)
    saturation = rng.lognormal(-0.03, 0.18)
    gains = cast(rng, float(rng.choice([1.15, 1.6, 2.2], p=[0.4, 0.5, 0.1]))) * rng.lognormal(0, 0.15)
    rgb = cv2.transform(rgb, gains[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3))
    if rng.random() < 0.25:
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1))
    elif rng.random() < 0.4:
        rgb = rgb + np.float32(rng.uniform(0.3, 1.5)) * (
            rgb - cv2.blur(rgb, (int(rng.choice([3, 7, 25])),) * 2)
        )
    if rng.random() < 0.3:
        rgb = rgb + (rng.random(rgb.shape, np.float32) - 0.5) * np.float32(rng.uniform(2, 16))
    floor = max(0, rng.normal(0, 12))
    curve = floor + (255 - floor) * np.linspace(0, 1, 256) ** rng.lognormal(0, 0.15)
    rgb = cv2.LUT(cv2.convertScaleAbs(np.maximum(rgb, 0)), curve.round().astype(np.uint8))
    if rng.random() < 0.2:
        jpeg = cv2.imencode(".jpg", rgb, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 95))])[1]
        rgb = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    return rgb
