"""`seglab batch`: the Measure page's files, for a folder and with no browser."""

import sys
from pathlib import Path

import click

import segcore
from segcore import InputError
from segcore.work import tables
from segcore.work.batch import name_of, on_page
from segcore.work.pairing import is_left_out, pair_up
from segcore.work.settings import PAGES

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("work_file", metavar="WORK", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=_FOLDER)
@click.option(
    "-o", "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where to write."
)
@click.option(
    "--references", type=_FOLDER, help="Masks or label images, named as the photos, to score against."
)
@click.option(
    "--page",
    type=click.Choice(list(PAGES)),
    help="Whose method to use: by default Measure's if it was used, or else that of the page saved on.",
)
@click.option("--decimal-comma", is_flag=True, help="Write 1,5 and part the columns with semicolons.")
@click.option("--overwrite", is_flag=True, help="Replace the results that are in OUT.")
def batch(
    work_file: Path,
    folder: Path,
    out: Path,
    references: Path | None,
    page: str | None,
    decimal_comma: bool,
    overwrite: bool,
) -> None:
    """Measure every photo in FOLDER as the saved WORK says.

    Writes photos.csv, objects.csv, labels.zip and settings.json.
    The exit status is 1 if any file gave no result.
    """
    try:
        work = on_page(segcore.open_work(work_file), page)
        if not (paths := [path for path in _files(folder) if not path.samefile(work_file)]):
            raise InputError(f"There are no files in {folder}.")
        if not overwrite and (there := [name for name in tables.FILES if (out / name).exists()]):
            raise InputError(f"{out} has {', '.join(there)} already. Use another folder, or --overwrite.")
        masks = _files(references) if references else []
        matched = {
            i for each in pair_up(*(list(map(name_of, some)) for some in (paths, masks))) for i in each
        }
        _say_left_out(
            "references that are named like no photo", [m for i, m in enumerate(masks) if i not in matched]
        )
        label = f"Measuring by {work.settings.method}, as chosen on the {work.page} page"
        with click.progressbar(length=len(paths), label=label, show_pos=True, file=sys.stderr) as bar:
            rows = segcore.measure_files(
                work,
                paths,
                out,
                references=masks,
                decimal_comma=decimal_comma,
                page=work.page,
                overwrite=True,
                progress=lambda _: bar.update(1),
            )
    except (InputError, OSError) as error:
        raise click.ClickException(str(error)) from error
    failed = [row for row in rows if row.error]
    for row in failed:
        click.echo(f"{row.name!r}: {row.error}", err=True)
    click.echo(f"Measured {len(rows) - len(failed):,} of {len(rows):,} files. The results are in {out}.")
    if (fair := tables.agreement(rows))[0]:
        click.echo(f"Bias against {len(fair[0]):,} references, as ours minus theirs: {fair[1]:+.3g}")
    sys.exit(bool(failed))


def _files(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir(), key=name_of)
    _say_left_out(f"subfolders of {folder}", [path for path in paths if path.is_dir()])
    files = [path for path in paths if not path.is_dir()]
    _say_left_out("hidden files and earlier results", [path for path in files if is_left_out(path.name)])
    return [path for path in files if not is_left_out(path.name)]


def _say_left_out(what: str, paths: list[Path]) -> None:
    if paths:
        click.echo(f"Left out, {what}: {len(paths):,}, such as {name_of(paths[0])!r}.", err=True)
