"""One way of selecting, applied to many files, for Python programs. The app and the command use survey.py."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.files.export import distinct_stems, mask_png, table_csv, write_pngs
from segcore.files.reading import read_photo
from segcore.files.reading.header import Source
from segcore.measuring.regions import Ruler
from segcore.photo import Photo


@dataclass(frozen=True, eq=False)
class BatchRow:
    """One file's result, or its `error`."""

    name: str
    error: str = ""
    shape: tuple[int, int] = (0, 0)
    area: int = 0
    share: float = 0
    png: bytes = b""


def segment_file(name: str, source: Source, select: Callable[[Photo], np.ndarray]) -> BatchRow:
    """Read one file and apply `select` to it. A file that cannot be used gives a row with its error."""
    name, select = checks.instance("name", name, str), checks.function("select", select)
    try:
        photo = read_photo(source)
        mask = select(photo)
    except InputError as error:
        return BatchRow(name, str(error))
    area = int(np.count_nonzero(checks.mask("The result of select", mask, photo.shape)))
    return BatchRow(name, "", photo.shape, area, area / photo.visible_pixels, mask_png(mask))


def batch_csv(rows: Sequence[BatchRow], ruler: Ruler | None = None) -> bytes:
    """One line a file. Give a ruler only if all photos were taken at its scale."""
    return table_csv(batch_columns(rows, ruler))


def batch_columns(rows: Sequence[BatchRow], ruler: Ruler | None = None) -> dict[str, list[object]]:
    names = _mask_names(rows)

    def column(value: Callable[[BatchRow], object]) -> list[object]:
        return [None if row.error else value(row) for row in rows]

    table: dict[str, list[object]] = {"file": [row.name for row in rows], "mask": list(names)}
    table |= {"width": column(lambda row: row.shape[1]), "height": column(lambda row: row.shape[0])}
    table |= {"area_px": column(lambda row: row.area), "share": column(lambda row: row.share)}
    if ruler is not None:
        scale = checks.instance("ruler", ruler, Ruler).per_pixel
        table[f"area_{ruler.unit}2"] = column(lambda row: row.area * scale**2)
    return table | {"error": [row.error for row in rows]}


def batch_zip(rows: Sequence[BatchRow]) -> bytes:
    """The masks, under the names that the CSV gives."""
    file = io.BytesIO()
    write_pngs(file, _mask_names(rows), (row.png for row in rows))
    return file.getvalue()


def _mask_names(rows: Sequence[BatchRow]) -> list[str]:
    rows = [checks.instance("A row", row, BatchRow) for row in checks.items("rows", rows)]
    stems = distinct_stems([row.name for row in rows])
    return ["" if row.error else f"{stem}_mask.png" for stem, row in zip(stems, rows, strict=True)]
