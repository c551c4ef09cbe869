"""What a state calls for in the background: reading arrivals, making downloads, and running batches."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

from segcore import Marks
from segcore.work.file import read_work
from seglab import downloads
from seglab.measure import batch
from seglab.runtime import failures, status, visits
from seglab.runtime.files import TempFile, store
from seglab.runtime.visits import Job, Product, Visit
from seglab.state import dispatch, library, record, saving
from seglab.state.fabric import Window
from seglab.state.originals import Original, fetch
from seglab.state.session import Session
from seglab.state.state import Arrival, Crop, Download, State

Change = Callable[[State], State]
ARRIVALS_AT_ONCE = 3


def commit(visit: Visit, state: State, drawn: tuple[str, str] = ("", "")) -> None:
    """Make this the work's state, and start and stop jobs to match. `drawn` is a tab and its page."""
    with visit.lock:
        before = visit.state
        if state is not before or not visit.record:
            state = visit.state = replace(state, revision=before.revision + 1)
            visit.record = record.to_record(state) | {"stamp": secrets.token_hex(8)}
            visit.files = set(visit.record["files"])
        wanted: dict[Hashable, Callable[[Job], object]] = {}
        for arrival in state.arrivals[:ARRIVALS_AT_ONCE]:
            wanted["arrival", arrival.file.id] = partial(_read, visit, arrival)
        for download in state.downloads:
            wanted[download.id] = partial(_make, visit, download)
        # Out of sight, a batch goes on as it was begun, and does not start again at every stroke.
        is_seen = drawn[1] == "measure" and batch.is_on_screen(replace(state, tab=drawn[0]))
        if state.batch and (is_seen or state.batch != before.batch):
            wanted[batch.job_key(state)] = partial(batch.run, visit, state)
        elif state.batch:
            wanted |= {key: job.work for key, job in visit.jobs.items() if batch.is_job(key)}
        visit.keep_jobs(wanted)


def _finish(visit: Visit, job: Job, change: Change) -> None:
    with visit.lock:
        job.check()
        commit(visit, dispatch.with_canvases_told(visit.state, change(visit.state)))
        visit.redraw()


def _read(visit: Visit, arrival: Arrival, job: Job) -> None:
    """The work changes only once the file has been read, so a bad one loses nothing."""
    file = arrival.file
    try:
        read = read_photo if arrival.purpose == "photo" else _read_work
        _finish(visit, job, read(visit.state, arrival))
        if (arrival.purpose, arrival.page) == ("photo", "kmeans"):  # while the browser asks for its page
            _ = Original.arriving(file.name, file.id).skin_sample
    except Exception as error:
        problem = f"{failures.reported(error, 'A file was not read')} Nothing was changed."
        problem = problem if arrival.purpose == "lesson" else f"{file.name}: {problem}"
        _finish(visit, job, lambda state: library.without_arrival(state, file.id).with_notice(problem))


def _now(state: State, arrival: Arrival) -> Arrival:
    """Its slot and its tab may have changed while it was being read."""
    return next(each for each in state.arrivals if each.file == arrival.file)


def _read_work(state: State, arrival: Arrival) -> Change:
    """It goes to the browser as a download does, to be stored as another work."""
    with status.working("Opening the work"):
        if arrival.purpose == "lesson":
            opened = saving.lesson(arrival.file.name)
        else:
            opened = saving.opened(read_work(fetch(arrival.file.id).file.open()), arrival.file.name, state)

    def change(state: State) -> State:
        tab = _now(state, arrival).tab
        new = Download(secrets.token_hex(16), arrival.page, "another_work", {"show": True}, tab, opened)
        return replace(library.without_arrival(state, arrival.file.id), downloads=(*state.downloads, new))

    return change


def read_photo(state: State, arrival: Arrival) -> Change:
    marks = _cut(state, arrival.crop, arrival.file.id) if arrival.crop else None
    original = Original.arriving(arrival.file.name, arrival.file.id)
    _ = original.preview
    return lambda state: library.add(state, _now(state, arrival), original.content, marks)


def _cut(state: State, crop: Crop, file: str) -> Marks:
    """Make the crop's file, which the browser will fetch, and give its marks."""
    whole = state.original(crop.photo)
    part = Window(*crop.box).part(whole.preview.shape)
    store.put(file, whole.png(part))
    return state.marks(crop.photo).cropped(*part)


def _make(visit: Visit, download: Download, job: Job) -> None:
    try:
        made = TempFile()
        with status.working("Preparing the download"), made.open() as file:
            maker = downloads.MAKERS[download.what]
            name = maker(Session(download.state, download.page), file, **download.options)
        job.result = Product(download.what, name, made)
        if (task := visits.current_task()) and (remark := task.remark):
            _finish(visit, job, lambda state: state.with_notice(remark, "warning"))
    except Exception as error:
        problem = f"There is no file to download. {failures.reported(error, 'A download was not made')}"

        def give_up(state: State) -> State:
            others = tuple(other for other in state.downloads if other.id != download.id)
            return replace(state, downloads=others).with_notice(problem)

        _finish(visit, job, give_up)
