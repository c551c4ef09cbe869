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
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parents[1]
SEGLAB = (sys.executable, "-c", "from seglab.launcher import main; main()")
CHROMATICITY, KMEANS = "/Chromaticity", "/Repetitive_k-means"
PROJECTOR = {"width": 1366, "height": 768}
PATIENCE_MS = 120_000  # the very first start compiles

Fractions = tuple[float, float]


@dataclass
class Server:
    url: str
    process: subprocess.Popen[bytes]


@contextmanager
def serve(
    command: Sequence[str] = SEGLAB,
    *,
    cwd: Path = ROOT,
    env: Mapping[str, str] | None = None,
    log: IO[bytes] | int = subprocess.DEVNULL,
) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = ["--server.port", str(port), "--server.headless", "true"]
    process = subprocess.Popen(
        [*command, *flags], cwd=cwd, env={**os.environ, **(env or {})}, stdout=log, stderr=log
    )
    try:
        url, deadline = f"http://localhost:{port}", time.monotonic() + 90
        while not _answers(f"{url}/_stcore/health"):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start: {command}")
            time.sleep(0.02)
        yield Server(url, process)
    finally:
        process.kill()
        process.wait()


def _answers(url: str) -> bool:
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5).close()
    except OSError:
        return False
    return True


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """The Chromium on PATH, or else Playwright's own, which is installed if it is missing."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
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
    """One browser tab on the app."""

    def __init__(self, browser: Browser, url: str, **options: Any) -> None:
        self.url = url
        self.page: Page = browser.new_context(**{"viewport": PROJECTOR, **options}).new_page()
        self.page.set_default_timeout(PATIENCE_MS)

    def open(self, path: str) -> "Visit":
        self.page.goto(self.url + path)
        self.page.locator("figure img").first.wait_for()
        return self.settle()

    def settle(self, quiet_ms: int = 350) -> "Visit":
        """Wait until no script has run for a moment."""
        self.page.evaluate("window.busyAt = performance.now()")
        self.page.wait_for_function(
            """quiet => {
                const idle = document.querySelector('[data-test-script-state="notRunning"]');
                if (!idle) window.busyAt = performance.now();
                return performance.now() - window.busyAt > quiet;
            }""",
            arg=quiet_ms,
        )
        return self

    def press(self, name: str) -> "Visit":
        """Click the button, choice, tab, link or checkbox with this text."""
        text = re.compile(rf"^\s*([a-z_]+)?{re.escape(name)}([a-z]+_[a-z]+)?\s*$")  # with icons' names
        self.page.locator("button, a, label", has_text=text).locator("visible=true").first.click()
        return self.settle()

    def choose(self, label: str, option: str) -> "Visit":
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def fill(self, label: str, text: str) -> "Visit":
        field = self.page.get_by_label(label).and_(self.page.locator("input, textarea"))
        field.fill(text)
        field.blur()
        return self.settle()

    def slider(self, label: str) -> Locator:
        return self.page.get_by_role("slider", name=label)

    def nudge(self, label: str, key: str, times: int = 1) -> "Visit":
        for _ in range(times):
            self.slider(label).press(key)
        return self.settle(600)  # a slider waits for more keys

    def send(self, *files: tuple[str, bytes], to: str = "upload") -> None:
        """Give named files to the uploader whose key starts with `to`."""
        payloads: Any = [
            {"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files
        ]
        self.page.locator(f'[class*="st-key-{to}-"] input[type=file]').set_input_files(payloads)

    def upload(self, *files: tuple[str, bytes], to: str = "upload") -> "Visit":
        widget = self.page.locator(f'[class*="st-key-{to}-"]').element_handle()
        before = widget.get_attribute("class")
        self.send(*files, to=to)
        self.page.wait_for_function(
            "([e, was]) => !e.isConnected || e.className !== was", arg=[widget, before]
        )
        return self.settle()

    def spot(self, at: Fractions, on: str = "canvas.upper-canvas") -> tuple[float, float]:
        target = self.page.locator(on).first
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

    def drag(self, *points: Fractions, on: str = "canvas.upper-canvas") -> "Visit":
        self.stroke(*points, on=on)
        return self.settle()

    def download(self, label: str, index: int = 0) -> tuple[str, bytes]:
        with self.page.expect_download() as event:
            self.page.get_by_test_id("stDownloadButton").filter(has_text=label).nth(index).locator(
                "button"
            ).first.click()
        return event.value.suggested_filename, event.value.path().read_bytes()

    @property
    def text(self) -> str:
        return self.page.get_by_test_id("stMain").inner_text()

    @property
    def tabs(self) -> list[str]:
        return self.page.locator('[class*="st-key-tabs-"] button').all_inner_texts()
