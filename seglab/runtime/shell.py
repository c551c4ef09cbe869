"""Streamlit's own HTML page, with what must be set before its scripts run."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Work goes on through an outage, and Streamlit's dialog about it would take the keyboard. A host's own
# settings stay, and its host-config route, which Community Cloud answers itself, cannot override this.
_START = b"""<script>
window.__streamlit ??= {};
window.__streamlit.HOST_CONFIG = { ...window.__streamlit.HOST_CONFIG, blockErrorDialogs: true };
</script></head>"""


class Shell:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = scope.get("headers", ())
        if scope["type"] != "http" or b"text/html" not in dict(headers).get(b"accept", b""):
            return await self._app(scope, receive, send)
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
                page = bytes(body).replace(b"</head>", _START, 1)
                MutableHeaders(scope=start)["content-length"] = str(len(page))
                await send(start)
                await send({"type": "http.response.body", "body": page})

        # Neither compressed nor "not modified", so that there is a page to rewrite.
        plain = [each for each in headers if each[0] != b"accept-encoding" and not each[0].startswith(b"if-")]
        await self._app({**scope, "headers": plain}, receive, rewrite)
