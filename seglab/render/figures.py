"""A figure of the report: some labelled pictures and perhaps a table, as HTML or as one PNG."""

import io
import math
import textwrap
from dataclasses import dataclass, replace

import numpy as np
from markupsafe import Markup
from PIL import Image

from seglab.render import markup, pictures, plots, prose

Table = tuple[tuple[str, ...], ...]  # the header comes first
WIDTH, GAP, LINE = 1600, 24, 40  # of the PNG, in pixels
LETTERS = 116  # in a line of the PNG
TEXT_MM, LINE_MM = 180, 5.5  # on paper
TALLEST_MM, ROW_MM = 54, 42  # of any picture, and of a square one in a figure of several rows
ABREAST = 5  # square or upright pictures that still read well in one row
WHOLE_MM = 85  # a taller figure may run over pages, or it could leave a third of one blank


@dataclass(frozen=True)
class Picture:
    data: bytes
    label: str


@dataclass(frozen=True)
class Figure:
    """`title` names the photo and the method. With none, there is no figure, and `note` says why."""

    name: str  # for its file
    title: str
    pictures: tuple[Picture, ...] = ()
    columns: int = 1
    scale: tuple[str, str] | None = None  # what the heat maps show, and its highest value
    table: Table = ()
    note: str = ""
    caption: str = ""  # the student's own


def table(rows: Table) -> Markup:
    return markup.table(rows[0], rows[1:]) if rows else Markup()


def body(figure: Figure) -> Markup:
    shown = [markup.figure(picture.data, picture.label) for picture in figure.pictures]
    parts = [
        (markup.gallery(shown, figure.columns) if shown else ""),
        markup.scale(*figure.scale) if figure.scale else "",
    ]
    note = markup.notice(figure.note, "quiet" if figure.title else "warning") if figure.note else ""
    return markup.join([*parts, table(figure.table), note])


def caption(number: int, figure: Figure) -> Markup:
    heading = markup.tag("b", f"Figure {number}.")
    return markup.tag("div", heading, f" {figure.title}. ", prose.inline(figure.caption), kind="caption")


def html(number: int, figure: Figure) -> Markup:
    """For paper, where it is cut only between its rows."""
    aspects = [pictures.aspect(picture.data) for picture in figure.pictures] or [1.0]
    is_one_row = len(aspects) == ABREAST and max(aspects) <= 1
    columns = ABREAST if is_one_row else figure.columns
    rows = math.ceil(len(figure.pictures) / columns)
    tallest = min(TALLEST_MM, ROW_MM / math.sqrt(min(1, *aspects))) if rows > 1 else TALLEST_MM
    cell = min(TEXT_MM / columns, max(TALLEST_MM, tallest * max(aspects)))
    height = rows * (min(tallest, cell / min(aspects)) + LINE_MM) + len(figure.table) * LINE_MM
    return markup.element(
        "div",
        caption(number, figure) if number else "",
        body(replace(figure, columns=columns)),
        class_="figure whole" if height < WHOLE_MM else "figure",
        style=f"--tallest: {tallest:.1f}mm; --cell: {cell:.1f}mm",
    )


def png(figure: Figure) -> bytes:
    images = [Image.open(io.BytesIO(picture.data)).convert("RGB") for picture in figure.pictures]
    cell = (WIDTH - GAP) // figure.columns - GAP
    tallest = min(max((cell * image.height / image.width for image in images), default=0), 1.4 * cell)
    step = math.ceil(tallest) + LINE + GAP
    top = GAP + LINE + GAP // 2
    bottom = top + math.ceil(len(images) / figure.columns) * step
    note = textwrap.wrap(figure.note, LETTERS)
    canvas = plots.Canvas(WIDTH, bottom + LINE * (bool(figure.scale) + len(figure.table) + len(note)) + GAP)
    canvas.text((GAP, GAP + LINE / 2), figure.title, "l", WIDTH - 2 * GAP)
    for index, (image, picture) in enumerate(zip(images, figure.pictures, strict=True)):
        row, column = divmod(index, figure.columns)
        factor, middle = (
            min(cell / image.width, tallest / image.height),
            GAP + column * (cell + GAP) + cell // 2,
        )
        size = max(1, round(image.width * factor)), max(1, round(image.height * factor))
        canvas.picture(image.resize(size), (middle - size[0] // 2, top + row * step))
        canvas.text((middle, top + row * step + size[1] + LINE / 2), picture.label, "m", cell)
    if figure.scale:
        ramp = pictures.heat(np.arange(255)[None], 254, np.ones((1, 255), bool))
        canvas.text((WIDTH / 2 - 210, bottom + LINE / 2), f"{figure.scale[0]}:  0", "r")
        canvas.picture(
            Image.open(io.BytesIO(ramp)).resize((400, LINE // 2)), (WIDTH // 2 - 200, bottom + LINE // 4)
        )
        canvas.text((WIDTH / 2 + 210, bottom + LINE / 2), figure.scale[1], "l")
        bottom += LINE
    for row, cells in enumerate(figure.table):
        y, width = bottom + row * LINE, (WIDTH - 2 * GAP) / max(1, len(cells))
        for column, text in enumerate(cells):
            canvas.text((GAP + (column + 0.5) * width, y + LINE / 2), text, "m", width - 8)
        canvas.draw.line((GAP, y + LINE, WIDTH - GAP, y + LINE), "#bbb")
    for row, text in enumerate(note, len(figure.table)):
        canvas.text((GAP, bottom + (row + 0.5) * LINE), text, "l", WIDTH - 2 * GAP)
    return canvas.png()
