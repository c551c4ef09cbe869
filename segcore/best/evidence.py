"""How strongly each region belongs with the seeds, by its color and by the paths that lead to it.

The clues' weights are rounded from a logistic regression, then adjusted (docs/best-masks.md).
"""

import numpy as np

from segcore.best.colors import density, squared_mahalanobis
from segcore.best.graph import Paths, minimum_cut
from segcore.best.superpixels import Superpixels

# What (lightness, redness, yellowness) count for. Light varies across an object, so it says little about
# which object a color belongs to, but a sudden step in it is an edge.
IN_GAUSSIAN = np.array([0.35, 1, 1])
IN_STEPS = np.array([1.1, 1, 1])
BANDWIDTHS = np.array([0.68, 0.136, 0.136, 0.72])  # of the densities; the last is for log roughness
NARROW_BANDWIDTHS = np.array([0.05, 0.03, 0.03, 1])
LEAST_SIGMA = 0.04
LEAST_DENSITY = 5e-7
SMOOTH = 0.02  # the roughness of a plain surface
STEP_POWER = 1.7  # above 1, so that many small steps of shading cost less than one edge
FRAME_WEIGHT = 0.5  # how far the frame's colors stand in for background seeds
FRAME_WEIGHT_BESIDE_SEEDS = 0.02
BOUNDARY_COST = 1.2
CERTAIN = 1000


class Scene:
    """The regions of one photo, ready to be divided by any seeds. Seeds are weights (n,), mostly 0."""

    def __init__(self, regions: Superpixels) -> None:
        self.regions = regions
        self.log_roughness = np.log(regions.roughness + SMOOTH)
        self._looks = np.column_stack([regions.color, self.log_roughness])
        self.commonness = self.likeness(regions.area)
        self._paths = Paths(regions)
        steps = (regions.color[regions.first] - regions.color[regions.second]) * IN_STEPS
        self._contrast = np.linalg.norm(steps, axis=1)
        self._step_costs = (self._contrast + 0.1 * regions.sharpness) ** STEP_POWER

    def likeness(self, seeds: np.ndarray, bandwidths: np.ndarray = BANDWIDTHS) -> np.ndarray:
        """How typical each region's color and roughness are of the seeds: (n,), 0 to 1."""
        return density(self._looks / bandwidths, seeds) if seeds.any() else np.zeros(len(seeds))

    def distances(self, start_costs: np.ndarray) -> np.ndarray:
        """The cheapest path to each region, paying `start_costs` (n,) and for every change of color."""
        return self._paths.distances(start_costs, self._step_costs)

    def log_odds(self, on_object: np.ndarray, on_background: np.ndarray) -> np.ndarray:
        """For each region, the log odds (n,) that it is object. There must be an object seed."""
        regions = self.regions
        like_object = self.likeness(on_object)
        objectness = like_object / (like_object + self.commonness)
        frame_weight = FRAME_WEIGHT_BESIDE_SEEDS if on_background.any() else FRAME_WEIGHT
        on_frame = regions.rim * (1 - objectness)
        like_frame = self.likeness(on_frame)
        like_background = self.likeness(on_background) + frame_weight * like_frame + LEAST_DENSITY
        strangeness = squared_mahalanobis(regions.color * IN_GAUSSIAN, on_object, LEAST_SIGMA)

        # A path may also start, at a price, where the color is far more the object's than the background's,
        # or matches the object alone very closely. That finds the parts that no patch touches.
        doubt = np.logaddexp(0, 5 - np.log(like_object / like_background))
        match, *rivals = (self.likeness(s, NARROW_BANDWIDTHS) for s in (on_object, on_background, on_frame))
        price = np.minimum(0.04 + 0.5 * doubt + 0.1 * strangeness, 0.003 + 20 * (sum(rivals) + 1e-4) / match)
        from_object = self.distances(np.where(on_object > 0, 0, price))
        # The background's paths start cheaply on the frame, unless the object seems to cross it there.
        price = np.where(regions.rim > 0, 0.01 + 0.35 * objectness**1.4, 1 + 150 / (30 + strangeness))
        from_background = self.distances(np.where(on_background > 0, 0, price))

        offsets = regions.color - np.average(regions.color, axis=0, weights=on_object)
        # A cast shadow has the object's hue but is darker; a highlight is the object's own.
        lighter = np.clip(offsets[:, 0], -0.4, 0.15)
        # Seeds of many colors suggest an object with yet more of them.
        variety = np.sqrt(np.average((offsets[:, 1:] ** 2).sum(axis=1), weights=on_object))
        return (
            1.9 * np.log(from_background + 0.012)
            - 3 * np.log(from_object + 0.02)
            - 0.3 * np.log(like_background)
            - 0.6 * np.log(strangeness + 0.2)
            + 3.5 * lighter
            + 0.7 * np.log(variety + 0.03)
            - 1.35
        )

    def cut(self, log_odds: np.ndarray) -> np.ndarray:
        """The likeliest division, bool (n,), when a boundary is costly except along an edge."""
        squares = self._contrast**2
        typical = squares.sum() / max(len(squares), 1) + 1e-6
        penalties = BOUNDARY_COST * self.regions.contact * np.exp(-squares / (2 * typical))
        return minimum_cut(self.regions, log_odds * self.regions.area, penalties)

    def divide(self, on_object: np.ndarray, on_background: np.ndarray) -> np.ndarray:
        """The object's regions, bool (n,), with every seed on its own side."""
        certainty = CERTAIN * (np.sign(on_object) - np.sign(on_background))
        return self.cut(self.log_odds(on_object, on_background) + certainty)
