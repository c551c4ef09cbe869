"""From a gesture to the painted result in Chromium, beside a bare app with the same settings."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import median

import numpy as np
from playwright.sync_api import Browser

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS, SEGLAB, Visit, chromium, serve
from benchmarks.timing import jpeg, ms, print_table, seconds

BARE = (sys.executable, "-m", "streamlit", "run", "benchmarks/bare_app.py", "--server.address", "localhost")
MASK, BARE_MASK, HEAT_MAP = 'img[alt$=": mask"]', '[data-testid="stImage"] img', ".heatmaplayer image"
REPEATS = 15

# Resolves in the frame after `count` pictures that were not there before have loaded. The clock starts when
# the mouse is released, or when an upload's request ends.
_WATCH = """([selector, count]) => {
    const source = (e) => e.getAttribute("src") ?? e.getAttribute("href") ?? e.getAttribute("xlink:href");
    const before = new Set([...document.querySelectorAll(selector)].map(source));
    let start;
    addEventListener("pointerup", () => (start = performance.now()), { capture: true, once: true });
    new PerformanceObserver((list) => {
        for (const entry of list.getEntries())
            if (entry.name.match(/upload_file|\\/files\\//)) start ??= entry.responseEnd;
    }).observe({ type: "resource" });
    window.painted = new Promise((done, fail) => {
        setTimeout(() => fail(new Error("nothing was painted")), 60000);
        const look = () => {
            const fresh = [...document.querySelectorAll(selector)]
                .filter((e) => source(e) && !before.has(source(e)) && e.complete !== false);
            if (fresh.length < count) requestAnimationFrame(look);
            else setTimeout(() => done((performance.now() - start) / 1000));
        };
        look();
    });
}"""


# The bare app's input is hidden inside its handle.
_HANDLE = """(input) => {
    const ours = input.closest(".panel");
    const box = (ours ? input : input.parentNode.parentNode).getBoundingClientRect();
    const along = ours ? (input.value - input.min) / (input.max - input.min) : 0.5;
    return [box.x + 8 + along * (box.width - 16), box.y + box.height / 2];
}"""


def until_painted(visit: Visit, act: Callable[[], object], selector: str, count: int = 1) -> float:
    visit.page.evaluate(_WATCH, [selector, count])
    act()
    elapsed = float(visit.page.evaluate("window.painted"))
    visit.settle(500)
    return elapsed


def slide(visit: Visit, label: str, step: int, moves: tuple[int, int] = (-15, 12)) -> None:
    """Drag a slider's handle by each of two distances in turn."""
    x, y = visit.slider(label).evaluate(_HANDLE)
    visit.page.mouse.move(x, y)
    visit.page.mouse.down()
    visit.page.mouse.move(x + moves[step % 2], y, steps=2)
    visit.page.mouse.up()


def _sliding(visit: Visit, label: str, selector: str, *moves: tuple[int, int]) -> float:
    return median(
        until_painted(visit, partial(slide, visit, label, i, *moves), selector) for i in range(REPEATS)
    )


def _drawing(visit: Visit, selector: str) -> float:
    times = []
    for i in range(REPEATS):
        stroke = partial(visit.stroke, (0.05, 0.05), (0.2, 0.2 + 0.01 * i))
        times.append(until_painted(visit, stroke, selector))
        if selector == MASK:  # patches that pile up would soon select everything, and change nothing
            visit.press("Undo")
    return median(times)


def _uploading(visit: Visit, files: list[bytes], mask: str) -> float:
    def send(data: bytes) -> None:
        visit.page.locator("input[type=file]").first.set_input_files(
            {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data}
        )

    sends = [partial(send, data) for data in files]
    return median(until_painted(visit, send, f"{mask}, {HEAT_MAP}", 11) for send in sends)


def _bare(browser: Browser, url: str, kind: str) -> Visit:
    visit = Visit(browser, url)
    visit.page.goto(f"{url}/?kind={kind}")
    visit.page.locator(BARE_MASK).wait_for()
    return visit.settle(1500)


def _start(
    browser: Browser, command: tuple[str, ...], path: str, shown: str, env: dict[str, str] | None = None
) -> float:
    """From the command to the first sight of something."""
    visit = Visit(browser, "")
    began = time.perf_counter()
    with serve(command, env=env) as server:
        visit.page.goto(server.url + path, wait_until="commit")
        visit.page.wait_for_function("shown => document.querySelector(shown)", arg=shown)
        elapsed = time.perf_counter() - began
        visit.page.context.close()
    return elapsed


def _against_bare(browser: Browser, small: bytes, large: list[bytes]) -> Iterator[list[object]]:
    def row(name: str, ours: float, other: float) -> list[object]:
        return [name, ms(ours), ms(other), f"{ours / other:.2f}x"]

    with serve() as ours, serve(BARE) as bare:
        times = []
        for data in (small, large[0]):
            visit = Visit(browser, ours.url).open(CHROMATICITY).settle(6000).upload(("photo.jpg", data))
            visit.drag((0.4, 0.55), (0.5, 0.65))
            drawing = _drawing(visit, MASK)
            times.append((_sliding(visit, "Density over", MASK), drawing))
            visit.page.context.close()
        bare_times = _sliding(_bare(browser, bare.url, "slider"), "Threshold", BARE_MASK)
        yield row("Threshold moved, 12 MP, against bare", times[1][0], bare_times)
        yield row(
            "Stroke ended, 12 MP, against bare",
            times[1][1],
            _drawing(_bare(browser, bare.url, "canvas"), BARE_MASK),
        )
        yield row("Threshold moved, 12 MP against 0.3 MP", times[1][0], times[0][0])
        yield row("Stroke ended, 12 MP against 0.3 MP", times[1][1], times[0][1])
        visit = Visit(browser, ours.url).open(KMEANS).settle(1500)
        uploads = _uploading(visit, large[1:], MASK)
        # To 1 and back, since nearby thresholds often give the same mask.
        skin = _sliding(visit.upload(("photo.jpg", large[0])), "Probability over", MASK, (200, -200))
        yield row("Skin threshold moved, 12 MP, against bare", skin, bare_times)
        bare_uploads = _uploading(_bare(browser, bare.url, "upload"), large[1:], BARE_MASK)
        yield row("12 MP upload to ten maps and the skin mask, against bare", uploads, bare_uploads)
        for context in browser.contexts:
            context.close()
    for name, path in (("chromaticity", CHROMATICITY), ("k-means", KMEANS)):
        starts = [
            (_start(browser, SEGLAB, path, HEAT_MAP), _start(browser, BARE, "", HEAT_MAP)) for _ in range(3)
        ]
        yield row(f"Start to first heat map, {name}, against bare", *np.median(starts, axis=0))
    for name, path, shown in (
        ("home page", "", "figure img"),
        ("status", KMEANS, ".status"),
        ("result", KMEANS, MASK),
    ):
        with tempfile.TemporaryDirectory() as empty:
            yield [
                f"Very first start, to the {name}",
                ms(_start(browser, SEGLAB, path, shown, {"NUMBA_CACHE_DIR": empty})),
                "",
                "",
            ]


def tour(visit: Visit, data: bytes, second: bytes | None = None) -> Iterator[tuple[str, float]]:
    """Each tab and download once, until the script has finished or the file has arrived."""

    def timed(act: Callable[[], object]) -> float:
        return max(0, seconds(act, 1) - 0.08)  # less the quiet that `settle` waits for

    def downloading(*labels: str) -> Iterator[tuple[str, float]]:
        return ((f"{page}: download {label}", seconds(partial(visit.download, label), 1)) for label in labels)

    downloads = {
        "Measure": ("CSV", "Cut-out", "Mask"),
        "Solutions": ("Labels",),
        "Hand in": ("Report", "Save work"),
    }
    for page, link in (("Chromaticity", "Chromaticity"), ("K-means", "Repetitive k-means")):
        visit.press(link).page.locator(MASK).first.wait_for()
        visit.upload(("photo.jpg", data + page.encode()))  # bytes that no cache has seen
        if page == "Chromaticity":
            visit.drag((0.4, 0.55), (0.5, 0.65))
        else:
            if second:
                visit.press("Photo 2").upload(("second.jpg", second)).press("Photo 1")
            yield from downloading("Maps")
        reference = visit.download("Mask")
        for tab in visit.tabs[1:]:
            opening = timed(partial(visit.press, tab))
            if tab == "Score":
                opening = timed(partial(visit.upload, reference, to="Reference"))
            elif tab == "Batch":
                files = [(f"{i}.jpg", data + bytes(i + 1)) for i in range(4)]
                tab, opening = (
                    "Batch, per photo",
                    timed(partial(visit.upload, *files, to="Add photos")) / len(files),
                )
            yield f"{page}: {tab}", opening
            if tab == "Best mask" and page == "Chromaticity":
                stroke = partial(visit.stroke, (0.05, 0.05), (0.15, 0.15))
                yield f"{page}: stroke to best mask", until_painted(visit, stroke, 'img[alt^="Best"]')
                visit.press("Undo")
            yield from downloading(*downloads.get(tab, ()))


def report(small: Mapping[str, bytes], large: Mapping[str, bytes]) -> None:
    first_small, *_ = small.values()
    photos = list(large.values())
    photos += [jpeg(segcore.read_photo(data).rgb[::-1]) for data in photos[:2]]
    with chromium() as browser:
        rows = _against_bare(browser, first_small, photos)
        print_table("In the browser", ["Measure", "App", "Against", "Time ratio"], rows)
        with serve() as server:
            visits = (Visit(browser, server.url).open(KMEANS).settle(6000) for _ in range(2))
            tours = [
                dict(tour(visit, data)) for visit, data in zip(visits, (first_small, photos[0]), strict=True)
            ]
        times = ([name, *(ms(each[name]) for each in tours)] for name in tours[0])
        print_table("Other features in the browser", ["Feature", "0.3 MP", "12 MP"], times)
