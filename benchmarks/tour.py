"""Every view and download of the app once, on loopback and on a slow link."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from playwright.sync_api import Browser

from benchmarks.driver import KMEANS, Visit, serve
from benchmarks.proxy import proxy
from benchmarks.stopwatch import MASK, until_painted
from benchmarks.timing import ms, print_table, seconds

DELAYS = 0, 0.3

Timings = Iterator[tuple[str, float]]


def _timed(act: Callable[..., object], *arguments: object, **options: object) -> float:
    return max(0, seconds(partial(act, *arguments, **options), 1) - 0.08)  # less the quiet of `settle`


def _downloading(visit: Visit, *labels: str) -> Timings:
    return ((f"download {label}", seconds(partial(visit.download, label), 1)) for label in labels)


def _exercise_tour(visit: Visit) -> Timings:
    downloads = {
        "From runs to maps": ("Labels",),
        "Hand in": ("Report", "Figures (ZIP)", "Script", "Save work"),
    }
    for tab in visit.tabs[1:]:
        yield tab, _timed(visit.press, tab)
        yield from _downloading(visit, *downloads.get(tab, ()))
        for view in visit.page.locator('[role=radiogroup][aria-label="View"] label').all_inner_texts()[1:]:
            yield view, _timed(visit.press, view)
            yield from _downloading(visit, *downloads.get(view, ()))
            if view == "Edge-aware cut-out":
                stroke = partial(visit.stroke, (0.05, 0.05), (0.15, 0.15))
                yield "stroke to cut-out", until_painted(visit, stroke, MASK)
                visit.press("Undo")
            if view == "Skin finder":
                click = partial(visit.stroke, (0.5, 0.6), on=".pointer")
                yield (
                    "click to skin",
                    until_painted(visit, click, ".pointer img:not([hidden]), .pointer circle"),
                )
                visit.press("Undo")


def _measure_tour(visit: Visit, data: bytes) -> Timings:
    """Every step of the tour that is on the Measure page."""
    yield "Teach", _timed(visit.press, "Measure")
    visit.choose("Photo", visit.page.locator("optgroup option").first.inner_text())
    visit.press("Background").drag((0.03, 0.03), (0.15, 0.15)).press("Leaf").drag((0.4, 0.55), (0.5, 0.65))
    yield "a stroke", _timed(visit.press("Lesion").drag, (0.7, 0.2), (0.75, 0.25))
    yield "Objects", _timed(visit.press, "Objects and scale")
    yield from _downloading(visit, "CSV", "Labels", "Cut-out")
    files = [(f"{i}.jpg", data + bytes(i + 1)) for i in range(4)]
    yield "Batch, per photo", _timed(visit.press("Many photos").upload, *files, to="Add photos") / len(files)
    visit.press("Empty the batch").press("Teach").press("Clear")


def tour(visit: Visit, data: bytes, second: bytes | None = None) -> Timings:
    """Each view and download once, until the script has finished or the file has arrived."""
    for page, link in (("Chromaticity", "Chromaticity"), ("K-means", "Repetitive k-means")):
        visit.press(link).page.locator(MASK).first.wait_for()
        visit.upload(("photo.jpg", data + page.encode()))  # bytes that no cache has seen
        if page == "Chromaticity":
            visit.drag((0.4, 0.55), (0.5, 0.65))
        elif second:
            visit.press("Photo 2").upload(("second.jpg", second)).press("Photo 1")
        steps = chain(_downloading(visit, "Maps") if page == "K-means" else (), _exercise_tour(visit))
        yield from ((f"{page}: {name}", elapsed) for name, elapsed in steps)
    yield from ((f"Measure: {name}", elapsed) for name, elapsed in _measure_tour(visit, data + b"Measure"))


def report(browser: Browser, photos: dict[str, bytes]) -> None:
    tours = {}
    for delay in DELAYS:
        with serve() as server, proxy(server.port) as link:
            for size, data in photos.items():
                link.delay = 0
                visit = Visit(browser, link.url).open(KMEANS).settle(3000)
                link.delay = delay
                tours[f"{size}, {ms(delay)} delay" if delay else size] = dict(tour(visit, data))
                visit.page.context.close()
    times = ([name, *(ms(each[name]) for each in tours.values())] for name in next(iter(tours.values())))
    print_table("Other features in the browser", ["Feature", *tours], times)
