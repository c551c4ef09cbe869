"""Every file that a visitor can download. Each maker writes one from a session, and gives its name."""

import shutil
import zipfile
from collections.abc import Callable
from typing import IO

import numpy as np

import segcore
from segcore import Verdict
from segcore.files import export, survey
from segcore.photo import adopt
from segcore.threads import in_threads, slices
from seglab.chromaticity import report as chromaticity
from seglab.exercise import hand_in, outline, script
from seglab.kmeans import report as kmeans
from seglab.measure import batch
from seglab.render import sheets
from seglab.runtime import queues, status
from seglab.state import fabric, measuring, results, saving
from seglab.state.photos import Source
from seglab.state.results import Result
from seglab.state.session import Session

File = IO[bytes]
EXERCISES = {"chromaticity": chromaticity.EXERCISE, "kmeans": kmeans.EXERCISE}
COLORS = 2**24


def _name(result: Result, ending: str) -> str:
    method = segcore.safe_stem(result.title.lower().replace("k = ", "k").removesuffix(" cut-out"))
    return result.source.file_name(f"{method}_{ending}")


def mask(session: Session, file: File, method: str = "") -> str:
    result = session.result(method)
    with result.full_size("Making the mask") as (_, selected):
        file.write(segcore.mask_png(selected))
    return _name(result, "mask.png")


def _votes(session: Session, k: int) -> np.ndarray:
    solutions = results.runs(session.source, session.clustering(k)).solutions
    return results.for_each_color(session.source.preview.table, solutions.votes, k * len(solutions))


def maps(session: Session, file: File, k: int) -> str:
    votes = _votes(session, k)
    with session.source.full_size("Making the maps") as photo:
        export.write_maps(file, photo, votes, session.settings.runs)
    return session.source.file_name(f"k{k}_maps.npz")


def labels(session: Session, file: File) -> str:
    votes = _votes(session, k := session.settings.shown_k)
    with session.source.full_size("Making the labels") as photo:
        file.write(export.clusters_png(photo, Verdict.of(votes, session.settings.runs).cluster))
    return session.source.file_name(f"k{k}_labels.png")


def cutout(session: Session, file: File) -> str:
    plan, result = measuring.measured(session)
    with session.source.full_size("Making the cut-out", bytes_per_pixel=6) as photo:
        is_measured = np.isin(range(256), plan.settings.measured)
        file.write(segcore.cutout_png(photo, is_measured[result.labels.image()]))
    return session.source.file_name("cutout.png")


def class_labels(session: Session, file: File) -> str:
    _, result = measuring.measured(session)
    with queues.pixel_work.turn():
        file.write(survey.classes_png(result))
    return session.source.file_name("labels.png")


def objects_csv(session: Session, file: File) -> str:
    plan, result = measuring.measured(session)
    if result.problem:
        raise segcore.InputError(result.problem)
    row = survey.Row(session.source.name, ruler=plan.ruler(result.labels.shape)[0])
    survey.write_objects(file, [survey.object_lines(row, result, plan.settings)])
    return session.source.file_name(survey.OBJECTS_FILE)


def batch_photos(session: Session, file: File) -> str:
    rows = [item.row for item in batch.finished_items(session.state)]
    file.write(survey.photos_csv(rows, session.settings.in_force))
    return survey.PHOTOS_FILE


def batch_objects(session: Session, file: File) -> str:
    survey.write_objects(file, (item.read("objects") for item in batch.finished_items(session.state)))
    return survey.OBJECTS_FILE


def batch_labels(session: Session, file: File) -> str:
    items = batch.finished_items(session.state)
    survey.write_labels(file, [item.row.name for item in items], (item.read("labels") for item in items))
    return survey.LABELS_FILE


def report_html(session: Session, file: File) -> str:
    with queues.report_work.turn():
        hand_in.write_report(EXERCISES[session.name], session, file)
    return session.source.file_name("report.html")


def _figure_name(entry: outline.Entry) -> str:
    return f"figure_{entry.number:02}_{entry.figure.name}.png"


def figure_png(session: Session, file: File, figure: str) -> str:
    for entry in outline.all_entries(EXERCISES[session.name], session):
        if entry.id == figure:
            file.write(sheets.png(entry.figure))
            return session.source.file_name(_figure_name(entry))
    raise segcore.InputError("That figure is no longer in the report.")


def figures_zip(session: Session, file: File) -> str:
    with queues.report_work.turn(), zipfile.ZipFile(file, "w") as archive:
        for entry in outline.all_entries(EXERCISES[session.name], session):
            archive.writestr(_figure_name(entry), sheets.png(entry.figure))
    return session.source.file_name("figures.zip")


def color_table(session: Session, file: File, method: str) -> str:
    """One bit for each color, by R + 256 G + 65536 B, for the live camera to look up."""
    model = session.result(method).model

    def bits(part: slice) -> bytes:
        colors = np.arange(part.start, part.stop, dtype="<u4").view(np.uint8).reshape(-1, 4)[:, :3]
        return np.packbits(model.selects(colors), bitorder="little").tobytes()

    with (
        queues.color_work(COLORS, results.repeats_of(model)).turn(),
        status.working("Judging every color") as progress,
    ):
        file.writelines(in_threads(bits, slices(COLORS, 2**16), progress))
    return "colors.bits"


def _part_png(source: Source, part: tuple[slice, slice]) -> bytes:
    with source.full_size("Making the photo's file", bytes_per_pixel=5) as photo:
        return segcore.cutout_png(cut := adopt(photo.rgb[part], photo.visible[part]), cut.visible)


def crop(session: Session, file: File, digest: str, window: dict[str, float], shape: fabric.Shape) -> str:
    source, (box,) = session.state.source(digest), fabric.to_patches([shape], fabric.Window(**window))
    corner, far = box.outline().min(axis=0).round(), box.outline().max(axis=0).round()
    file.write(
        _part_png(source, fabric.Window(*corner, *np.maximum(far - corner, 1)).part(source.preview.shape))
    )
    return source.file_name("crop.png")


def work(session: Session, file: File) -> str:
    pages = {session.name, *saving.used_pages(session.state)}
    models = {
        name: measuring.models(session.state) if name == "measure" else Session(session.state, name).models()
        for name in pages
    }
    file.write(segcore.save_work(saving.saved(session.state, session.name, models)))
    return session.source.file_name("work.json")


def python_script(session: Session, file: File) -> str:
    file.write(script.script(session.result()).encode())
    return session.source.file_name("mask.py")


def photo_file(session: Session, file: File) -> str:
    """The file that the script reads."""
    if script.needs_copy(session.source):
        file.write(_part_png(session.source, np.s_[:, :]))
    else:
        with session.source.open() as original:
            shutil.copyfileobj(original, file)
    return script.photo_name(session.source)


MAKERS: dict[str, Callable[..., str]] = {
    maker.__name__: maker
    for maker in (
        *(mask, cutout, maps, labels, class_labels, objects_csv),
        *(batch_photos, batch_objects, batch_labels),
        *(report_html, figure_png, figures_zip, work, python_script, photo_file, color_table, crop),
    )
}
