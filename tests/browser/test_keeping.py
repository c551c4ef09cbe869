"""Work comes back by itself, and only to the one who did it."""

import json
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import segcore
from benchmarks.driver import CHROMATICITY, KMEANS
from tests.browser.steps import DISK, FILE, OTHER, mask_of, saved_file, toggle, work_of
from tests.plain import decoded

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = """async () => {
    const database = await new Promise((done) =>
        (indexedDB.open("seglab").onsuccess = (event) => done(event.target.result)));
    const count = database.transaction("files").objectStore("files").count();
    const files = await new Promise((done) => (count.onsuccess = () => done(count.result)));
    return [Object.keys(localStorage).filter((key) => key.startsWith("seglab.work")).length, files];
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
    assert tab.settle().download("Second photo") == OTHER


def works(tab):
    listed = tab.press("Works").page.locator(".work b").all_inner_texts()
    tab.page.keyboard.press("Escape")
    return listed


def is_on_server(server, record):
    """By the route that gives a file back to its owner."""
    visit = f"{server.url}/api/works/{record['id']}/{'0' * 32}"
    try:
        return urlopen(f"{visit}/files/{record['files'][0]}").read() == FILE[1]
    except HTTPError:
        return False


def record_of(tab):
    return tab.page.evaluate(
        """() => {
            const id = sessionStorage["seglab.tab"];
            return { id, ...JSON.parse(localStorage[`seglab.work.${id}`]) };
        }"""
    )


def test_two_tabs_work_on_one_work_each_in_its_own_view(visit, server):
    first = visit(KMEANS).upload(FILE).press("k = 2")
    second = visit(KMEANS, beside=first)
    assert "This browser has work from" in second.text and "disk.png" not in second.page.content()
    assert (mask_of(second.press("Continue it")) == DISK).all()
    second.press("Hand in").fill("Your notes", "from the second")
    toggle(first, 1)
    server.kill()
    second.hurried = True
    second.fill("Name", "Ann").page.close()
    server.start()
    work = work_of(first.settle())
    assert (work.notes, work.pages["kmeans"].texts) == ("from the second", {"name": "Ann"})
    assert work.mask(segcore.read_photo(FILE[1])).all() and "chosen skin" in first.text
    assert works(first) == ["k-means: disk.png"] and first.page.evaluate(STORED) == [1, 1]


def test_start_over_in_a_fresh_tab_erases_every_tabs_work_here_and_on_the_server(visit, server):
    first = visit(KMEANS).upload(FILE)
    record, second = record_of(first), visit(KMEANS, beside=first)
    assert is_on_server(server, record)
    with second.page.expect_navigation():
        second.control("Start over").click()
    for tab in (first, second):
        assert "disk.png" not in tab.settle().page.content() and "has work from" not in tab.text
    assert first.page.evaluate(STORED) == [0, 0]
    # With the work known to the server again, its file is not there.
    put = f"localStorage['seglab.work.{record['id']}'] = {json.dumps(json.dumps(record))};"
    again = visit(KMEANS, before=f"{put} sessionStorage['seglab.tab'] = '{record['id']}'")
    assert "no longer has this file" in again.text and not is_on_server(server, record)


def test_a_file_opens_as_another_work_with_its_photos_and_works_are_deleted_one_by_one(visit, server):
    here = visit(KMEANS).upload(FILE, OTHER).press("k = 2").press("Pin")
    there = visit(CHROMATICITY).upload(saved_file(here), to="Open work")
    assert there.page.url.endswith(KMEANS) and (mask_of(there) == DISK).all()
    there.press("Works").fill("Call this work", "<b>Bo's").press("Hand in (1)").press("Remove pin")
    here.upload(saved := saved_file(there), to="Open work")
    assert saved[0] == "b_Bo_s.seglab" and works(here) == ["<b>Bo's", "k-means: disk.png"]
    assert "Hand in" in here.tabs and here.press("Works").page.locator(".work img").count() == 2
    here.page.locator(".work", has_text="disk.png").click()
    assert "Hand in (1)" in here.settle().tabs and here.page.evaluate(STORED) == [2, 4]
    here.press("Works").press("Delete k-means: disk.png")
    assert here.chosen("Photo") == "Hand on teal" and here.page.evaluate(STORED) == [1, 2]
    server.kill()
    server.start()
    here.reload().press("Works").page.locator(".work").click()
    assert (mask_of(here.settle()) == DISK).all()


def test_every_key_of_an_answer_is_kept_through_an_outage(visit):
    tab, answer = visit(KMEANS, delay=0.05).press("Hand in").settle(), "Typed through it all. " * 3
    tab.page.get_by_role("textbox", name="Your notes").click()
    tab.link.cut(stay_down=True)
    tab.page.keyboard.type(answer, delay=10_000 / len(answer))
    assert tab.page.get_by_role("dialog").count() == 0
    tab.link.is_up = True
    assert work_of(tab.settle()).notes == answer


def test_a_browser_that_refuses_storage_still_works_and_says_so(visit):
    refuse = """for (const name of ["indexedDB", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("denied", "SecurityError"); } });
        Storage.prototype.setItem = () => { throw new DOMException("full", "QuotaExceededError"); };"""
    tab = visit(KMEANS, before=refuse).upload(FILE).press("k = 2")
    assert "will not keep your work" in tab.text and (mask_of(tab) == DISK).all()
    assert (mask_of(tab.upload(saved_file(tab), to="Open work")) == DISK).all() and len(works(tab)) == 2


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
            const key = Object.keys(localStorage).find((key) => key.startsWith("seglab.work"));
            const record = localStorage[key];
            localStorage[key] = record.replaceAll(JSON.parse(record).files[0], "0".repeat(32));
        }"""
    )
    assert "disk.png: This browser no longer has this file" in tab.reload().text
    assert "chosen skin clusters" in tab.upload(FILE).text and "% selected" in tab.text


def test_work_stored_by_a_newer_release_is_set_aside_unharmed(visit):
    tab = visit(KMEANS).press("k = 2")
    key = tab.page.evaluate("Object.keys(localStorage).find((key) => key.startsWith('seglab.work'))")
    record = json.loads(tab.page.evaluate("key => localStorage[key]", key))
    record["revision"] += 9
    record["state"] = json.dumps(json.loads(record["state"]) | {"version": 99})
    tab.page.evaluate("([key, text]) => (localStorage[key] = text)", [key, json.dumps(record)])
    assert "newer release" in tab.reload().text and "% selected" in tab.text
    assert json.loads(tab.page.evaluate("key => localStorage[key]", key))["state"] == record["state"]


def test_an_earlier_releases_file_names_its_missing_photo_and_takes_it_in(visit):
    tab = visit(KMEANS).upload(FIXTURES / "work_v3.json", to="Open work")
    assert "scene.png is missing" in tab.text
    assert "lacks scene.png" in (saved_file(tab) and tab.settle().text)
    expected = segcore.open_work(FIXTURES / "work_v3.json").mask(segcore.read_photo(FIXTURES / "scene.png"))
    assert (mask_of(tab.upload(FIXTURES / "scene.png")) == expected).all()


def test_an_earlier_releases_record_opens_with_what_switch_back_held(visit):
    record = json.dumps(json.dumps(json.loads((FIXTURES / "browser_v3.json").read_text()) | {"time": 1}))
    tab = visit(KMEANS, before=f"localStorage['seglab.work.{'c' * 32}'] ??= {record}").press("Continue it")
    assert len(works(tab)) == 3
    assert tab.press("Hand in").page.get_by_role("textbox", name="Your notes").input_value() == "pending"
