"""Which clusters are skin: those that hold mostly what the skin finder finds."""

from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from segcore.networks.cells import cells_of
from segcore.networks.skin import skin_odds
from segcore.photo import Photo, resample

SEEN_SIDE, COUNTED_SIDE = 640, 96  # of the copy that the finder sees, and of the one whose pixels are counted
# Of the photo, in all suggested clusters together: more would be a wall or a table. The second share is
# allowed where they hold as much skin.
MOST_BACKGROUND = 0.2, 0.25


@dataclass(frozen=True, eq=False)
class SkinSample:
    """(n, 3) colors from all over a photo, and which of them the finder takes for skin."""

    colors: np.ndarray
    is_skin: np.ndarray

    @classmethod
    def of(cls, photo: Photo) -> SkinSample:
        """Made once for a photo, so that every k shares it."""
        if photo not in _samples:
            seen = photo.sampled(SEEN_SIDE)
            counted = seen.sampled(COUNTED_SIDE)
            is_skin = resample(skin_odds(cells_of(seen)), counted.shape) > 0
            _samples[photo] = cls(counted.rgb[counted.visible], is_skin[counted.visible])
        return _samples[photo]

    def best_clusters(self, votes: Callable[[np.ndarray], np.ndarray]) -> tuple[int, ...]:
        """Those with the highest F1 for the skin, added in order of purity."""
        clusters = votes(self.colors).argmax(axis=0)
        sizes, hits = np.bincount(clusters), np.bincount(clusters, self.is_skin)
        order = np.argsort(-hits / np.maximum(sizes, 1), kind="stable")
        hits, sizes = hits[order].cumsum(), sizes[order].cumsum()
        allowed = hits.clip(*np.multiply(MOST_BACKGROUND, len(clusters)))
        scores = hits / (sizes + self.is_skin.sum() + 1) * (sizes - hits <= allowed)
        return tuple(sorted(order[: np.argmax(np.r_[0, scores])].tolist()))


_samples: WeakKeyDictionary[Photo, SkinSample] = WeakKeyDictionary()
