"""Measure many files with one work, as the Measure page does."""

import os
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from segcore import checks
from segcore.checks import InputError
from segcore.io.reading import file_digest, read_photo
from segcore.measuring.labels import Labels, find_labels
from segcore.objects.sizes import color_sums
from segcore.threads import Progress, thread_count
from segcore.work import tables
from segcore.work.document import Work
from segcore.work.measurer import Measurer, checked_study
from segcore.work.pairing import pair_up
from segcore.work.tables import Parts, Row

PathLike = str | os.PathLike[str]


def on_page(work: Work, page: str | None) -> Work:
    """By default the work's Measure page if it has one, and else the one that it was saved on."""
    default = "measure" if "measure" in checks.instance("work", work, Work).pages else work.page
    return replace(work, page=page or default)


def measure_files(
    work: Work,
    paths: Sequence[PathLike],
    out: PathLike | None = None,
    *,
    references: Sequence[PathLike] = (),
    page: str | None = None,
    overwrite: bool = False,
    decimal_comma: bool = False,
    progress: Progress | None = None,
) -> list[Row]:
    """A row for each file, on all cores. With `out`, the tables and the pictures go into that folder too."""
    study = checked_study(work := on_page(work, page))
    files, references = _paths("paths", paths), _paths("references", references)
    if out is not None and not overwrite and (there := [n for n in tables.FILES if Path(out, n).exists()]):
        raise InputError(f"{out} has {', '.join(there)} already. Use another folder, or overwrite them.")
    names = list(map(name_of, files))
    matches = [[references[i] for i in each] for each in pair_up(names, list(map(name_of, references)))]
    # A saved work's own photos have lost their metadata, and so have other digests than their originals.
    originals = {file_digest(work.files[digest]): digest for digest in work.files}
    rows: list[Row] = []

    def results() -> Iterator[Parts]:
        pool = ThreadPoolExecutor(thread_count())
        try:
            for row, parts in pool.map(partial(_measure, work, originals), names, files, matches):
                rows.append(row)
                if progress:
                    progress(len(rows) / len(files))
                yield parts
        finally:
            pool.shutdown(cancel_futures=True)

    if out is None:
        for _ in results():
            pass
        return rows
    Path(out).mkdir(parents=True, exist_ok=True)
    # The files appear only when all are whole, so an interrupted run replaces nothing.
    with tempfile.TemporaryDirectory(dir=out, prefix=".") as making, tempfile.TemporaryFile() as waiting:
        photos, objects, labels, settings = made = [Path(making, name) for name in tables.FILES]
        with objects.open("wb") as table, labels.open("wb") as archive:
            noted = ((waiting.write(parts.objects + b"\n"), parts)[1] for parts in results())
            tables.write_pictures(archive, names, noted)
            waiting.seek(0)
            tables.write_objects(table, study, waiting, decimal_comma)
        photos.write_bytes(tables.photos_csv(rows, study, decimal_comma))
        settings.write_bytes(tables.settings_json(work))
        for path in made:
            path.replace(Path(out, path.name))
    return rows


def name_of(path: Path) -> str:
    """As a browser gives it. A Mac stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", os.fsencode(path.name).decode(errors="replace"))


def _paths(name: str, paths: object) -> list[Path]:
    listed = checks.items(name, list(paths) if isinstance(paths, Iterator) else paths)
    if not all(isinstance(path, str | os.PathLike) for path in listed):
        raise InputError(f"{name} must be a list of paths, got {checks.describe(listed)}.")
    return list(map(Path, listed))


def _measure(
    work: Work, originals: dict[str, str], name: str, path: Path, references: Sequence[Path]
) -> tuple[Row, Parts]:
    try:
        photo, digest = read_photo(path), file_digest(path)
        measurer = Measurer.of(work, originals.get(digest, digest))
        result = measurer.measure(*measurer.classify(photo), partial(color_sums, photo))
        return tables.result_of(
            name, photo, measurer, result, [partial(_labels, each) for each in references]
        )
    except (InputError, OSError, MemoryError) as error:
        return Row(name, str(error) or "There is too little memory for this photo."), Parts()


def _labels(path: Path) -> Labels:
    return find_labels(read_photo(path))
