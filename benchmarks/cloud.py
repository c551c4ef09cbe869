"""What Streamlit Community Cloud puts around an app, as a `Proxy`'s gate: a prefix, a frame and a toolbar.

It follows Streamlit's docs and source, and has not been compared with the real host.
"""

import re
from dataclasses import dataclass, field

PREFIX = b"/~/+"
_PAGE = b"""<!doctype html><meta name="viewport" content="width=device-width">
<body style="margin: 0"><iframe title="App" style="position: fixed; width: 100%; height: 100%; border: 0"
  sandbox="allow-scripts allow-same-origin allow-forms allow-modals allow-downloads"></iframe>
<script>
const frame = document.querySelector("iframe");
frame.src = "/~/+" + location.pathname + location.search;
const dot = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 2 2'/>";
const icons = ["favorite", "edit", "github"].map((key) => ({ key, icon: dot }));
const items = [{ key: "share", label: "Share" }, ...icons];
onmessage = ({ data }) => {
  if (data.type === "GUEST_READY")
    frame.contentWindow.postMessage({ stCommVersion: 1, type: "SET_TOOLBAR_ITEMS", items }, "*");
  if (data.type === "SET_CURRENT_PAGE_NAME") history.replaceState(null, "", "/" + data.currentPageName);
};
</script>"""


def _answer(status: int, body: bytes = b"") -> bytes:
    head = f"HTTP/1.1 {status} -\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n"
    return head.encode() + b"Connection: close\r\n\r\n" + body


@dataclass
class Cloud:
    largest_body: int = 2**20  # nginx's default
    failing: list[bytes] = field(default_factory=list)  # the next request with each of these in its path

    def __call__(self, piece: bytes) -> tuple[bytes, bytes]:
        """What goes on to the server, and what answers in its place. A request starts a piece."""
        if not (request := re.match(rb"([A-Z]+) (/\S*) HTTP/1.1\r\n", piece)):
            return piece, b""
        method, path = request.groups()
        if not path.startswith(PREFIX):
            return b"", _answer(200, _PAGE)
        if failing := [part for part in self.failing if part in path]:
            self.failing.remove(failing[0])
            return b"", _answer(502)
        length = re.search(rb"(?i)\r\ncontent-length: (\d+)", piece)
        if length and int(length[1]) > self.largest_body:
            return b"", _answer(413)
        return (piece.replace(PREFIX, b"", 1), b"") if method in (b"GET", b"POST") else (b"", _answer(405))
