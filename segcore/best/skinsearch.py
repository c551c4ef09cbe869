"""Finding the skin among a photo's regions.

Wood and beige share the colors of skin, so no color rule can draw the mask. The rule only proposes
seeds. A candidate grows from them as it would from a user's patch, and is then judged as a whole.
The weights are rounded from logistic regressions, then adjusted (docs/best-masks.md).
"""

from dataclasses import dataclass

import numpy as np
import scipy

from segcore.best.evidence import CERTAIN, Scene
from segcore.best.graph import label_pieces
from segcore.best.superpixels import SPACING

# Skin of every tone has about the same hue and saturation once shading is discounted.
SKIN_HUE = 29  # degrees from redness toward yellowness
SKIN_SATURATION, SATURATION_SPREAD = 0.76, 0.24
BANDWIDTHS = np.array([0.2, 0.08, 0.08, 0.7])  # narrow enough to tell a hand from a wooden table
CANDIDATES = 3
LEAST_PROMISE = 0.02
SURELY_NOT_SKIN = -5  # log odds
BEYOND_AN_EDGE = 0.4  # path cost
SEAMLESS = 0.025  # path cost
LARGEST_SPECK = 8  # regions
SURELY_SKIN = 3  # a candidate's score


@dataclass(frozen=True)
class Candidate:
    regions: np.ndarray  # bool (n,)
    score: float  # the log odds that it is skin


