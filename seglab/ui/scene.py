"""The pictures that follow a finger. Python sends tables, and frontend/scene.js looks them up and paints."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from markupsafe import Markup

from segcore import Solutions
from segcore.measuring.edits import EDITS
from segcore.overlay import VEIL
from segcore.patches import CLASS_ROLES
from segcore.photo import resample
from segcore.work.methods import SkinClusters
from seglab.render import markup, pictures
from seglab.render.markup import element
from seglab.runtime import cache
from seglab.state import fabric, steps
from seglab.state.fabric import Window
from seglab.state.originals import Original
from seglab.state.results import Result
from seglab.state.session import AnySession
from seglab.ui import assets, controls, layout, parcels

# What `st_canvas` would send its frontend.
_CANVAS_OPTIONS = {
    "realtimeUpdateStreamlit": False,
    "returnImageData": False,
    "backgroundImageURL": None,
    "backgroundImageFit": None,
    "disabled": False,
}
_WHY = {
    "empty": "No pixel passes this threshold. Move the slider back.",
    "full": (
        "Nearly everything passes: the chosen colors are spread too widely, or the threshold is too loose."
    ),
    "no clusters": "No cluster is chosen as skin. Click the maps that light up the hand.",
    "no object": "Nothing was found. Mark a part of what you want.",
}


def send(
    session: AnySession,
    shown: Mapping[str, Result],
    *,
    drawing: bool = False,
    roles: Sequence[str] = ("",),
    overlay: Callable[[tuple[slice, slice] | None], bytes] | None = None,
    maps: Mapping[str, np.ndarray] | None = None,
    films: Mapping[str, object] | None = None,
    bins: int = 0,
) -> None:
    """Give the browser what it needs for this run's `viewer`s, `slider`s, heat maps and `stage`, by method.

    The canvas holds the patches of these `roles`. `overlay` makes a PNG for a part of the photo, or for all.
    `maps` are heat maps besides the methods' own, each sampled from the preview.
    `films` are from `book.film`. With `bins`, the browser can tell each pixel's r, g and bin.
    """
    original, preview = session.original, session.original.preview
    whole = Window.whole(preview.shape)
    window = session.window if drawing else whole
    part = steps.detail(original, window)
    values: dict[str, object] = {
        "picture": {"box": [0, 0, *preview.shape[::-1]], "uri": pictures.data_uri(preview.picture)},
        "detail": part and {"box": _box(part), "uri": pictures.data_uri(part.picture)},
    }
    values["veil"] = VEIL.view("<u4").ravel().tolist()
    values |= {f"film {name}": film for name, film in (films or {}).items()}
    if overlay:
        box = _box(part) if part else [0, 0, *preview.shape[::-1]]
        values["overlay"] = {"box": box, "uri": pictures.data_uri(overlay(part.part if part else None))}
    heat, positions = {}, {}
    for name, result in shown.items():
        values[name], positions[name] = _tables(result, part)
        if steps.goes_by_chromaticity(result):
            heat[name] = _heat_table(result, part)
    heat |= _probe_tables(original, part, bins) if bins else {}
    if heat:  # so far, all are tables by color
        values |= _places(original, part)
    for name, levels in (maps or {}).items():
        visible = resample(preview.photo.visible, levels.shape)
        heat[name] = _layer(np.where(visible, levels, steps.HIDDEN).astype("<u2"))
    values |= {f"map {name}": layer for name, layer in heat.items()}
    data: dict[str, object] = {"photo": original.digest, "applied": session.state.own_tab.applied}
    data |= {"positions": positions, "maps": list(heat), "films": list(films or {})}
    data |= {"whole": astuple(whole), "window": astuple(window), "size": whole.canvas_size}
    if drawing:
        values["shapes"] = fabric.to_shapes([patch for patch in session.drawn if patch.role in roles], window)
        data["drawing"] = {
            "page": session.name,
            "size": preview.shape,
            "redraws": [session.state.tab[:6], session.state.own_tab.redraws, roles[0]],
            "styles": _styles(session.name),
            "options": _CANVAS_OPTIONS,
        }
    held = st.session_state["held"]
    assets.component("scene")(key="scene", data=data | parcels.packed(values, held))
    layout.size_pictures(whole.width / whole.height)  # second, so that no old map is drawn at the new size
    if drawing and not shown and not overlay:  # the first patch will need them, so they travel now
        assets.component("parcel")(key="parcel", data=parcels.packed(_places(original, part), held))


def _box(part: steps.Detail) -> list[int]:
    rows, columns = part.part
    return [columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start]


def _styles(page: str) -> dict[str, list[dict[str, object]]]:
    """For each tool, by the chosen role where it has several."""

    def style(mode: str, kind: tuple[bool, str], **more: object) -> dict[str, object]:
        if mode == "freedraw":
            return {"drawingMode": mode, "strokeColor": fabric.paint(kind, 0.55), **more}
        colors = {"strokeColor": fabric.paint(kind, 1), "fillColor": fabric.fill(kind)}
        return {"drawingMode": mode, "strokeWidth": fabric.OUTLINE_WIDTH, **colors}

    kinds = [(False, role) for role in CLASS_ROLES] if page == "measure" else [(False, ""), (True, "")]
    styles = {tool: [style(tool, kind) for kind in kinds] for tool in ("rect", "circle", "freedraw")}
    if page == "measure":
        styles |= {role: [style("freedraw", (False, role), strokeWidth=6)] for role in EDITS}
        styles |= {"region": [style("rect", (False, "region"))], "line": [style("line", (False, ""))]}
    return styles


def _layer(numbers: np.ndarray, of: object = None) -> dict[str, object]:
    """(h, w) by pixel, or (n,) by color. Equal tables `of` two pictures must not pass for the same."""
    size = {"size": numbers.shape[::-1]} if numbers.ndim == 2 else {"of": of}
    return size | {"deflated": parcels.deflated(numbers)}


def _places(original: Original, part: steps.Detail | None) -> dict[str, object]:
    def packed(own: steps.Detail | None) -> object:
        places = steps.places(original, own)
        planes = np.moveaxis(places.astype("<u4").view(np.uint8).reshape(*places.shape, 4)[..., :3], 2, 0)
        return {"size": places.shape[::-1], "deflated": parcels.deflated(planes)}

    parts = {"places": None} | ({"detailPlaces": part} if part else {})
    return {
        name: cache.remember(("places", original.key, own and own.part), partial(packed, own))
        for name, own in parts.items()
    }


def _heat_table(result: Result, part: steps.Detail | None) -> object:
    of = result.original.key, part and _box(part)
    return cache.remember(("heat", of, result.model.fitted), lambda: _layer(steps.heat(result, part), of))


def _probe_tables(original: Original, part: steps.Detail | None, bins: int) -> dict[str, object]:
    of = original.key, part and _box(part)
    return cache.remember(
        ("probe", of, bins),
        lambda: {name: _layer(table, of) for name, table in steps.coordinates(original, part, bins).items()},
    )


def _tables(result: Result, part: steps.Detail | None) -> tuple[object, int]:
    """A method's parcel, which stays the same while its threshold moves, and its slider's position."""
    model = result.fitted
    value = steps.position_of(result)
    listed = steps.steps_of(model, value) if model else [steps.SliderStep(0, None, "")]
    thresholds = sorted(step.threshold for step in listed)
    key = result.original.key, (model.fitted, model.skin) if model else result.method, thresholds

    # Where the app suggests no cluster, the page says why.
    is_explained = isinstance(result.method, SkinClusters) and result.method.skin is None

    def whole() -> dict[str, Any]:
        shares = steps.shares(result, thresholds).tolist() if model else [result.small.share]
        empty = (
            "no object"
            if model is None
            else ("" if is_explained else "no clusters")
            if isinstance(model.fitted, Solutions) and not model.skin
            else "empty"
        )
        rows = []
        for step in listed:
            share = shares[rank := thresholds.index(step.threshold)]
            why = empty if not share else "full" if share > 0.9 else ""
            rows.append([rank + 1, step.value, step.label, f"{markup.percent(share)} selected", why])
        return {"steps": rows, "why": _WHY, "layers": [ranks(None)]}

    def ranks(own: steps.Detail | None) -> object:
        return _layer(steps.ranks(result, thresholds, own), (result.original.key, own and _box(own)))

    parcel = cache.remember(("ranks", key, is_explained), whole)
    if part:
        in_part = cache.remember(("ranks", key, part.part), partial(ranks, part))
        parcel = parcel | {"layers": [*parcel["layers"], in_part]}
    return parcel, [step.value for step in listed].index(value)


def _own(name: str, *content: object, **attributes: object) -> Markup:
    """An element whose content is the scene's to fill in."""
    return element(name, *content, data_own=True, **attributes)


