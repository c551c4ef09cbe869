"""Controls, as HTML that sends an action when it is used. frontend/controls.js does the sending.

Streamlit's own widgets resend their values with every rerun, and an old value then looks like a change.
A button that has nothing to do is dimmed and not disabled, since the page may be behind the user.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from seglab.render import pictures, prose
from seglab.render.markup import element, tag

Act = Mapping[str, object]
Point = tuple[float, float]


def control(name: str, kind: str, act: Act, *content: object, **attributes: object) -> Markup:
    return element(name, *content, data_act=json.dumps(act), data_kind=kind, **attributes)


def help_mark(text: str) -> object:
    return text and element("span", class_="help", role="note", tabindex=0, aria_label=text, data_icon="help")


def _field(
    label: str,
    kind: str,
    act: Act,
    body: Markup,
    *,
    help: str = "",
    hide_label: bool = False,
    style: str = "",
) -> Markup:
    output = element("output") if kind == "slider" else ""
    title = "" if hide_label else tag("span", label, help_mark(help), output, kind="title")
    return control("div", kind, act, title, body, class_=f"field {style}")


def view(name: str) -> dict[str, object]:
    """The action that sets one of the state's tabs or tools."""
    return {"do": "set_view", "name": name}


def views(values: Mapping[str, object]) -> dict[str, object]:
    return {"do": "set_views", "values": values}


def replacing(act: Act) -> dict[str, object]:
    """For an action after which the page is about something else. The old content is dimmed until then."""
    return {**act, "replaces": True}


def row(*controls: object, style: str = "") -> Markup:
    return tag("div", *controls, kind=f"row {style}")


def question(asked: str, to_try: str, *beside: object) -> Markup:
    """What a view answers, and how to see it."""
    return row(tag("p", tag("b", asked), " ", to_try, kind="to-try"), *beside, style="asking")


def caption(text: object) -> Markup:
    return tag("div", text, kind="caption")


def button(
    label: str,
    act: Act,
    *,
    kind: str = "button",
    icon: str | None = None,
    style: str = "",
    idle: bool = False,
    help: str | None = None,
    confirm: str | None = None,
) -> Markup:
    """With the style "icon", the label is for screen readers and the tooltip."""
    bare = "icon" in style
    attributes = {
        "class_": f"button {style}{' idle' if idle else ''}",
        "data_icon": icon,
        "data_confirm": confirm,
    }
    attributes |= {"aria_label": label, "title": help or label} if bare else {"title": help}
    return control("button", kind, act, "" if bare else tag("span", label), type="button", **attributes)


def tile(act: Act, *content: object, **attributes: object) -> Markup:
    return control("button", "button", act, *content, type="button", class_="tile", **attributes)


def download(
    label: str, page: str, what: str, *, style: str = "", confirm: str | None = None, **options: object
) -> Markup:
    """`seglab.downloads` makes the file, from the state as it is at the click."""
    act = {"do": "download", "page": page, "what": what, "options": options}
    return button(label, act, kind="download", icon="download", style=style, confirm=confirm)


def pin(
    page: str, kind: str, table: Sequence[Sequence[str]] = (), method: str = "", views: Sequence[str] = ()
) -> Markup:
    act = {"do": "pin", "page": page, "kind": kind, "table": table, "method": method, "views": views}
    return button(
        "Pin", act, kind="download", icon="pin", help="Keep this result, as it is now, for your report"
    )


def live(page: str, method: str) -> Markup:
    act = {"do": "download", "page": page, "what": "color_table", "options": {"method": method}}
    return button("Live", act, kind="live", icon="video", help="Apply these colors to the webcam's video")


def tabs(name: str, titles: Mapping[str, str], chosen: str) -> Markup:
    buttons = (
        element(
            "button",
            title,
            type="button",
            role="tab",
            value=value,
            aria_selected=str(value == chosen).lower(),
            tabindex=int(value == chosen) - 1,
        )
        for value, title in titles.items()
    )
    return control("div", "tabs", view(name), *buttons, role="tablist", aria_label="Views")


def member(label: object, name: str, act: Act, value: int, chosen: bool) -> Markup:
    """One checkbox of a set whose others stand elsewhere on the page."""
    box = element(
        "input", type="checkbox", name=json.dumps(act), value=value, checked=chosen, aria_label=name
    )
    return control("label", "member", act, box, label, class_="flag member")


def reset_members(label: str, act: Act, to: Sequence[int]) -> Markup:
    """Sends None for the set, which the server takes to mean these members."""
    look = {"type": "button", "class_": "button plain", "value": json.dumps(to)}
    return control("button", "members", {**act, "value": None}, label, **look)


def upload(label: str, act: Act, *, many: bool = False, style: str = "") -> Markup:
    """Files can also be dropped on it. The content decides what a file is, so no extension is refused."""
    picker = element("input", type="file", multiple=many, aria_label=label)
    return control(
        "label", "files", act, tag("span", label), picker, class_=f"button {style}", data_icon="upload"
    )


