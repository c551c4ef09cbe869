"""Scenes with an object to cut out: real photos, collages of them, and drawings."""

import cv2
import numpy as np

from fitting import drawn, light
from fitting.collage import Scene, placed, view
from fitting.drawn import Shape
from fitting.stock import Stock


class ObjectScenes(Stock):
    def scene(self, grid: Shape) -> Scene:
        rng = self.rng
        scene = self._one_of(
            grid,
            (0.26, self._object_photo),
            (0.17, self._hand_photo),
            (0.14, self._face_photo),
            (0.07, self._spots_photo),
            (0.13, self._object_collage),
            (0.03, self._hand_collage),
            (0.04, self._spotted_object),
            (0.11, self._drawing),
            (0.05, self._extreme),
        )
        if rng.random() < 0.2:  # what is marked may have any color
            scene.rgb = cv2.transform(scene.rgb, np.eye(3)[rng.choice(3, 3, replace=rng.random() < 0.3)])
        return scene

    def _object_photo(self, grid: Shape) -> Scene:
        scene = view(self.rng, self._photo(self.things + self.scenes, grid), grid, self._tilt(), 0.55)
        if self.rng.random() < 0.03:  # the marked thing may be the backdrop
            scene.mask = 1 - scene.mask
        return scene

    def _spots_photo(self, grid: Shape) -> Scene:
        picture = self._photo(self.spots or self.things, grid)
        return self._with_patch_beside(view(self.rng, picture, grid, float(self.rng.choice([0, 180])), 0.4))

    def _spotted_object(self, grid: Shape) -> Scene:
        """The spots are wanted, and the thing that they are on is not."""
        rng = self.rng
        host = view(rng, self._photo(self.things + self.hands, grid), grid, self._tilt())
        spots = [drawn.blob(rng, grid, rng.uniform(2, 16)) for _ in range(rng.integers(6, 30))]
        cover = cv2.GaussianBlur(np.max(spots, axis=0) * host.mask / 255, (0, 0), rng.uniform(0.3, 1.2))
        scene, color = (
            Scene.bare(host.rgb),
            np.array(cv2.mean(host.rgb, (host.mask > 0.5).view(np.uint8))[:3]),
        )
        color = color + rng.uniform(50, 120) * rng.choice([-1, 0, 1], 3, replace=False)
        scene.paste(0.25 * host.rgb + drawn.plain(rng, grid, 0.75 * color.clip(0, 255)), cover, True)
        return self._with_patch_beside(scene)

    def _with_patch_beside(self, scene: Scene) -> Scene:
        if self.rng.random() < 0.6:
            scene.exceptions.append((cv2.dilate(scene.mask, np.ones((31, 31))) > 0) & (scene.mask == 0))
        return scene

    def _object_collage(self, grid: Shape) -> Scene:
        rng, folders = self.rng, self.things + self.scenes
        cut_outs = [folder for folder in folders if folder[0].is_cut_out]
        scene = Scene.bare(view(rng, self._photo(self.backdrops + folders, grid), grid, 0, 0.4).rgb)
        self._clutter(scene, folders)
        picture, copies = self._pick(folders + 3 * cut_outs), rng.choice([1, 2, 6], p=[0.8, 0.14, 0.06])
        blend = rng.choice([0, 0.4, 0.8])  # toward the backdrop's color, as if camouflaged
        for copy in range(copies):
            piece = placed(rng, picture, grid, rng.uniform(0.35, 1) / copies**0.6, self._tilt())
            piece.rgb = light.tinted(
                piece.rgb, piece.mask > 0.5, np.array(cv2.mean(scene.rgb)[:3]), float(blend)
            )
            is_wanted = copy > 0 or copies == 1 or rng.random() < 0.6
            self._paste(scene, piece, is_wanted)
            scene.exceptions += [] if is_wanted else [piece.mask > 0.9]
        return scene

    def _extreme(self, grid: Shape) -> Scene:
        """A band right across the frame, or a few dots of about one cell."""
        rng, scene = self.rng, Scene.bare(self._surface(grid))
        cover, turn = np.zeros(grid, np.float32), rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
        if rng.random() < 0.5:
            along = np.tensordot([np.cos(turn), np.sin(turn)], np.indices(grid), 1)
            low, high = np.quantile(along[::8, ::8], np.sort(rng.uniform(-0.2, 1.2, 2).clip(0, 1)))
            cover[(along >= low) & (along <= high)] = 1
        else:
            for row, column in rng.integers(grid, size=(rng.choice([1, 1, 3]), 2)):
                cover[row : row + rng.integers(1, 4), column : column + rng.integers(1, 4)] = 1
        scene.paste(drawn.plain(rng, grid, drawn.any_color(rng)), cover, True)
        return scene

    def _drawing(self, grid: Shape) -> Scene:
        """Shapes of a few surfaces, of which one is wanted wherever it lies."""
        rng, scene = self.rng, Scene.bare(self._surface(grid))
        surfaces = rng.integers(1, 4)
        for surface in range(surfaces):
            count, radius = [(1, 60), (2, 40), (4, 28), (8, 5), (4, 2.5), (25, 9)][rng.integers(6)]
            shapes = [drawn.blob(rng, grid, max(1, radius * rng.uniform(0.3, 1.3))) for _ in range(count)]
            shapes += [drawn.blob(rng, grid, rng.uniform(1, 6)) for _ in range(rng.choice([0, 2]))]
            cover = np.max(shapes, axis=0) / np.float32(255)
            cover = cv2.GaussianBlur(cover, (3, 3), rng.uniform(0.2, 0.6))
            fill = self._surface(grid)
            scene.paste(fill, cover, bool(surface == surfaces - 1))
        if surfaces == 1 and rng.random() < 0.25:
            scene.mask = 1 - scene.mask
        elif rng.random() < 0.35:  # a look-alike that is not wanted, or a wanted part that looks different
            part, is_wanted = drawn.blob(rng, grid, rng.uniform(10, 45)) > 0, rng.random() < 0.5
            if not (part & (cv2.dilate(scene.mask, None) > 0)).any() or is_wanted:
                scene.paste(self._surface(grid) if is_wanted else fill, part.astype(np.float32), is_wanted)
                scene.exceptions.append(part)
        if rng.random() < 0.03:
            scene.paste(self._surface(grid), np.ones(grid, np.float32), True)
        return scene

    def _surface(self, grid: Shape) -> np.ndarray:
        if self.rng.random() < 0.7:
            return drawn.plain(self.rng, grid, drawn.any_color(self.rng))
        return view(self.rng, self._pick(self.backdrops), grid, 0, 0.15).rgb
