"""Each exercise's settings, which hold for all of its photos."""

from dataclasses import dataclass

from segcore import checks
from segcore.checks import InputError
from segcore.chromaticity import MAX_BINS
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import Clustering
from segcore.measuring.settings import MeasureSettings


@dataclass(frozen=True)
class ChromaticitySettings:
    bins: int = 32
    write_up_ladder: bool = False
    touched_only: bool = False
    fill_holes: bool = False
    drop_specks: bool = False
    method: str = "gaussian"  # of the mask that is handed in and saved

    def __post_init__(self) -> None:
        checks.integer("bins", self.bins, 2, MAX_BINS)
        for name in ("write_up_ladder", "touched_only", "fill_holes", "drop_specks"):
            checks.flag(name, getattr(self, name))


@dataclass(frozen=True)
class KMeansSettings:
    ks: tuple[int, ...] = (2, 3, 5)
    runs: int = 100
    seed: int = 0
    space: str = "rgb"
    align: str = "sort"
    k: int = 5  # the one whose skin mask is shown, while it is among `ks`
    threshold: float = 0.5
    method: str = "kmeans"  # of the mask that is handed in and saved
    hand_in_photo: int = 0  # an index into the page's photos
    hand_in_k: int = 5

    def __post_init__(self) -> None:
        ks = {checks.integer("k", k, 2, MAX_K) for k in checks.items("ks", self.ks)}
        object.__setattr__(self, "ks", tuple(sorted(ks)))
        for k in (self.k, self.hand_in_k):
            self.clustering(k)
        checks.number("threshold", self.threshold, 0, 1)
        checks.integer("hand_in_photo", self.hand_in_photo, 0, 1)

    @property
    def required_ks(self) -> tuple[int, ...]:
        if not self.ks:
            raise InputError("Choose at least one value of k.")
        return self.ks

    @property
    def shown_k(self) -> int:
        return self.k if self.k in self.ks else self.required_ks[-1]

    def clustering(self, k: int) -> Clustering:
        return Clustering(k, self.runs, self.seed, self.space, self.align)


Settings = ChromaticitySettings | KMeansSettings | MeasureSettings
PAGES: dict[str, type[Settings]] = {
    "chromaticity": ChromaticitySettings,
    "kmeans": KMeansSettings,
    "measure": MeasureSettings,
}