def _options(
    label: str, act: Act, titles: Mapping[Any, object], chosen: Collection[Any], kind: str
) -> Markup:
    group = json.dumps(act)
    inputs = (
        (element("input", type=kind, name=group, value=json.dumps(value), checked=value in chosen), title)
        for value, title in titles.items()
    )
    buttons = (tag("label", *pair, kind="button") for pair in inputs)
    role = "radiogroup" if kind == "radio" else "group"
    return element("div", *buttons, class_="options", role=role, aria_label=label)


def choice(label: str, act: Act, titles: Mapping[Any, object], value: object, **look: Any) -> Markup:
    """A row of buttons, one of which is always down."""
    return _field(label, "one", act, _options(label, act, titles, [value], "radio"), **look)


def choices(
    label: str, act: Act, titles: Mapping[Any, object], values: Collection[Any], **look: Any
) -> Markup:
    return _field(label, "many", act, _options(label, act, titles, values, "checkbox"), **look)


def select(
    label: str,
    act: Act,
    groups: Mapping[str, Mapping[Any, str]],
    value: object,
    *,
    required: bool = False,
    **look: Any,
) -> Markup:
    """`groups` holds the titles by value under each heading. An empty heading makes no group."""
    parts = [element("option", "Choose", value="", selected=value is None, disabled=True)] * required
    for heading, titles in groups.items():
        options = [element("option", t, value=json.dumps(v), selected=v == value) for v, t in titles.items()]
        parts += [element("optgroup", *options, label=heading)] if heading and options else options
    return _field(label, "one", act, element("select", *parts, aria_label=label), **look)


def checkbox(label: str, act: Act, value: bool, *, help: str = "") -> Markup:
    box = element("input", type="checkbox", checked=value)
    return control("div", "flag", act, tag("label", box, label, kind="flag"), help_mark(help), class_="flag")


def slider(
    label: str,
    act: Act,
    value: float,
    low: float,
    high: float,
    *,
    shown: str = "{}",
    **look: Any,
) -> Markup:
    """`shown` is a pattern for the value."""
    track = element(
        "input", type="range", min=low, max=high, value=value, aria_label=label, data_pattern=shown
    )
    return _field(label, "slider", act, track, **look)


def number(label: str, act: Act, value: int | str, low: int, high: int, **look: Any) -> Markup:
    box = element("input", type="number", min=low, max=high, value=value, required=True, aria_label=label)
    return _field(label, "number", act, box, **look)


def text(label: str, act: Act, value: str, **look: Any) -> Markup:
    return _field(label, "text", act, element("input", type="text", value=value, aria_label=label), **look)


def line(label: str, act: Act, value: str, placeholder: str = "", most: int = 500, **look: Any) -> Markup:
    """Kept with every keystroke."""
    box = element(
        "input",
        type="text",
        value=value,
        placeholder=placeholder,
        maxlength=most,
        aria_label=label,
        dir=_direction(value),
    )
    return _field(label, "notes", act, box, **look)


def notes(label: str, act: Act, value: str, most: int, **look: Any) -> Markup:
    """Kept with every keystroke. HTML drops one line break at the start."""
    rows = sum(1 + len(line) // 50 for line in value.split("\n"))  # for browsers with no field-sizing
    box = element(
        "textarea", "\n" + value, maxlength=most, aria_label=label, rows=rows, dir=_direction(value)
    )
    return _field(label, "notes", act, box, **look)


def _direction(text: str) -> str:
    return "rtl" if prose.direction(text) == "rtl" else "auto"


def menu(label: str, icon: str, *content: object, style: str = "") -> Markup:
    summary = element("summary", tag("span", label), class_=f"button {style}", data_icon=icon)
    return tag("details", summary, tag("div", *content, kind="panel"), kind="menu")


def pointer(
    picture: bytes,
    alt: str,
    act: Act,
    shape: tuple[int, int],
    *,
    dots: Sequence[tuple[Point, str]] = (),
    mask: bytes = b"",
    tallest: int = 0,
    numbered: bool = False,
    over: object = "",
) -> Markup:
    """A picture of a photo of `shape`, which sends the (x, y) of a click.

    With a `mask`, it also sends whether that has the place selected. `tallest` is in percent of the window.
    `over` lies between the picture and the dots.
    """

    def at(point: Sequence[float], *names: str) -> dict[str, str]:
        return {
            name: f"{100 * x / side:.3f}%" for name, x, side in zip(names, point, shape[::-1], strict=True)
        }

    marks = []
    for number, (point, color) in enumerate(dots, 1):
        marks.append(element("circle", r=12 if numbered else 5, fill=color, **at(point, "cx", "cy")))
        if numbered:
            marks.append(element("text", number, fill=pictures.ink_on(color), **at(point, "x", "y")))
    parts = [
        element("img", src=pictures.data_uri(picture), alt=alt, draggable="false"),
        over,
        element("svg", *marks),
    ]
    parts += [element("img", src=pictures.data_uri(mask), alt="", hidden=True)] if mask else []
    size = f"--aspect: {shape[1] / shape[0]}" + (f"; --tallest: {tallest}vh" if tallest else "")
    look = {"class_": "pointer", "style": size, "title": alt, "data_size": json.dumps(shape[::-1])}
    return control("div", "point", act, *parts, **look)


def center_of(row: int, column: int) -> Point:
    return column + 0.5, row + 0.5
