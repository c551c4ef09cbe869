"""The HTTP side of a visit: its news, its uploads and its downloads. No rerun can interrupt these."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route

from seglab.runtime import visits
from seglab.runtime.files import store
from seglab.runtime.visits import Visit

PATIENCE_SECONDS = 20  # under the timeouts of proxies
PRIVATE = {"Cache-Control": "no-store"}
PIECE = 2**18


def api(assets: Sequence[BaseRoute]) -> Mount:
    routes = [
        _route("GET", "", _news),
        _route("POST", "/leave", _leave),
        _route("DELETE", "", _erase),
        _route("PUT", "/files/{id}/{offset:int}/{size:int}", _receive),
        _route("DELETE", "/files/{id}", _lose),
        _route("GET", "/downloads/{id}", _deliver),
    ]
    base = st.get_option("server.baseUrlPath").strip("/")
    return Mount(f"/{base}/api" if base else "/api", routes=[*routes, *assets])


def _route(method: str, path: str, handle: Callable[[Visit, Request], Awaitable[Response]]) -> Route:
    """A visit's token is a secret of its tab, and is all that lets a request in."""

    async def endpoint(request: Request) -> Response:
        if (visit := visits.visits.get(request.path_params["token"])) is None:
            return JSONResponse({"forgotten": True}, headers=PRIVATE)
        visit.seen = time.monotonic()
        return await handle(visit, request)

    return Route("/visits/{token}" + path, endpoint, methods=[method])


async def _news(visit: Visit, request: Request) -> Response:
    """Answer once there is something newer than the version that the tab has."""
    store.touch(visit.files)
    changed = asyncio.Event()
    wake = partial(asyncio.get_running_loop().call_soon_threadsafe, changed.set)
    with visit.lock:
        visit.listeners.add(wake)
    try:
        if request.query_params.get("version") == str(visit.version) and visit.is_busy:
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), PATIENCE_SECONDS)
    finally:
        with visit.lock:
            visit.listeners.remove(wake)
    return JSONResponse(visit.news(), headers=PRIVATE)


async def _leave(visit: Visit, _: Request) -> Response:
    visits.end(visit.token)
    return Response(status_code=204)


async def _erase(visit: Visit, request: Request) -> Response:
    store.forget(visit.ever_had)
    return await _leave(visit, request)


async def _receive(visit: Visit, request: Request) -> Response:
    file, offset, size = (request.path_params[name] for name in ("id", "offset", "size"))
    if file not in visit.files or size > st.get_option("server.maxUploadSize") * 2**20:
        return Response(status_code=403)
    try:
        upload = store.begin(file, size)
        async for piece in request.stream():
            upload.receive(offset, piece)
            offset += len(piece)
            store.touch([file])
            if upload.digest:
                break
    except ClientDisconnect:
        return Response(status_code=400)
    except OSError:
        store.forget([file])
        visit.lost[file] = "The server has no room for this file. Upload it again later."
        return Response(status_code=204)
    if upload.digest:
        store.announce(file, upload)
    return Response(status_code=204 if upload.digest else 409)


async def _lose(visit: Visit, request: Request) -> Response:
    if (file := request.path_params["id"]) in visit.files:
        visit.lost[file] = "This browser no longer has this file. Upload it again."
    return Response(status_code=204)


async def _deliver(visit: Visit, request: Request) -> Response:
    if (product := visit.products().get(request.path_params["id"])) is None:
        return Response(status_code=404)
    file = product.file
    pieces = (file.read_at(offset, PIECE) for offset in range(0, file.size, PIECE))
    # Only these are worth compressing on the way, and Streamlit leaves what is called a ZIP alone.
    kind = (
        "application/octet-stream"
        if product.name.endswith((".html", ".csv", ".json", ".bits"))
        else "application/zip"
    )
    return StreamingResponse(pieces, headers=PRIVATE | {"Content-Disposition": "attachment"}, media_type=kind)
