"""The photos to fit on, and the scenes that both tasks make of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from fitting import drawn, light
from fitting.collage import Scene, placed, view
from fitting.drawn import Shape
from fitting.folders import Picture

Folders = list[list[Picture]]


@dataclass(frozen=True)
class Stock(ABC):
    """The photos to fit on, by what their masks hold. Each folder of a kind is drawn equally often."""

    rng: Generator
    hands: Folders  # skin, which may lie at any angle and be pasted elsewhere
    faces: Folders  # skin
    things: Folders  # objects, in photos without skin
    scenes: Folders  # objects, in photos that may hold skin
    spots: Folders  # many small parts of one look, without skin
    backdrops: Folders  # nothing, in photos without skin

    @abstractmethod
    def scene(self, grid: Shape) -> Scene:
        """A new one every time."""

    def _one_of(self, grid: Shape, *kinds: tuple[float, Callable[[Shape], Scene]]) -> Scene:
        shares, makers = zip(*kinds, strict=True)
        return makers[self.rng.choice(len(makers), p=shares)](grid)

    def _pick(self, folders: Folders) -> Picture:
        folder = folders[self.rng.integers(len(folders))]
        return folder[self.rng.integers(len(folder))]

    def _photo(self, folders: Folders, grid: Shape) -> Picture:
        """One that has its own background, and if possible stands the way that the grid does."""
        whole = [folder for folder in folders if not folder[0].is_cut_out]
        folder = [whole[self.rng.integers(len(whole))]]
        tries = [self._pick(folder) for _ in range(3)]
        return min(tries, key=lambda picture: np.diff(picture.mask.shape) * np.diff(grid) < 0)

    def _tilt(self) -> float:
        return float(self.rng.choice([0, self.rng.normal(0, 10)]))

    def _hand_photo(self, grid: Shape) -> Scene:
        return self._skin_photo(self.hands, grid, self.rng.choice(4, p=[0.4, 0.2, 0.2, 0.2]))

    def _face_photo(self, grid: Shape) -> Scene:
        return self._skin_photo(
            self.faces or self.hands, grid, self.rng.choice(4, p=[0.91, 0.03, 0.03, 0.03])
        )

    def _skin_photo(self, folders: Folders, grid: Shape, quarter_turns: int) -> Scene:
        rng, upright = self.rng, grid[::-1] if quarter_turns % 2 else grid
        scene = view(rng, self._photo(folders, upright), grid, self._tilt() + 90 * quarter_turns)
        if rng.random() < 0.4:
            scene.rgb = cv2.blendLinear(self._other_tone(scene), scene.rgb, scene.mask, 1 - scene.mask)
        return scene

    def _other_tone(self, skin: Scene) -> np.ndarray:
        rng, where = self.rng, skin.mask > 0.5
        rgb = light.tinted(skin.rgb, where, light.skin_tone(rng), rng.uniform(0.4, 1))
        return light.glossy(rng, rgb, where) if rng.random() < 0.4 else rgb

    def _backdrop(self, grid: Shape) -> Scene:
        """No skin, but often in its colors."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.17:
            return Scene.bare(drawn.wood(rng, grid))
        if kind < 0.3:
            wall = np.array([rng.uniform(130, 250)] * 3) * (1 - rng.uniform(0, 1) * np.array([0, 0.14, 0.33]))
            return Scene.bare(drawn.plain(rng, grid, wall if rng.random() < 0.6 else drawn.any_color(rng)))
        picture = self._photo(self.backdrops * 2 + self.things, grid)
        rgb = view(rng, picture, grid, self._tilt(), 0.3).rgb
        if rng.random() < 0.15:
            rgb = light.tinted(rgb, np.ones(grid, bool), light.skin_tone(rng), 0.8)
        return Scene.bare(cv2.GaussianBlur(rgb, (0, 0), rng.uniform(1, 3)) if rng.random() < 0.2 else rgb)

    def _paste(self, scene: Scene, piece: Scene, is_wanted: bool) -> None:
        """The piece loses its outermost cell, which holds some of its old background."""
        cover = np.minimum(piece.mask, (2 * cv2.blur(piece.mask, (3, 3)) - 0.7).clip(0, 1)) * piece.known
        if self.rng.random() < 0.4:
            scene.shade_under(self.rng, cover)
        scene.paste(piece.rgb, cover, is_wanted)

    def _clutter(self, scene: Scene, folders: Folders, skin_colored: float = 0) -> None:
        rng = self.rng
        for _ in range(rng.choice([0, 0, 1, 2])):
            piece = placed(rng, self._pick(folders), scene.mask.shape, rng.uniform(0.2, 0.8), self._tilt())
            if rng.random() < skin_colored:
                piece.rgb = self._other_tone(piece)
            self._paste(scene, piece, False)

    def _hand_collage(self, grid: Shape) -> Scene:
        rng, scene = self.rng, self._backdrop(grid)
        self._clutter(scene, self.things, skin_colored=0.1)
        self._paste_hands(scene, int(rng.choice([1, 1, 2, 3])), rng.uniform(0.4, 1.5), light.skin_tone(rng))
        if rng.random() < 0.3:
            self._clutter(scene, self.things)
        return scene

    def _paste_hands(self, scene: Scene, count: int, share: float, tone: np.ndarray) -> None:
        """Some lie mostly beyond the frame, so that only an arm shows."""
        rng, is_one_person, daylight = self.rng, self.rng.random() < 0.6, np.array([-0.25, 0.03, 0.3])
        # By a window, in a room whose lamp set the white balance.
        gains = np.exp((rng.random() < 0.15) * rng.random() * daylight + rng.normal(0, 0.02, 3))
        for number in range(count):
            size = (
                share * rng.uniform(0.8, 1.2) * (rng.uniform(1.5, 3) if number and rng.random() < 0.6 else 1)
            )
            piece = placed(rng, self._pick(self.hands), scene.mask.shape, size, rng.uniform(0, 360))
            if is_one_person:
                piece.rgb = light.tinted(piece.rgb, piece.mask > 0.5, tone * rng.uniform(0.85, 1.1))
            elif rng.random() < 0.5:
                piece.rgb = self._other_tone(piece)
            piece.rgb = light.scaled(piece.rgb, gains)
            self._paste(scene, piece, True)
