"""Shapes and surfaces made from nothing. Surfaces are float32 sRGB, and shapes uint8 masks."""

import cv2
import numpy as np
from numpy.random import Generator

Shape = tuple[int, ...]

WOODS = np.array([(214, 180, 135), (185, 140, 85), (160, 105, 65), (110, 68, 44), (190, 120, 85)])


def clouds(rng: Generator, shape: Shape, down: float, across: float | None = None) -> np.ndarray:
    """Smooth noise of about unit spread, with so many bumps each way."""
    knots = rng.standard_normal((int(down) + 1, int(across or down) + 1), np.float32)
    return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC)


def any_color(rng: Generator) -> np.ndarray:
    gray = rng.choice([0, 255, rng.uniform(0, 255)], p=[0.1, 0.15, 0.75])
    return gray + rng.choice([0, 0.3, 1], p=[0.2, 0.25, 0.55]) * (rng.uniform(0, 255, 3) - gray)


def plain(rng: Generator, shape: Shape, color: np.ndarray) -> np.ndarray:
    shade = np.exp(float(rng.choice([0, 0.03, 0.1])) * clouds(rng, shape, 2))
    return cv2.merge([shade * np.float32(level) for level in color])


def wood(rng: Generator, shape: Shape) -> np.ndarray:
    """Grain at any angle, often in planks."""
    side = int(1.1 * np.linalg.norm(shape))
    square, grain = (side, side), rng.uniform(0.015, 0.1)
    shade = sum(grain * rng.random() * clouds(rng, square, fine, rng.uniform(1, 6)) for fine in (20, 70, 200))
    shade += grain * rng.random() * np.sin(12 * clouds(rng, square, rng.uniform(4, 12), 2))
    if rng.random() < 0.6:
        planks = np.arange(side) // rng.integers(15, 90)
        joints = np.diff(planks, prepend=0) * rng.uniform(0, 0.5)
        shade += (rng.normal(0, rng.uniform(0, 0.15), side)[planks] - joints)[:, None]
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), rng.choice([0, 90, rng.uniform(0, 180)]), 1)
    turn[:, 2] -= (side - np.array(shape[::-1])) / 2
    shade = cv2.warpAffine(shade, turn, shape[::-1])
    color = rng.dirichlet([0.4] * len(WOODS)) @ WOODS * rng.lognormal(0, 0.04, 3)
    return cv2.merge([np.exp(shade * np.float32(1 + 0.2 * i)) * np.float32(color[i]) for i in range(3)])


def blob(rng: Generator, shape: Shape, radius: float) -> np.ndarray:
    """A disk, a box, a bar, a ring, or something ragged."""
    mask, center = np.zeros(shape, np.uint8), rng.uniform(0.05, 0.95, 2) * shape[::-1]
    corners = int(rng.choice([3, 4, 4, 7, 40, 40, 40]))
    angles = 2 * np.pi * (np.arange(corners) + 0.5) / corners
    reach = np.exp(rng.choice([0, 0, 0.25]) * clouds(rng, (1, corners), 0, 7)[0])
    points = radius * reach * np.array([np.cos(angles), np.sin(angles)])
    stretch, turn = rng.choice([1, 1, 1.4, 2.5]), rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    points = (rotation @ (points * [[stretch], [1 / stretch]])).T
    cv2.fillPoly(mask, [(center + points).round().astype(np.int32)], 255)
    if radius > 15 and rng.random() < 0.25:
        hole = center + rng.uniform(0.1, 0.6) * points + rng.normal(0, radius / 6, 2)
        cv2.fillPoly(mask, [hole.round().astype(np.int32)], 0)
    return mask


def hand(rng: Generator, side: int = 256) -> np.ndarray:
    """A forearm from below, a palm and some fingers."""
    mask, palm = np.zeros((side, side), np.uint8), np.array([0.5, 0.55]) * side
    radius, spread = side * rng.uniform(0.13, 0.19), rng.choice([0, 0.2, 0.35])

    def limb(start: np.ndarray, end: np.ndarray, width: float) -> None:
        cv2.line(mask, start.astype(int).tolist(), end.astype(int).tolist(), 255, int(width))

    limb(palm, palm, 2 * radius)
    limb(palm, np.add(palm, (0, side)), radius * rng.uniform(1, 1.5))
    for place in (-1.5, -0.5, 0.5, 1.5, 2.2)[: rng.integers(4, 6)]:
        angle = place * spread + 0.8 * (place > 2)
        knuckle = palm + np.array([min(place, 1.5) * radius / 2, 0])
        tip = knuckle + radius * rng.uniform(1.6, 2.2) * np.array([np.sin(angle), -np.cos(angle)])
        limb(knuckle, tip, radius * rng.uniform(0.28, 0.4))
    return mask
