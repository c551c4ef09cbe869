"""The JavaScript and CSS, and the components through which the pages use them."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import streamlit as st

FRONTEND = Path(__file__).with_name("frontend")
PAGES = {
    "chromaticity": "pages/1_Chromaticity.py",
    "kmeans": "pages/2_Repetitive_k-means.py",
    "measure": "pages/3_Measure.py",
}


@cache
def text(name: str) -> str:
    return (FRONTEND / name).read_text(encoding="utf-8")


@cache
def _modules() -> dict[str, Path]:
    """The canvas package is found, not imported: that fails outside a Streamlit run."""
    built = distribution("streamlit-drawable-canvas").locate_file("streamlit_drawable_canvas/frontend/build")
    (canvas,) = Path(str(built)).glob("index-*.js")
    return {path.name: path for path in sorted(FRONTEND.glob("*.js")) if path.name != "start.js"} | {
        "drawable-canvas.js": canvas
    }


@cache
def build() -> str:
    """Changes with the JavaScript, whose address holds it, so that a browser may keep that for good."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in _modules().values())).hexdigest()[:12]


@cache
def files() -> dict[str, Path]:
    """Our scripts and Streamlit's, by the last three parts of their addresses."""
    static = Path(st.__file__).with_name("static")
    theirs = {
        path.relative_to(static).as_posix(): path
        for kind in ("js", "css")
        for path in static.glob(f"static/{kind}/*.{kind}")
    }
    return theirs | {f"ui/{build()}/{name}": path for name, path in _modules().items()}


def head() -> str:
    """Has the browser ask for each script that a page opens with, before it finds out that it needs it."""
    *ours, canvas = (f"ui/{build()}/{name}" for name in _modules())
    charts, *others = (_chunk(name) for name in ("PlotlyChart", "BidiComponent", "Html", "PageLink"))
    small = [f"api/{name}" for name in ours] + sorted({*others, *_imports(charts, *others)})
    scripts = json.dumps([small, [f"api/{canvas}"], [charts]])
    return f"<script data-scripts='{scripts}'>{text('start.js')}</script>"


def _chunk(name: str) -> str:
    return next(address for address in files() if address.startswith(f"static/js/{name}."))


def _imports(*chunks: str) -> Iterator[str]:
    """They stand at the start of each file."""
    for chunk in chunks:
        with files()[chunk].open("rb") as file:
            names = re.findall(rb'(?:from|import)"\./([^"]+)"', file.read(4096))
        yield from (f"static/js/{name.decode()}" for name in names)


@cache
def component(name: str) -> Callable[..., Any]:
    """One of those that frontend/main.js mounts."""
    js = f"""export default async (component) => {{
        globalThis.seglab ??= seglabImport(new URL("api/ui/{build()}/main.js", document.baseURI));
        (await globalThis.seglab).mount(component);
    }}"""
    mount = st.components.v2.component(f"seglab.{name}", js=js, isolate_styles=False)
    # In a list, since Streamlit looks for tables in a dict, and loads 80 MB of pandas and Arrow to do so.
    return lambda data=None, **options: mount(data=[data or {}], **options)
