"""The one value that holds a work with all that goes with it. A browser stores it; actions make the next."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from segcore import (
    ChromaticitySettings,
    InputError,
    KMeansSettings,
    Marks,
    MeasureSettings,
    Page,
    Work,
    checks,
)
from segcore.work.settings import Settings
from seglab.state import samples
from seglab.state.changes import Change
from seglab.state.originals import Original

MAX_WAITING = 50  # uploads, and downloads
MAX_BATCH = 1000
MAX_STEPS = 100
MAX_TABS = 12
MAX_VIEW = 2000
MAX_NOTICES = 4
DECIMAL_COMMA = "decimal comma"  # the view that says how this tab's CSV files are written
TODAY = "today"  # the view that gives a download the date of its click, by the browser's clock


def starts_view(photo: str) -> str:
    """The view that holds the rows and columns that were clicked in One run."""
    return f"starts {photo}"


def step_view(photo: str, k: int) -> str:
    """The view that holds the step of One run, so that another photo or k opens at its start."""
    return f"step {k} {photo}"


def secret(name: str, value: object) -> str:
    """The id of a work, a tab or a file is all that lets a request in, so it must be too long to guess."""
    if not isinstance(value, str) or not re.fullmatch("[0-9a-f]{32}", value):
        raise InputError(f"{name} must be 32 hexadecimal digits, got {checks.describe(value)}.")
    return value


@dataclass(frozen=True)
class File:
    """One that the browser holds."""

    id: str
    name: str
    size: int

    def __post_init__(self) -> None:
        secret("A file's id", self.id)


@dataclass(frozen=True)
class Reference(File):
    """A reference mask, with what the user says that its labels stand for."""

    roles: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Held:
    """A photo's file. Its digest differs from the photo's own if it is the copy from saved work."""

    id: str
    digest: str

    def __post_init__(self) -> None:
        secret("A file's id", self.id)


@dataclass(frozen=True)
class Crop:
    photo: str
    box: tuple[float, float, float, float]  # left, top, width and height


@dataclass(frozen=True)
class Arrival:
    """A file that the server has yet to read or to cut out, and where it is meant to go."""

    file: File
    purpose: str  # "photo", "work" or "lesson"
    page: str
    slot: int | None  # None once the user has chosen something else for that place
    tab: str
    crop: Crop | None = None


@dataclass(frozen=True)
class Step:
    """The `changes` that take back, or do again, one thing that the user did, and where they did it."""

    what: str
    page: str
    shown: int
    k: int
    view: dict[str, str]
    changes: tuple[Change, ...]
    arrival: str = ""  # the id of the file that it still waits for


@dataclass(frozen=True)
class Notice:
    text: str
    kind: str


@dataclass(frozen=True)
class Download:
    """A file that a tab asked for and has not got yet, with the state at that click."""

    id: str
    page: str
    what: str
    options: dict[str, object]
    tab: str
    state: State

    def __post_init__(self) -> None:
        if self.state.downloads or self.state.arrivals:
            raise InputError("A download cannot wait for other files.")


@dataclass(frozen=True)
class Tab:
    """What one of the browser's tabs has to itself. Nothing in it changes a result."""

    applied: int = 0  # the number of its last action
    view: dict[str, object] = field(default_factory=dict)  # the open views, tools and zoom
    redraws: int = 0  # how often patches were changed by anything but its own canvas
    told: str = ""  # what its last action undid or redid
    go_to: str = ""  # the page that shows that

    def __post_init__(self) -> None:
        checks.limit("settings of views", len(self.view), MAX_VIEW)


