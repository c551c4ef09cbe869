"""A slow link, and a user who does not wait."""

import os

import numpy as np
import pytest
from playwright.sync_api import expect

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS
from tests.browser.steps import DISK, FILE, OTHER, PIXELS, mask_of, shapes_on_canvas, toggle, work_of
from tests.plain import encoded, scene

LARGE = ("large.bmp", encoded(scene(500, 700)[0], "BMP"))  # two seconds at 500 kB/s
PHOTO = segcore.Photo.from_array(PIXELS)


def test_a_download_has_the_change_just_before_it_and_not_the_one_just_after(visit):
    tab, other = visit(KMEANS, delay=0.3).upload(FILE).settle(), visit(KMEANS)
    clusters = segcore.repetitive_kmeans(PHOTO, 5)
    with tab.page.expect_download() as event:
        toggle(tab, 1).press("Mask", -1).press("k = 2")
        other.press("k = 2").press("k = 3")
    assert event.value.path().read_bytes() == segcore.mask_png(
        clusters.skin_mask([0, *clusters.suggested_skin])
    )


def test_a_map_clicked_straight_after_suggest_joins_the_suggestion(visit):
    tab, suggested = (
        visit(KMEANS, delay=0.3).upload(FILE).settle(),
        segcore.repetitive_kmeans(PHOTO, 5).suggested_skin,
    )
    first, second, *_ = sorted(set(range(5)) - set(suggested))
    toggle(toggle(tab, first + 1).settle().press("Suggest"), second + 1).settle()
    assert work_of(tab).model.skin == tuple(sorted([second, *suggested]))


@pytest.mark.parametrize("gesture", ["click", "tap"])
def test_a_map_is_ticked_once_by_mouse_or_finger(visit, gesture):
    tab = visit(KMEANS, has_touch=gesture == "tap")
    before = work_of(tab).model.skin
    getattr(tab.page.locator(".st-key-cluster-0 .nsewdrag"), gesture)(force=True)
    assert set(work_of(tab.settle(400)).model.skin) == set(before) ^ {0}


def test_an_upload_shows_progress_and_arrives_through_a_switch_and_a_cut(visit):
    tab = visit(KMEANS, delay=0.2, rate=500e3).upload(LARGE).press("Photo 2").press("Experiments")
    tab.page.wait_for_function("document.querySelector('.status progress')?.value > 0.2")
    assert "Sending large.bmp" in tab.page.inner_text(".status")
    while tab.link.uploaded < 0.6 * len(LARGE[1]):
        tab.page.wait_for_timeout(20)
    tab.link.cut(stay_down=True)
    tab.page.locator(".status", has_text="No connection").wait_for()
    tab.link.is_up = True
    work = work_of(tab.settle())
    page = work.pages["kmeans"]
    assert page.photos[0] == segcore.file_digest(LARGE[1]) and page.shown == 1
    assert work.names[page.photos[1]] != LARGE[0] and tab.link.uploaded < 1.4 * len(LARGE[1])


def test_a_photo_taken_and_a_stroke_drawn_while_offline_follow(visit):
    tab = visit(CHROMATICITY, delay=0.1).upload(FILE).settle()
    tab.link.cut(stay_down=True)
    tab.drag((0.3, 0.4), (0.5, 0.6)).upload(OTHER)
    tab.link.is_up = True
    assert tab.settle().chosen("Photo") == "other.png"
    assert segcore.score_mask(mask_of(tab.choose("Photo", "disk.png").settle()), DISK).iou > 0.98


def test_switching_changes_nothing(visit):
    tab = toggle(visit(KMEANS, delay=0.4).upload(FILE).settle(), 1)
    tab.press("Photo 2").upload(OTHER).press("Photo 1")
    before = work_of(tab.settle())
    for name in ("Result", "Photo 2", "Photo 1", "Photo 2", "Experiments", "Photo 1"):
        tab.press(name).page.wait_for_timeout(300)
    assert segcore.save_work(work_of(tab)) == segcore.save_work(before)


