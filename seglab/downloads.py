"""Every file that a visitor can download. Each maker writes one from a session, and gives its name."""

import shutil
from collections.abc import Callable, Iterator
from typing import IO

from markupsafe import Markup

import segcore
from segcore import Verdict
from segcore.files import batch as batch_files
from segcore.files import export
from seglab.chromaticity import report as chromaticity
from seglab.exercise import script, what_if
from seglab.kmeans import report as kmeans
from seglab.measure import batch, regions
from seglab.render import markup, report
from seglab.state import results, saving
from seglab.state.results import Result
from seglab.state.session import Session

File = IO[bytes]
REPORTS = {
    "chromaticity": ("Chromaticity segmentation", chromaticity.sections),
    "kmeans": ("Repetitive k-means", kmeans.sections),
}


def _name(result: Result, ending: str) -> str:
    method = segcore.safe_stem(result.title.lower().replace("k = ", "k").removesuffix(" mask"))
    return result.source.file_name(f"{method}_{ending}")


def mask(session: Session, file: File, method: str = "") -> str:
    result = session.result(method)
    with result.full_size("Making the mask") as (_, selected):
        file.write(segcore.mask_png(selected))
    return _name(result, "mask.png")


def cutout(session: Session, file: File) -> str:
    result = session.result()
    with result.full_size("Making the cut-out", bytes_per_pixel=5) as (photo, selected):
        file.write(segcore.cutout_png(photo, selected))
    return _name(result, "cutout.png")


def maps(session: Session, file: File, k: int) -> str:
    solutions = results.runs(session.source, session.clustering(k)).solutions
    votes = results.for_each_color(session.source.preview.table, solutions.votes, k * len(solutions))
    with session.source.full_size("Making the maps") as photo:
        export.write_maps(file, photo, votes, solutions.runs)
    return session.source.file_name(f"k{k}_maps.npz")


def labels(session: Session, file: File) -> str:
    k = session.settings.shown_k
    solutions = results.runs(session.source, session.clustering(k)).solutions
    votes = results.for_each_color(session.source.preview.table, solutions.votes, k * len(solutions))
    with session.source.full_size("Making the labels") as photo:
        file.write(export.clusters_png(photo, Verdict.of(votes, solutions.runs).cluster))
    return session.source.file_name(f"k{k}_labels.png")


def regions_csv(session: Session, file: File) -> str:
    found = regions.regions_of(session)
    file.write(
        segcore.table_csv({"file": [session.source.name] * len(found), **found.columns(session.marks.ruler)})
    )
    return session.source.file_name("regions.csv")


def batch_masks(session: Session, file: File) -> str:
    items = batch.finished_items(session)
    batch_files.write_zip(file, [item.row for item in items], lambda index: items[index].png())
    return "masks.zip"


def batch_csv(session: Session, file: File) -> str:
    file.write(segcore.batch_csv([item.row for item in batch.finished_items(session)], batch.ruler(session)))
    return "batch.csv"


def report_html(session: Session, file: File) -> str:
    title, own_sections = REPORTS[session.name]

    def sections() -> Iterator[Markup]:
        if notes := session.page.notes:
            yield report.section("Notes", lambda: [markup.tag("div", notes, kind="notes")])
        yield from own_sections(session)
        yield report.section("An altered photo", lambda: [what_if.comparison(session)])
        yield report.section("Measurements", lambda: regions.summary(session))

    report.write(file, title, sections())
    return session.source.file_name("report.html")


def work(session: Session, file: File) -> str:
    pages = {session.name, *saving.used_pages(session.state)}
    models = {name: Session(session.state, name).models() for name in pages}
    file.write(segcore.save_work(saving.saved(session.state, session.name, models)))
    return session.source.file_name("work.json")


def python_script(session: Session, file: File) -> str:
    file.write(script.script(session.result()).encode())
    return session.source.file_name("mask.py")


def photo_file(session: Session, file: File) -> str:
    with session.source.open() as original:
        shutil.copyfileobj(original, file)
    return session.source.name


MAKERS: dict[str, Callable[..., str]] = {
    maker.__name__: maker
    for maker in (
        *(mask, cutout, maps, labels, regions_csv, batch_masks, batch_csv),
        *(report_html, work, python_script, photo_file),
    )
}
