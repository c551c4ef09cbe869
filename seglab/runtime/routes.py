"""The HTTP side of a visit: its news, its uploads and its downloads. No rerun can interrupt these."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import streamlit as st
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route

from seglab.runtime import files, visits
from seglab.runtime.files import TempFile, store
from seglab.runtime.visits import Visit

PRIVATE = {"Cache-Control": "no-store"}
PIECE = 2**18


def api() -> Mount:
    routes = [
        _route("GET", "", _news),
        _route("POST", "/leave", _leave),
        _route("POST", "/files/{id}/{offset:int}/{size:int}", _receive),
        _route("POST", "/files/{id}/lost", _lose),
        _route("GET", "/files/{id}", _give),
        _route("GET", "/downloads/{id}", _deliver),
        Route("/forget", _forget, methods=["POST"]),
    ]
    base = st.get_option("server.baseUrlPath").strip("/")
    return Mount(f"/{base}/api" if base else "/api", routes=routes)


def _route(method: str, path: str, handle: Callable[[Visit, Request], Awaitable[Response]]) -> Route:
    """A work's id is a secret of its browser, and is all that lets a request in."""

    async def endpoint(request: Request) -> Response:
        if (visit := visits.find(request.path_params["work"])) is None:
            return JSONResponse({"forgotten": True}, headers=PRIVATE)
        return await handle(visit, request)

    return Route("/works/{work}/{tab}" + path, endpoint, methods=[method])


async def _news(visit: Visit, request: Request) -> Response:
    """Answer once there is something newer than the version that the tab has, or progress is due."""
    store.touch(visit.files)
    changed = asyncio.Event()
    wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
    with visit.lock:
        visit.listeners.add(wake)
    try:
        if request.query_params.get("version") == visit.version and visit.is_busy:
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), visit.patience)
    finally:
        with visit.lock:
            visit.listeners.remove(wake)
    own = [each.id for each in visit.state.downloads if each.tab == request.path_params["tab"]]
    photos = [held.id for held in visit.state.files.values() if store.has(held.id)]
    return JSONResponse(visit.news(own) | {"photos": photos}, headers=PRIVATE)


async def _leave(visit: Visit, request: Request) -> Response:
    visits.leave(visit, request.path_params["tab"])
    return Response(status_code=204)


async def _forget(request: Request) -> Response:
    """The body lists the ids of works and of files, one to a line. Who knows an id is its owner."""
    rest = b""
    async for piece in request.stream():
        *lines, rest = (rest[-40:] + piece).split(b"\n")
        for secret in (line.decode(errors="replace") for line in lines):
            visits.end(secret)
            files.erase(secret)
    return Response(status_code=204)


async def _receive(visit: Visit, request: Request) -> Response:
    file, offset, size = (request.path_params[name] for name in ("id", "offset", "size"))
    if file not in visit.files or size > files.MAX_FILE_BYTES:
        return Response(status_code=403)
    try:
        upload = store.begin(file, size)
        async for piece in request.stream():
            if not store.receive(file, upload, offset, piece):
                return Response(status_code=409)
            offset += len(piece)
    except ClientDisconnect:
        return Response(status_code=400)
    except OSError as error:
        from seglab.runtime import failures  # late, since it loads segcore

        store.forget([file])
        visit.lost[file] = f"{failures.reported(error, 'An upload was not stored')} Upload it again later."
    return Response(status_code=204)


async def _lose(visit: Visit, request: Request) -> Response:
    if (file := request.path_params["id"]) in visit.files:
        visit.lost[file] = "This browser no longer has this file. Upload it again."
    return Response(status_code=204)


async def _give(visit: Visit, request: Request) -> Response:
    """A file of the work that the server made, such as a crop, for the browser to keep."""
    upload = store.get(file) if (file := request.path_params["id"]) in visit.files else None
    return _streamed(upload.file, "") if upload else Response(status_code=404)


async def _deliver(visit: Visit, request: Request) -> Response:
    product = visit.products().get(request.path_params["id"])
    return _streamed(product.file, product.name) if product else Response(status_code=404)


def _streamed(file: TempFile, name: str) -> Response:
    pieces = (file.read_at(offset, PIECE) for offset in range(0, file.size, PIECE))
    # Only these are worth compressing on the way, and Streamlit leaves what is called a ZIP alone.
    is_plain = name.endswith((".html", ".csv", ".json", ".bits"))
    kind = "application/octet-stream" if is_plain else "application/zip"
    return StreamingResponse(pieces, headers=PRIVATE | {"Content-Disposition": "attachment"}, media_type=kind)
