"""From a gesture to the painted result in Chromium, beside a bare app with the same settings."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from statistics import median

import numpy as np
import psutil
from playwright.sync_api import Browser, Locator

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS, SEGLAB, Visit, chromium, serve
from benchmarks.proxy import proxy
from benchmarks.stopwatch import MASK, until_painted
from benchmarks.timing import jpeg, ms, print_table

BARE = (sys.executable, "-m", "streamlit", "run", "benchmarks/bare_app.py", "--server.address", "localhost")
CAMERA = "--use-fake-device-for-media-stream=fps=30", "--use-fake-ui-for-media-stream"
BARE_MASK, HEAT_MAP = '[data-testid="stImage"] img', ".heatmaplayer image"
REPEATS = 15

# The bare app's input is hidden inside its handle.
_HANDLE = """(input) => {
    const ours = input.closest(".panel");
    const box = (ours ? input : input.parentNode.parentNode).getBoundingClientRect();
    const along = ours ? (input.value - input.min) / (input.max - input.min) : 0.5;
    return [box.x + 8 + along * (box.width - 16), box.y + box.height / 2];
}"""

# Counts the frames in which a canvas shows something new, which a faster painter cannot inflate. On any
# other element, it counts those in which the page has followed a move of the pointer.
_COUNT_FRAMES = """(element) => {
    let [frames, isNew, began] = [0, false, performance.now()];
    const context = element.getContext?.("2d");
    const draw = context?.drawImage.bind(context);
    if (context) context.drawImage = (...given) => ((isNew = true), draw(...given));
    else element.addEventListener("pointermove", () => (isNew = true));
    const look = () => {
        [frames, isNew] = [frames + isNew, false];
        requestAnimationFrame(look);
    };
    look();
    element.frameRate = () => (1000 * frames) / (performance.now() - began);
}"""
_FOLLOWING = {  # each view of How it works, what the pointer crosses there, and whether it drags
    CHROMATICITY: (
        ("Why rg?", ".lamp", True),
        ("A bell or a histogram?", ".drawing", False),
        ("A bell or a histogram?", "[data-bins] rect", False),
    ),
    KMEANS: (
        ("One run", "[data-book]", True),
        ("One run", "[data-cube]", True),
        ("From runs to maps", "[data-book]", True),
    ),
}


def slide(visit: Visit, label: str, step: int) -> None:
    """Drag a slider's handle to the left and to the right in turn."""
    x, y = visit.slider(label).evaluate(_HANDLE)
    visit.page.mouse.move(x, y)
    visit.page.mouse.down()
    visit.page.mouse.move(x + (-30, 30)[step % 2], y, steps=2)
    visit.page.mouse.up()


def _sliding(visit: Visit, label: str, selector: str) -> float:
    return median(until_painted(visit, partial(slide, visit, label, i), selector) for i in range(REPEATS))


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
        visit.page.locator('input[type=file]:not([aria-label^="Open work"])').first.set_input_files(
            {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data}
        )

    sends = [partial(send, data) for data in files]
    return median(until_painted(visit, send, f"{mask}, {HEAT_MAP}", 6) for send in sends)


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
        compilers = psutil.Process(server.process.pid).children(recursive=True)
    for process in compilers:  # they would slow the next start
        with suppress(psutil.NoSuchProcess):
            process.kill()
    return elapsed


