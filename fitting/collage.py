"""Moving and pasting pictures on a grid. A scene's colors are float32, and its mask is soft."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from fitting.drawn import Shape
from fitting.folders import Picture
from segcore.measuring.scoring import UNDECIDED


@dataclass
class Scene:
    rgb: np.ndarray
    mask: np.ndarray  # 0 to 1
    known: np.ndarray  # 0 where the mask is undecided
    exceptions: list[np.ndarray] = field(
        default_factory=list
    )  # bool parts that only a patch on them can settle

    @classmethod
    def bare(cls, rgb: np.ndarray) -> Scene:
        return cls(rgb, np.zeros(rgb.shape[:2], np.float32), np.ones(rgb.shape[:2], np.float32))

    def paste(self, rgb: np.ndarray, cover: np.ndarray, is_wanted: bool | np.ndarray) -> None:
        self.rgb = cv2.blendLinear(rgb, self.rgb, cover, 1 - cover)
        self.mask += cover * (is_wanted - self.mask)
        self.known += cover * (1 - self.known)

    def shade_under(self, rng: Generator, cover: np.ndarray) -> None:
        move = np.column_stack([np.eye(2), rng.normal(0, 6, 2)])
        shadow = cv2.blur(cv2.warpAffine(cover, move, cover.shape[::-1]), (int(rng.integers(2, 20)),) * 2)
        self.rgb *= cv2.merge([1 - np.float32(rng.uniform(0.1, 0.6)) * shadow] * 3)


def view(rng: Generator, picture: Picture, grid: Shape, turn: float, closest: float = 0.55) -> Scene:
    """A part of a picture that fills the grid, and tends to hold its object."""
    size = np.array(picture.mask.shape)
    seen = np.array(grid[::-1] if round(turn / 90) % 2 else grid)
    scale = max(seen / size) / rng.choice([1, rng.uniform(closest, 1)])
    spare = np.maximum(size - seen / scale, 0) / 2
    left, top, width, height = cv2.boundingRect(picture.mask)
    wish = np.array([top + height / 2, left + width / 2]) if width else rng.random(2) * size
    center = (wish + rng.normal(0, 0.12, 2) * size).clip(size / 2 - spare, size / 2 + spare)
    return _moved(rng, picture, grid, center, np.array(grid) / 2, scale, turn, cv2.BORDER_REFLECT)


def placed(rng: Generator, picture: Picture, grid: Shape, share: float, turn: float) -> Scene:
    """A picture's object somewhere on the grid, and about `share` of the grid long."""
    left, top, width, height = cv2.boundingRect(picture.mask)
    center = np.array([top + height / 2, left + width / 2])
    scale = min(share * np.sqrt(np.prod(grid)) / max(width, height, 1), 3)
    place = (0.5 + rng.uniform(-1, 1, 2) * max(0.12, 0.5 - share / 2)) * np.array(grid)
    return _moved(rng, picture, grid, center, place, scale, turn, cv2.BORDER_CONSTANT)


def _moved(
    rng: Generator,
    picture: Picture,
    grid: Shape,
    center: np.ndarray,
    place: np.ndarray,
    scale: float,
    turn: float,
    border: int,
) -> Scene:
    """The picture scaled, turned by `turn` degrees and perhaps mirrored, with its `center` at `place`."""
    rgb, planes = picture.rgb, cv2.merge([picture.mask, (picture.mask == UNDECIDED) * np.uint8(255)])
    if scale < 0.7:  # warping alone would alias
        rgb, planes = (cv2.resize(each, None, None, scale, scale, cv2.INTER_AREA) for each in (rgb, planes))
        center, scale = center * scale, 1
    linear = cv2.getRotationMatrix2D((0, 0), turn, scale)[:, :2] * [rng.choice([-1, 1]), 1]
    linear *= 1 + np.abs(rng.normal(0, 0.04, 2))
    matrix = np.column_stack([linear, place[::-1] - linear @ center[::-1]])
    rgb = cv2.warpAffine(rgb, matrix, grid[::-1], borderMode=cv2.BORDER_REFLECT)
    mask, undecided = cv2.split(cv2.warpAffine(planes, matrix, grid[::-1], borderMode=border))
    return Scene(rgb.astype(np.float32), mask / np.float32(255), (undecided < 128).astype(np.float32))
