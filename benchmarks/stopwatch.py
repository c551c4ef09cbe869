"""Timing in the browser, from a gesture to the frame that shows its result."""

from collections.abc import Callable

from benchmarks.driver import Visit

MASK = ".viewer canvas"

# Resolves in the frame after `count` pictures that were not there before have loaded. The clock starts when
# a slider moves, the mouse is released, or an upload's last request ends.
# A canvas gets new `inputs` when painted.
_WATCH = """([selector, count]) => {
    const source = (e) =>
        e.inputs ?? e.getAttribute("src") ?? e.getAttribute("href") ?? e.getAttribute("xlink:href");
    const before = new Set([...document.querySelectorAll(selector)].map(source));
    let start;
    const begin = () => (start ??= performance.now());
    addEventListener("pointerup", begin, { capture: true, once: true });
    const slid = (event) => event.target.type === "range" && begin();
    addEventListener("input", slid, { capture: true, once: true });
    new PerformanceObserver((list) => {
        for (const entry of list.getEntries())
            if (entry.name.match(/upload_file|\\/files\\//)) start = entry.responseEnd;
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


def until_painted(visit: Visit, act: Callable[[], object], selector: str, count: int = 1) -> float:
    visit.page.evaluate(_WATCH, [selector, count])
    act()
    elapsed = float(visit.page.evaluate("window.painted"))
    visit.settle(500)
    return elapsed
