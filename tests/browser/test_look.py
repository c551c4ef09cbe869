"""Every view, at three widths and in both themes."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.driver import CHROMATICITY, KMEANS, MEASURE
from tests.browser.steps import every_view

# Text that its own box cuts off, or that reaches past the screen with no way to scroll to it.
CUT_OFF = """() => {
    const main = document.querySelector('[data-testid="stMain"]');
    const found = main.scrollWidth > main.clientWidth ? ["the page"] : [];
    const texts = "button, label, p, b, td, th, output, figcaption, .caption, .notice";
    for (const each of main.querySelectorAll(texts)) {
        if (!each.checkVisibility() || each.closest(".spoken, pre")) continue;
        const scrolls = innerWidth < 640 && each.closest(".table");
        const edge = (each.closest(".table") ?? main).getBoundingClientRect().right;
        const isPast = each.getBoundingClientRect().right > edge + 1;
        if ((isPast && !scrolls) || each.scrollWidth > each.clientWidth + 1) found.push(each.textContent);
    }
    return found;
}"""
AXE = {"resultTypes": ["violations"], "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}


@pytest.mark.parametrize("path", [CHROMATICITY, KMEANS, MEASURE])
def test_nothing_is_cut_off_or_out_of_reach(visit, path):
    tab, problems, axe = visit(path), [], Axe()
    for view in every_view(tab):
        for theme, widths in (
            ("light", (1024, 390)),
            ("dark", (390, 1024)),
            ("dark", (1280,)),
            ("light", (1280,)),
        ):
            tab.page.emulate_media(color_scheme=theme)
            for width in widths:
                tab.page.set_viewport_size({"width": width, "height": 720})
                problems += [(view, theme, width, text) for text in tab.settle(30).page.evaluate(CUT_OFF)]
            if len(widths) == 1 or theme == "light":
                found = axe.run(tab.page, options=AXE).response["violations"]
                serious = [each for each in found if each["impact"] in ("serious", "critical")]
                problems += [(view, theme, each["id"], each["nodes"][0]["html"][:150]) for each in serious]
    assert problems == []


def test_the_tabs_take_arrow_keys_and_the_theme_has_a_switch(visit):
    tab = visit(KMEANS)
    tab.page.get_by_role("tab", name="Result").press("ArrowRight")
    assert "Press Next" in tab.settle().page.get_by_role("tabpanel", name="How it works").inner_text()
    expect(switch := tab.page.get_by_test_id("stMainMenuButton")).to_be_in_viewport(ratio=1)
    switch.click()
    tab.page.get_by_role("menuitemradio", name="Dark").click()
    assert (
        tab.settle().page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).colorScheme")
        == "dark"
    )


def test_a_map_narrower_than_streamlits_least_chart_shows_whole(visit):
    tab = visit(KMEANS)
    tab.page.set_viewport_size({"width": 390, "height": 720})
    frame = tab.settle(300).page.locator(".st-key-heat-0")
    outer, inner = frame.bounding_box(), frame.locator(".nsewdrag").bounding_box()
    assert outer["width"] < 140
    assert (inner["x"], inner["width"]) == pytest.approx((outer["x"], outer["width"]), abs=2)
