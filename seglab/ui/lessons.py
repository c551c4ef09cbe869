"""The home page's list of lessons, each with its link and a QR code for the projector."""

from pathlib import Path
from urllib.parse import quote, urlsplit

import segno
import streamlit as st
from markupsafe import Markup

from segcore import InputError
from segcore.work.file import read_work
from seglab.render import markup
from seglab.render.markup import element, tag
from seglab.runtime import cache, lessons
from seglab.ui import controls, layout

ONLY_HERE = (
    "These links work only on this computer. For a class, start the app with --server.address 0.0.0.0, "
    "and open this page by the computer's address in the network."
)


def _title(file: Path) -> str:
    def read() -> str:
        with file.open("rb") as opened:
            return read_work(opened).title

    return cache.remember(("lesson", str(file), file.stat().st_mtime_ns), read)


def _entry(name: str, file: Path, address: str) -> Markup:
    try:
        title = _title(file) or name
    except InputError as error:
        return markup.notice(f"{file.name}: {error}", "warning")
    link = f"{address}/?lesson={quote(name, safe='')}"
    code = element("img", src=segno.make_qr(link).svg_data_uri(light="white"), alt=f"QR code of {link}")
    large = element("summary", code, tag("span", link), title="Show the code large, or put it away")
    about = controls.button(title, {"name": name}, kind="lesson", style="primary"), controls.caption(link)
    return tag("div", tag("details", large), tag("div", *about), kind="lesson")


def show_lessons() -> None:
    address = (st.context.url or "").rstrip("/").removesuffix("/~/+")  # Community Cloud's frame
    if entries := [_entry(name, file, address) for name, file in lessons.listed().items()]:
        is_local = urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")
        about = ONLY_HERE if is_local else "Each link opens a student's own copy. Click a code to enlarge it."
        heading = controls.row(tag("h3", "Lessons"), controls.caption(about))
        layout.panel("lessons", heading, tag("div", *entries, kind="lessons"))
