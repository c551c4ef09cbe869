"""One open tab, as the server knows it: its state, its background jobs, and the news that it asks for.

A visit may be forgotten at any time. The tab then sends its state again.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from seglab.runtime.files import TempFile, store

_current = threading.local()


class Cancelled(BaseException):
    """Raised in a job that is no longer wanted. It gets past `except Exception`."""


@dataclass(eq=False)
class Task:
    """One thread's work for a visit. `check` raises when it should stop."""

    visit: "Visit"
    check: Callable[[], object]
    is_script: bool = False
    doing: list[str] = field(default_factory=list)
    done: float | None = None


def current_task() -> Task | None:
    return getattr(_current, "task", None)


@dataclass(eq=False)
class Job:
    work: Callable[["Job"], object]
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
    def __init__(self, token: str, state: Any) -> None:
        self.token, self.state = token, state
        self.revision = ""  # changes with the state
        self.lock = threading.RLock()
        self.seen = time.monotonic()
        self.files: set[str] = set()  # the ids of those that its browser has
        self.ever_had: set[str] = set()  # those, and the ones that it has dropped
        self.lost: dict[str, str] = {}  # why a file cannot be had, by id
        self.jobs: dict[Hashable, Job] = {}
        self.listeners: set[Callable[[], object]] = set()
        self.version = 0  # of the news
        self.changes = 0  # how often a job has left the page out of date
        self.wanted: Counter[str] = Counter()
        self._tasks: list[Task] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def notify(self) -> None:
        with self.lock:
            self.version += 1
            for listener in self.listeners:
                listener()

    def redraw(self, *, urgent: bool = True) -> None:
        """Have the tab ask for its page again. That stops the running script, which only urgent news may."""
        with self.lock:
            if urgent or not any(task.is_script for task in self._tasks):
                self.changes += 1
                self.notify()

    def news(self) -> dict[str, object]:
        with self.lock:
            return {
                "version": self.version,
                "changes": self.changes,
                "busy": self.is_busy,
                "wanted": [{"id": file, "offset": store.received(file)} for file in self.wanted],
                "ready": [
                    {"id": key, "what": p.what, "name": p.name, "size": p.file.size}
                    for key, p in self.products().items()
                ],
                "status": [{"text": " · ".join(t.doing), "done": t.done} for t in self._tasks if t.doing],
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


visits: dict[str, Visit] = {}


def end(token: str) -> None:
    if visit := visits.pop(token, None):
        visit.keep_jobs({})