def test_quick_undos_and_a_stroke_right_after_undo_or_clear(visit):
    tab = visit(CHROMATICITY, delay=0.2).upload(FILE).settle().drag((0.3, 0.4), (0.5, 0.6)).settle()
    alone, painted = mask_of(tab), shapes_on_canvas(tab)
    for left in (0.6, 0.7, 0.8, 0.9):
        tab.drag((left, 0.1), (left + 0.05, 0.2))
    for _ in range(4):
        tab.press("Undo")
    assert (mask_of(tab) == alone).all() and shapes_on_canvas(tab.settle()) == pytest.approx(
        painted, rel=0.05
    )
    for button in ("Undo", "Clear"):
        tab.slide("Tolerance", 2).press("Undo").press(button).page.wait_for_timeout(150)
        assert (mask_of(tab.drag((0.3, 0.4), (0.5, 0.6))) == alone).all()
        assert shapes_on_canvas(tab.settle()) == pytest.approx(painted, rel=0.05)


@pytest.mark.parametrize("switch", ["Photo 2", "k = 2"])
def test_what_is_about_to_be_replaced_is_dimmed_and_takes_no_click(visit, switch):
    tab, downloads = visit(KMEANS, delay=0.6), []
    tab.page.on("download", lambda download: downloads.append(download))
    places = [tab.spot((0.5, 0.5), on) for on in (".js-plotly-plot", "button:has-text('Maps')")]
    tab.press(switch)
    for place in places:
        tab.page.mouse.click(*place)
    expect(tab.page.locator(".st-key-maps")).to_have_css("opacity", "0.4")
    expect(tab.settle().page.locator(".st-key-maps")).to_have_css("opacity", "1")
    assert downloads == [] and not any(marks.skin for marks in work_of(tab).marks.values())


def test_every_click_on_a_k_counts(visit):
    tab, ks = visit(KMEANS, delay=0.4).press("Settings"), {2, 3, 5}
    for k in [4, 6, 7, 2] * 3:
        tab.page.locator(".menu").get_by_role("checkbox", name=str(k), exact=True).click()
        tab.page.wait_for_timeout(400)
        ks ^= {k}
    assert set(work_of(tab).settings.ks) == ks


class Player:
    """Does random things in two tabs with no waits, and keeps its own account of what they should come to."""

    def __init__(self, tab, second, seed):
        self.tab, self.other, self.rng = (
            tab,
            second.press("Continue it").settle(),
            np.random.default_rng(seed),
        )
        self.other.hurried = True
        self.photos = {name: segcore.read_photo(data) for name, data in (FILE, OTHER)}
        self.digests = {name: segcore.file_digest(data) for name, data in (FILE, OTHER)}

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def change(self, **changes):
        if self.history[-1] | changes != self.history[-1]:
            self.history.append(self.history[-1] | changes)

    def play(self, steps, server):
        for step in range(steps):
            if step == steps // 2:
                server.kill()
                server.start()
            elif step % 12 == 5:
                self.tab.page.reload()
            elif step % 12 == 9:
                self.link.cut()
            elif step % 6 == 1:
                self.tab, self.other = self.other, self.tab.settle()
                self.tab.settle()
            self.pick(self.moves)(self)
            self.tab.page.wait_for_timeout(self.pick([0, 0, 60, 250]))


