"""The results of many photos: a table by photo, a table by object, pictures, and the settings."""

import json
import math
import statistics
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import IO

import numpy as np

from segcore.checks import InputError
from segcore.io.export import distinct_stems, indexed_png, table_csv
from segcore.measuring.labels import Labels
from segcore.measuring.measurement import CLASS_COLORS, Measurement
from segcore.measuring.objects import Objects
from segcore.measuring.overlay import overlay_jpeg
from segcore.measuring.references import Comparison, compare
from segcore.measuring.regions import Ruler
from segcore.photo import Photo
from segcore.work import plain_data
from segcore.work.document import Work
from segcore.work.marks import OWN_SETTINGS
from segcore.work.measurer import Measurer, Study

FILES = PHOTOS_FILE, OBJECTS_FILE, LABELS_FILE, SETTINGS_FILE = (
    "photos.csv",
    "objects.csv",
    "labels.zip",
    "settings.json",
)
SIZES = ("area", "perimeter", "length", "width")
OVERLAY_SIDE = 1024
Reference = Callable[[], Labels]
Columns = dict[str, list]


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
    left_out: int | None = None
    ruler: Ruler | None = None
    scale: str = ""  # where that came from
    doubt: float | None = None
    teaches: bool = False
    comparison: Comparison = field(default_factory=Comparison)
    reference: float | None = None  # the answer that it gives


@dataclass(frozen=True)
class Parts:
    """What one photo adds to the files, besides its row."""

    objects: bytes = b"{}"  # its `object_columns`, as JSON
    labels: bytes = b""
    overlay: bytes = b""


def result_of(
    name: str, photo: Photo, measurer: Measurer, result: Measurement, references: Sequence[Reference]
) -> tuple[Row, Parts]:
    (ruler, of_scale), study, settings = measurer.ruler(result), measurer.study, measurer.settings
    comparison = Comparison(
        problem="Not scored: several references have this name." if references[1:] else ""
    )
    try:
        if len(references) == 1:
            comparison = compare(photo, result.labels, references[0](), settings)
    except InputError as error:
        comparison = Comparison(problem=f"The reference: {error}")

    def answer(areas: Sequence[int], count: int | None) -> float | None:
        lacks_scale = settings.answer == "area" and study.is_real and not ruler
        return (
            settings.value(areas, count, ruler if study.is_real else None)
            if areas and not lacks_scale
            else None
        )

    is_stretched = settings.region.patches and not math.isclose(
        *(shape[0] / shape[1] for shape in (settings.region.shape or photo.shape, photo.shape)), rel_tol=0.02
    )
    stretched = "The region was drawn on a photo of another shape." if is_stretched else ""
    row = Row(
        name,
        notes=tuple(filter(None, (*photo.notes, of_scale, stretched, result.problem, comparison.problem))),
        answer=answer(result.areas, result.count),
        unit=f"{study.unit}²" if settings.answer == "area" and study.is_real else settings.unit(None),
        shape=photo.shape,
        areas=tuple(result.areas),
        count=result.count,
        left_out=result.left_out,
        ruler=ruler,
        scale=measurer.scale_origin if ruler else "",
        doubt=result.doubt,
        teaches=bool(measurer.marks.class_patches) and settings.method == "classes",
        comparison=comparison,
        reference=answer(comparison.areas, comparison.count),
    )
    columns = object_columns(name, result.objects, study, ruler) if result.objects else {}
    picture = overlay_jpeg(photo, result, OVERLAY_SIDE, of_objects=settings.answer == "count")
    return row, Parts(json.dumps(columns).encode(), classes_png(result), picture)


def classes_png(result: Measurement) -> bytes:
    return indexed_png(result.labels.image(), ("#000000", *CLASS_COLORS[1:], "#404040"))


def _object_names(study: Study) -> list[str]:
    own_scale = [f"{size}_{study.unit}{'2' if size == 'area' else ''}" for size in SIZES]
    names = [
        "file",
        "object",
        "class",
        *([study.settings.title] if study.settings.has_wholes else []),
        *SIZES,
    ]
    names += ["unit", *(own_scale if study.unit and not study.is_real else []), "area_px"]
    return [*names, "centroid_row", "centroid_column", "mean_r", "mean_g", "mean_b", "cut_by_frame"]


def object_columns(name: str, found: Objects, study: Study, ruler: Ruler | None) -> Columns:
    settings, count = study.settings, len(found)

    def sizes(scale: float | None) -> list[list]:
        if scale is None:
            return [[None] * count] * len(SIZES)
        lengths = (each.round(2) * scale for each in (found.perimeters, found.lengths, found.widths))
        return [each.tolist() for each in (found.areas * scale**2, *lengths)]

    real, classes = sizes(ruler.per_pixel if ruler else None), found.class_areas.argmax(axis=1)
    columns: list[list] = [[name] * count, list(range(1, count + 1)), [settings.classes[i] for i in classes]]
    if settings.has_wholes:
        columns.append([settings.value(areas, None, None) for areas in found.class_areas.tolist()])
    columns += [*real, [study.unit] * count] if study.is_real else [*sizes(1), ["px"] * count]
    columns += real if study.unit and not study.is_real else []
    columns += [
        each.tolist() for each in (found.areas, *found.centroids.T.round(1), *found.mean_colors.T.round(1))
    ]
    return dict(
        zip(_object_names(study), [*columns, np.where(found.is_cut, "yes", "no").tolist()], strict=True)
    )


