"""The batch: a tile for each photo, and the downloads."""

import statistics

import streamlit as st
from markupsafe import Markup

from segcore import MeasureSettings
from segcore.measuring.references import UNCLEAR
from segcore.measuring.settings import NOT_SCORED
from segcore.work.pairing import pair_up
from segcore.work.tables import Row, agreement
from seglab.measure import batch, workbench
from seglab.render import charts, markup, pictures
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


def _remover(label: str, *files: File, style: str = "chip") -> Markup:
    act = {"do": "remove_files", "ids": [file.id for file in files]}
    return controls.button(label, act, icon="close", style=style, help="Take out of the batch")


def _tile(settings: MeasureSettings, file: File, item: batch.Item | None, doubtful: float) -> Markup:
    if item is None or (row := item.row).error:
        about = markup.notice(f"{file.name}: {item.row.error}", "error") if item else f"{file.name}: waiting"
        return markup.tag("div", markup.tag("span", about), kind="tile")
    iou, is_doubtful = row.comparison.iou, (row.doubt or 0) >= doubtful
    value = workbench.number(settings.value(row.areas, row.count, row.ruler), settings.unit(row.ruler))
    left_out = f"{row.left_out:,} left out." if row.left_out and settings.answer == "count" else ""
    own_scale = f"By {row.scale}." if "own" in row.scale else ""
    return controls.tile(
        {"do": "open_from_batch", "file": file.id},
        markup.element("img", src=pictures.data_uri(item.thumbnail), alt=""),
        markup.tag("b", value),
        markup.tag("span", row.name, "" if iou is None else f" · IoU {iou:.2f}"),
        markup.tag("span", "Least certain: check it", kind="notice warning") if is_doubtful else "",
        markup.tag("span", " ".join((left_out, own_scale, *row.notes)).strip(), kind="caption"),
    )


def _summary(rows: list[Row], total: int, settings: MeasureSettings) -> str:
    good = [row for row in rows if not row.error]
    parts = [f"{len(good):,} of {total:,} measured"]
    if answers := [value for row in good if (value := row.answer) is not None]:
        of = f" over {len(answers):,}" if len(answers) < len(good) else ""
        parts.append(
            f"{settings.title}: {workbench.number(statistics.fmean(answers), good[0].unit)} on average{of}"
        )
    if scores := [row.comparison.iou for row in good if row.comparison.iou is not None]:
        parts.append(f"mean IoU {statistics.fmean(scores):.3f} against {len(scores):,} references")
    return " · ".join(parts)


def _unmatched(references: list[File]) -> object:
    if not references:
        return ""
    about = markup.tag(
        "span", f"References that are named like no photo, and so left out: {len(references):,}"
    )
    chips = [_remover(file.name, file) for file in references[:6]]
    return controls.row(
        about, *chips, _remover("All of them", *references) if references[6:] else "", style="notice warning"
    )


def _agreement(rows: list[Row]) -> None:
    fair, bias = agreement(rows)
    if not fair:
        return
    unit, title = fair[0].unit, "Measured against the references"
    about = f"{title}. Photos that did not teach: {len(fair):,}. Bias, as the mean of ours minus theirs: "
    with st.container(width=560):
        layout.panel(
            "bias", controls.caption(about + f"{bias:+.3g} {'points' if unit == '%' else unit}".strip())
        )
        theirs, ours = [row.reference or 0 for row in fair], [row.answer or 0 for row in fair]
        layout.chart(charts.agreement(theirs, ours, [row.name for row in fair], unit), title, key="agreement")


def _reference_labels(rows: list[Row], settings: MeasureSettings) -> object:
    found = {label.name: (label, each) for row in rows for label, each in row.comparison.roles}
    classes = {"": dict(enumerate(settings.classes)) | {NOT_SCORED: "Not scored"}}
    is_asking = any(row.comparison.problem == UNCLEAR for row in rows)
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


def _files(session: MeasureSession) -> list[Markup]:
    downloads = {"By photo (CSV)": "batch_photos", "By object (CSV)": "batch_objects"}
    downloads |= {"Pictures (ZIP)": "batch_labels", "Settings": "batch_settings"}
    adding = controls.row(
        controls.upload("Add photos", {"do": "add_files", "to": "batch"}, many=True),
        controls.upload("Add references", {"do": "add_files", "to": "batch_references"}, many=True),
        controls.button(
            "Empty the batch", {"do": "empty_batch"}, confirm="Take all photos out of the batch?"
        ),
    )
    taking = controls.row(*(controls.download(label, "measure", what) for label, what in downloads.items()))
    return [
        controls.row(adding, taking, style="apart"),
        controls.row(workbench.taught_on(session), workbench.decimal_comma(session), style="apart"),
    ]


def many_photos(session: MeasureSession) -> None:
    state, settings = session.state, session.settings.in_force
    files, references, progress = state.batch, state.batch_references, batch.progress(state)
    if not files:
        add = controls.upload("Add photos", {"do": "add_files", "to": "batch"}, many=True, style="primary")
        about = "Give up to 1,000 photos. Each is measured as taught, and a click opens it for corrections."
        layout.panel("batch", controls.row(add, controls.caption(about)), workbench.taught_on(session))
        return
    items = list(progress.items)
    rows = [item.row for item in items]
    pairs = pair_up(*([file.name for file in each] for each in (files, references)))
    matched = {index for each in pairs for index in each}
    same_view = controls.checkbox(
        "Photos of other sizes are resized copies of the view that the ruler was drawn on",
        session.setting("same_view"),
        settings.same_view,
    )
    lacks_scale = settings.scale.is_set and any(not (row.ruler or row.error) for row in rows)
    order, page = state.viewing("tile order", ORDERS[0]), state.viewing("tile page", 0)
    starts = enumerate(range(0, len(files), TILES))
    pages = {n: f"{start + 1:,} to {min(len(files), start + TILES):,}" for n, start in starts}
    page = page if page in pages else 0
    paging = controls.select("Photos", controls.view("tile page"), {"": pages}, page, hide_label=True)
    browsing = controls.row(
        controls.choice("Order", controls.view("tile order"), {o: o for o in ORDERS}, order, hide_label=True),
        paging if len(pages) > 1 else "",
    )
    layout.panel(
        "batch",
        *_files(session),
        markup.notice(progress.problem, "warning") if progress.problem else "",
        same_view if settings.scale.kind == "ruler" and (settings.same_view or lacks_scale) else "",
        _unmatched([file for index, file in enumerate(references) if index not in matched]),
        _reference_labels(rows, settings),
        controls.row(markup.tag("b", _summary(rows, len(files), settings)), browsing, style="apart"),
    )
    listed, doubtful = list(range(len(files))), _doubtful(rows)
    if order == ORDERS[1]:
        listed[: len(rows)] = sorted(
            range(len(rows)), key=lambda i: (not rows[i].error, -(rows[i].doubt or 0))
        )
    tiles = (
        markup.tag(
            "div",
            _tile(settings, files[i], items[i] if i < len(items) else None, doubtful),
            _remover(f"Remove {files[i].name}", files[i], style="icon"),
            *(_remover(references[each].name, references[each]) for each in pairs[i]),
            kind="removable",
        )
        for i in listed[page * TILES : (page + 1) * TILES]
    )
    with st.container(key="tiles-grid"):
        layout.panel("tiles", markup.gallery(tiles, 6))
    _agreement(rows)