@dataclass(frozen=True)
class State:
    work: Work
    files: dict[str, Held] = field(default_factory=dict)  # of the photos at hand, by digest
    references: dict[str, Reference] = field(default_factory=dict)  # by photo
    batch: tuple[File, ...] = ()
    batch_references: tuple[File, ...] = ()
    undo: tuple[Step, ...] = ()
    redo: tuple[Step, ...] = ()
    arrivals: tuple[Arrival, ...] = ()
    downloads: tuple[Download, ...] = ()
    notices: tuple[Notice, ...] = ()
    tabs: dict[str, Tab] = field(default_factory=dict)  # the one that acted last comes last
    tab: str = ""  # the one that is acting, or being drawn
    origin: str = ""  # the name of the file that the work was opened from
    revision: int = 0

    def __post_init__(self) -> None:
        """Whatever a browser sends passes through here, as does every action's result."""
        checks.limit("files in a batch", max(len(self.batch), len(self.batch_references)), MAX_BATCH)
        checks.limit("files on their way", max(len(self.arrivals), len(self.downloads)), MAX_WAITING)
        checks.limit("photos and references", len(self.files) + len(self.references), MAX_BATCH)
        checks.limit("steps of Undo", len(self.undo) + len(self.redo), MAX_STEPS)
        checks.limit("messages", len(self.notices), MAX_NOTICES)
        checks.limit("tabs", len(self.tabs), MAX_TABS)
        if {name: len(page.photos) for name, page in self.work.pages.items()} != SLOTS:
            raise InputError("A page, or one of its photos, is missing.")

    @property
    def own_tab(self) -> Tab:
        return self.tabs.get(self.tab) or Tab()

    def viewing[T](self, name: str, default: T) -> T:
        value: Any = self.own_tab.view.get(name)
        return value if type(value) is type(default) else default

    def numbers(self, name: str) -> tuple[float, ...]:
        """A view that is one number or a list of them. It is empty until it has been set."""
        value = self.own_tab.view.get(name)
        values = value if isinstance(value, list | tuple) else [value]
        return tuple(float(x) for x in values if isinstance(x, int | float) and 0 <= x < 1e9)

    def original(self, digest: str) -> Original:
        name, held = self.work.names.get(digest, f"An unnamed photo ({digest[:4]})"), self.files.get(digest)
        own = Original(digest, name, held.id, held.digest) if held else Original(digest, name)
        return samples.by_digest().get(digest, own)

    def own_photos(self) -> list[Original]:
        """Those at hand, and those that opened work only names."""
        shown = (digest for page in self.work.pages.values() for digest in page.photos)
        digests = dict.fromkeys([*self.work.names, *self.work.marks, *shown])
        return [self.original(digest) for digest in digests if digest not in samples.by_digest()]

    def marks(self, digest: str) -> Marks:
        return self.work.marks.get(digest) or samples.opening_marks(digest)

    def file_ids(self) -> set[str]:
        held: list[File | Held] = [*self.files.values(), *self.references.values()]
        held += [*self.batch, *self.batch_references, *(arrival.file for arrival in self.arrivals)]
        changes = (change for step in self.undo + self.redo for change in step.changes)
        ids = {file.id for file in held} | {change.file_id for change in changes if change.file_id}
        return ids.union(*(download.state.file_ids() for download in self.downloads))

    def with_work(self, **changes: Any) -> State:
        return replace(self, work=replace(self.work, **changes))

    def with_page(self, page: str, **changes: Any) -> State:
        return self.with_work(pages=self.work.pages | {page: replace(self.work.pages[page], **changes)})

    def with_settings(self, page: str, **changes: Any) -> State:
        return self.with_page(page, settings=replace(self.work.pages[page].settings, **changes))

    def with_marks(self, digest: str, **changes: Any) -> State:
        if (marks := replace(self.marks(digest), **changes)) == self.marks(digest):
            return self
        return self.with_work(marks=self.work.marks | {digest: marks})

    def with_tab(self, **changes: Any) -> State:
        others = [(name, tab) for name, tab in self.tabs.items() if name != self.tab]
        return replace(self, tabs=dict([*others, (self.tab, replace(self.own_tab, **changes))][-MAX_TABS:]))

    def with_view(self, name: str, value: object) -> State:
        return self.with_tab(view=self.own_tab.view | {name: value})

    def with_notice(self, text: str, kind: str = "error") -> State:
        others = [notice for notice in self.notices if notice.text != text]
        return replace(self, notices=(*others, Notice(text, kind))[-MAX_NOTICES:])


SLOTS = {"chromaticity": 1, "kmeans": 2, "measure": 1}


@cache
def first_state() -> State:
    def page(settings: Settings, *names: str) -> Page[Any]:
        return Page(settings, tuple(samples.sample(name).digest for name in names))

    pages = {
        "chromaticity": page(ChromaticitySettings(), "astronaut"),
        "kmeans": page(KMeansSettings(), "hand_on_teal", "hands_outdoors"),
        "measure": page(MeasureSettings(), "coffee_leaf"),
    }
    leaf = pages["measure"].photo
    marks = replace(samples.opening_marks(leaf), class_patches=samples.class_patches(leaf))
    return State(Work("chromaticity", pages, marks={leaf: marks}))
