"""The photo with the canvas on it, and the drawing tools."""

from typing import Any

import numpy as np

from segcore.photo import adopt
from seglab.render import pictures
from seglab.runtime import cache
from seglab.state import fabric
from seglab.state.fabric import Window
from seglab.state.photos import Source, jpeg
from seglab.state.session import Session
from seglab.state.state import History
from seglab.ui import assets, controls, layout

TOOLS = {"rect": "Rectangle", "circle": "Circle", "freedraw": "Brush", "edit": "Move"}
BACKDROP_SIDE = 900
SMALLEST_WINDOW = 40  # photo pixels

# What `st_canvas` would send its frontend.
_OPTIONS = {
    "realtimeUpdateStreamlit": False,
    "returnImageData": False,
    "backgroundImageURL": None,
    "backgroundImageFit": None,
    "disabled": False,
}


def draw_patches(session: Session) -> None:
    state, source, shape = session.state, session.source, session.source.preview.shape
    chosen: dict[str, Any] = {
        name: state.viewing(name, default)
        for name, default in (("tool", "rect"), ("background", False), ("brush", 16))
    }
    zooms = [2**step for step in range(10) if max(shape) >> step >= SMALLEST_WINDOW] or [1]
    step = min(max(state.viewing(f"zoom {source.digest}", 0), 0), len(zooms) - 1)
    x, y = state.viewing(f"center {source.digest}", [shape[1] / 2, shape[0] / 2])
    window = Window.around((x, y), zooms[step], shape)

    tools = controls.choice(
        "Tool", controls.view("tool"), TOOLS, chosen["tool"], hide_label=True, style="tool-tool"
    )
    history = state.histories.get(source.digest, History())
    undo = controls.button("Undo", session.act_on_photo("undo"), idle=not history.undo)
    clear = controls.button("Clear", session.act_on_photo("clear"), idle=not session.marks.patches)
    layout.panel("tools", controls.row(tools, controls.row(undo, clear), style="apart"))
    _canvas(session, window, chosen)

    roles, about = {False: "Object", True: "Background"}, "Only the best mask uses background patches."
    act = controls.view("background")
    more = [
        controls.choice(
            "Patches mark the", act, roles, chosen["background"], help=about, style="tool-background"
        )
    ]
    if len(zooms) > 1:
        act, about = (
            controls.view(f"zoom {source.digest}"),
            "Once zoomed in, click the small photo to move the view.",
        )
        labels = [f"{zoom}×" for zoom in zooms]
        more.append(
            controls.slider("Zoom", act, step, 0, len(zooms) - 1, shown=labels, help=about, style="grow")
        )
    if chosen["tool"] == "freedraw":
        more.append(
            controls.slider(
                "Brush size", controls.view("brush"), chosen["brush"], 2, 80, style="grow tool-brush"
            )
        )
    hint = controls.caption(
        "Click one patch, then drag it or its handles, or delete it with the ✕ on the photo."
    )
    layout.panel("more-tools", controls.row(*more), hint * (chosen["tool"] == "edit"))
    if step:
        box = (window.left, window.top), (window.width, window.height)
        act, alt = controls.view(f"center {source.digest}"), "Click to move the view"
        layout.panel(
            "overview", controls.pointer(source.preview.picture, alt, act, shape, box=box, tallest=15)
        )


def _style(tool: str, background: bool) -> dict[str, object]:
    style: dict[str, object] = {"drawingMode": "rect" if tool == "edit" else tool}
    if tool == "freedraw":
        return style | {"strokeColor": fabric.paint(background, 0.55)}
    colors = {"strokeColor": fabric.paint(background, 1), "fillColor": fabric.paint(background, 0.25)}
    return style | colors | {"strokeWidth": fabric.OUTLINE_WIDTH}


def _canvas(session: Session, window: Window, chosen: dict[str, Any]) -> None:
    source, (width, height) = session.source, window.canvas_size
    backdrop = cache.remember(("backdrop", source.key, window), lambda: _backdrop(source, window))
    shapes = fabric.to_shapes(session.marks.patches, window)
    data = {
        "parcels": assets.parcels(backdrop=backdrop, shapes=shapes),
        "photo": source.digest,
        "window": vars(window),
        "actions": session.state.actions,
        "redraws": session.state.redraws,
        "chosen": chosen,
        "styles": {tool: [_style(tool, False), _style(tool, True)] for tool in TOOLS},
        "options": _OPTIONS | {"canvasWidth": width, "canvasHeight": height},
    }
    assets.component("canvas")(key="canvas", data=data)


def _backdrop(source: Source, window: Window) -> str:
    if (window.height, window.width) == source.preview.shape:
        return pictures.data_uri(source.preview.picture)
    part = np.s_[window.top : window.top + window.height, window.left : window.left + window.width]
    with source.briefly() as photo:
        crop = adopt(photo.rgb[part], photo.visible[part])
    return pictures.data_uri(jpeg(crop.reduced(BACKDROP_SIDE)))
