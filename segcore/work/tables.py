"""The results of many photos, as a table by photo, a table by object, and label images."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from segcore.checks import InputError
from segcore.io.export import distinct_stems, indexed_png, table_csv, write_pngs
from segcore.measuring.labels import Labels
from segcore.measuring.measurement import CLASS_COLORS, Measurement
from segcore.measuring.objects import Objects
from segcore.measuring.references import Comparison, compare
from segcore.measuring.regions import Ruler
from segcore.measuring.settings import MeasureSettings
from segcore.photo import Photo
from segcore.work.measurer import Measurer

FILES = PHOTOS_FILE, OBJECTS_FILE, LABELS_FILE = "photos.csv", "objects.csv", "labels.zip"
SIZES = ("area", "perimeter", "length", "width")
OBJECT_COLUMNS = (
    *("file", "object", "class", *SIZES, "unit", "area_px", "centroid_row", "centroid_column"),
    *("mean_r", "mean_g", "mean_b", "cut_by_frame"),
)
Reference = Callable[[], Labels]


@dataclass(frozen=True)
class Row:
    """One file's result, or its `error`."""

    name: str
    error: str = ""
    notes: tuple[str, ...] = ()
    answer: float | None = None
    unit: str = ""
    shape: tuple[int, int] = (0, 0)
    areas: tuple[int, ...] = ()  # of each class, in pixels
    count: int | None = None
    ruler: Ruler | None = None
    doubt: float | None = None
    comparison: Comparison = field(default_factory=Comparison)
    lacks_scale: bool = False  # only for being of another size


def row_of(
    name: str, photo: Photo, measurer: Measurer, result: Measurement, references: Sequence[Reference]
) -> Row:
    ruler, no_scale = measurer.ruler(photo.shape)
    comparison = Comparison(
        problem="Not scored: several references have this name." if references[1:] else ""
    )
    try:
        if len(references) == 1:
            comparison = compare(photo, result.labels, references[0](), measurer.settings)
    except InputError as error:
        comparison = Comparison(problem=f"The reference: {error}")
    notes = tuple(filter(None, (*photo.notes, no_scale, result.problem, comparison.problem)))
    return Row(
        name,
        "",
        notes,
        measurer.settings.value(result.areas, result.count, ruler),
        measurer.settings.unit(ruler),
        photo.shape,
        tuple(result.areas),
        result.count,
        ruler,
        result.doubt,
        comparison,
        bool(no_scale),
    )


def classes_png(result: Measurement) -> bytes:
    return indexed_png(result.labels.image(), ("#000000", *CLASS_COLORS[1:], "#404040"))


def object_columns(
    name: str, found: Objects, settings: MeasureSettings, ruler: Ruler | None
) -> dict[str, list]:
    scale, count = ruler.per_pixel if ruler else 1, len(found)
    sizes = [
        found.areas * scale**2,
        *(x.round(2) * scale for x in (found.perimeters, found.lengths, found.widths)),
    ]
    names = [settings.classes[each] for each in found.classes]
    numbers = [found.areas, *found.centroids.T.round(1), *found.mean_colors.T.round(1)]
    columns: list[list] = [
        [name] * count,
        list(range(1, count + 1)),
        names,
        *(size.tolist() for size in sizes),
    ]
    columns += [[ruler.unit if ruler else "px"] * count, *(each.tolist() for each in numbers)]
    return dict(zip(OBJECT_COLUMNS, [*columns, np.where(found.is_cut, "yes", "no").tolist()], strict=True))


def object_lines(row: Row, result: Measurement, settings: MeasureSettings) -> bytes:
    """A photo's part of the table by object."""
    if result.objects is None:
        return b""
    return table_csv(object_columns(row.name, result.objects, settings, row.ruler)).split(b"\n", 1)[1]


def write_objects(file: IO[bytes], lines: Iterable[bytes]) -> None:
    file.write(table_csv(dict.fromkeys(OBJECT_COLUMNS, ())))
    file.writelines(lines)


def label_names(names: Sequence[str]) -> list[str]:
    return [f"{stem}_labels.png" for stem in distinct_stems(names)]


def write_labels(file: IO[bytes], names: Sequence[str], pngs: Iterable[bytes]) -> None:
    write_pngs(file, label_names(names), pngs)


def photos_csv(rows: Sequence[Row], settings: MeasureSettings) -> bytes:
    def column(value: Callable[[Row], object]) -> list[object]:
        return [None if row.error else value(row) for row in rows]

    def areas(each: int, real: bool) -> list[object]:
        if real:
            return column(lambda row: row.ruler and row.areas[each] * row.ruler.per_pixel**2)
        return column(lambda row: row.areas[each])

    def expected(row: Row) -> object:
        return settings.value(row.comparison.areas, None, row.ruler) if row.comparison.areas else None

    table: dict[str, Sequence[object]] = {"file": [row.name for row in rows]}
    table[settings.title] = column(lambda row: row.answer)
    table |= {"unit": column(lambda row: row.unit), "objects": column(lambda row: row.count)}
    table |= {f"class_{i}_{name}_px": areas(i, False) for i, name in enumerate(settings.classes)}
    if any(row.ruler for row in rows):
        table |= {f"class_{i}_{name}_area": areas(i, True) for i, name in enumerate(settings.classes)}
        table["area_unit"] = column(lambda row: row.ruler and f"{row.ruler.unit}²")
    if any(row.comparison.areas for row in rows):
        table |= {"iou": column(lambda row: row.comparison.iou), "reference": column(expected)}
    table["doubt"] = column(lambda row: row.doubt and round(row.doubt, 3))
    table |= {"width": column(lambda row: row.shape[1]), "height": column(lambda row: row.shape[0])}
    files = zip(rows, label_names([row.name for row in rows]), strict=True)
    table["labels"] = ["" if row.error else name for row, name in files]
    return table_csv(table | {"notes": [" ".join(r.notes) for r in rows], "error": [r.error for r in rows]})
