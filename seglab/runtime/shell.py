"""What a first visit loads: Streamlit's HTML page with our additions, and all scripts, compressed."""

import asyncio
import gzip
from collections.abc import Mapping
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_FOR_GOOD = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}


class Shell:
    """`head` goes into the page. `files` are by their address's end, which their content decides."""

    def __init__(self, app: ASGIApp, head: str, files: Mapping[str, Path]) -> None:
        self._app, self._head, self._files = app, head.encode(), files
        self._compressed: dict[Path, asyncio.Future[bytes]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if path := self._files.get("/".join(scope["path"].split("/")[-3:])):
            return await (await self._file(path, headers))(scope, receive, send)
        is_page = "text/html" in headers.get("accept", "")
        await (self._page if is_page else self._app)(scope, receive, send)

    async def _file(self, path: Path, headers: Headers) -> Response:
        """Compressed once, however many ask at the same moment."""
        kind = "text/css" if path.suffix == ".css" else "text/javascript"
        if "gzip" not in headers.get("accept-encoding", ""):
            return Response(path.read_bytes(), headers=_FOR_GOOD, media_type=kind)
        if path not in self._compressed:
            making = asyncio.to_thread(lambda: gzip.compress(path.read_bytes(), 6))
            self._compressed[path] = asyncio.create_task(making)
        body = await asyncio.shield(self._compressed[path])
        return Response(body, headers=_FOR_GOOD | {"Content-Encoding": "gzip"}, media_type=kind)

    async def _page(self, scope: Scope, receive: Receive, send: Send) -> None:
        start: Message = {}
        body = bytearray()

        async def rewrite(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_page = MutableHeaders(scope=message).get("content-type", "").startswith("text/html")
                start.update(message if is_page else {})
            if not start:
                return await send(message)
            body.extend(message.get("body", b""))
            if message["type"] == "http.response.body" and not message.get("more_body"):
                page = bytes(body).replace(b"</title>", b"</title>" + self._head, 1)
                MutableHeaders(scope=start)["content-length"] = str(len(page))
                await send(start)
                await send({"type": "http.response.body", "body": page})

        # Neither compressed nor "not modified", so that there is a page to rewrite.
        plain = [each for each in scope["headers"] if not each[0].startswith((b"accept-encoding", b"if-"))]
        await self._app({**scope, "headers": plain}, receive, rewrite)
