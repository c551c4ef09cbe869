"""Light and leaf color vary by photo, so colors are judged against each photo's own main classes."""

from dataclasses import dataclass

import numpy as np

from segcore.classes.scorer import Scorer

MAIN_SHARE = 0.1  # of the teaching photos, from which a class can be counted on to be there
PRESENT_SHARE = 0.02  # of a photo, from which its own color for a main class is trusted
OUTNUMBERED = 1.5  # by rare classes; beyond this, what looks like a main class may be only their fringe
VALLEY = (0.1, 0.4)  # the density between two classes, against that at the denser one
FOLLOW = 0.7  # how much of the difference is put down to light


@dataclass(frozen=True, eq=False)
class Light:
    rough: Scorer  # of colors as they are
    main: tuple[int, ...]
    usual: np.ndarray  # (main, 3): their median features in the teaching photos

    @classmethod
    def fit(cls, rough: Scorer, photos: list[np.ndarray]) -> Light:
        """From (n, 3) features of each teaching photo."""
        points = np.concatenate(photos)
        classes = rough.scores(points).argmax(axis=0)
        main = np.flatnonzero(np.bincount(classes) > MAIN_SHARE * len(classes)).tolist()
        usual = np.array([np.median(points[classes == each], axis=0) for each in main], float)
        return cls(rough, tuple(main), usual.round(5))

    def anchors(self, photo: np.ndarray) -> np.ndarray:
        """`usual`, as it is among one photo's (n, 3) features.

        A class that was rare in teaching may fill this photo. Its pixels are content, and tell no light.
        """
        scores, anchors = self.rough.scores(photo), self.usual.copy()
        classes, nearest_main = scores.argmax(axis=0), scores[list(self.main)].argmax(axis=0)
        for index, main in enumerate(self.main):
            own, rare = classes == main, (nearest_main == index) & (classes != main)
            if own.mean() > PRESENT_SHARE:
                trust = min(1, OUTNUMBERED * own.sum() / max(rare.sum(), 1))
                rival = int(np.bincount(classes[rare], minlength=1).argmax())
                # A specimen's own color may lean toward another class, as a yellowish leaf's toward lesions.
                is_lean = self._one_lump(photo[own], photo[rare], main, rival) if main and rival else 0
                weights = own + rare * is_lean * trust**3
                found = np.quantile(photo, 0.5, axis=0, weights=weights, method="inverted_cdf")
                anchors[index] += trust * (found - anchors[index])
        return anchors

    def _one_lump(self, own: np.ndarray, rare: np.ndarray, main: int, rival: int) -> float:
        """1 if the two classes' colors run into each other here, and 0 if a valley parts them."""
        along = [
            points @ (self.rough.weights[rival] - self.rough.weights[main])[1:4] for points in (own, rare)
        ]
        start, end = map(np.median, along)
        near = [
            int((abs(np.concatenate(along) - at) < abs(end - start) / 5).sum())
            for at in np.linspace(start, end, 3)
        ]
        return float(np.interp(near[1] / max(near[0], near[2], 1), VALLEY, (0, 1)))

    def evened(self, points: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """(n, 3) features of a photo with these anchors, each moved along with the nearest ones."""
        nearness = np.array([(((points - at) ** 2).sum(axis=1) + 1e-4) ** -2 for at in anchors.astype("f4")])
        return points - (nearness / nearness.sum(axis=0)).T @ (FOLLOW * (anchors - self.usual)).astype("f4")