def write_objects(file: IO[bytes], study: Study, parts: Iterable[bytes], decimal_comma: bool) -> None:
    file.write(table_csv(dict.fromkeys(_object_names(study), ()), decimal_comma=decimal_comma))
    for part in parts:
        if columns := json.loads(part):
            file.write(table_csv(columns, decimal_comma=decimal_comma).split(b"\r\n", 1)[1])


def write_pictures(file: IO[bytes], names: Sequence[str], parts: Iterable[Parts]) -> None:
    """As a ZIP whose entries are undated, so that equal results are equal files."""
    with zipfile.ZipFile(file, "w") as archive:
        for stem, own in zip(distinct_stems(names), parts, strict=True):
            if own.labels:
                archive.writestr(zipfile.ZipInfo(f"{stem}_labels.png"), own.labels)
                archive.writestr(zipfile.ZipInfo(f"overlays/{stem}_overlay.jpg"), own.overlay)


def settings_json(work: Work) -> bytes:
    """What the numbers were made with, to keep beside them."""
    photos = {
        work.names.get(digest, digest): own
        for digest, marks in work.marks.items()
        if (own := {name: getattr(marks, name) for name in OWN_SETTINGS if getattr(marks, name) is not None})
    }
    teachers = [work.names.get(digest, digest) for digest, marks in work.marks.items() if marks.class_patches]
    about = {"app": f"Color Segmentation Lab {version('seglab')}", "settings": Study.of(work).settings}
    about |= {"taught_on": teachers if work.settings.method == "classes" else [], "own_settings": photos}
    return json.dumps(json.loads(plain_data.to_json(about)), indent=2, ensure_ascii=False).encode(
        errors="replace"
    )


def agreement(rows: Sequence[Row]) -> tuple[list[Row], float]:
    """The rows that have a reference's answer and did not teach, and our mean difference from those."""
    fair = [row for row in rows if not (row.teaches or row.answer is None or row.reference is None)]
    return fair, statistics.fmean([(row.answer or 0) - (row.reference or 0) for row in fair] or [0])


def photos_csv(rows: Sequence[Row], study: Study, decimal_comma: bool) -> bytes:
    def column(value: Callable[[Row], object]) -> list[object]:
        return [None if row.error else value(row) for row in rows]

    def areas(each: int, real: bool) -> list[object]:
        if real:
            return column(lambda row: row.ruler and row.areas[each] * row.ruler.per_pixel**2)
        return column(lambda row: row.areas[each])

    settings = study.settings
    table: dict[str, Sequence[object]] = {"file": [row.name for row in rows]}
    table |= {settings.title: column(lambda row: row.answer), "unit": column(lambda row: row.unit)}
    if settings.answer == "area" and study.unit and not study.is_real:
        real = column(lambda row: row.ruler and settings.value(row.areas, None, row.ruler))
        table[f"{settings.title}, {study.unit}²"] = real
    table |= {"objects": column(lambda row: row.count), "left_out": column(lambda row: row.left_out)}
    table |= {f"class_{i}_{name}_px": areas(i, False) for i, name in enumerate(settings.classes)}
    if study.unit:
        table |= {f"class_{i}_{name}_area": areas(i, True) for i, name in enumerate(settings.classes)}
        table["area_unit"] = column(lambda row: row.ruler and f"{study.unit}²")
        table[f"{study.unit}_per_px"] = column(lambda row: row.ruler and row.ruler.per_pixel)
        table["scale_from"] = column(lambda row: row.scale)
    if any(row.comparison.iou is not None or row.reference is not None for row in rows):
        table |= {
            "iou": column(lambda row: row.comparison.iou),
            "reference": column(lambda row: row.reference),
        }
    table["taught_on"] = column(lambda row: "yes" if row.teaches else "no")
    table["doubt"] = column(lambda row: row.doubt and round(row.doubt, 3))
    table |= {"width": column(lambda row: row.shape[1]), "height": column(lambda row: row.shape[0])}
    files = zip(rows, distinct_stems([row.name for row in rows]), strict=True)
    table["labels"] = ["" if row.error else f"{stem}_labels.png" for row, stem in files]
    table |= {"notes": [" ".join(row.notes) for row in rows], "error": [row.error for row in rows]}
    return table_csv(table, decimal_comma=decimal_comma)
