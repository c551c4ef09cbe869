"""Measures the batch in the background, one photo in memory at a time."""

import time
from collections.abc import Hashable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import NoReturn

from segcore import InputError, Work
from segcore.io.reading.header import MAX_FILE_BYTES, check_file_size
from segcore.measuring.overlay import overlay_jpeg
from segcore.objects.sizes import color_sums
from segcore.work import tables
from segcore.work.measurer import Measurer, checked_study
from segcore.work.pairing import pair_up
from seglab.runtime import cache, failures, status
from seglab.runtime.files import TempFile, store
from seglab.runtime.visits import Job, Visit, current_task
from seglab.state import library, measuring
from seglab.state.canvas import study_of
from seglab.state.originals import Original, fetch, read_labels
from seglab.state.session import AnySession, Session
from seglab.state.state import File, State

TAB = "Many photos"
SECONDS_BETWEEN_REDRAWS = 1.5
THUMBNAIL_SIDE = 220


@dataclass(frozen=True)
class Item:
    """A file's row. Its other results wait on disk, so that a long batch takes no more memory."""

    row: tables.Row
    file: TempFile | None = None
    places: tuple[tuple[int, int], ...] = ()

    def _read(self, index: int) -> bytes:
        return self.file.read_at(*self.places[index]) if self.file else b""

    @property
    def thumbnail(self) -> bytes:
        return self._read(0)

    @property
    def parts(self) -> tables.Parts:
        return tables.Parts(*map(self._read, range(1, len(self.places))))


@dataclass
class Progress:
    items: list[Item]
    problem: str = ""


def is_on_screen(state: State) -> bool:
    return state.viewing("tab measure", "") == TAB


def job_key(state: State) -> Hashable:
    """Tells batches apart without computing anything."""
    exercises: list[AnySession] = [Session(state, name).handed_in() for name in ("chromaticity", "kmeans")]
    pages = [(each.settings, each.page.photo, each.page.models) for each in exercises]
    pages.append((study_of(state), "", state.work.pages["measure"].models))
    return "batch", cache.fingerprint(
        (state.batch, state.batch_references, pages, state.work.marks, state.files)
    )


def is_job(key: Hashable) -> bool:
    return isinstance(key, tuple) and key[0] == "batch"


def _items(state: State) -> Iterator[Item]:
    work, files, results, task = measuring.fitted_work(state), state.batch, TempFile(), current_task()
    checked_study(work)
    pairs = pair_up(*([file.name for file in each] for each in (files, state.batch_references)))
    for done, file in enumerate(files):
        references = [state.batch_references[index] for index in pairs[done]]
        with (
            status.working(f"Photo {done + 1:,} of {len(files):,}", done / len(files)),
            ExitStack() as asking,
        ):
            for coming in files[done : done + 2]:  # the next travels while this one is measured
                if task and 0 < coming.size <= MAX_FILE_BYTES and not store.digest(coming.id):
                    asking.enter_context(task.visit.wanting(coming.id))
            try:
                item = _item(state, work, file, references, results)
            except InputError as error:
                item = Item(tables.Row(file.name, str(error)))
            except OSError:  # a full disk ends the batch
                raise
            except Exception as error:
                item = Item(tables.Row(file.name, failures.reported(error, "A batch's photo failed")))
        yield item


def _item(state: State, work: Work, file: File, references: list[File], results: TempFile) -> Item:
    check_file_size(file.size)
    original = Original.arriving(file.name, file.id)
    measurer = Measurer.of(work, library.digest_of(state, original.content))

    def make() -> Item:
        # Before the turn, since it may have to travel. Of several with one name, none is read.
        opened = [_reference(each) for each in references[:1]] * len(references)
        with (
            measuring.labelling(original, measurer) as (photo, labelled),
            status.working("Finding the objects") as progress,
        ):
            result = measurer.measure(*labelled, partial(color_sums, photo), progress)
            row, own = tables.result_of(file.name, photo, measurer, result, opened)
            small = overlay_jpeg(photo, result, THUMBNAIL_SIDE, of_objects=False)
        parts = small, *vars(own).values()
        for each in (file, *references):
            store.demote(each.id)
        return Item(
            row, results, tuple((results.size, results.write_at(results.size, part)) for part in parts)
        )

    # After a reload or a correction, a batch goes on from here.
    marks = replace(measurer.marks, pixel=None)
    sent = [(each, store.digest(each.id)) for each in references]
    return cache.remember(("batch", original.key, file.name, sent, replace(measurer, marks=marks)), make)


def _reference(file: File) -> tables.Reference:
    """A fault of the file comes out on reading, where it costs the photo only its score."""

    def refuse(error: InputError) -> NoReturn:
        raise error

    try:
        check_file_size(file.size)
        return partial(read_labels, fetch(file.id).file.open())
    except InputError as error:
        return partial(refuse, error)


def run(visit: Visit, state: State, job: Job) -> None:
    progress = job.result = Progress([])
    shown_at = 0.0
    try:
        for item in _items(state):
            progress.items.append(item)
            if time.monotonic() - shown_at > SECONDS_BETWEEN_REDRAWS:
                shown_at = time.monotonic()
                visit.redraw(urgent=False)
    except Exception as error:
        problem = failures.reported(error, "A batch stopped")
        progress.problem = (
            f"Stopped after {len(progress.items):,} photos. {problem}" if progress.items else problem
        )
    visit.redraw()


def progress(state: State) -> Progress:
    task = current_task()
    job = task.visit.jobs.get(job_key(state)) if task else None
    return (job and job.result) or Progress([])


def finished_items(state: State) -> list[Item]:
    items = progress(state).items
    return items if len(items) == len(state.batch) else list(_items(state))
