"""Work comes back by itself, and only to the one who did it."""

import json

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS
from tests.browser.steps import DISK, FILE, OTHER, mask_of, saved_file, toggle, work_of
from tests.plain import decoded

STORED = """async () => {
    const database = await new Promise((done) =>
        (indexedDB.open("seglab").onsuccess = (event) => done(event.target.result)));
    const count = database.transaction("files").objectStore("files").count();
    const files = await new Promise((done) => (count.onsuccess = () => done(count.result)));
    return [Object.keys(localStorage).filter((key) => key.startsWith("seglab")).length, files];
}"""


def test_a_reload_back_and_forward_and_a_restart_lose_nothing(visit, server):
    tab = visit(CHROMATICITY).upload(FILE).drag((0.3, 0.4), (0.5, 0.6)).slide("Patch pixels in a bin", 3)
    tab.press("Repetitive k-means").press("Photo 2").upload(OTHER).press("k = 3")
    before = saved_file(tab.press("Hand in"))[1]
    tab.page.get_by_role("textbox", name="Your notes").press_sequentially("k = 3")
    assert work_of(tab.reload()).notes == "k = 3"
    tab.page.go_back()
    assert (
        tab.settle().chosen("Photo") == "disk.png"
        and tab.slider("Patch pixels in a bin").input_value() == "3"
    )
    tab.page.goto("about:blank")
    tab.page.go_back()
    tab.settle().page.go_back()
    server.kill()
    server.start()
    tab.open(KMEANS).fill("Your notes", "")
    assert saved_file(tab)[1] == before
    server.kill()
    tab.hurried = True
    tab.page.locator(".status", has_text="No connection").wait_for()
    server.start()
    assert tab.settle().download("Photo") == OTHER


def test_a_new_tab_offers_earlier_work_and_start_over_erases_it(visit):
    first = visit(KMEANS).upload(FILE).press("k = 2")
    second = visit(KMEANS, beside=first)
    assert "This browser has work from" in second.text and "disk.png" not in second.page.content()
    with second.page.expect_navigation():
        second.control("Continue it").click()
    assert (mask_of(second.settle()) == DISK).all()
    second.press("k = 3")
    assert (work_of(first.reload()).settings.k, work_of(second.reload()).settings.k) == (2, 3)
    assert first.page.evaluate(STORED) == [2, 1]
    with first.page.expect_navigation(), second.page.expect_navigation():
        second.control("Start over").click()
    for tab in (first, second):
        assert "disk.png" not in tab.settle().page.content() and "has work from" not in tab.text
    assert first.page.evaluate(STORED) == [0, 0]


def test_a_browser_that_refuses_storage_still_works_and_says_so(visit):
    refuse = """for (const name of ["indexedDB", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("denied", "SecurityError"); } });
        Storage.prototype.setItem = () => { throw new DOMException("full", "QuotaExceededError"); };"""
    tab = visit(KMEANS, before=refuse).upload(FILE).press("k = 2")
    assert "will not keep your work" in tab.text and (mask_of(tab) == DISK).all()


def test_photos_stay_in_one_list_until_removed_and_namesakes_stay_apart(visit):
    tab, stranger = visit(KMEANS).press("k = 2"), visit(KMEANS)
    tab.upload(FILE).upload((FILE[0], OTHER[1]))
    name, data = tab.download("Mask")
    assert name.startswith("disk_2_") and decoded(data).shape == DISK.T.shape
    assert (mask_of(tab.choose("Photo", "disk.png")) == DISK).all()
    tab.press("Chromaticity").choose("Photo", "disk (2).png").press("Remove photo")
    assert tab.page.locator('optgroup[label="Your photos"] option').all_text_contents() == ["disk.png"]
    assert tab.page.evaluate(STORED) == [1, 1] and "disk" not in stranger.press("k = 3").page.content()


def test_each_visitor_gets_their_own_current_report(visit):
    tabs = [visit(CHROMATICITY).press("Hand in") for _ in range(2)]
    for tab, notes in zip((*tabs, tabs[0]), ("Anna: k = 3", "Boaz: k = 3", "Anna: k = 5"), strict=True):
        tab.page.get_by_role("textbox", name="Your notes").fill(notes)
        assert notes.encode() in tab.download("Report")[1]


def test_a_file_that_the_browser_has_lost_is_named(visit):
    tab = toggle(visit(KMEANS).upload(FILE), 1)
    tab.page.evaluate(
        """() => {
            const key = Object.keys(localStorage).find((key) => key.startsWith("seglab"));
            const record = localStorage[key];
            localStorage[key] = record.replaceAll(JSON.parse(record).files[0], "0".repeat(32));
        }"""
    )
    assert "disk.png: This browser no longer has this file" in tab.reload().text
    assert "chosen skin clusters" in tab.upload(FILE).text and "% selected" in tab.text


def test_work_stored_by_a_newer_release_is_set_aside_unharmed(visit):
    tab = visit(KMEANS).press("k = 2")
    key = tab.page.evaluate("Object.keys(localStorage).find((key) => key.startsWith('seglab'))")
    record = json.loads(tab.page.evaluate("key => localStorage[key]", key))
    record["state"] = json.dumps(json.loads(record["state"]) | {"version": 99})
    tab.page.evaluate("([key, text]) => (localStorage[key] = text)", [key, json.dumps(record)])
    assert "newer release" in tab.reload().text and "% selected" in tab.text
    assert json.loads(tab.page.evaluate("key => localStorage[key]", key))["state"] == record["state"]


def test_opened_work_names_its_missing_photo_and_takes_it_in(visit):
    tab = toggle(visit(KMEANS).upload(FILE).press("Photo 2").upload(OTHER), 1).press("Photo 1")
    saved = saved_file(tab)
    later = visit(KMEANS).upload(FILE).upload(saved, to="Open work")
    assert "Missing from the opened work: other.png" in later.text and saved_file(later) == saved
    assert (
        work_of(later.upload(OTHER)).marks == segcore.open_work(saved[1]).marks
        and "Missing" not in later.text
    )
