"""The one value that holds everything of a visitor's. Their browser stores it, and actions make the next."""

import json
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, TypeVar

from segcore import (
    ChromaticitySettings,
    InputError,
    KMeansSettings,
    Marks,
    MeasureSettings,
    Page,
    Patch,
    Work,
)
from segcore.best.corrections import Correction
from segcore.files import documents
from seglab.state import samples
from seglab.state.photos import Source

T = TypeVar("T")

VERSION = 3  # of what the browser stores: this value, and the actions that wait to be applied to it
UNDO_STEPS = 100
MAX_NOTICES = 4


@dataclass(frozen=True)
class File:
    """One that the browser holds."""

    id: str
    name: str
    size: int


@dataclass(frozen=True)
class Arrival:
    """A file that the server has yet to read, and where it is meant to go."""

    file: File
    purpose: str  # "photo" or "work"
    page: str
    slot: int | None  # None once the user has chosen something else for that place


@dataclass(frozen=True)
class UndoStep:
    """A change of one photo's patches: `patches` take the place of those from `start` up to `stop`."""

    start: int
    stop: int
    patches: tuple[Patch, ...]
    log10_threshold: float | None
    count_threshold: int

    @classmethod
    def between(cls, old: Marks, new: Marks) -> "UndoStep":
        pairs = list(zip(old.patches, new.patches, strict=False))
        start = next((i for i, (a, b) in enumerate(pairs) if a != b), len(pairs))
        tails = list(zip(old.patches[start:][::-1], new.patches[start:][::-1], strict=False))
        kept = next((i for i, (a, b) in enumerate(tails) if a != b), len(tails))
        changed = new.patches[start : len(new.patches) - kept]
        return cls(start, len(old.patches) - kept, changed, new.log10_threshold, new.count_threshold)

    def apply(self, marks: Marks) -> Marks:
        patches = marks.patches[: self.start] + self.patches + marks.patches[self.stop :]
        return replace(
            marks, patches=patches, log10_threshold=self.log10_threshold, count_threshold=self.count_threshold
        )


@dataclass(frozen=True)
class History:
    undo: tuple[UndoStep, ...] = ()
    redo: tuple[UndoStep, ...] = ()


@dataclass(frozen=True)
class Notice:
    text: str
    kind: str


@dataclass(frozen=True)
class Download:
    """A file that was asked for and has not been delivered, with the state at that click."""

    id: str
    page: str
    what: str
    options: dict[str, object]
    state: "State"


@dataclass(frozen=True)
class State:
    work: Work
    actions: int = 0  # the number of the last one applied
    files: dict[str, str] = field(default_factory=dict)  # the id of each photo at hand, by digest
    references: dict[str, File] = field(default_factory=dict)  # by photo
    batch: tuple[File, ...] = ()
    batch_references: tuple[File, ...] = ()
    view: dict[str, object] = field(default_factory=dict)  # tabs, tools and zoom, which a file does not save
    histories: dict[str, History] = field(default_factory=dict)  # by page and photo
    undone: dict[str, tuple[Correction, ...]] = field(default_factory=dict)  # for Redo in the skin finder
    redraws: int = 0  # how often patches were changed by anything but the canvas
    replaced: tuple[Work, ...] = ()  # the pages and marks that each opened file took the place of
    arrivals: tuple[Arrival, ...] = ()
    downloads: tuple[Download, ...] = ()
    notices: tuple[Notice, ...] = ()

    def viewing(self, name: str, default: T) -> T:
        value: Any = self.view.get(name)
        return value if type(value) is type(default) else default

    def source(self, digest: str) -> Source:
        name = self.work.names.get(digest, f"An unnamed photo ({digest[:4]})")
        return samples.by_digest().get(digest) or Source(digest, name, self.files.get(digest))

    def own_photos(self) -> list[Source]:
        """Those at hand, and those that opened work only names."""
        shown = (digest for page in self.work.pages.values() for digest in page.photos)
        digests = dict.fromkeys([*self.work.names, *self.work.marks, *shown])
        return [self.source(digest) for digest in digests if digest not in samples.by_digest()]

    def marks(self, digest: str) -> Marks:
        return self.work.marks.get(digest) or samples.opening_marks(digest)

    def file_ids(self) -> set[str]:
        held = [*self.references.values(), *(arrival.file for arrival in self.arrivals)]
        held += [*self.batch, *self.batch_references]
        own = {*self.files.values(), *(file.id for file in held)}
        return own.union(*(download.state.file_ids() for download in self.downloads))

    def with_work(self, **changes: Any) -> "State":
        return replace(self, work=replace(self.work, **changes))

    def with_page(self, page: str, **changes: Any) -> "State":
        return self.with_work(pages=self.work.pages | {page: replace(self.work.pages[page], **changes)})

    def with_marks(self, digest: str, **changes: Any) -> "State":
        return self.with_work(marks=self.work.marks | {digest: replace(self.marks(digest), **changes)})

    def with_view(self, name: str, value: object) -> "State":
        return replace(self, view=self.view | {name: value})

    def with_notice(self, text: str, kind: str = "error") -> "State":
        others = [notice for notice in self.notices if notice.text != text]
        return replace(self, notices=(*others, Notice(text, kind))[-MAX_NOTICES:])

    def drawing(self, page: str, digest: str) -> Marks:
        """A photo's marks, with the patches that this page's canvas holds."""
        return Marks(self.marks(digest).strokes) if page == "measure" else self.marks(digest)

    def with_drawing(self, page: str, digest: str, marks: Marks) -> "State":
        return self.with_marks(digest, **{"strokes": marks.patches} if page == "measure" else vars(marks))

    def history(self, page: str, digest: str) -> History:
        return self.histories.get(f"{page} {digest}", History())

    def with_history(self, page: str, digest: str, history: History) -> "State":
        return replace(self, histories=self.histories | {f"{page} {digest}": history})

    def with_undo_for(self, before: "State", page: str, digest: str) -> "State":
        """This state, in which Undo leads back to a photo's patches in an earlier one."""
        old, new = before.drawing(page, digest), self.drawing(page, digest)
        if old.patches == new.patches:
            return self
        undo = (*self.history(page, digest).undo, UndoStep.between(new, old))[-UNDO_STEPS:]
        return self.with_history(page, digest, History(undo))


@cache
def first_state() -> State:
    def page(settings: Any, *names: str) -> Page:
        return Page(settings, tuple(samples.sample(name).digest for name in names))

    pages = {
        "chromaticity": page(ChromaticitySettings(), "astronaut"),
        "kmeans": page(KMeansSettings(), "hand_on_teal", "hands_outdoors"),
        "measure": page(MeasureSettings(), "coffee_leaf"),
    }
    return State(Work("chromaticity", pages))


def to_text(state: State) -> str:
    return documents.to_json({"version": VERSION, **vars(state)})


def from_text(text: str) -> State:
    document = json.loads(text)
    if document["version"] > VERSION:
        raise InputError("it was stored by a newer release.")
    if document["version"] < 3:  # the skin finder had no Redo, and in version 1 no brush
        for each in (document, *(download["state"] for download in document["downloads"])):
            each.update(undone={}, replaced=[each["replaced"]] if each["replaced"] else [])
    return documents.read(State, document)
