"""What one visitor keeps between reruns and across pages."""

from collections import deque
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import streamlit as st

import segcore
from seglab.photos import Source
from seglab.pointer import Point
from seglab.samples import sample

UNDO_STEPS = 100

Settings = TypeVar("Settings", segcore.ChromaticitySettings, segcore.KMeansSettings)


@dataclass
class Slot:
    """A place for one photo."""

    source: Source
    upload: Source | None = None  # the latest one, still on offer after a sample is chosen
    arrived: tuple[str, bytes] | None = None  # a file that has not been read yet; a webcam gives no name
    problem: str = ""


@dataclass
class Extras:
    """The state of the tabs, which is not part of saved work."""

    count_thresholds: dict[str, int] = field(default_factory=dict)  # by photo, for those not shown
    skin_in_other_space: dict[str, dict[int, tuple[int, ...]]] = field(default_factory=dict)  # by photo
    resolution: int = 25
    brightness: int = 100
    tint: int = 0
    lines: dict[str, tuple[Point, Point]] = field(default_factory=dict)  # by photo, with no length yet
    unit: str = "mm"
    min_area: int | None = None
    references: dict[str, tuple[str, bytes]] = field(default_factory=dict)  # by photo
    batch: list[tuple[str, bytes]] = field(default_factory=list)
    batch_rule: int = 0
    batch_has_scale: bool = False
    run: int = 1
    message: tuple[str, str] | None = None  # about the last file of saved work: text and kind


@dataclass
class Desk(Generic[Settings]):
    """One page's photos and work."""

    name: str
    settings: Settings
    slots: list[Slot]
    shown: int = 0
    tab: str = ""
    marks: dict[str, segcore.Marks] = field(default_factory=dict)
    histories: dict[str, deque[tuple[segcore.Patch, ...]]] = field(default_factory=dict)
    notes: str = ""
    opened: segcore.Work | None = None  # saved work whose colors are lent to other photos
    extras: Extras = field(default_factory=Extras)

    @property
    def source(self) -> Source:
        return self.slots[self.shown].source

    def show(self, source: Source) -> None:
        """Put a photo in the shown slot. Each has its own count threshold, since counts go with its size."""
        if isinstance(self.settings, segcore.ChromaticitySettings):
            counts, current = self.extras.count_thresholds, self.settings.count_threshold
            counts[self.source.digest] = current
            self.settings.count_threshold = counts.get(source.digest, current if self.opened else 0)
        self.slots[self.shown].source, self.slots[self.shown].problem = source, ""

    def marks_on(self, source: Source) -> segcore.Marks:
        opening_patches = source.patches if isinstance(self.settings, segcore.ChromaticitySettings) else ()
        return self.marks.setdefault(source.digest, segcore.Marks(opening_patches))

    def set_patches(self, patches: tuple[segcore.Patch, ...]) -> None:
        """Change the shown photo's patches, as one step that `undo` takes back."""
        marks = self.marks_on(self.source)
        if patches != marks.patches:
            self.history.append(marks.patches)
            marks.patches = patches
            self.opened = None if patches else self.opened

    @property
    def history(self) -> deque[tuple[segcore.Patch, ...]]:
        return self.histories.setdefault(self.source.digest, deque(maxlen=UNDO_STEPS))

    def undo(self) -> None:
        if self.history:
            self.marks_on(self.source).patches = self.history.pop()

    def lender(self, source: Source) -> segcore.Work | None:
        """The opened work whose colors apply to this photo, because it was saved with others."""
        if self.opened is None or source.digest in self.opened.marks or self.marks_on(source).patches:
            return None
        return self.opened


@dataclass
class Visitor:
    chromaticity: Desk[segcore.ChromaticitySettings]
    kmeans: Desk[segcore.KMeansSettings]

    @property
    def own_photos(self) -> list[Source]:
        slots = [*self.chromaticity.slots, *self.kmeans.slots]
        return [
            source for slot in slots for source in (slot.source, slot.upload) if source and not source.title
        ]


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        st.session_state.visitor = Visitor(
            Desk("chromaticity", segcore.ChromaticitySettings(), [Slot(sample("astronaut"))]),
            Desk("kmeans", segcore.KMeansSettings(), [Slot(sample("hand_gray")), Slot(sample("hand_beige"))]),
        )
    return st.session_state.visitor
