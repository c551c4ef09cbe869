"""What a state calls for in the background: reading arrivals, making downloads, and running batches."""

import logging
import secrets
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import segcore
from seglab import downloads
from seglab.measure import batch
from seglab.render.markup import NO_MEMORY
from seglab.runtime import server, status
from seglab.runtime.files import TempFile, store
from seglab.runtime.visits import Job, Product, Visit
from seglab.state import library, saving
from seglab.state.photos import Source, fetch
from seglab.state.session import Session
from seglab.state.state import Arrival, Download, State

Change = Callable[[State], State]


def commit(visit: Visit, state: State, page: str = "") -> None:
    """Make this the visit's state, and start and stop jobs to match. `page` is the one being drawn."""
    with visit.lock:
        before = visit.state
        if state is not before or not visit.revision:
            visit.state, visit.revision, visit.files = state, secrets.token_hex(8), state.file_ids()
            visit.ever_had |= visit.files
        wanted: dict[Hashable, Callable[[Job], object]] = {}
        for arrival in state.arrivals:
            wanted["arrival", arrival.file.id] = partial(_read, visit, arrival)
        for download in state.downloads:
            wanted[download.id] = partial(_make, visit, download)
        # Out of sight, a batch goes on as it was begun, and does not start again at every stroke.
        if state.batch and ((page == "measure" and batch.is_on_screen(state)) or state.batch != before.batch):
            wanted[batch.job_key(state)] = partial(batch.run, visit, state)
        elif state.batch:
            wanted |= {key: job.work for key, job in visit.jobs.items() if batch.is_job(key)}
        visit.keep_jobs(wanted)


def _finish(visit: Visit, job: Job, change: Change) -> None:
    with visit.lock:
        job.check()
        commit(visit, change(visit.state))
        visit.redraw()


def _reason(error: Exception) -> str:
    if isinstance(error, segcore.InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return NO_MEMORY
    logging.getLogger(__name__).error("A job failed", exc_info=error)
    return "Something went wrong in the app itself. Your work is kept."


def _read(visit: Visit, arrival: Arrival, job: Job) -> None:
    """The work changes only once the file has been read, so a bad one loses nothing."""
    file = arrival.file

    def settle(state: State, problem: str = "") -> State:
        waiting = [each for each in state.arrivals if each.file == file]  # their slots may have changed since
        state = replace(state, arrivals=tuple(each for each in state.arrivals if each.file != file))
        if problem:
            return state.with_notice(f"{file.name}: {problem} Nothing was changed.")
        if arrival.purpose == "work":
            return saving.opened(state, work, file.name)
        for each in waiting:
            state = library.add(state, each, source.digest)
        return state

    try:
        if arrival.purpose == "work":
            work = segcore.open_work(fetch(file.id).file.open().read())
        else:
            source = Source.arriving(file.name, file.id)
            server.wait_for_kernels()
            _ = source.preview
        _finish(visit, job, settle)
    except Exception as error:
        _finish(visit, job, partial(settle, problem=_reason(error)))


def _make(visit: Visit, download: Download, job: Job) -> None:
    try:
        made = TempFile()
        with status.working("Preparing the download"), made.open() as file:
            server.wait_for_kernels(download.page)
            name = downloads.MAKERS[download.what](
                Session(download.state, download.page), file, **download.options
            )
        if download.what == "crop":  # it comes back as an upload of this id, which then need not travel
            store.put(download.id, made.read_at(0, made.size))
        job.result = Product(download.what, name, made)
    except Exception as error:
        problem = f"There is no file to download. {_reason(error)}"

        def give_up(state: State) -> State:
            others = tuple(other for other in state.downloads if other.id != download.id)
            return replace(state, downloads=others).with_notice(problem)

        _finish(visit, job, give_up)