def _very_first_start(browser: Browser, path: str, shown: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return _start(browser, SEGLAB, path, shown, {"NUMBA_CACHE_DIR": empty})


def _against_bare(browser: Browser, small: bytes, large: list[bytes]) -> Iterator[list[object]]:
    def row(name: str, ours: float, other: float) -> list[object]:
        return [name, ms(ours), ms(other), f"{ours / other:.2f}x"]

    with serve() as ours, serve(BARE) as bare:
        times = []
        for data in (small, large[0]):
            visit = Visit(browser, ours.url).open(CHROMATICITY).settle(6000).upload(("photo.jpg", data))
            visit.drag((0.4, 0.55), (0.5, 0.65))
            drawing = _drawing(visit, MASK)
            times.append((_sliding(visit, "Tolerance", MASK), drawing))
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
        skin = _sliding(visit.upload(("photo.jpg", large[0])), "Agreement needed", MASK)
        yield row("Skin threshold moved, 12 MP, against bare", skin, bare_times)
        bare_uploads = _uploading(_bare(browser, bare.url, "upload"), large[1:], BARE_MASK)
        yield row("12 MP upload to five maps and the skin mask, against bare", uploads, bare_uploads)
        for context in browser.contexts:
            context.close()
    for name, path in (("chromaticity", CHROMATICITY), ("k-means", KMEANS)):
        starts = [
            (
                _start(browser, SEGLAB, path, HEAT_MAP),
                _start(browser, BARE, "", HEAT_MAP),
                _very_first_start(browser, path, HEAT_MAP),
            )
            for _ in range(3)
        ]
        later, bare_start, first = np.median(starts, axis=0)
        yield row(f"Start to first heat map, {name}, against bare", later, bare_start)
        yield row(f"Very first start, {name}, against a later one", first, later)
    for name, path, shown in (("home page", "", "figure img"), ("status", KMEANS, ".status")):
        yield [f"Very first start, to the {name}", ms(_very_first_start(browser, path, shown)), "", ""]


def _frame_rate(canvas: Locator, during: Callable[[], object]) -> str:
    canvas.evaluate(_COUNT_FRAMES)
    during()
    return f"{canvas.evaluate('canvas => canvas.frameRate()'):.0f}"


def _dragged(visit: Visit, label: str) -> str:
    """From end to end and back, a few times, with no release."""
    mouse, box = visit.page.mouse, visit.slider(label).bounding_box()
    assert box is not None
    x, y = visit.slider(label).evaluate(_HANDLE)

    def sweep() -> None:
        for along in (0.05, 0.95) * 5:
            mouse.move(box["x"] + along * box["width"], y, steps=15)

    mouse.move(x, y)
    mouse.down()
    rate = _frame_rate(visit.page.locator(MASK).first, sweep)
    mouse.up()
    visit.settle(500)
    return rate


def _swept(visit: Visit, selector: str, is_pressed: bool) -> str:
    """Counts the frames in which the page has followed a move across this element."""
    mouse, ends = visit.page.mouse, [visit.spot((along, 0.6), selector) for along in (0.05, 0.95)]
    mouse.move(*ends[0])
    if is_pressed:
        mouse.down()

    def sweep() -> None:
        for end in ends[::-1] * 4:
            mouse.move(*end, steps=15)

    rate = _frame_rate(visit.page.locator("body"), sweep)
    mouse.up()
    visit.settle(500)
    return rate


def _live(visit: Visit) -> str:
    visit.press("Live").page.get_by_text("The video stays on this device.").wait_for()
    canvas = visit.page.locator("dialog canvas")
    assert canvas.evaluate("canvas => [canvas.width, canvas.height]") == [1280, 720]
    return _frame_rate(canvas, partial(visit.page.wait_for_timeout, 4000))


def _frame_rates(browser: Browser, photo: bytes) -> Iterator[list[object]]:
    with serve() as server, proxy(server.port) as link:
        for name, path, label in (
            ("Chromaticity", CHROMATICITY, "Tolerance"),
            ("K-means", KMEANS, "Agreement needed"),
        ):
            link.delay = 0
            visit = Visit(browser, link.url).open(path).settle(6000).upload(("photo.jpg", photo))
            if path == CHROMATICITY:
                visit.drag((0.4, 0.55), (0.5, 0.65)).press("Overlay")
            link.delay = 0.3
            yield [f"{name}: threshold dragged, 12 MP, 300 ms delay", _dragged(visit, label)]
            yield [f"{name}: live mask, 720p camera at 30 frames a second", _live(visit)]
            visit.press("Close").press("How it works")
            for view, selector, is_pressed in _FOLLOWING[path]:
                yield [f"{view} {selector}, 300 ms delay", _swept(visit.press(view), selector, is_pressed)]
            visit.page.context.close()


def report(small: Mapping[str, bytes], large: Mapping[str, bytes]) -> None:
    first_small, *_ = small.values()
    photos = list(large.values())
    photos += [jpeg(segcore.read_photo(data).rgb[::-1]) for data in photos[:2]]
    with chromium(*CAMERA) as browser:
        rows = _against_bare(browser, first_small, photos)
        print_table("In the browser", ["Measure", "App", "Against", "Time ratio"], rows)
        print_table(
            "Painted in the browser", ["Measure", "Frames a second"], _frame_rates(browser, photos[0])
        )
