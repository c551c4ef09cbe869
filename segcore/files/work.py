"""A user's work on one page: settings, marks on photos, and the fitted colors. It holds no photo."""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.chromaticity import MAX_BINS, Gaussian, Histogram
from segcore.files.reading.header import Source, file_bytes
from segcore.kmeans.alignment import ALIGNMENTS
from segcore.kmeans.lloyd import MAX_K
from segcore.kmeans.runs import MAX_RUNS, MAX_SEED
from segcore.kmeans.solutions import Solutions
from segcore.measuring.regions import Ruler
from segcore.patches import Patch
from segcore.photo import Photo
from segcore.spaces import SPACES

LOG10_THRESHOLDS = (-40.0, 6.0)


def file_digest(source: Source) -> str:
    """What identifies a photo: the SHA-256 of its file, which no decoder's version can change."""
    return hashlib.sha256(file_bytes(source)).hexdigest()


@dataclass
class ChromaticitySettings:
    bins: int = 32
    log10_threshold: float | None = None  # None follows the fitted Gaussian
    count_threshold: int = 0
    write_up_ladder: bool = False
    touched_only: bool = False
    fill_holes: bool = False
    drop_specks: bool = False
    method: str = "gaussian"  # the mask to measure and hand in

    def __post_init__(self) -> None:
        checks.integer("bins", self.bins, 2, MAX_BINS)
        if self.log10_threshold is not None:
            self.log10_threshold = checks.number("log10_threshold", self.log10_threshold, *LOG10_THRESHOLDS)
        checks.integer("count_threshold", self.count_threshold, 0, 2**31)
        for name in ("write_up_ladder", "touched_only", "fill_holes", "drop_specks"):
            checks.flag(name, getattr(self, name))
        checks.choice("method", self.method, ("gaussian", "histogram", "best"))

    @property
    def density_threshold(self) -> float | None:
        return None if self.log10_threshold is None else 10**self.log10_threshold


@dataclass
class KMeansSettings:
    ks: list[int] = field(default_factory=lambda: [2, 3, 5])
    runs: int = 100
    seed: int = 0
    space: str = "rgb"
    align: str = "sort"
    k: int = 5  # the one whose skin mask is shown
    threshold: float = 0.5
    method: str = "kmeans"  # the mask to measure and hand in

    def __post_init__(self) -> None:
        self.ks = sorted({checks.integer("k", k, 2, MAX_K) for k in checks.items("ks", self.ks)})
        checks.integer("runs", self.runs, 1, MAX_RUNS)
        checks.integer("seed", self.seed, 0, MAX_SEED)
        checks.choice("space", self.space, SPACES)
        checks.choice("align", self.align, ALIGNMENTS)
        checks.integer("k", self.k, 2, MAX_K)
        self.threshold = checks.number("threshold", self.threshold, 0, 1)
        checks.choice("method", self.method, ("kmeans", "best"))


@dataclass
class Marks:
    """What the user marked on one photo."""

    patches: tuple[Patch, ...] = ()
    skin: dict[int, tuple[int, ...]] = field(default_factory=dict)  # by k, where it is not the suggestion
    corrections: tuple[tuple[int, int, bool], ...] = ()  # for `find_skin`
    ruler: Ruler | None = None
    pixel: tuple[int, int] | None = None  # the row and column to look into


@dataclass
class Work:
    """`marks` go by `file_digest`, and `photo` is the digest of the photo that the colors were fitted on."""

    settings: ChromaticitySettings | KMeansSettings
    photo: str = ""
    marks: dict[str, Marks] = field(default_factory=dict)
    gaussian: Gaussian | None = None
    histogram: Histogram | None = None
    solutions: Solutions | None = None
    notes: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.settings, ChromaticitySettings | KMeansSettings):
            raise InputError(
                "settings must be ChromaticitySettings or KMeansSettings, "
                f"got {checks.describe(self.settings)}."
            )
        checks.instance("photo", self.photo, str)
        checks.instance("notes", self.notes, str)

    @property
    def skin(self) -> tuple[int, ...]:
        """The skin clusters of the fitted solutions: the user's choice, or else the suggestion."""
        if self.solutions is None:
            return ()
        chosen = self.marks.get(self.photo, Marks()).skin
        return chosen.get(self.solutions.k, self.solutions.suggested_skin)

    def mask(self, photo: Photo) -> np.ndarray:
        """Apply the fitted colors to any photo: the histogram if that is the method, else the Gaussian."""
        if isinstance(self.settings, KMeansSettings):
            if self.solutions is not None:
                return self.solutions.skin_mask(photo, self.skin, self.settings.threshold)
        elif self.settings.method == "histogram" and self.histogram is not None:
            return self.histogram.mask(photo, self.settings.count_threshold)
        elif self.gaussian is not None:
            return self.gaussian.mask(photo, self.settings.density_threshold)
        raise InputError("This work has no fitted colors to apply.")
