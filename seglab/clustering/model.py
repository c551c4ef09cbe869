"""The k-means page's clusterings and its two ways to a skin mask."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

import segcore
from segcore import KMeansSettings, Photo, Solutions, Verdict
from seglab import cache, charts, status, turns
from seglab.methods import Method, Rule, Sketch, Sweep, lent_code
from seglab.photos import Source
from seglab.session import Desk


@dataclass(frozen=True)
class Recipe:
    """How to cluster."""

    k: int
    runs: int
    seed: int
    space: str
    align: str

    @classmethod
    def of(cls, settings: KMeansSettings, k: int) -> "Recipe":
        return cls(k, settings.runs, settings.seed, settings.space, settings.align)

    def run(self, table: segcore.ColorTable) -> segcore.Runs:
        lane = turns.color_work(len(table), self.k * self.runs)
        with lane.turn(), status.working(f"Clustering: k = {self.k}, {self.runs:,} runs") as progress:
            return segcore.cluster_colors(table, **vars(self), progress=progress)

    def on(self, source: Source) -> segcore.Runs:
        return cache.remember(("runs", source.digest, self), lambda: self.run(source.view.table))


@dataclass(frozen=True, eq=False)
class Tally:
    """What the screen needs of some solutions' votes on a photo."""

    maps: np.ndarray  # (k, h, w) counts of runs, at the heat maps' size
    visible: np.ndarray  # (h, w), of the same size
    preview: Verdict  # for each color of the preview
    shares: np.ndarray  # (k,), of the full-size photo
    pixels: np.ndarray  # (k, runs + 1): the full-size photo's pixels, by most probable cluster and its votes

    @property
    def unanimous(self) -> float:
        return float(self.pixels[:, -1].sum() / self.pixels.sum())


def fingerprint(solutions: Solutions) -> str:
    arrays = (solutions.centroids, solutions.precedence, solutions.counts)
    return segcore.file_digest(
        f"{solutions.space}{solutions.k}".encode() + b"".join(a.tobytes() for a in arrays)
    )


def tally(source: Source, solutions: Solutions) -> Tally:
    def count() -> Tally:
        view, k, runs = source.view, solutions.k, solutions.runs
        lane = turns.color_work(len(view.table), k * len(solutions))
        with lane.turn(), status.working(f"Counting the votes for k = {k}") as progress:
            shares, pixels = solutions.census(view.table, progress=progress)
            votes = view.preview.table.map(solutions.votes)
        small = view.preview.sampled(charts.HEAT_SIDE)
        maps = small.hide(view.preview.table.paint(votes, small.rgb), 0)
        return Tally(maps, small.visible, Verdict.of(votes, runs), shares, pixels)

    return cache.remember(("tally", source.digest, fingerprint(solutions)), count)


