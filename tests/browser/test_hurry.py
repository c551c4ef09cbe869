"""A slow link, and a user who does not wait."""

import numpy as np
import pytest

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
        tab.slide("Tolerance", 2).press(button).page.wait_for_timeout(150)
        assert (mask_of(tab.drag((0.3, 0.4), (0.5, 0.6))) == alone).all()
        assert shapes_on_canvas(tab.settle()) == pytest.approx(painted, rel=0.05)


def test_every_click_on_a_k_counts(visit):
    tab, ks = visit(KMEANS, delay=0.4).press("Settings"), {2, 3, 5}
    for k in [4, 6, 7, 2] * 3:
        tab.page.locator(".menu").get_by_role("checkbox", name=str(k), exact=True).click()
        tab.page.wait_for_timeout(400)
        ks ^= {k}
    assert set(work_of(tab).settings.ks) == ks


class Player:
    """Does random things with no waits, and keeps its own account of what they should come to."""

    def __init__(self, tab, seed):
        self.tab, self.rng = tab, np.random.default_rng(seed)
        self.photos = {name: segcore.read_photo(data) for name, data in (FILE, OTHER)}
        self.digests = {name: segcore.file_digest(data) for name, data in (FILE, OTHER)}

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def sees(self, *parts):
        """A user acts on what is on the screen, so wait for that one control, and for nothing else."""
        self.tab.page.locator("".join(f"[data-act*='{part}']" for part in parts)).first.wait_for()

    def play(self, steps, server):
        for step in range(steps):
            if step == steps // 2:
                server.kill()
                server.start()
                self.tab.page.locator('[data-test-connection-state="CONNECTED"]').wait_for()
            elif step % 12 == 5:
                self.tab.page.reload()
            elif step % 12 == 9:
                self.tab.link.cut()
            self.pick(self.moves)(self)
            self.tab.page.wait_for_timeout(self.pick([0, 0, 60, 250]))


class Drawing(Player):
    def __init__(self, tab, seed):
        super().__init__(tab.upload(OTHER).upload(FILE).settle(), seed)
        self.shown = FILE[0]
        self.boxes = {name: [[]] for name in self.photos}  # each photo's history

    def ready(self):
        self.tab.page.locator(f'.drawing[data-photo="{self.digests[self.shown]}"]').wait_for()
        self.sees("undo", self.digests[self.shown])
        return self.boxes[self.shown]

    def draw(self):
        history, corner = self.ready(), self.rng.uniform(0.05, 0.75, 2)
        self.tab.drag(corner, corner + 0.15)
        history.append([*history[-1], corner + 0.075])

    def undo(self):
        history = self.ready()
        self.tab.press("Undo")
        del history[max(1, len(history) - 1) :]

    def clear(self):
        history = self.ready()
        self.tab.press("Clear")
        history += [[]] * bool(history[-1])

    def switch(self):
        self.ready()
        self.shown = self.pick(list(self.photos))
        self.tab.choose("Photo", self.shown)

    moves = (draw, draw, draw, undo, clear, switch)

    def check(self):
        self.draw()
        masks, photo, work = (
            [mask_of(self.tab, i) for i in (0, 1)],
            self.photos[self.shown],
            work_of(self.tab),
        )
        for name, history in self.boxes.items():
            patches = work.marks.get(self.digests[name], segcore.Marks()).patches
            centers = [np.divide(patch.matrix[4:], self.photos[name].shape[::-1]) for patch in patches]
            assert np.ravel(centers) == pytest.approx(np.ravel(history[-1]), abs=0.01)
        inside = segcore.rasterize(work.marks[self.digests[self.shown]].patches, photo.shape)
        assert (masks[0] == segcore.fit_gaussian(photo, inside).mask(photo)).all()
        assert (masks[1] == segcore.fit_histogram(photo, inside).mask(photo)).all()


class Clustering(Player):
    def __init__(self, tab, seed):
        super().__init__(tab.upload(FILE).press("Photo 2").upload(OTHER).settle(), seed)
        self.slots, self.slot, self.k, self.threshold, self.skin = [FILE[0], OTHER[0]], 1, 5, 0.5, {}

    def clusters(self):
        return segcore.repetitive_kmeans(self.photos[self.slots[self.slot]], self.k)

    def switch(self):
        self.slot = self.pick([0, 1])
        self.tab.press(f"Photo {self.slot + 1}")

    def choose_k(self):
        self.k = self.pick([2, 3, 5])
        self.tab.press(f"k = {self.k}")

    def slide(self):
        self.threshold = self.pick([0.2, 0.45, 0.7])
        self.tab.slide("Agreement needed", round(100 * self.threshold))

    def toggle(self):
        key, cluster = (self.slots[self.slot], self.k), self.pick(range(self.k))
        group = f"""[data-act*='{self.digests[key[0]]}'][data-act*='"k": {self.k}']"""
        self.tab.page.locator(f"{group} input[value='{cluster}']").click()
        self.skin[key] = self.skin.get(key, set(self.clusters().suggested_skin)) ^ {cluster}

    moves = (switch, choose_k, slide, toggle, toggle)

    def check(self):
        for slot, name in enumerate(self.slots):
            self.slot = slot
            for self.k in (2, 3, 5):
                mask = mask_of(self.tab.press(f"Photo {self.slot + 1}").press(f"k = {self.k}"))
                assert (
                    mask == self.clusters().skin_mask(self.skin.get((name, self.k)), self.threshold)
                ).all()


@pytest.mark.parametrize(("path", "player"), [(CHROMATICITY, Drawing), (KMEANS, Clustering)])
@pytest.mark.parametrize("seed", [1])
def test_random_actions_with_reloads_cuts_and_a_restart(visit, server, path, player, seed):
    user = player(visit(path, delay=0.2), seed)
    user.play(30, server)
    user.check()
