"""`seglab batch`: the Measure page's files, for a folder and with no browser."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click

import segcore
from segcore import InputError, Work
from segcore.files import survey, workfile
from segcore.files.pairing import pair_up
from segcore.files.plan import Plan, checked_settings, settings_of
from segcore.files.reading.header import check_file_size
from segcore.threads import thread_count

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_OUTPUTS = survey.PHOTOS_FILE, survey.OBJECTS_FILE, survey.LABELS_FILE


@click.command()
@click.argument(
    "work_file", metavar="WORK.json", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.argument("folder", type=_FOLDER)
@click.option(
    "-o", "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where to write."
)
@click.option(
    "--references", type=_FOLDER, help="Masks or label images, named as the photos, to score against."
)
@click.option("--overwrite", is_flag=True, help="Replace the results that are in OUT.")
def batch(work_file: Path, folder: Path, out: Path, references: Path | None, overwrite: bool) -> None:
    """Measure every photo in FOLDER as the saved work says.

    Writes photos.csv, objects.csv and labels.zip. The exit status is 1 if any file gave no result.
    """
    try:
        workfile.check_work_size(work_file.stat().st_size)
        work = segcore.open_work(work_file.read_bytes())
        checked_settings(work)
        if not (paths := [path for path in _files(folder) if not path.samefile(work_file)]):
            raise InputError(f"There are no files in {folder}.")
        if not overwrite and (there := [name for name in _OUTPUTS if (out / name).exists()]):
            raise InputError(f"{out} has {', '.join(there)} already. Use another folder, or --overwrite.")
        out.mkdir(parents=True, exist_ok=True)
        rows = _write(work, paths, _files(references) if references else [], out)
    except (InputError, OSError) as error:
        raise click.ClickException(str(error)) from error
    failed = [row for row in rows if row.error]
    for row in failed:
        click.echo(f"{row.name!r}: {row.error}", err=True)
    click.echo(f"Measured {len(rows) - len(failed):,} of {len(rows):,} files. The results are in {out}.")
    sys.exit(bool(failed))


def _files(folder: Path) -> list[Path]:
    """Without those that a system leaves in every folder."""
    paths = (path for path in folder.iterdir() if not path.is_dir() and not path.name.startswith("."))
    kept = (path for path in paths if path.name.lower() not in ("thumbs.db", "desktop.ini", *_OUTPUTS))
    return sorted(kept, key=lambda path: path.name)


def _write(work: Work, paths: list[Path], references: list[Path], out: Path) -> list[survey.Row]:
    """The files appear only when all are whole, so an interrupted run replaces nothing."""
    names, rows = [click.format_filename(path.name) for path in paths], []
    matches = [[references[i] for i in each] for each in pair_up(names, [path.name for path in references])]
    pool = ThreadPoolExecutor(thread_count())
    with tempfile.TemporaryDirectory(dir=out, prefix=".") as making:
        photos, objects, labels = (Path(making) / name for name in _OUTPUTS)
        with objects.open("wb") as table, labels.open("wb") as archive:

            def pngs() -> Iterator[bytes]:
                results = pool.map(partial(_measure, work), names, paths, matches)
                with click.progressbar(
                    results, len(paths), "Measuring", show_pos=True, file=sys.stderr
                ) as bar:
                    for row, lines, png in bar:
                        rows.append(row)
                        table.write(lines)
                        yield png

            try:
                survey.write_objects(table, ())
                survey.write_labels(archive, names, pngs())
            finally:
                pool.shutdown(cancel_futures=True)
        photos.write_bytes(survey.photos_csv(rows, settings_of(work)))
        for path in (photos, objects, labels):
            path.replace(out / path.name)
    return rows


def _measure(
    work: Work, name: str, path: Path, references: Sequence[Path]
) -> tuple[survey.Row, bytes, bytes]:
    try:
        check_file_size(path.stat().st_size)
        photo, plan = segcore.read_photo(path), Plan.of(work, segcore.file_digest(path))
        result = plan.measure(photo, *plan.classify(photo))
    except (InputError, OSError, MemoryError) as error:
        return survey.Row(name, str(error) or "There is too little memory for this photo."), b"", b""
    row = survey.row_of(name, photo, plan, result, [partial(_labels, each) for each in references])
    return row, survey.object_lines(row, result, plan.settings), survey.classes_png(result)


def _labels(path: Path) -> segcore.Labels:
    return segcore.find_labels(segcore.read_photo(path))
