"""The photo with the canvas on it, and the drawing tools."""

from seglab.render.markup import element, tag
from seglab.state.session import Session
from seglab.state.state import History
from seglab.ui import controls, layout, scene

TOOLS = {
    "pan": ("Scroll and pan", "pan_tool"),
    "rect": ("Rectangle", "rectangle"),
    "circle": ("Circle", "circle"),
    "freedraw": ("Brush", "brush"),
    "edit": ("Move", "open_with"),
    "crop": ("Crop", "crop"),
}
HINTS = {
    "pan": "Choose a shape above to draw a patch. Pinch or use the wheel to zoom.",
    "edit": "Click a patch, then drag it or its handles. Delete removes it.",
    "crop": "Drag a box to make a new photo of that part.",
}
DRAWING_HINT = "Drag on the photo to add a patch. Pinch or use the wheel to zoom."


def draw_patches(session: Session, method: str, *, backgrounds: bool = False) -> None:
    """The photo shows this method's mask. `backgrounds` offers patches on what is not wanted."""
    state, history = session.state, session.state.histories.get(session.page.photo, History())
    titles = {
        name: element("span", tag("span", title, kind="spoken"), data_icon=icon, title=title)
        for name, (title, icon) in TOOLS.items()
    }
    tools = controls.choice(
        "Tool",
        controls.view("tool"),
        titles,
        state.viewing("tool", "rect"),
        hide_label=True,
        style="tool-tool",
    )
    edits = (
        controls.button(
            "Undo",
            session.act_on_photo("undo"),
            icon="undo",
            style="icon",
            idle=not history.undo,
            help="Undo (Ctrl+Z)",
        ),
        controls.button(
            "Redo",
            session.act_on_photo("redo"),
            icon="redo",
            style="icon",
            idle=not history.redo,
            help="Redo (Ctrl+Y)",
        ),
        controls.button("Clear", session.act_on_photo("clear"), idle=not session.marks.patches),
    )
    # These are all there, and CSS shows the chosen tool's, so that they change with no round trip.
    below = [tag("div", HINTS.get(name, DRAWING_HINT), kind=f"caption for-{name}") for name in TOOLS]
    below.append(
        controls.slider(
            "Brush size",
            controls.view("brush"),
            state.viewing("brush", 16),
            2,
            80,
            style="tool-brush for-freedraw",
        )
    )
    if backgrounds:
        roles, act = {False: "Object", True: "Background"}, controls.view("background")
        below.insert(
            0,
            controls.choice(
                "New patches mark the",
                act,
                roles,
                state.viewing("background", False),
                style="tool-background",
            ),
        )
    toolbar = controls.row(tools, controls.row(*edits, style="tight"), style="apart toolbar")
    layout.panel("drawing", toolbar, scene.stage(method), *below)