class Drawing(Player):
    def __init__(self, *tabs_and_seed):
        super().__init__(*tabs_and_seed)
        self.history = [{"shown": FILE[0]} | dict.fromkeys(self.photos, ())]

    def ready(self):
        """A user acts on what is on the screen, so wait for that photo, and for nothing else."""
        shown = self.history[-1]["shown"]
        ready = f'[data-replacing="false"] .drawing[data-photo="{self.digests[shown]}"] .upper-canvas'
        self.tab.page.locator(ready).wait_for()
        return shown

    def draw(self):
        shown, corner = self.ready(), self.rng.uniform(0.05, 0.75, 2)
        self.tab.drag(corner, corner + 0.15)
        self.change(**{shown: (*self.history[-1][shown], tuple(corner + 0.075))})

    def undo(self):
        if self.history[1:]:
            self.tab.press("Undo")
            self.history.pop()

    def clear(self):
        self.change(**{self.ready(): ()})
        self.tab.press("Clear")

    def switch(self):
        self.ready()
        self.change(shown=self.pick(list(self.photos)))
        self.tab.choose("Photo", self.history[-1]["shown"])

    def crop_and_undo(self):
        self.ready()
        self.tab.press("Crop").drag((0.1, 0.1), (0.7, 0.7)).page.wait_for_timeout(self.pick([0, 900]))
        self.tab.press("Undo").settle()

    moves = (draw, draw, draw, draw, undo, undo, clear, switch, switch, crop_and_undo)

    def check(self):
        self.draw()
        shown = self.ready()
        self.tab.settle().slide("Tolerance", 19)
        self.draw()
        masks, photo, work = [mask_of(self.tab, i) for i in (0, 1)], self.photos[shown], work_of(self.other)
        for name, digest in self.digests.items():
            patches = work.marks.get(digest, segcore.Marks()).patches
            centers = [np.divide(patch.matrix[4:], self.photos[name].shape[::-1]) for patch in patches]
            assert np.ravel(centers) == pytest.approx(np.ravel(self.history[-1][name]), abs=0.01)
        inside = segcore.rasterize(work.marks[self.digests[shown]].patches, photo.shape)
        gaussian = segcore.fit_gaussian(photo, inside)
        assert (masks[0] == gaussian.mask(photo, gaussian.density_at(2))).all()
        assert (masks[1] == segcore.fit_histogram(photo, inside).mask(photo)).all()


class Clustering(Player):
    def __init__(self, *tabs_and_seed):
        super().__init__(*tabs_and_seed)
        self.slot, self.k, self.history = 0, 5, [{"threshold": 0.5, "seed": 0}]

    def clusters(self, seed):
        return segcore.repetitive_kmeans(list(self.photos.values())[self.slot], self.k, 100, seed)

    def skin(self):
        """Of all sets of clusters, the one that overlaps most with the part that was chosen."""
        now = self.clusters(self.history[-1]["seed"])
        seed, ticked = self.history[-1].get(f"{self.slot} {self.k}", (None, now.suggested_skin))
        if seed in (None, self.history[-1]["seed"]):
            return set(ticked)
        part = self.clusters(seed).skin_mask(ticked)
        sets = ({i for i in range(self.k) if bits >> i & 1} for bits in range(2**self.k))
        return max(sets, key=lambda each: segcore.score_mask(now.skin_mask(each), part).iou)

    def switch(self):
        self.slot = self.pick([0, 1])
        self.tab.press(f"Photo {self.slot + 1}")

    def choose_k(self):
        self.k = self.pick([2, 3, 5])
        self.tab.press(f"k = {self.k}")

    def slide(self):
        self.change(threshold=self.pick([0.2, 0.45, 0.7]))
        self.tab.page.locator('[data-replacing="false"] [data-steers] input[max]').wait_for()
        self.tab.slide("Agreement needed", round(100 * self.history[-1]["threshold"]))

    def reseed(self):
        self.change(seed=self.pick([0, 1, 2]))
        self.tab.press("Settings").fill("Seed", str(self.history[-1]["seed"])).page.keyboard.press("Escape")

    def toggle(self):
        cluster = self.pick(range(self.k))
        self.change(**{f"{self.slot} {self.k}": (self.history[-1]["seed"], self.skin() ^ {cluster})})
        digest = list(self.digests.values())[self.slot]
        group = f"""[data-act*='{digest}'][data-act*='"k": {self.k}']"""
        self.tab.page.locator(f"{group} input[value='{cluster}']").click()

    moves = (switch, choose_k, slide, reseed, toggle, toggle)

    def check(self):
        self.tab.settle()
        tab, now = self.other, self.history[-1]
        for self.slot in (0, 1):
            for self.k in (2, 3, 5):
                mask = mask_of(tab.press(f"Photo {self.slot + 1}").press(f"k = {self.k}"))
                assert (mask == self.clusters(now["seed"]).skin_mask(self.skin(), now["threshold"])).all()


@pytest.mark.parametrize(("path", "player"), [(CHROMATICITY, Drawing), (KMEANS, Clustering)])
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEGLAB_TEST_SEEDS", 2))))
def test_random_actions_in_two_tabs_with_reloads_cuts_and_a_restart(visit, server, path, player, seed):
    first = visit(path, delay=0.2).upload(FILE, OTHER).settle()
    user = player(first, visit(path, beside=first), seed)
    user.link = first.link
    user.play(20, server)
    user.check()