def viewer(name: str, title: str, look: str = "") -> Markup:
    """With no `look`, it follows the page's switch."""
    return _own(
        "div", class_="viewer", role="img", aria_label=f"{title}: result", data_paints=name, data_look=look
    )


def stage(name: str) -> Markup:
    """The photo to draw on, under this method's mask."""
    return _own("div", class_="stage", data_stage=name)


def heading(name: str, title: str) -> Markup:
    return markup.tag("div", markup.tag("b", title), _own("span", data_share=name), kind="heading")


def why(name: str) -> Markup:
    return _own("div", class_="notice warning why", role="note", data_why=name)


def slider(name: str, label: str, act: controls.Act, help: str) -> Markup:
    title = markup.tag("span", label, controls.help_mark(help), element("output"), kind="title")
    track = element("input", type="range", aria_label=label)
    return _own(
        "div", title, track, class_="field", data_act=json.dumps(act), data_kind="step", data_steers=name
    )


def look_switch(session: AnySession, looks: Mapping[str, str]) -> tuple[str, Markup]:
    chosen = session.state.viewing(f"look {session.name}", "")
    chosen = chosen if chosen in looks else next(iter(looks))
    act = controls.view(f"look {session.name}")
    return chosen, controls.choice("Show", act, looks, chosen, hide_label=True, style="look")