@dataclass(frozen=True, eq=False)
class ClusterSkin(Method):
    """The assignment's skin mask. With no recipe, its solutions are lent by saved work."""

    recipe: Recipe | None
    solutions: Solutions
    chosen: tuple[int, ...] | None
    threshold: float

    @property
    def title(self) -> str:
        return f"Skin, k = {self.solutions.k}"

    @property
    def skin(self) -> tuple[int, ...]:
        return self.solutions.suggested_skin if self.chosen is None else self.chosen

    @property
    def inputs(self) -> Hashable:
        return self.recipe, fingerprint(self.solutions), self.chosen, self.threshold

    def mask(self, photo: Photo) -> np.ndarray:
        return self.solutions.skin_mask(photo, self.skin, self.threshold)

    def sketch(self) -> Sketch:
        votes = tally(self.source, self.solutions)
        cluster, count = np.meshgrid(*map(range, votes.pixels.shape), indexing="ij")
        cells = Verdict(cluster, count, self.solutions.k, self.solutions.runs).is_skin(
            self.skin, self.threshold
        )
        share = float(votes.pixels[cells].sum() / votes.pixels.sum())
        return Sketch(self.source.view.preview.paint(votes.preview.is_skin(self.skin, self.threshold)), share)

    def redo(self, altered: Photo, shape: tuple[int, int]) -> np.ndarray:
        solutions = self.recipe.run(altered.table).solutions if self.recipe else self.solutions
        return solutions.skin_mask(altered, self.chosen, self.threshold)

    def code(self) -> str:
        if self.recipe is None:
            return lent_code()
        options = ", ".join(f"{name}={value!r}" for name, value in vars(self.recipe).items())
        return (
            f"clusters = segcore.repetitive_kmeans(photo, {options})\n"
            "# Indices start at 0, where the app's cluster numbers start at 1.\n"
            f"mask = clusters.skin_mask({list(self.skin)}, threshold={self.threshold!r})"
        )

    def rules(self) -> list[Rule]:
        fitted = Rule("This photo's skin clusters", self.key, self.mask)
        if (recipe := self.recipe) is None:
            return [fitted]

        def anew(photo: Photo) -> np.ndarray:
            return recipe.run(photo.table).solutions.skin_mask(photo, None, self.threshold)

        return [
            Rule("The same settings, with each photo's suggested clusters", (recipe, self.threshold), anew),
            fitted,
        ]

    def sweep(self) -> Sweep:
        thresholds = np.linspace(0, 1, 51)

        def select(colors: np.ndarray) -> np.ndarray:
            verdict = Verdict.of(self.solutions.votes(colors), self.solutions.runs)
            return np.stack([verdict.is_skin(self.skin, threshold) for threshold in thresholds])

        return Sweep("Probability threshold", thresholds, self.threshold, select)


@dataclass(frozen=True, eq=False)
class FoundSkin(Method):
    corrections: tuple[tuple[int, int, bool], ...]
    title = "Best mask"

    @property
    def inputs(self) -> Hashable:
        return self.corrections

    def mask(self, photo: Photo) -> np.ndarray:
        return segcore.find_skin(photo, corrections=self.corrections)

    def redo(self, altered: Photo, shape: tuple[int, int]) -> np.ndarray:
        (height, width), clicks = altered.shape, self.corrections
        moved = [(row * height // shape[0], column * width // shape[1], skin) for row, column, skin in clicks]
        return segcore.find_skin(
            altered, corrections=[click for click in moved if altered.visible[click[:2]]]
        )

    def code(self) -> str:
        corrections = f", corrections={list(self.corrections)}" if self.corrections else ""
        return f"mask = segcore.find_skin(photo{corrections})"

    def rules(self) -> list[Rule]:
        return [Rule("The best mask of each photo", "find_skin", segcore.find_skin)]


def shown_k(settings: KMeansSettings) -> int:
    if not settings.ks:
        raise segcore.InputError("Choose at least one k under Settings.")
    return settings.k if settings.k in settings.ks else settings.ks[-1]


def skin_choices(desk: Desk[KMeansSettings], source: Source, k: int) -> dict[int, tuple[int, ...]]:
    """Where the chosen skin clusters are kept. A change to lent ones stays with the opened work."""
    lender = _lender(desk, source, k)
    return (lender.marks.setdefault(lender.photo, segcore.Marks()) if lender else desk.marks_on(source)).skin


def cluster_skin(
    desk: Desk[KMeansSettings], source: Source | None = None, k: int | None = None
) -> ClusterSkin:
    """The textbook skin mask as the desk stands now, by default of the shown photo and k."""
    source, k = source or desk.source, k or shown_k(desk.settings)
    chosen, lender = skin_choices(desk, source, k).get(k), _lender(desk, source, k)
    if lender and lender.solutions:
        return ClusterSkin(source, None, lender.solutions, chosen, desk.settings.threshold)
    recipe = Recipe.of(desk.settings, k)
    return ClusterSkin(source, recipe, recipe.on(source).solutions, chosen, desk.settings.threshold)


def found_skin(desk: Desk[KMeansSettings], source: Source | None = None) -> FoundSkin:
    source = source or desk.source
    return FoundSkin(source, desk.marks_on(source).corrections)


def _lender(desk: Desk[KMeansSettings], source: Source, k: int) -> segcore.Work | None:
    lender = desk.lender(source)
    return lender if lender and lender.solutions and lender.solutions.k == k else None
