"""Every file that a visitor can download. Each maker writes one from a session, and gives its name."""

import json
import shutil
import zipfile
from collections.abc import Callable
from typing import IO

import numpy as np

import segcore
from segcore import Verdict
from segcore.io import export
from segcore.threads import in_threads, slices
from segcore.work import tables
from segcore.work.file import write_work
from segcore.work.measurer import Study
from seglab.chromaticity import report as chromaticity
from seglab.exercise import outline, report_file, script
from seglab.kmeans import report as kmeans
from seglab.measure import batch
from seglab.render import figures
from seglab.runtime import queues, status
from seglab.runtime.visits import current_task
from seglab.state import measuring, record, results, saving
from seglab.state.results import Result
from seglab.state.session import AnySession, KMeansSession, MeasureSession
from seglab.state.state import DECIMAL_COMMA

File = IO[bytes]
EXERCISES = {"chromaticity": chromaticity.EXERCISE, "kmeans": kmeans.EXERCISE}
COLORS = 2**24


def _name(result: Result, ending: str) -> str:
    method = segcore.safe_stem(result.title.lower().replace("k = ", "k").removesuffix(" cut-out"))
    return result.original.file_name(f"{method}_{ending}")


def mask(session: AnySession, file: File, method: str = "") -> str:
    result = session.chosen(method)
    with result.full_size("Making the mask") as (_, selected):
        file.write(segcore.mask_png(selected))
    return _name(result, "mask.png")


def _votes(session: KMeansSession, k: int) -> np.ndarray:
    solutions = results.runs(session.original, session.settings.clustering(k)).solutions
    return results.for_each_color(session.original.preview.table, solutions.votes, k * len(solutions))


def maps(session: KMeansSession, file: File, k: int) -> str:
    votes = _votes(session, k)
    with session.original.full_size("Making the maps") as photo:
        export.write_maps(file, photo, votes, session.settings.runs)
    return session.original.file_name(f"k{k}_maps.npz")


def labels(session: KMeansSession, file: File) -> str:
    votes = _votes(session, k := session.settings.shown_k)
    with session.original.full_size("Making the labels") as photo:
        file.write(export.clusters_png(photo, Verdict.of(votes, session.settings.runs).cluster))
    return session.original.file_name(f"k{k}_labels.png")


def cutout(session: MeasureSession, file: File) -> str:
    measurer, result = measuring.measured(session)
    with session.original.full_size("Making the cut-out", bytes_per_pixel=6) as photo:
        is_measured = np.isin(range(256), measurer.settings.measured)
        file.write(segcore.cutout_png(photo, is_measured[result.labels.image()]))
    return session.original.file_name("cutout.png")


def class_labels(session: MeasureSession, file: File) -> str:
    _, result = measuring.measured(session)
    with queues.pixel_work.turn():
        file.write(tables.classes_png(result))
    return session.original.file_name("labels.png")


def objects_csv(session: MeasureSession, file: File) -> str:
    measurer, result = measuring.measured(session)
    if result.objects is None:
        raise segcore.InputError(result.problem)
    study, name = measurer.alone(result), session.original.name
    columns = tables.object_columns(name, result.objects, study, measurer.ruler(result)[0])
    file.write(export.table_csv(columns, decimal_comma=_wants_comma(session)))
    return session.original.file_name(tables.OBJECTS_FILE)


def _wants_comma(session: MeasureSession) -> bool:
    return session.state.viewing(DECIMAL_COMMA, False)


def batch_photos(session: MeasureSession, file: File) -> str:
    rows = [item.row for item in batch.finished_items(session.state)]
    file.write(tables.photos_csv(rows, Study.of(measuring.fitted_work(session.state)), _wants_comma(session)))
    return tables.PHOTOS_FILE


def batch_objects(session: MeasureSession, file: File) -> str:
    parts = (item.parts.objects for item in batch.finished_items(session.state))
    tables.write_objects(file, Study.of(measuring.fitted_work(session.state)), parts, _wants_comma(session))
    return tables.OBJECTS_FILE


def batch_labels(session: MeasureSession, file: File) -> str:
    items = batch.finished_items(session.state)
    tables.write_pictures(file, [item.row.name for item in items], (item.parts for item in items))
    return tables.LABELS_FILE


def batch_settings(session: MeasureSession, file: File) -> str:
    file.write(tables.settings_json(measuring.fitted_work(session.state)))
    return tables.SETTINGS_FILE


def report_html(session: AnySession, file: File) -> str:
    report_file.write(EXERCISES[session.name], session, file)
    return session.handed_in().original.file_name("report.html")


def _figure_name(entry: outline.Entry) -> str:
    return f"figure_{entry.number:02}_{entry.figure.name}.png"


def _png(entry: outline.Entry) -> bytes:
    with queues.report_work.turn():
        return figures.png(entry.figure)


def figure_png(session: AnySession, file: File, figure: str) -> str:
    for entry in outline.all_entries(EXERCISES[session.name], session):
        if entry.id == figure:
            file.write(_png(entry))
            return session.handed_in().original.file_name(_figure_name(entry))
    raise segcore.InputError("That figure is no longer in the report.")


def figures_zip(session: AnySession, file: File) -> str:
    with zipfile.ZipFile(file, "w") as archive:
        for entry in outline.all_entries(EXERCISES[session.name], session):
            archive.writestr(_figure_name(entry), _png(entry))
    return session.handed_in().original.file_name("figures.zip")


def color_table(session: AnySession, file: File, method: str) -> str:
    """One bit for each color, by R + 256 G + 65536 B, for the live camera to look up."""
    if (model := session.chosen(method).fitted) is None:
        raise segcore.InputError("This method goes by more than color, so it cannot follow a video.")

    def bits(part: slice) -> bytes:
        colors = np.arange(part.start, part.stop, dtype="<u4").view(np.uint8).reshape(-1, 4)[:, :3]
        return np.packbits(model.selects(colors), bitorder="little").tobytes()

    with (
        queues.color_work(COLORS, results.repeats_of(model)).turn(),
        status.working("Judging every color") as progress,
    ):
        file.writelines(in_threads(bits, slices(COLORS, 2**16), progress))
    return "colors.bits"


def work(session: AnySession, file: File) -> str:
    saved, missing = saving.saved(session.state, session.name)
    write_work(file, saved)
    if missing and (task := current_task()):
        task.remark = f"The saved file lacks {', '.join(missing)}. Upload what is missing, and save again."
    title = session.state.work.title
    return f"{segcore.safe_stem(title + '.x')}.seglab" if title else session.original.file_name("work.seglab")


def another_work(session: AnySession, file: File, show: bool) -> str:
    """Not for the user's disk: the browser stores this in its list of works."""
    file.write(json.dumps({"record": record.to_record(session.state), "show": show}).encode())
    return "the work.json"


def python_script(session: AnySession, file: File) -> str:
    file.write(script.script(session).encode())
    return f"{script.name_of(session)}.py"


def photo_file(session: AnySession, file: File, slot: int = 0) -> str:
    """A file that the script reads."""
    original = session.with_page(shown=slot).original
    if script.needs_copy(original):
        file.write(original.png())
    else:
        with original.open() as given:
            shutil.copyfileobj(given, file)
    return script.photo_name(original)


MAKERS: dict[str, Callable[..., str]] = {
    maker.__name__: maker
    for maker in (
        *(mask, cutout, maps, labels, class_labels, objects_csv),
        *(batch_photos, batch_objects, batch_labels, batch_settings),
        *(report_html, figure_png, figures_zip, work, python_script, photo_file, color_table, another_work),
    )
}
