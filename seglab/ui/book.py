"""Flip books: Python makes every frame, and frontend/book.js shows the one that a slider is at."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from markupsafe import Markup

from seglab.render.markup import element, tag
from seglab.state.session import AnySession
from seglab.ui import controls, parcels

Track = Sequence[tuple[int, int] | None]  # each frame's row of the table, and its palette
HIDDEN = 255  # in a table


def frame(session: AnySession, name: str, last: int, default: int = 0) -> int:
    return int(np.clip([*session.state.numbers(name), default][0], 0, last))


def slider(name: str, label: str, at: int, last: int, milliseconds: int = 0, view: str = "") -> Markup:
    """If its frames last some `milliseconds`, it has buttons to play them and to step through them."""
    track = element("input", type="range", min=0, max=last, value=at, aria_label=label, data_book=name)
    buttons = [
        element("button", title, type="button", class_=f"button {style}", data_turns=by)
        for title, by, style in (("Play", "play", "primary"), ("Back", -1, ""), ("Next", 1, ""))
    ]
    parts = buttons if milliseconds else [tag("span", label)]
    return controls.control(
        "div", "frame", controls.view(view or name), *parts, track, data_pace=milliseconds
    )


def on(name: str, frames: Iterable[int]) -> str:
    """For the `data_on` of an element that is shown only in these frames."""
    return " ".join(f"{name}-{each}" for each in frames)


def captions(name: str, texts: Sequence[object]) -> Markup:
    """One for each frame."""
    frames: dict[object, list[int]] = {}
    for number, text in enumerate(texts):
        frames.setdefault(text, []).append(number)
    return tag("span", *(element("span", text, data_on=on(name, each)) for text, each in frames.items()))


def film(
    which: np.ndarray,
    visible: np.ndarray,
    table: np.ndarray,
    palettes: Iterable[np.ndarray],
    tracks: Mapping[str, Track],
) -> dict[str, object]:
    """For `scene.send`. Each of (h, w) pixels shows the uint8 `table[row, which]` in a palette's colors."""
    return {
        "size": which.shape[::-1],
        "which": parcels.deflated(np.where(visible, which, table.shape[1]).astype("<u4")),
        "table": parcels.deflated(np.pad(table, ((0, 0), (0, 1)), constant_values=HIDDEN)),
        "columns": table.shape[1] + 1,
        "palettes": [np.rint(each).astype(int).tolist() for each in palettes],
        "tracks": tracks,
    }


def canvas(name: str, film: str, track: str, alt: str, **attributes: object) -> Markup:
    """It shows a film's track at the frame of the book of this name."""
    look = {"role": "img", "aria_label": alt, "data_own": True}
    return element("canvas", data_follows=name, data_film=film, data_track=track, **look, **attributes)
