"""The load scenarios' photos, server and gauges."""

import io
import os
import re
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Browser

import segcore
from benchmarks.driver import KMEANS, Server, Visit, serve
from benchmarks.timing import resized

Rows = Iterator[tuple[str, str]]


class Photos:
    """Any number of different photos, made by shifting the given ones and adding a sensor's grain."""

    def __init__(self, files: list[Path], folder: Path) -> None:
        self.files, self.folder = files, folder
        folder.mkdir(exist_ok=True)

    def made(self, name: str, data: bytes) -> Path:
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def get(self, number: int, megapixels: int = 12, kind: str = "JPEG") -> Path:
        """A file of 5 to 8 MB, up to 24 megapixels."""
        name = f"{number}_{megapixels}mp.{'jpg' if kind == 'JPEG' else 'heic'}"
        if not (self.folder / name).exists():
            grainy = _grainy(self.files[number % len(self.files)], megapixels)
            image, quality = (
                Image.fromarray(np.roll(grainy, 16 * number, axis=1)),
                90 if kind == "JPEG" else 50,
            )
            for _ in range(8):
                options = {"enc_params": {"preset": "ultrafast"}} if kind == "HEIF" else {}
                image.save(file := io.BytesIO(), kind, quality=quality, **options)
                if 5e6 <= file.tell() <= 8e6 or megapixels > 24:
                    break
                quality += 2 if file.tell() < 5e6 else -3
            self.made(name, file.getvalue())
        return self.folder / name


@cache
def _grainy(file: Path, megapixels: int) -> np.ndarray:
    rgb = segcore.read_photo(resized(file, megapixels)).rgb
    grain = np.random.default_rng(0).standard_normal((*rgb.shape[:2], 1), np.float32) * (90 / megapixels)
    return (rgb + grain).clip(0, 255).astype(np.uint8)


def memory(server: Server, field: str = "VmHWM") -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) * 1024 / 1e6


class Gauge:
    """The peak memory and the processor time of the server with all its children."""

    def __init__(self, server: Server) -> None:
        self._of, self._server, self._done = server, psutil.Process(server.process.pid), threading.Event()
        self.peak, self._times = 0.0, dict[int, float]()

    @property
    def seconds(self) -> float:
        return sum(self._times.values())

    def __str__(self) -> str:
        return f"peak {self.peak:.0f} MB, {self.seconds:.1f} s of processor time"

    def __enter__(self) -> Gauge:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _watch(self) -> None:
        """A library's pages are shared, so a child counts only with those that are its own."""
        while not self._done.wait(0.05):
            with suppress(psutil.Error, OSError, IndexError):
                children = self._server.children(recursive=True)
                self._times |= {each.pid: sum(each.cpu_times()[:2]) for each in (self._server, *children)}
                held = self._server.memory_info().rss + sum(each.memory_full_info().uss for each in children)
                self.peak = max(self.peak, held / 1e6, memory(self._of))

    def wait_until_idle(self) -> None:
        before = -1.0
        while self.seconds - before > 0.2:
            before = self.seconds
            time.sleep(6)


def temporary_files(server: Server) -> int:
    count = 0
    for link in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with suppress(OSError):
            count += os.readlink(link).endswith("(deleted)")
    return count


def problems(visit: Visit) -> list[str]:
    return visit.page.locator('[data-testid="stException"], .notice.error').all_inner_texts()


def mask_of(visit: Visit) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(visit.download("Mask")[1]))) > 0


def start_batch(visit: Visit, files: Iterable[Path]) -> None:
    """With the k-means page's settings. From here on the visitor does not wait."""
    visit.press("Measure").press("Set up for").choose("Measure by", "Each photo's own skin clusters")
    visit.press("Many photos").hurried = True
    visit.upload(*files, to="Add photos")


def batch_table(visit: Visit) -> bytes:
    """Wait for the batch, take its masks, and give its CSV."""
    visit.settle().download("Pictures (ZIP)")
    return visit.download("By photo (CSV)")[1]


def empty_batch(visit: Visit) -> None:
    visit.press("Empty the batch")


@contextmanager
def started(browser: Browser, path: str = KMEANS, megabytes: int = 690) -> Iterator[tuple[Server, Visit]]:
    with serve(env={"SEGLAB_MEMORY_MB": str(megabytes)}) as server:
        yield server, Visit(browser, server.url).open(path).settle(1000)
        for context in browser.contexts:
            context.close()


@contextmanager
def woken() -> Iterator[tuple[Server, Gauge]]:
    """A server with no compiled code, as on Community Cloud after a sleep."""
    with (
        tempfile.TemporaryDirectory() as empty,
        serve(env={"NUMBA_CACHE_DIR": empty, "SEGLAB_MEMORY_MB": "690"}) as server,
        Gauge(server) as gauge,
    ):
        yield server, gauge
