"""Start the real server on loopback, and use it through Chromium as a visitor would."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from playwright.sync_api import Browser, BrowserContext, Frame, Locator, Page, sync_playwright

ROOT = Path(__file__).parents[1]
SEGLAB = (sys.executable, "-c", "from seglab.runtime.launcher import main; main()")
CHROMATICITY, KMEANS, MEASURE = "/Chromaticity", "/Repetitive_k-means", "/Measure"
PROJECTOR = {"width": 1280, "height": 720}
PATIENCE_MS = 120_000  # the very first start compiles

IS_QUIET = """quiet => {
    const app = '[data-test-script-state="notRunning"][data-test-connection-state="CONNECTED"]';
    const loading = '[data-testid="stSkeleton"], ' +
        '.stage:not(:has(.upper-canvas)), body[data-painting="true"], body[data-filling="true"], ' +
        '.st-key-inbox:not(:has(.banner))';
    const busy = '[data-busy="true"], [data-replacing="true"]';
    if (!document.querySelector(app) || document.querySelector(`${loading}, ${busy}`))
        [window.busyAt, window.quietFrames] = [performance.now(), 0];
    // Frames count too, since time also passes while one script blocks the page and leaves more to do.
    window.quietFrames = (window.quietFrames ?? 0) + 1;
    return performance.now() - (window.busyAt ??= performance.now()) > quiet && quietFrames > 3;
}"""

Fractions = tuple[float, float]


class Server:
    def __init__(
        self, command: Sequence[str], cwd: Path, env: Mapping[str, str], log: IO[bytes] | int
    ) -> None:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://localhost:{self.port}"
        command = [*command, "--server.port", str(self.port), "--server.headless", "true"]
        self._launch = partial(
            subprocess.Popen, command, cwd=cwd, env={**os.environ, **env}, stdout=log, stderr=log
        )

    def start(self) -> None:
        self.process, deadline = self._launch(), time.monotonic() + 90
        while not _answers(f"{self.url}/_stcore/health"):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start: {self.process.args!r}")
            time.sleep(0.02)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def serve(
    command: Sequence[str] = SEGLAB,
    *,
    cwd: Path = ROOT,
    env: Mapping[str, str] | None = None,
    log: IO[bytes] | int = subprocess.DEVNULL,
) -> Iterator[Server]:
    server = Server(command, cwd, env or {}, log)
    try:
        server.start()
        yield server
    finally:
        server.kill()


def _answers(url: str) -> bool:
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5).close()
    except OSError:
        return False
    return True


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own, which is installed if it is missing.

    The shell draws no window around each tab, which saves a quarter of the tests' time.
    """
    names = "chromium-headless-shell", "chromium", "chromium-browser"
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=["--enable-unsafe-swiftshader", *flags]
        )
        try:
            yield browser
        finally:
            browser.close()


class Visit:
    """One browser tab on the app. After each step it waits for the page, unless it is `hurried`."""

    def __init__(self, browser: Browser | BrowserContext, url: str, **options: Any) -> None:
        context = (
            browser.new_context(**{"viewport": PROJECTOR, **options})
            if isinstance(browser, Browser)
            else browser
        )
        self.url, self.hurried = url, False
        self.page: Page = context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("dialog", lambda dialog: dialog.accept())

    @property
    def app(self) -> Frame:
        """Community Cloud puts it in a frame."""
        return self.page.frames[-1]

    def evaluate(self, expression: str) -> Any:
        return self.app.evaluate(expression)

    def open(self, path: str) -> Visit:
        self.page.goto(self.url + path)
        return self.settle()

    def reload(self) -> Visit:
        self.page.reload()
        return self.settle()

    def settle(self, quiet_ms: int = 80) -> Visit:
        """Wait until the browser and the server have had nothing to do for a moment."""
        self.app.evaluate("[window.busyAt, window.quietFrames] = [performance.now(), 0]")
        self.app.wait_for_function(IS_QUIET, arg=quiet_ms)
        return self

    def _done(self) -> Visit:
        return self if self.hurried else self.settle()

    def control(self, name: str) -> Locator:
        text = re.compile(rf"^\s*{re.escape(name)}[\s→]*$")
        named = self.app.locator("button, a, label, summary", has_text=text)
        return named.or_(self.app.locator(f'button[aria-label="{name}"]')).locator("visible=true")

    def press(self, name: str, index: int = 0) -> Visit:
        """Click the button, choice, tab, link or checkbox with this text."""
        self.control(name).nth(index).click()
        return self._done()

    def choose(self, label: str, option: str) -> Visit:
        self.app.get_by_role("combobox", name=label, exact=True).select_option(label=option)
        return self._done()

    def chosen(self, label: str) -> str:
        return str(
            self.app.get_by_role("combobox", name=label, exact=True).locator(":checked").text_content()
        )

    def fill(self, label: str, text: str) -> Visit:
        field = self.app.get_by_label(label).and_(self.app.locator("input, textarea"))
        field.fill(text)
        field.blur()
        return self._done()

    def slider(self, label: str) -> Locator:
        return self.app.get_by_role("slider", name=label)

    def slide(self, label: str, value: float) -> Visit:
        self.slider(label).fill(f"{value:g}")
        return self._done()

    def upload(self, *files: tuple[str, bytes] | Path, to: str = "Upload") -> Visit:
        """Give files to the button with this text."""
        payloads: Any = [
            file if isinstance(file, Path) else {"name": file[0], "mimeType": "image/*", "buffer": file[1]}
            for file in files
        ]
        self.app.locator(f'input[type=file][aria-label^="{to}"]').set_input_files(payloads)
        return self._done()

    def spot(self, at: Fractions, on: str = "canvas.upper-canvas") -> tuple[float, float]:
        target = self.app.locator(on).first
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        assert box is not None
        return box["x"] + at[0] * box["width"], box["y"] + at[1] * box["height"]

    def stroke(self, *points: Fractions, on: str = "canvas.upper-canvas") -> None:
        """Press at the first point and release at the last. Points are fractions across and down."""
        first, *rest = (self.spot(point, on) for point in points)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for place in rest:
            self.page.mouse.move(*place, steps=4)
        self.page.mouse.up()

    def drag(self, *points: Fractions, on: str = "canvas.upper-canvas") -> Visit:
        self.stroke(*points, on=on)
        return self._done()

    def ask_for(self, label: str, index: int = 0) -> Visit:
        """Click a download button, and not a choice of the same name."""
        self.control(label).and_(self.app.locator("button")).nth(index).click()
        return self

    def download(self, label: str, index: int = 0) -> tuple[str, bytes]:
        with self.page.expect_download() as event:
            self.ask_for(label, index)
        return event.value.suggested_filename, event.value.path().read_bytes()

    @property
    def text(self) -> str:
        return self.app.get_by_test_id("stMain").inner_text()

    @property
    def tabs(self) -> list[str]:
        return self.app.locator("[role=tab]").all_inner_texts()
