"""An open work, as the server knows it: its state, its background jobs, and the news that its tabs ask for.

A visit may be forgotten at any time. A tab then sends the work's state again.
"""

import logging
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from seglab.runtime import compiler
from seglab.runtime.files import TempFile, store

MAX_VISITS, MAX_CHARACTERS = 300, 24 * 2**20  # the second, of all their states as text
COMPILING = "Compiling the fast code, which a new server does only once"
_current = threading.local()


class Cancelled(BaseException):
    """Raised in a job that is no longer wanted. It gets past `except Exception`."""


@dataclass(eq=False)
class Task:
    """One thread's work for a visit. `check` raises when it should stop."""

    visit: Visit
    check: Callable[[], object]
    is_script: bool = False
    doing: list[str] = field(default_factory=list)
    done: float | None = None
    remark: str = ""  # for the user, once it is done
    began: float = field(default_factory=time.monotonic)


def current_task() -> Task | None:
    return getattr(_current, "task", None)


@dataclass(eq=False)
class Job:
    work: Callable[[Job], object]
    cancelled: bool = False
    result: Any = None  # what it has so far, for the page to show

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled


@dataclass(frozen=True)
class Product:
    """A finished download."""

    what: str
    name: str
    file: TempFile


class Visit:
    def __init__(self, work: str, state: Any) -> None:
        self.work, self.state = work, state
        self.record: dict[str, Any] = {}  # the state as the browser stores it
        self.tabs: set[str] = set()
        self.lock = threading.RLock()
        self.seen = time.monotonic()
        self.files: set[str] = set()  # the ids of those that its browser has
        self.lost: dict[str, str] = {}  # why a file cannot be had, by id
        self.jobs: dict[Hashable, Job] = {}
        self.listeners: set[Callable[[], object]] = set()
        self.version = self.changes = secrets.token_hex(4)  # of the news, and of what jobs did to the page
        self.wanted: Counter[str] = Counter()
        self._tasks: list[Task] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    @property
    def patience(self) -> float:
        """The seconds between two reports of progress, which get rarer as a wait gets long."""
        waited = max((time.monotonic() - task.began for task in self._tasks.copy()), default=0)
        return min(0.3 + waited / 10, 4)

    def notify(self) -> None:
        with self.lock:
            self.version = secrets.token_hex(4)
            for listener in self.listeners:
                listener()

    def redraw(self, *, urgent: bool = True) -> None:
        """Have the tab ask for its page again. That stops the running script, which only urgent news may."""
        with self.lock:
            if urgent or not any(task.is_script for task in self._tasks):
                self.changes = secrets.token_hex(4)
                self.notify()

    def news(self, downloads: Iterable[str] = ()) -> dict[str, object]:
        with self.lock:
            doing = [{"text": " · ".join(t.doing), "done": t.done} for t in self._tasks if t.doing]
            return {
                "version": self.version,
                "changes": self.changes,
                "busy": self.is_busy,
                "wanted": [{"id": file, "offset": store.received(file)} for file in self.wanted],
                "ready": [
                    {"id": key, "what": p.what, "name": p.name, "size": p.file.size}
                    for key in downloads
                    if (p := self.products().get(key))
                ],
                "status": ([{"text": COMPILING}] if self.is_busy and compiler.is_running() else []) + doing,
            }

    def products(self) -> dict[Hashable, Product]:
        with self.lock:
            return {key: job.result for key, job in self.jobs.items() if isinstance(job.result, Product)}

    @contextmanager
    def wanting(self, file: str) -> Iterator[None]:
        """Ask the browser for a file during the block."""
        with self.lock:
            self.wanted[file] += 1
            self.notify()
        try:
            yield
        finally:
            with self.lock:
                self.wanted -= Counter([file])
                self.notify()

    @contextmanager
    def running(self, task: Task) -> Iterator[None]:
        _current.task = task
        with self.lock:
            if task not in self._tasks:
                self._tasks.append(task)
        try:
            yield
        finally:
            _current.task = None
            with self.lock:
                self._tasks.remove(task)
                self.notify()

    def keep_jobs(self, wanted: Mapping[Hashable, Callable[[Job], object]]) -> None:
        """Start those of these jobs that are new, and cancel all others. Reruns do not interrupt a job."""
        with self.lock:
            for key in self.jobs.keys() - wanted.keys():
                self.jobs.pop(key).cancelled = True
            for key, work in wanted.items():
                if key not in self.jobs:
                    job = self.jobs[key] = Job(work)
                    self._tasks.append(task := Task(self, job.check))  # busy from now, not from its start
                    threading.Thread(target=self._run, args=(task, job), daemon=True).start()

    def _run(self, task: Task, job: Job) -> None:
        try:
            with self.running(task):
                job.work(job)
        except Cancelled:
            logging.getLogger(__name__).debug("A job was cancelled")
        except Exception:  # each job tells its own failures, so this is one in doing that
            logging.getLogger(__name__).exception("A job failed")


_visits: dict[str, Visit] = {}
_lock = threading.RLock()


def find(work: str) -> Visit | None:
    if visit := _visits.get(work):
        visit.seen = time.monotonic()
    return visit


def admit(visit: Visit) -> Visit:
    """It replaces an older state of its work. If there are too many, those longest silent go."""
    with _lock:
        if (present := _visits.get(visit.work)) and present.state.revision >= visit.state.revision:
            return present
        end(visit.work)
        _visits[visit.work] = visit
    return visit


def make_room() -> None:
    with _lock:
        room = MAX_CHARACTERS
        for count, visit in enumerate(sorted(_visits.values(), key=lambda each: -each.seen)):
            room -= len(visit.record.get("state", ""))
            if count >= MAX_VISITS or (count and room < 0):
                end(visit.work)


def leave(visit: Visit, tab: str) -> None:
    """The last tab to go ends the visit."""
    visit.tabs.discard(tab)
    if not visit.tabs:
        end(visit.work)


def end(work: str) -> None:
    with _lock:
        visit = _visits.pop(work, None)
    if visit:
        visit.keep_jobs({})


def expire(before: float) -> int:
    silent = [work for work, visit in list(_visits.items()) if visit.seen < before]
    for work in silent:
        end(work)
    return len(silent)