class SkinSearch:
    """What each region's own color and place say, (n,) each, and the candidates that grow from that."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.regions = scene, scene.regions
        _, redness, yellowness = self.regions.color.T
        self.saturation = np.hypot(redness, yellowness)
        self.hue_offset = (np.degrees(np.arctan2(yellowness, redness)) - SKIN_HUE + 180) % 360 - 180
        hue_spread = 6 + 2.5 / (self.saturation + 0.02)  # near gray, a tint of the light turns the hue far
        self.sigmas_from_skin = np.hypot(
            self.hue_offset / hue_spread, (self.saturation - SKIN_SATURATION) / SATURATION_SPREAD
        )
        self.too_orange = np.maximum(0, self.regions.rgb[:, 0] - self.regions.rgb[:, 2] - 110)
        self._perimeter = 2 * sum(self.regions.labels.shape) / SPACING
        self.log_odds = self._log_odds_alone()
        self.chance = scipy.special.expit(self.log_odds)

    def skin(self) -> np.ndarray:
        """Bool (n,): the best candidate if it passes, and any other that is surely skin."""
        candidates = self.candidates()
        best = max((candidate.score for candidate in candidates), default=0)
        skin = np.zeros(len(self.regions), bool)
        for candidate in candidates:
            if candidate.score > 0 and candidate.score >= min(best, SURELY_SKIN):
                skin |= candidate.regions
        return skin

    def candidates(self) -> list[Candidate]:
        """Separate things that may be skin, each grown from the most promising place that is left."""
        chance = self.chance
        taken = np.zeros(len(self.regions), bool)
        found: list[Candidate] = []
        for _ in range(CANDIDATES):
            promise = chance * self.regions.blur(chance, times=4)
            peak = int(promise.argmax())
            if promise[peak] < LEAST_PROMISE:
                break
            seeds = self._seeds_around(peak, promise)
            grown = self._grow(seeds)
            # One that runs into an earlier candidate is only that candidate's shadow or fringe.
            if self.regions.area @ (grown & taken) < 0.1 * (self.regions.area @ grown):
                found.append(Candidate(grown, self._score(grown, promise[peak])))
                taken |= grown
            chance = np.where(grown | seeds, 0, chance)
        return found

    def _log_odds_alone(self) -> np.ndarray:
        """How much each region looks like skin, before anything is known about this photo's skin."""
        scene, regions = self.scene, self.regions
        lightness, redness, _ = regions.color.T
        rows, columns = (np.linspace(-1, 1, length) ** 2 for length in regions.labels.shape)
        off_center = regions.mean_of(rows[:, None] + columns)
        frame_redness = regions.frame @ redness / regions.frame.sum() if regions.frame.any() else 0
        on_frame, anywhere = (scene.likeness(where, BANDWIDTHS) for where in (regions.frame, regions.area))
        return (
            3 * np.clip(redness - min(frame_redness, 0.4), -0.5, 0.4)
            - 1.45 * self.sigmas_from_skin
            - 0.6 * np.log(on_frame / anywhere + 0.05)
            - 2.2 * off_center
            - 1.5 * scene.log_roughness
            - 0.25 * np.log(scene.commonness)
            - 4.4 * np.maximum(0, 2 - lightness)  # under an intensity of 40, hue is mostly noise
            - 0.04 * self.too_orange
            - 3.8
        )

    def _seeds_around(self, peak: int, promise: np.ndarray) -> np.ndarray:
        alike = self.regions.color_distances(peak) < 0.15
        pieces = label_pieces(self.regions, alike & (promise >= promise[peak] / 2))
        return pieces == pieces[peak]

    def _grow(self, seeds: np.ndarray) -> np.ndarray:
        """Cut out what the seeds lie on, then again from the most skin-like part of that."""
        scene, regions = self.scene, self.regions
        far = scene.distances(np.where(seeds, 0, 2 * BEYOND_AN_EDGE)) > BEYOND_AN_EDGE
        on_background = regions.area * (far & (self.log_odds < SURELY_NOT_SKIN))
        draft = scene.divide(regions.area * seeds, on_background)

        depth = self.chance * regions.blur(self.chance * draft)
        core = draft & (depth >= np.quantile(depth[draft], 0.65))
        on_skin = regions.area * core
        # Unlike objects in general, one person's skin keeps to one hue, and it is smoother than hair.
        turn = np.abs(self.hue_offset - np.average(self.hue_offset, weights=on_skin))
        rougher = regions.blur(scene.log_roughness) - np.average(scene.log_roughness, weights=on_skin)
        grayer = np.maximum(0, 0.6 - self.saturation / np.average(self.saturation + 1e-6, weights=on_skin))
        evenness = 2.6 - 0.15 * np.minimum(turn, 15) - 2 * np.maximum(rougher, 0) - 5 * grayer
        grown = scene.cut(scene.log_odds(on_skin, on_background * ~core) + evenness + CERTAIN * core)
        pieces = label_pieces(regions, grown)
        areas = np.bincount(pieces, regions.area * grown)
        grown &= areas[pieces] >= min(LARGEST_SPECK, areas.max())
        return self._complete(grown, on_background > 0)

    def _complete(self, grown: np.ndarray, background: np.ndarray) -> np.ndarray:
        """Add the small parts that no edge separates from the skin, such as a wrist in other light."""
        from_skin = self.scene.distances(np.where(grown, 0, 1.0))
        from_background = self.scene.distances(np.where(background, 0, 1.0))
        seamless = ~grown & (from_skin < SEAMLESS) & (from_background > BEYOND_AN_EDGE)
        area = self.regions.area
        return grown | seamless if area @ seamless < 0.15 * (area @ grown) else grown

    def _score(self, grown: np.ndarray, promise: float) -> float:
        """The log odds that a whole candidate is skin."""
        regions = self.regions

        def mean(values: np.ndarray) -> float:
            return float(np.average(values, weights=regions.area * grown))

        solidity = mean(regions.blur(grown.astype(float), times=2))  # low for specks and fringes
        too_pink = max(0, -mean(self.hue_offset) - 5)
        # An arm crosses the frame once. A table or a wall runs along it.
        too_framed = max(0, regions.frame @ grown / self._perimeter - 0.2)
        return float(
            6 * promise
            + 8.3 * solidity
            - mean(self.sigmas_from_skin)
            - 1.9 * max(mean(self.scene.log_roughness), -3.3)
            - 0.1 * mean(self.too_orange)
            - 0.12 * too_pink
            - 7 * too_framed
            - 13.7
        )
