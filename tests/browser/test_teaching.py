"""How it works follows a finger with no server, and a lesson's link gives each student a copy."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.cloud import Cloud
from benchmarks.driver import CHROMATICITY, KMEANS, Visit
from benchmarks.proxy import proxy
from tests.browser.steps import DISK, FILE, painted, work_of
from tests.plain import encoded


def cut_off(tab):
    tab.page.evaluate("() => { WebSocket.prototype.send = () => {} }")
    tab.hurried = True
    return tab


def test_a_shadow_takes_the_object_from_rgb_and_not_from_rg(visit):
    tab = cut_off(visit(CHROMATICITY).upload(FILE).drag((0.35, 0.4), (0.45, 0.6)).press("How it works"))

    def seen_at(place):
        text = tab.drag((0.7, 0.5), (place, 0.5), on=".lamp").page.locator(".why-rg").inner_text()
        return np.array(re.findall(r"[\d.]*\d", text), float)

    lit, shaded = seen_at(0.99), seen_at(0.4)
    assert lit[:2].tolist() == [100, 100] and shaded[0] < 10 and shaded[1] > 80
    assert shaded[2:5] == pytest.approx(0.35 * lit[2:5], abs=0.5) and shaded[5:] == pytest.approx(
        lit[5:], abs=0.011
    )


def test_the_photo_and_the_triangle_point_at_each_other(visit):
    tab = visit(CHROMATICITY).upload(FILE).drag((0.35, 0.4), (0.45, 0.6)).press("How it works")
    cut_off(tab.press("A bell or a histogram?")).page.mouse.move(*tab.spot((0.9, 0.1)))
    r, g = map(float, re.search(r"r = (\S+), g = (\S+):", tab.text).groups())
    assert (r, g) == pytest.approx((50 / 310, 90 / 310), abs=0.04)
    mark, place = (
        tab.page.locator("[data-bins] circle").bounding_box(),
        tab.spot((r, 1 - g), "[data-bins] rect"),
    )
    assert (mark["x"] + mark["width"] / 2, mark["y"] + mark["height"] / 2) == pytest.approx(place, abs=2)
    tab.page.mouse.move(*tab.spot((5 / 31, 1 - 9 / 31), "[data-bins] rect"))
    shown = painted(tab, ".drawing canvas")
    is_clear = shown[:: len(shown) // 30, :: shown.shape[1] // 40][:30, :40, 0] < 62
    assert (
        "bin (5, 9)" in tab.text
        and is_clear[:2].mean() > 0.5
        and not is_clear[DISK[::10, ::10]][40:-40].any()
    )


def test_a_run_plays_from_ones_own_start_and_the_cube_stays_turned(visit):
    tab = visit(KMEANS).upload(FILE).press("k = 2").press("How it works")
    assert "Your start" not in tab.drag((0.1, 0.1), (0.5, 0.5), on=".pointer").text  # a drag is no click
    assert "Click 1 more pixel on" in tab.drag((0.9, 0.1), on=".pointer").text
    first = painted(tab.drag((0.4, 0.5), on=".pointer"), "[data-cube]")
    turned = painted(tab.drag((0.5, 0.5), (0.7, 0.5), on="[data-cube]"), "[data-cube]")
    assert (turned != first).any() and (
        painted(tab.press("Next").press("Back"), "[data-cube]") == turned
    ).all()
    expect(cut_off(tab).press("Play").page.get_by_text("changed nothing")).to_be_visible(timeout=20_000)
    assert ((painted(tab, ".pointer canvas")[..., 0] > 120) == DISK[np.ix_(*SAMPLED)]).all()


SAMPLED = [(2 * np.arange(new) + 1) * old // (2 * new) for new, old in ((270, 300), (360, 400))]


def test_a_click_on_the_best_result_replays_it_and_the_maps_grow(visit):
    tab = visit(KMEANS).press("How it works").press("Why runs differ")
    tab.page.get_by_role("button", name="16 of 100 runs · best").click()
    expect(tab.page.get_by_role("button", name="Pause")).to_be_visible()
    assert "error 265" in tab.slide("Step", int(tab.slider("Step").get_attribute("max"))).text
    tab.slide("Step", 0).hurried = True
    tab.press("Play").drag((0.5, 0.5), on=".pointer").settle().hurried = False
    assert "Click 4 more pixels" in tab.text and "Pause" not in tab.text
    cut_off(tab.press("From runs to maps"))
    shades = [
        len(np.unique(painted(tab.slide("Runs counted", n), '[data-track="2"]')[..., 1])) for n in (0, 1, 99)
    ]
    assert shades[0] == 2 <= shades[1] <= 3 < shades[2]


def test_what_if_shows_a_point_of_its_charts_after_a_change_of_photo(visit):
    tab = visit(CHROMATICITY).press("Experiments")
    tab.page.get_by_role("button", name="Brightness 20%").click()
    assert "512 px wide, brightness 20%" in tab.settle().text
    assert "brightness 100%" in tab.choose("Photo", "Hand over wood").text
    assert work_of(tab.press("Pin")).pages["chromaticity"].pins[0].view == {}


def test_a_start_is_marked_where_it_was_clicked_even_on_the_same_color(visit):
    halves = np.repeat(np.array([[0, 200]], np.uint8), 200, axis=1).repeat(300, axis=0)
    tab = visit(KMEANS).upload(("halves.png", encoded(halves))).press("k = 2").press("How it works")
    for down in (0.2, 0.8):
        tab.drag((0.2, down), on=".pointer").drag((0.8, down), on=".pointer")
        marked = tab.page.locator(".pointer circle").first.get_attribute("cy")
        assert float(marked[:-1]) == pytest.approx(100 * down, abs=1)


def test_a_shadow_stays_where_a_drag_turned_into_a_scroll(visit):
    tab = visit(CHROMATICITY).press("How it works")
    tab.page.mouse.move(*tab.spot((0.7, 0.5), ".lamp"))
    tab.page.mouse.down()
    tab.page.locator(".lamp").first.dispatch_event("pointercancel")
    assert tab.settle().reload().slider("Place").input_value() == "70"


def test_a_message_moves_nothing_and_leaves_with_the_page(visit):
    tab = visit(KMEANS)
    before = tab.spot((0, 0), ".viewer")
    assert (
        "notes.txt" in tab.upload(("notes.txt", b"no photo")).text and tab.spot((0, 0), ".viewer") == before
    )
    assert "notes.txt" not in tab.press("Chromaticity").text


def test_a_lessons_link_opens_a_copy_and_returns_to_it_behind_the_cloud(browser, server):
    with proxy(server.port) as link:
        link.gate = Cloud()
        tab = Visit(browser, link.url).open("/")
        expect(tab.app.get_by_text(f"{link.url}/?lesson=k-means").last).to_be_visible()

        def follow_link():
            tab.page.goto(link.url + "/?lesson=chromaticity")
            tab.page.frame_locator("iframe").locator("canvas.upper-canvas").wait_for()
            return tab.settle(300)

        assert follow_link().chosen("Photo") == "Sunflower"
        tab.drag((0.1, 0.8), (0.2, 0.9)).press("Works").press("New work")
        work = work_of(follow_link())
        assert len(work.marks[work.photo].patches) == 2
        assert tab.press("Works").app.locator(".work").count() == 1
        tab.page.context.close()
