"""Scenes with and without skin: real photos, collages of them, and drawings."""

import cv2
import numpy as np

from fitting import drawn, light
from fitting.collage import Scene, placed, view
from fitting.drawn import Shape
from fitting.folders import Picture
from fitting.stock import Stock


class SkinScenes(Stock):
    def scene(self, grid: Shape) -> Scene:
        return self._one_of(
            grid,
            (0.16, self._hand_photo),
            (0.22, self._face_photo),
            (0.26, self._hand_collage),
            (0.10, self._small_faces),
            (0.15, self._no_skin),
            (0.11, self._drawn_hands),
        )

    def _small_faces(self, grid: Shape) -> Scene:
        """People further away, often with their hands."""
        rng, scene = self.rng, self._backdrop(grid)
        share, tone = rng.uniform(0.1, 0.5), light.skin_tone(rng)
        for _ in range(rng.integers(1, 4 if share < 0.3 else 2)):
            piece = placed(rng, self._pick(self.faces or self.hands), grid, share, self._tilt())
            if rng.random() < 0.5:
                piece.rgb = cv2.blendLinear(self._other_tone(piece), piece.rgb, piece.mask, 1 - piece.mask)
            reach = float(piece.mask.sum()) ** 0.5 * rng.uniform(0.1, 0.5)
            cover = (cv2.distanceTransform((piece.mask < 0.5).view(np.uint8), cv2.DIST_L2, 3) - reach) / -4
            scene.paste(piece.rgb, cover.clip(0, 1), piece.mask)
            scene.known *= piece.known
            tone = np.array(cv2.mean(piece.rgb, (piece.mask > 0.9).view(np.uint8))[:3])
        self._paste_hands(scene, int(rng.integers(3)), 1.4 * share, tone)
        return scene

    def _no_skin(self, grid: Shape) -> Scene:
        rng = self.rng
        if rng.random() < 0.5:
            scene = self._backdrop(grid)
            self._clutter(scene, self.things, skin_colored=0.25)
            return scene
        thing = view(rng, self._photo(self.things, grid), grid, self._tilt())
        if rng.random() < 0.25:
            thing.rgb = cv2.blendLinear(self._other_tone(thing), thing.rgb, thing.mask, 1 - thing.mask)
        return Scene.bare(thing.rgb)

    def _drawn_hands(self, grid: Shape) -> Scene:
        """Drawn skin counts as skin, and a glove of gray or of a strong color does not."""
        rng, scene = self.rng, self._backdrop(grid)
        if rng.random() < 0.5:
            scene = Scene.bare(drawn.plain(rng, grid, rng.uniform(20, (110, 200, 220))))
        is_skin = rng.random() < 0.75
        for _ in range(rng.choice([1, 1, 2])):
            shape = drawn.hand(rng) if rng.random() < 0.45 else drawn.blob(rng, (256, 256), 70)
            flat = Picture(np.zeros((*shape.shape, 3), np.uint8), shape)
            cover = placed(rng, flat, grid, rng.uniform(0.5, 1), 90 * rng.integers(4) + self._tilt()).mask
            glove = rng.permutation([rng.uniform(0, 60), rng.uniform(0, 255), rng.uniform(150, 255)])
            glove = glove if rng.random() < 0.6 else np.full(3, glove.max())
            surface = drawn.plain(rng, grid, light.skin_tone(rng) if is_skin else glove)
            streaks = np.exp(rng.uniform(0, 0.025) * drawn.clouds(rng, grid, *rng.permutation([2, 250])))
            scene.paste(surface * streaks[..., None], cover, is_skin)
        return scene
