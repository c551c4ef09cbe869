"""Light and leaf color vary by photo, so colors are judged against each photo's own main classes."""

from dataclasses import dataclass

import numpy as np

from segcore.classes.scorer import Scorer

MAIN_SHARE = 0.1  # of the teaching photos, from which a class can be counted on to be there
PRESENT_SHARE = 0.02  # of a photo, from which its own color for a main class is trusted
FOLLOW = 0.7  # how much of the difference is put down to light


@dataclass(frozen=True, eq=False)
class Light:
    rough: Scorer  # of colors as they are
    main: tuple[int, ...]
    usual: np.ndarray  # (main, 3): their median features in the teaching photos

    @classmethod
    def fit(cls, rough: Scorer, photos: list[np.ndarray]) -> "Light":
        """From (n, 3) features of each teaching photo."""
        points = np.concatenate(photos)
        classes = rough.scores(points).argmax(axis=0)
        main = np.flatnonzero(np.bincount(classes) > MAIN_SHARE * len(classes)).tolist()
        usual = np.array([np.median(points[classes == each], axis=0) for each in main], float)
        return cls(rough, tuple(main), usual.round(5))

    def anchors(self, photo: np.ndarray) -> np.ndarray:
        """`usual`, as it is among one photo's (n, 3) features."""
        classes = self.rough.scores(photo)[list(self.main)].argmax(axis=0)
        found = [photo[classes == index] for index in range(len(self.main))]
        return np.array(
            [
                np.median(own, axis=0) if len(own) > PRESENT_SHARE * len(photo) else usual
                for own, usual in zip(found, self.usual, strict=True)
            ]
        )

    def evened(self, points: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """(n, 3) features of a photo with these anchors, each moved along with the nearest ones."""
        nearness = np.array([(((points - at) ** 2).sum(axis=1) + 1e-4) ** -2 for at in anchors.astype("f4")])
        return points - (nearness / nearness.sum(axis=0)).T @ (FOLLOW * (anchors - self.usual)).astype("f4")
