"""Pick one full-size pixel by clicking the photo."""

import numpy as np

from seglab import cache
from seglab.photos import Source
from seglab.pointer import Point, center_of, pixel_at, pointer
from seglab.session import Desk


def chosen_pixel(desk: Desk, source: Source | None = None) -> tuple[int, int]:
    """The row and column last clicked, or else the visible pixel nearest the middle."""
    source = source or desk.source
    if pixel := desk.marks_on(source).pixel:
        return pixel
    view = source.view
    places = np.argwhere(view.preview.visible) if not view.preview.opaque else np.empty((0, 2), int)
    if not len(places):
        return view.shape[0] // 2, view.shape[1] // 2
    size = np.array(view.preview.shape)
    row, column = (2 * places[abs(places - size // 2).sum(axis=1).argmin()] + 1) * view.shape // (2 * size)
    return int(row), int(column)


def clickable_photo(desk: Desk, *, tallest: int, always_marked: bool = True) -> None:
    source, view = desk.source, desk.source.view

    def choose(_: Point, point: Point) -> None:
        desk.marks_on(source).pixel = pixel_at(point, view.shape)

    marked = always_marked or desk.marks_on(source).pixel is not None
    dots = [(center_of(*chosen_pixel(desk)), "#00e5ff")] * marked
    pointer(view.picture, "Photo: click a pixel", view.shape, choose, key="probe", dots=dots, tallest=tallest)


def color_at(source: Source, row: int, column: int) -> np.ndarray:
    def read() -> np.ndarray:
        with source.glance() as photo:
            return photo.color_at(row, column)

    return cache.remember(("color", source.digest, row, column), read)
