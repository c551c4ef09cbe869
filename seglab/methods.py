"""What the shared tabs need to know of a way to get a mask. Each page supplies its own kinds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

import segcore
from segcore.photo import resample
from seglab import cache, markup, pictures, widgets
from seglab.photos import Source

Select = Callable[[segcore.Photo], np.ndarray]
ColorRule = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Sketch:
    """A mask at the preview's size, with the full-size mask's exact share of the photo."""

    mask: np.ndarray
    share: float


@dataclass(frozen=True, eq=False)
class Sweep:
    """A method at many thresholds: `select(colors)` is (thresholds, n)."""

    title: str
    thresholds: np.ndarray
    current: float
    select: ColorRule


@dataclass(frozen=True)
class Rule:
    """A way to carry a method over to other photos."""

    title: str
    key: Hashable
    select: Select


@dataclass(frozen=True, eq=False)
class Method(ABC):
    """One method with its settings on one photo. It never changes, so a download can use it later."""

    source: Source

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def inputs(self) -> Hashable:
        """Everything besides the photo that the mask depends on."""

    @abstractmethod
    def mask(self, photo: segcore.Photo) -> np.ndarray:
        """The mask of the full-size photo."""

    @abstractmethod
    def redo(self, altered: segcore.Photo, shape: tuple[int, int]) -> np.ndarray:
        """The whole method again, on an altered copy of the photo, whose own shape was `shape`."""

    @abstractmethod
    def code(self) -> str:
        """Python that takes `photo` to `mask` with segcore's public names."""

    def rules(self) -> list[Rule]:
        return []

    def sweep(self) -> Sweep | None:
        return None

    @property
    def key(self) -> Hashable:
        return type(self).__name__, self.source.digest, self.inputs

    def sketch(self) -> Sketch:
        """Methods that go by color alone replace this with one that needs no full-size photo."""

        def shrink() -> Sketch:
            view = self.source.view
            with self.source.full_size(f"Finding the {self.title.lower()}") as photo:
                mask = self.mask(photo)
            return Sketch(resample(mask, view.preview.shape), np.count_nonzero(mask) / view.table.pixels)

        return cache.remember(("sketch", self.key), shrink)

    def heading(self, sketch: Sketch) -> Markup:
        share = markup.tag("span", f"{markup.percent(sketch.share)} selected")
        return markup.tag("div", markup.tag("b", self.title), share, kind="heading")

    def overlay(self, sketch: Sketch) -> bytes:
        return pictures.overlay(self.source.view.picture, sketch.mask)

    def overlay_figure(self, sketch: Sketch, caption: object = None) -> Markup:
        return markup.figure(self.overlay(sketch), f"{self.title}: mask over the photo", caption)

    def mask_figure(self, sketch: Sketch, caption: object = None) -> Markup:
        return markup.figure(segcore.mask_png(sketch.mask), f"{self.title}: mask", caption)

    def offer(self, label: str, ending: str, build: Callable[[segcore.Photo], bytes]) -> None:
        """A download of something made from the full-size photo."""

        def file() -> bytes:
            with self.source.full_size("Making the file") as photo:
                return build(photo)

        name = self.source.file_name(f"{segcore.safe_stem(self.title).lower()}_{ending}")
        widgets.download(label, name, file, key=f"download-{type(self).__name__}-{label}")

    def offer_mask(self) -> None:
        self.offer("Mask", "mask.png", lambda photo: segcore.mask_png(self.mask(photo)))


def lent_code(work_file: str = "work.json") -> str:
    return (
        f"# These colors come from saved work: press Save work, and name the file {work_file}.\n"
        f'with open("{work_file}", "rb") as file:\n    mask = segcore.open_work(file.read()).mask(photo)'
    )
