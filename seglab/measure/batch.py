"""Apply fitted colors or settings to many photos."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace

import streamlit as st
from markupsafe import Markup

import segcore
from segcore import BatchRow, InputError, Model
from segcore.files.batch import row_of
from segcore.files.reading.header import MAX_FILE_BYTES, check_file_size
from segcore.methods import FindSkin, Method
from seglab.render import markup, pictures
from seglab.runtime import cache, server, status
from seglab.runtime.files import TempFile, store
from seglab.runtime.visits import Job, Visit, current_task
from seglab.state.photos import Source, jpeg
from seglab.state.results import masked
from seglab.state.session import Session
from seglab.state.state import File
from seglab.ui import controls, layout
from seglab.ui.methods import TITLES, measured_page

TILES_AT_ONCE = 20
NO_RULE = "Draw a patch on the object first, or open saved work."


@dataclass(frozen=True)
class Rule:
    """A way to a mask for any photo. `key` tells rules apart without computing anything."""

    title: str
    key: object
    way: Callable[[], Method | Model]


@dataclass(frozen=True)
class Item:
    """A file's row and picture. Its mask waits on disk, so that a long batch takes no more memory."""

    row: BatchRow
    picture: bytes = b""
    place: tuple[TempFile, int, int] | None = None

    def png(self) -> bytes:
        return self.place[0].read_at(*self.place[1:]) if self.place else b""


@dataclass
class Progress:
    items: list[Item]
    problem: str = ""


def rules(session: Session) -> dict[str, Rule]:
    settings, found = session.settings, {}
    marks = replace(session.marks, ruler=None, pixel=None, min_area=None, corrections=())

    def fitted(name: str, title: str) -> Rule:
        key = name, session.source, marks, replace(settings, method=name)
        return Rule(title, key, lambda: session.result(name).model)

    if session.name == "kmeans" and settings.ks:
        anew = settings.skin_clusters(segcore.Marks(), settings.shown_k)
        found["anew"] = Rule("The same settings, with each photo's suggested clusters", anew, lambda: anew)
    if session.source.file is not None:
        if session.name == "kmeans":
            found["kmeans"] = fitted("kmeans", "This photo's skin clusters")
        elif not all(patch.background for patch in marks.patches):
            for name in ("gaussian", "histogram"):
                found[name] = fitted(name, f"This photo's patches: {TITLES[name].lower()}")
    for name, model in session.page.models.items():
        title = f"The colors of the opened work: {TITLES[name].lower()}"
        found[f"saved {name}"] = Rule(title, model, lambda model=model: model)  # type: ignore[misc]
    if session.name == "kmeans":
        found["best"] = Rule("The skin finder", "best", FindSkin)
    return found


def _chosen(session: Session) -> str:
    offered, method = rules(session), session.settings.method
    wishes = [
        session.state.viewing(f"batch rule {session.name}", ""),
        "anew",
        method,
        f"saved {method}",
        *offered,
    ]
    return next((name for name in wishes if name in offered), "")


def ruler(session: Session) -> segcore.Ruler | None:
    return session.marks.ruler if session.state.viewing("batch has scale", False) else None


def is_on_screen(session: Session) -> bool:
    return (
        session.state.viewing("tab measure", "") == "Batch" and measured_page(session.state) == session.name
    )


def job_key(session: Session) -> Hashable:
    rule = rules(session).get(_chosen(session))
    return (
        "batch",
        session.name,
        cache.fingerprint((session.state.batches.get(session.name), rule and rule.key)),
    )


def is_job_of(key: Hashable, page: str) -> bool:
    return isinstance(key, tuple) and key[:2] == ("batch", page)


