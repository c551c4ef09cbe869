"""Where a class meets the app: other browsers, Community Cloud's frame, and links that fail."""

import numpy as np
import pytest

import segcore
from benchmarks.cloud import Cloud
from benchmarks.driver import CHROMATICITY, KMEANS, Visit
from benchmarks.proxy import proxy
from tests.browser import others
from tests.browser.steps import FILE, drawn_marks, mask_of, work_of
from tests.plain import encoded, scene

PHONE = {"viewport": {"width": 390, "height": 740}, "has_touch": True, "is_mobile": True}
HEAT = "[...document.querySelectorAll('.js-plotly-plot')].map((chart) => chart.data[0].z)"


def main_path(tab, server, folder):
    def check(patches):
        marks = drawn_marks(work_of(tab))
        inside = segcore.rasterize(marks.patches, photo.shape)
        gaussian = segcore.fit_gaussian(photo, inside)
        assert len(marks.patches) == patches
        assert (mask_of(tab) == gaussian.mask(photo)).all()
        views = gaussian.raw_view(photo), segcore.fit_histogram(photo, inside).raw_view(photo)
        assert np.array_equal(tab.settle().evaluate(HEAT), views)

    (path := folder / FILE[0]).write_bytes(FILE[1])
    photo = segcore.read_photo(path)
    tab.open(CHROMATICITY).upload(path).drag((0.45, 0.45), (0.55, 0.55))
    assert tab.download("Mask")[0] == "disk_parametric_mask.png"
    check(1)
    tab.reload()
    server.kill()
    server.start()
    tab.settle().drag((0.05, 0.05), (0.1, 0.1))
    check(2)


@pytest.mark.parametrize("start", [others.firefox, others.webkit])
def test_the_main_path_in_another_browser(start, server, tmp_path):
    with others.visiting(start, server.url) as tab:
        assert (
            tab.open(CHROMATICITY).evaluate("document.querySelector('html > [role=alert]') ?? window.name")
            == ""
        )
        main_path(tab, server, tmp_path)


@pytest.fixture
def cloud(browser, server):
    def open_tab(gate=None, **options):
        link.gate = gate or Cloud()
        tabs.append(Visit(browser, link.url, **options))
        return tabs[-1]

    tabs = []
    with proxy(server.port) as link:
        yield open_tab
        for tab in tabs:
            tab.page.context.close()


def test_the_main_path_on_community_cloud(cloud, server, tmp_path):
    main_path(cloud(), server, tmp_path)


def test_the_hosts_buttons_and_ours_all_take_their_clicks(cloud):
    tab = cloud().open(KMEANS)
    buttons = tab.app.locator('[data-testid="stToolbar"] button, .st-key-navigation :is(a, .button):visible')
    for width in (390, 820, 1260, 1280):
        tab.page.set_viewport_size({"width": width, "height": 720})
        hit = """all => all.map((each) => {
            const { left, right, top, bottom } = each.getBoundingClientRect();
            const takesClick = (x) => each.contains(document.elementFromPoint(x, (top + bottom) / 2));
            return [left + 3, right - 3].every(takesClick);
        })"""
        assert tab.settle() and buttons.evaluate_all(hit) == [True] * 13


@pytest.mark.parametrize(
    "script", [b"/index.", b"/journal.js", b"/PlotlyChart", b"/drawable-canvas", b"/recordbatch"]
)
def test_a_script_that_fails_once_is_loaded_again(cloud, script):
    tab = cloud(gate := Cloud(failing=[script]))
    tab.page.goto(tab.url + CHROMATICITY)
    tab.page.frame_locator("iframe").locator(".upper-canvas").wait_for()
    tab.page.frame_locator("iframe").locator(".heatmaplayer image").first.wait_for()
    assert not gate.failing


def test_an_upload_shrinks_its_pieces_to_what_a_proxy_takes_or_says_that_it_is_refused(cloud):
    tab, noise = (
        cloud(gate := Cloud(50_000)).open(KMEANS),
        np.random.default_rng(0).integers(0, 256, (300, 400, 3)),
    )
    assert tab.upload(("noise.png", encoded(noise.astype(np.uint8)))).chosen("Photo") == "noise.png"
    gate.largest_body, tab.hurried = 10, True
    tab.upload(FILE).app.get_by_text("refused (413)").wait_for()


def test_a_photo_outlasts_the_closing_of_its_database(visit, server):
    closing = """const open = indexedDB.open.bind(indexedDB);
        window.opened = [];
        indexedDB.open = (...given) => opened[opened.push(open(...given)) - 1];"""
    tab = visit(KMEANS, before=closing).upload(FILE).reload()
    tab.evaluate("opened.forEach(({ result }) => result.close())")
    server.kill()
    server.start()
    assert mask_of(tab.settle()).shape == (300, 400)


def test_a_stroke_sends_little_whatever_the_size_of_the_work(visit):
    tab = visit(CHROMATICITY, rate=1e9).settle()
    path = (np.random.default_rng(0).normal(0, 1, (40, 1000, 2)).cumsum(axis=1) + 200).round(2)
    digest = segcore.file_digest(data := encoded(scene(600, 800)[0]))
    marks = {digest: segcore.Marks(tuple(segcore.Patch("brush", points=p.tolist(), width=9) for p in path))}
    pages = {"chromaticity": segcore.Page(segcore.ChromaticitySettings(), (digest,))}
    work = segcore.Work("chromaticity", pages, {digest: "a.png"}, marks)
    tab.upload(("work.seglab", segcore.save_work(work)), to="Open work").page.get_by_text(
        "is missing"
    ).first.wait_for()
    tab.settle().upload(("a.png", data)).settle().drag((0.7, 0.7), (0.8, 0.8)).settle()
    before = tab.link.downloaded + tab.link.uploaded
    tab.drag((0.8, 0.1), (0.9, 0.2)).settle()
    assert tab.link.downloaded + tab.link.uploaded - before < 120_000
    assert len(drawn_marks(work_of(tab)).patches) == 42


def test_on_a_phone_each_view_shows_its_content_and_the_maps_stay_put(visit):
    def top(selector):
        return tab.page.locator(selector).first.bounding_box()["y"]

    tab = visit(CHROMATICITY, **PHONE)
    for title in ("How it works", "Experiments"):
        assert tab.press(title) and top('[aria-label="View"]') < 250
    tab.press("Repetitive k-means").page.locator(".st-key-heat-0").scroll_into_view_if_needed()
    before = tab.settle() and top(".st-key-heat-0")
    tab.page.locator(".st-key-heat-0").tap()
    assert "Your chosen" in tab.settle().text and top(".st-key-heat-0") == before
