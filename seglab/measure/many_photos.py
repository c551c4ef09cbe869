"""The batch: a tile for each photo, and the downloads."""

import statistics

import streamlit as st
from markupsafe import Markup

from segcore import MeasureSettings
from segcore.measuring.settings import NOT_SCORED
from segcore.work.tables import Row
from seglab.measure import batch, workbench
from seglab.render import markup, pictures
from seglab.state.session import MeasureSession
from seglab.state.state import File
from seglab.ui import controls, layout

TILES = 24
ORDERS = ("By name", "Least certain first")
NOTABLE_DOUBT = 1.5  # times the batch's median


def _doubtful(rows: list[Row]) -> float:
    """The doubt from which a photo is pointed out: among the worst tenth, and well over the usual."""
    doubts = sorted(row.doubt or 0 for row in rows) or [0]
    return max(doubts[len(doubts) * 9 // 10], NOTABLE_DOUBT * statistics.median(doubts), 0.02)


def _tile(session: MeasureSession, file: File, item: batch.Item, doubtful: float) -> Markup:
    row, settings = item.row, session.settings.in_force
    if row.error:
        return markup.notice(f"{row.name}: {row.error}", "error")
    iou = row.comparison.iou
    content = (
        markup.element("img", src=pictures.data_uri(item.read("thumbnail")), alt=""),
        markup.tag("b", workbench.number(row.answer, settings, row.ruler)),
        markup.tag("span", row.name, "" if iou is None else f" · IoU {iou:.2f}"),
        (
            markup.tag("span", "Least certain: check it", kind="notice warning")
            if (row.doubt or 0) >= doubtful
            else ""
        ),
        (markup.tag("span", " ".join(row.notes), kind="caption") if row.notes else ""),
    )
    return controls.tile({"do": "open_from_batch", "file": file.id}, *content)


def _summary(rows: list[Row], total: int, settings: MeasureSettings) -> str:
    good = [row for row in rows if not row.error]
    parts = [f"{len(good):,} of {total:,} measured"]
    answers = [value for row in good if (value := row.answer) is not None]
    if answers and len({settings.unit(row.ruler) for row in good}) == 1:
        mean = workbench.number(statistics.fmean(answers), settings, good[0].ruler)
        parts.append(f"{settings.title}: {mean} on average")
    if scores := [row.comparison.iou for row in good if row.comparison.iou is not None]:
        parts.append(f"mean IoU {statistics.fmean(scores):.3f} against {len(scores):,} references")
    return " · ".join(parts)


def _reference_labels(rows: list[Row], settings: MeasureSettings) -> object:
    found = {label.name: (label, each) for row in rows for label, each in row.comparison.roles}
    classes = {"": dict(enumerate(settings.classes)) | {NOT_SCORED: "Not scored"}}
    is_asking = any(row.comparison.roles and not row.comparison.areas for row in rows)
    choices = [
        controls.row(
            markup.swatch(label.color),
            controls.select(
                f"{name} is",
                {"do": "assign_label", "name": name},
                classes,
                None if is_asking and name not in settings.reference_classes else each,
                required=True,
            ),
        )
        for name, (label, each) in list(found.items())[:16]
    ]
    return controls.row("In the references:", *choices) if choices else ""


def many_photos(session: MeasureSession) -> None:
    state, settings = session.state, session.settings.in_force
    files, progress = state.batch, batch.progress(state)
    items = list(progress.items)
    rows = [item.row for item in items]
    buttons = [
        controls.upload(
            "Add photos",
            {"do": "add_files", "to": "batch"},
            many=True,
            style=("primary" if not files else ""),
        )
    ]
    if not files:
        about = "Give up to 1,000 photos. Each is measured as taught, and a click opens it for corrections."
        layout.panel("batch", controls.row(*buttons, controls.caption(about)))
        return
    buttons.append(
        controls.upload("Add references", {"do": "add_files", "to": "batch_references"}, many=True)
    )
    buttons.append(
        controls.button("Empty the batch", {"do": "empty_batch"}, confirm="Take all photos out of the batch?")
    )
    downloads = {
        "By photo (CSV)": "batch_photos",
        "By object (CSV)": "batch_objects",
        "Labels (ZIP)": "batch_labels",
    }
    same_view = controls.checkbox(
        "Photos of other sizes are resized copies of the view that the scale was set on",
        session.setting("same_view"),
        settings.same_view,
    )
    order, page = state.viewing("tile order", ORDERS[0]), state.viewing("tile page", 0)
    pages = {
        n: f"{n * TILES + 1:,} to {min(len(files), (n + 1) * TILES):,}"
        for n in range(-(-len(files) // TILES))
    }
    page = page if page in pages else 0
    browsing = controls.row(
        controls.choice("Order", controls.view("tile order"), {o: o for o in ORDERS}, order, hide_label=True),
        (
            controls.select("Photos", controls.view("tile page"), {"": pages}, page, hide_label=True)
            if len(pages) > 1
            else ""
        ),
    )
    layout.panel(
        "batch",
        controls.row(
            controls.row(*buttons),
            controls.row(*(controls.download(label, "measure", what) for label, what in downloads.items())),
            style="apart",
        ),
        (markup.notice(progress.problem, "warning") if progress.problem else ""),
        (same_view if settings.same_view or any(row.lacks_scale for row in rows) else ""),
        _reference_labels(rows, settings),
        controls.row(markup.tag("b", _summary(rows, len(files), settings)), browsing, style="apart"),
    )
    listed = list(zip(files, items, strict=False))
    if order == ORDERS[1]:
        listed.sort(key=lambda pair: (not pair[1].row.error, -(pair[1].row.doubt or 0)))
    doubtful = _doubtful(rows)
    with st.container(key="tiles-grid"):
        shown = listed[page * TILES : (page + 1) * TILES]
        layout.panel("tiles", markup.gallery((_tile(session, *pair, doubtful) for pair in shown), 6))
