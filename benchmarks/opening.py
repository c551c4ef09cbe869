"""What a class meets first: a first visit and a stroke on a slow link, and a server that has just woken."""

import time
from collections.abc import Iterator
from statistics import median

import numpy as np
from playwright.sync_api import Browser

from benchmarks.browser import BARE, HEAT_MAP
from benchmarks.driver import CHROMATICITY, KMEANS, MEASURE, Server, Visit, serve
from benchmarks.load.bench import Rows, woken
from benchmarks.proxy import proxy
from benchmarks.timing import print_table

DELAY, RATE = 0.15, 5e6 / 8
_WHEN = """selectors => {
    window.seen ??= [];
    selectors.forEach((selector, i) => (seen[i] ??= document.querySelector(selector) && performance.now()));
    return seen.every(Boolean) && seen;
}"""


def _first_visit(browser: Browser, server: Server, path: str, *shown: str) -> list[float]:
    """The megabytes, and the seconds until each thing is shown."""
    with proxy(server.port, DELAY, RATE) as link:
        visit = Visit(browser, link.url)
        visit.page.goto(link.url + path, wait_until="commit")
        times = visit.page.wait_for_function(_WHEN, arg=shown).json_value()
        visit.settle(1000).page.context.close()
        return [link.downloaded / 1e6, *(each / 1000 for each in times)]


def first_visits(browser: Browser) -> Rows:
    with serve() as ours, serve(BARE) as bare:
        Visit(browser, ours.url).open(KMEANS).settle(3000).page.context.close()
        size, theirs = np.median([_first_visit(browser, bare, "", HEAT_MAP) for _ in range(3)], axis=0)
        yield "A first visit to a bare app with one heat map", f"{size:.1f} MB, {theirs:.1f} s"
        for path in (CHROMATICITY, KMEANS):
            visits = [_first_visit(browser, ours, path, ".viewer canvas", HEAT_MAP) for _ in range(3)]
            size, mask, maps = np.median(visits, axis=0)
            times = f"the mask after {mask:.1f} s, heat maps after {maps:.1f} s, {theirs / maps:.1f}x"
            yield f"A first visit to {path[1:]}", f"{size:.1f} MB, {times}"


def strokes(browser: Browser, photos: dict[str, bytes]) -> Rows:
    def sizes(count: int) -> str:
        def each() -> Iterator[int]:
            for _ in range(count):
                before = link.downloaded + link.uploaded
                visit.drag(
                    *map(tuple, rng.uniform(0.3, 0.7, 2) + rng.normal(0, 0.02, (12, 2)).cumsum(axis=0))
                )
                yield link.downloaded + link.uploaded - before

        return f"{median(sent := list(each())) / 1000:.0f} kB, at most {max(sent) / 1000:.0f} kB"

    rng = np.random.default_rng(0)
    with serve() as server, proxy(server.port) as link:
        visit = Visit(browser, link.url).open(CHROMATICITY).press("Brush")
        yield "A stroke on the sample", sizes(5)
        for name, data in photos.items():
            visit.upload((name, data))
            yield f"A stroke on {name}", sizes(5)
        for _ in range(40):
            sizes(1), visit.press("Pin")
        yield "With 45 strokes and 40 pins", sizes(5)
        visit.press("Measure").press("Brush")
        yield "A stroke on Measure", sizes(5)


def waking(browser: Browser) -> Rows:
    """With one visitor on each page."""
    with woken() as (server, gauge):
        began, visits = time.perf_counter(), [Visit(browser, server.url) for _ in range(3)]
        for visit, path in zip(visits, (CHROMATICITY, KMEANS, MEASURE), strict=True):
            visit.page.goto(server.url + path, wait_until="commit")
        for visit in visits:
            visit.page.locator("canvas").first.wait_for()
            visit.settle()
        waited = time.perf_counter() - began
        gauge.wait_until_idle()
        yield "A woken server and its first three visitors", f"{gauge}, all shown in {waited:.0f} s"
        for visit in visits:
            visit.page.context.close()


def report(browser: Browser, photos: dict[str, bytes]) -> None:
    rows = (
        row for rows in (first_visits(browser), strokes(browser, photos), waking(browser)) for row in rows
    )
    print_table("At 5 Mbit/s and 150 ms", ["Measure", "Result"], rows)
