"""The Measure page: strokes on a large photo, and a batch of 1,000."""

import csv
import io
import time
from statistics import median

from playwright.sync_api import Browser

import segcore
from benchmarks.driver import MEASURE
from benchmarks.load.bench import Photos, Rows, batch_table, memory, started
from benchmarks.timing import jpeg
from seglab.state.samples import sample

# From the release of the mouse to the frame after the new classes are painted.
_STOPWATCH = """() => {
    const canvas = document.querySelector(".drawing > canvas"), before = canvas.inputs.at(-1);
    window.shown = new Promise((resolve) => addEventListener("mouseup", ({ timeStamp }) => {
        const look = () => canvas.inputs.at(-1) === before
            ? requestAnimationFrame(look) : resolve(performance.now() - timeStamp);
        look();
    }, { once: true, capture: true }));
}"""


def strokes(browser: Browser, photos: Photos) -> Rows:
    with started(browser, MEASURE) as (_, visit):

        def timed() -> str:
            times = []
            for step in range(7):
                visit.page.evaluate(_STOPWATCH)
                visit.drag((0.3 + step / 20, 0.3), (0.33 + step / 20, 0.34))
                times.append(visit.page.evaluate("window.shown"))
            return f"{median(times):.0f} ms"

        visit.press("Lesion")
        yield "A stroke on the 2 MP sample, to its classes on screen", timed()
        for number in range(3):
            visit.press("Clear").upload(photos.get(number))
            visit.press("Background").drag((0.03, 0.03), (0.15, 0.15))
            visit.press("Leaf").drag((0.4, 0.55), (0.5, 0.65))
            yield f"On 12 MP photo {number + 1}, with two classes", timed()
            visit.press("Lesion").drag((0.7, 0.7), (0.73, 0.73))
            yield "With three", timed()


def thousand(browser: Browser, photos: Photos) -> Rows:
    leaf = jpeg(segcore.read_photo(sample("coffee_leaf").open()).reduced(1024).rgb)
    files = [photos.made(f"leaf{i:04}.jpg", leaf + bytes(i + 1)) for i in range(1000)]
    with started(browser, MEASURE) as (server, visit):
        visit.press("Many photos").hurried = True
        began = time.perf_counter()
        visit.upload(*files, to="Add photos")
        for done in (100, 500, 950):
            visit.page.wait_for_function(
                "n => document.body.innerText.match(/(\\d+) of 1,000 measured/)?.[1] >= n",
                arg=done,
                polling=200,
            )
            elapsed = time.perf_counter() - began
            yield f"After {done} photos of 0.5 MP", f"{elapsed:.0f} s, {memory(server, 'VmRSS'):.0f} MB"
            if done == 500:
                visit.page.reload()
        rows = csv.DictReader(io.StringIO(batch_table(visit).decode("utf-8-sig")))
        yield "Rows with a result, after a reload halfway", str(sum(not row["error"] for row in rows))


SCENARIOS = strokes, thousand
