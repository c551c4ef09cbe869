"""The photo with the canvas on it, and the drawing tools."""

from collections.abc import Sequence

from markupsafe import Markup

from seglab.render.markup import element, tag
from seglab.state.session import AnySession
from seglab.ui import controls, layout, scene

_DRAW = "Drag on the photo to add a patch. Pinch or use the wheel to zoom."
TOOLS = {  # the title, the icon and the hint
    "pan": ("Scroll and pan", "hand", "Choose a tool above to draw. Pinch or use the wheel to zoom."),
    "rect": ("Rectangle", "rectangle", _DRAW),
    "circle": ("Circle", "circle", _DRAW),
    "freedraw": ("Brush", "brush", _DRAW),
    "edit": ("Move", "move", "Click a patch, then drag it or its handles. Delete removes it."),
    "crop": ("Crop", "crop", "Drag a box to make a new photo of that part."),
    "region": ("Region", "region", "Drag a box around what is to be measured. The rest is left out."),
    "line": ("Ruler", "ruler", "Drag along something of known length. Zoom in to be exact."),
    "split": ("Split", "split", "Click where two objects meet, or draw the line between them."),
    "join": ("Join", "join", "Click a piece beside its other half, or draw across all the pieces."),
    "remove": ("Remove", "close", "Click what should not be measured."),
    "keep": ("Count", "count", "Click something with an orange outline to count it after all."),
}
WORDED = ("line", "split", "join", "remove", "keep", "region")  # no icon explains these


def _toolbar(session: AnySession, tools: Sequence[str], roles: Sequence[str], more: object = "") -> Markup:
    name = f"tool {session.name} {roles[0]}"
    titles = {
        tool: element(
            "span",
            tag("span", title, kind="worded" if tool in WORDED else "spoken"),
            data_icon=icon,
            title=title,
        )
        for tool in tools
        for title, icon, _ in [TOOLS[tool]]
    }
    # On a touch screen a swipe scrolls, until a tool is chosen.
    chosen = session.state.viewing(name, "pan" if session.state.viewing("touch", False) else "")
    choice = controls.choice(
        "Tool",
        controls.view(name),
        titles,
        chosen if chosen in tools else tools[1],
        hide_label=True,
        style="tool-tool",
    )
    is_empty = all(patch.role not in roles for patch in session.drawn)
    act = session.act_on_photo("clear", roles=roles, size=session.original.preview.shape)
    clear = controls.button("Clear", act, idle=is_empty)
    return controls.row(choice, controls.row(more, clear), style="apart toolbar")


def _hints(session: AnySession, tools: Sequence[str]) -> list[Markup]:
    """All are there, and CSS shows the chosen tool's, so that they change with no round trip."""
    size = session.state.viewing("brush", 16)
    brush = controls.slider(
        "Brush size", controls.view("brush"), size, 2, 80, style="tool-brush for-freedraw"
    )
    return [*(tag("div", TOOLS[tool][2], kind=f"caption for-{tool}") for tool in tools), brush]


def draw_patches(session: AnySession, method: str, *, backgrounds: bool = False) -> None:
    """The photo shows this method's mask. `backgrounds` offers patches on what is not wanted."""
    tools, sides = (
        ("pan", "rect", "circle", "freedraw", "edit", "crop"),
        {False: "Object", True: "Background"},
    )
    chosen = session.state.viewing("background", False)
    side = controls.choice(
        "New patches mark the", controls.view("background"), sides, chosen, style="tool-role"
    )
    layout.panel(
        "drawing",
        _toolbar(session, tools, ("",)),
        scene.stage(method),
        (side if backgrounds else ""),
        *_hints(session, tools),
    )


def draw_on_measure(session: AnySession, tools: Sequence[str], roles: Sequence[str], above: object) -> None:
    """The Measure page's canvas, which holds the patches of these roles."""
    switch = controls.checkbox("Outlines", controls.view("outlines"), session.state.viewing("outlines", True))
    top = tag(
        "div", above, _toolbar(session, tools, roles, tag("span", switch, kind="outlines")), kind="above"
    )
    layout.panel("measure-canvas", top, scene.stage(""), *_hints(session, tools))
