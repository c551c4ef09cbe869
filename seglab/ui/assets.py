"""The JavaScript and CSS, and the components through which the pages use them."""

import hashlib
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from seglab.runtime.cache import fingerprint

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
    return {path.name: path for path in sorted(FRONTEND.glob("*.js"))} | {"drawable-canvas.js": canvas}


@cache
def build() -> str:
    """Changes with the JavaScript, whose address holds it, so that a browser may keep that for good."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in _modules().values())).hexdigest()[:12]


def routes() -> list[Route]:
    async def module(request: Request) -> Response:
        if (path := _modules().get(request.path_params["name"])) is None:
            return Response(status_code=404)
        headers = {"Cache-Control": "public, max-age=31536000, immutable"}
        return FileResponse(path, media_type="text/javascript", headers=headers)

    return [Route(f"/ui/{build()}/{{name}}", module)]


@cache
def component(name: str) -> Callable[..., Any]:
    """One of those that frontend/main.js mounts."""
    js = f"""export default async (component) => {{
        globalThis.seglab ??= import(new URL("api/ui/{build()}/main.js", document.baseURI));
        (await globalThis.seglab).mount(component);
    }}"""
    mount = st.components.v2.component(f"seglab.{name}", js=js, isolate_styles=False)
    # In a list, since Streamlit looks for tables in a dict, and loads 80 MB of pandas and Arrow to do so.
    return lambda data=None, **options: mount(data=[data or {}], **options)


def parcels(**values: object) -> dict[str, str]:
    """Send large things that seldom change, for a component's "parcels". Unchanged, one is not sent again."""
    stamps = {name: fingerprint(value).hex()[:16] for name, value in values.items()}
    for name, value in values.items():
        component("parcel")(key=f"parcel-{name}", data={"name": name, "stamp": stamps[name], "value": value})
    return stamps
