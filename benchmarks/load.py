"""A class on one server, driven through Chromium on loopback: `python -m benchmarks.load PHOTOS...`.

Memory is the server's resident size as Linux reports it, in millions of bytes.
"""

import argparse
import io
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image
from playwright.sync_api import Browser

import segcore
from benchmarks.browser import MASK, slide, tour, until_painted
from benchmarks.driver import CHROMATICITY, KMEANS, Server, Visit, chromium, serve
from benchmarks.timing import jpeg, ms, photo_files, print_table, resized, seconds

Rows = Iterator[tuple[str, str]]


class Photos:
    """Any number of different 12 MP photos, made by shifting and dimming the given ones."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files
        self._originals = [segcore.read_photo(resized(file, 12)).rgb for file in files]

    def __getitem__(self, number: int) -> tuple[str, bytes]:
        rgb = np.roll(self._originals[number % len(self._originals)], 7 * number, axis=1)
        return f"{number}.jpg", jpeg(Image.fromarray(rgb).point(lambda level: level * (1 - number / 1000)))


def memory(server: Server, field: str = "VmHWM") -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) * 1024 / 1e6


@contextmanager
def started(browser: Browser, path: str = KMEANS) -> Iterator[tuple[Server, Visit]]:
    with serve() as server:
        yield server, Visit(browser, server.url).open(path).settle(7000)  # until the warm-up is over
        for context in browser.contexts:
            context.close()


def one_visitor(browser: Browser, photos: Photos) -> Rows:
    with started(browser) as (server, visit):
        yield "Idle server", f"{memory(server, 'VmRSS'):.0f} MB"
        list(tour(visit, photos[0][1], second=photos[1][1]))
        yield "One visitor, every tab and download, two 12 MP photos: peak", f"{memory(server):.0f} MB"


def _is_exact(visit: Visit, data: bytes, path: str) -> bool:
    """Whether the downloaded mask is the one that segcore gives alone."""
    mask = np.asarray(Image.open(io.BytesIO(visit.download("Mask")[1])))
    photo = segcore.read_photo(data)
    if path == KMEANS:
        return np.array_equal(mask, segcore.repetitive_kmeans(photo, 5).skin_mask())
    work = segcore.open_work(visit.press("Hand in").download("Save work")[1])
    inside = segcore.rasterize(work.marks[segcore.file_digest(data)].patches, photo.shape)
    return np.array_equal(mask, segcore.fit_gaussian(photo, inside).mask(photo))


def whole_class(browser: Browser, photos: Photos, size: int = 30) -> Rows:
    files = [photos[number] for number in range(size)]
    with started(browser) as (server, _):
        visits = [Visit(browser, server.url).open(KMEANS) for _ in files]
        # Each tab holds its file until all have one, so that the uploads really arrive together.
        for visit, file in zip(visits, files, strict=True):
            visit.page.evaluate(_HOLD_UPLOADS)
            visit.send(file)
        together = time.time() + 3
        for visit in visits:
            visit.page.evaluate("at => void setTimeout(window.release, at - Date.now())", together * 1000)
        for visit, (name, _) in zip(visits, files, strict=True):
            visit.page.wait_for_function(
                "name => document.querySelector('[aria-label=Photo]').value === name", arg=name
            )
            visit.page.locator('[data-test-script-state="notRunning"]').wait_for()
        yield f"{size} uploads at once, until the last has its result", f"{time.time() - together:.0f} s"
        waited = sum(bool(visit.page.evaluate("window.waited")) for visit in visits)
        yield "Visitors who were shown that they were waiting their turn", f"{waited} of {size}"
        exact = sum(_is_exact(visit, data, KMEANS) for visit, (_, data) in zip(visits, files, strict=True))
        for visit, file in zip(visits, files, strict=True):
            visit.press("Chromaticity").upload(file)
        for visit in visits:
            visit.stroke((0.4, 0.55), (0.5, 0.65))
        exact += sum(
            _is_exact(visit.settle(), data, CHROMATICITY)
            for visit, (_, data) in zip(visits, files, strict=True)
        )
        errors = sum(
            visit.page.locator('[data-testid="stException"], .notice.error').count() for visit in visits
        )
        mean_size = sum(len(data) for _, data in files) / size / 1e6
        yield f"{size} visitors on both pages, files of {mean_size:.1f} MB: peak", f"{memory(server):.0f} MB"
        yield "Masks equal to those computed alone; errors", f"{exact} of {2 * size}; {errors}"


_HOLD_UPLOADS = """() => {
    new MutationObserver(() => {
        window.waited ||= document.querySelector(".status")?.textContent.includes("Waiting");
    }).observe(document.body, { childList: true, subtree: true });
    const send = XMLHttpRequest.prototype.send;
    const released = new Promise((go) => (window.release = go));
    XMLHttpRequest.prototype.send = function (body) { released.then(() => send.call(this, body)); };
}"""


def in_a_row(browser: Browser, photos: Photos) -> Rows:
    with started(browser) as (server, visit):
        levels = []
        for number in range(200):
            visit.upload(photos[number])
            levels.append(memory(server, "VmRSS"))
        means = ", ".join(f"{mean:.0f}" for mean in np.reshape(levels, (4, 50)).mean(axis=1))
        yield "200 photos in a row: mean memory over each 50", f"{means} MB"


def huge(browser: Browser, photos: Photos) -> Rows:
    for megapixels in (12, 108):
        data = resized(photos.files[0], megapixels)
        with started(browser) as (server, visit):
            Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")  # resets the peak
            idle = memory(server, "VmRSS")
            elapsed = until_painted(visit, partial(visit.send, ("huge.jpg", data)), MASK)
            elapsed += seconds(partial(visit.download, "Mask"), 1)
            peak = memory(server)
            per_pixel = (
                f"{elapsed * 1000 / megapixels:.0f} ns, {(peak - idle) / megapixels:.1f} bytes over idle"
            )
            yield (
                f"{megapixels} MP, upload to downloaded skin mask, per pixel",
                f"{per_pixel} (peak {peak:.0f} MB)",
            )


def noise(browser: Browser, photos: Photos) -> Rows:
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (3000, 4000, 3), np.uint8)).save(file, "BMP")
    with started(browser, CHROMATICITY) as (server, other):

        def sliding() -> str:
            return ms(
                median(until_painted(other, partial(slide, other, "Density over", i), MASK) for i in range(5))
            )

        alone, visit = sliding(), Visit(browser, server.url).open(KMEANS)
        began = time.perf_counter()
        visit.send(("noise.bmp", file.getvalue()))
        visit.page.locator(".status:has(progress[value])", has_text="Clustering").wait_for()
        yield "Another visitor's slider, alone and beside 12 MP of noise", f"{alone}, {sliding()}"
        visit.page.locator('[data-test-script-state="notRunning"]').wait_for(timeout=900_000)
        yield (
            "12 MP of noise, all three k",
            f"{time.perf_counter() - began:.0f} s (peak {memory(server):.0f} MB)",
        )


def batch(browser: Browser, photos: Photos) -> Rows:
    for count in (2, 50):
        files = [photos[number] for number in range(count)]
        with started(browser) as (server, visit):
            idle = memory(server, "VmRSS")
            visit.press("Batch")
            for first in range(0, count, 10):  # Playwright passes at most 50 MB at a time
                visit.upload(*files[first : first + 10], to="batch")
            visit.download("Masks (ZIP)")
            extra = memory(server) - idle - sum(len(data) for _, data in files) / 1e6
            yield f"A batch of {count}: peak beyond the idle server and the uploads", f"{extra:.0f} MB"


SCENARIOS: dict[str, Callable[[Browser, Photos], Rows]] = {
    scenario.__name__: scenario for scenario in (one_visitor, whole_class, in_a_row, huge, noise, batch)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("photos", type=Path, nargs="+", help="photos, or folders of JPEGs")
    parser.add_argument("--only", choices=SCENARIOS, action="append")
    options = parser.parse_args()
    given = Photos(photo_files(options.photos))
    with chromium() as opened:
        results = (row for name in options.only or SCENARIOS for row in SCENARIOS[name](opened, given))
        print_table("Load", ["Measure", "Result"], results)