def _items(session: Session) -> Iterator[Item]:
    if not (name := _chosen(session)):
        raise InputError(NO_RULE)
    rule, files, masks, task = (
        rules(session)[name],
        session.state.batches.get(session.name, ()),
        TempFile(),
        current_task(),
    )
    server.wait_for_kernels(session.name)
    way, rule_key = rule.way(), cache.fingerprint(rule.key)
    for done, file in enumerate(files):
        with status.working(f"Photo {done + 1} of {len(files)}", done / len(files)), ExitStack() as asking:
            item = cache.small.get(("batch", file, rule_key))  # after a reload, a batch goes on from here
            if item is None:
                for coming in files[done : done + 2]:
                    if task and 0 < coming.size <= MAX_FILE_BYTES:
                        asking.enter_context(task.visit.wanting(coming.id))
                item = _item(file, way, masks)
                if not item.row.error:  # its cause may be a passing lack of memory
                    cache.small.put(("batch", file, rule_key), item)
        yield item


def _item(file: File, way: Method | Model, masks: TempFile) -> Item:
    try:
        check_file_size(file.size)
        with masked(Source.arriving(file.name, file.id), way, "Making the mask") as (photo, mask):
            row = row_of(file.name, photo, mask)
    except InputError as error:
        return Item(BatchRow(file.name, str(error)))
    except MemoryError:
        return Item(BatchRow(file.name, markup.NO_MEMORY))
    store.demote(file.id)
    assert row.thumbnail is not None
    place = masks, masks.size, masks.write_at(masks.size, row.png)
    return Item(
        replace(row, png=b"", thumbnail=None),
        pictures.overlay(jpeg(row.thumbnail[0]), row.thumbnail[1]),
        place,
    )


def run(visit: Visit, session: Session, job: Job) -> None:
    progress = job.result = Progress([])
    try:
        for item in _items(session):
            progress.items.append(item)
            if len(progress.items) % TILES_AT_ONCE == 0:
                visit.redraw(urgent=False)
    except InputError as error:
        progress.problem = str(error)
    visit.redraw()


def _progress(session: Session) -> Progress:
    task = current_task()
    job = task.visit.jobs.get(job_key(session)) if task else None
    return (job and job.result) or Progress([])


def finished_items(session: Session) -> list[Item]:
    items = _progress(session).items
    return items if len(items) == len(session.state.batches.get(session.name, ())) else list(_items(session))


def _tile(item: Item) -> Markup:
    if item.row.error:
        return markup.notice(f"{item.row.name}: {item.row.error}", "error")
    return markup.figure(item.picture, item.row.name, f"{item.row.name} · {markup.percent(item.row.share)}")


def batch(session: Session) -> None:
    files, progress = session.state.batches.get(session.name, ()), _progress(session)
    items, titles = list(progress.items), {name: rule.title for name, rule in rules(session).items()}
    apply = controls.select(
        "Apply", controls.view(f"batch rule {session.name}"), {"": titles}, _chosen(session)
    )
    buttons = [controls.upload("Add photos", session.act("add_to_batch"), many=True)]
    if not files:
        buttons.append(controls.caption("Upload several photos to get a mask and an area for each."))
    else:
        buttons.append(controls.button("Empty the batch", session.act("empty_batch")))
    if files and len(items) == len(files):
        buttons.append(controls.download("Masks (ZIP)", session.name, "batch_masks"))
        buttons.append(controls.download("Table (CSV)", session.name, "batch_csv"))
    if files and session.marks.ruler:
        about = (
            "Right only if every photo has the same size and distance as the one with the line under Regions."
        )
        buttons.append(
            controls.checkbox(
                "Real units", controls.view("batch has scale"), bool(ruler(session)), help=about
            )
        )
    problem = progress.problem or ("" if titles else NO_RULE)
    layout.panel(
        "batch",
        controls.row(*buttons),
        markup.notice(problem, "warning") if problem else "",
        apply * bool(titles),
    )
    for first in range(0, len(items), TILES_AT_ONCE):
        st.html(markup.gallery(map(_tile, items[first : first + TILES_AT_ONCE]), 5))
    if items:
        columns = segcore.batch_columns([item.row for item in items], ruler(session))
        del columns["mask"], columns["error"]  # the contact sheet shows both
        st.html(markup.columns_table(columns))
