"""Actions, the one history, and the list of photos."""

import json
from dataclasses import replace

import numpy as np
import pytest

import segcore
from seglab.state import dispatch, library, record, samples, scale_actions, state
from tests.plain import encoded, scene
from tests.user import User, rectangle, sent

PHOTOS = [encoded(scene(60, 80, seed)[0]) for seed in range(3)]
DIGESTS = [segcore.file_digest(data) for data in PHOTOS]
SMALL, OTHER = rectangle(25, 25, 30, 30), rectangle(2, 2, 9, 9)


def text_of(user):
    return json.dumps(record.to_record(user.state))


def test_an_action_counts_once_however_often_and_by_whichever_tab_it_is_sent():
    user = User().draw(SMALL).draw(OTHER)
    undo = {"do": "undo", "page": user.page, "tab": user.tab, "number": 3}
    user.state = dispatch.apply(dispatch.apply(user.state, [undo]), [undo, undo])
    assert len(user.session.marks.patches) == 2


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({"do": "set_setting", "name": "bins", "value": 999}, "bins must be"),
        ({"do": "set_setting", "name": "method", "value": "find_skin"}, "method must be"),
        ({"do": "set_setting", "name": "__class__", "value": 1}, "name must be"),
        ({"do": "set_mark", "name": "patches", "value": []}, "name must be"),
        ({"do": "clear", "roles": 3}, "roles must be"),
        ({"do": "draw", "window": {}, "removed": [], "added": [{}]}, "'left' is missing"),
        ({"do": "upload", "purpose": "photo", "value": [{"id": "", "name": "a", "size": 9}]}, "32 hex"),
        ({"do": "choose_job", "value": "none"}, "KeyError: 'none'"),
        ({"do": "pick_pixel"}, "lacks its value"),
        ({"do": "nothing"}, "'nothing'"),
    ],
)
def test_a_bad_action_changes_nothing_is_logged_and_names_its_cause(action, cause, caplog):
    user = User().try_to(**action)
    assert cause in user.errors[0] and len(caplog.records) == 1
    assert replace(user.state, tabs={}, tab="", notices=()) == state.first_state()


def test_a_tolerance_stays_in_sigmas_whatever_happens_to_the_patches():
    def sigmas():
        model = user.session.chosen().model
        return round(model.fitted.sigmas_at(model.threshold), 9), user.session.marks.count_threshold

    user = User().upload("a.png", PHOTOS[0]).draw(SMALL).mark(tolerance=2, count_threshold=9)
    assert sigmas() == (2, 9)
    assert user.draw(OTHER) and sigmas() == (2, 9)
    assert user.draw(rectangle(1, 1, 5, 5), removed=[SMALL]) and sigmas() == (2, 9)
    assert user.upload("b.png", PHOTOS[1]).draw(SMALL) and sigmas() == (pytest.approx(3.4393, abs=1e-4), 0)


def test_one_history_holds_every_kind_of_change_and_tells_what_it_took_back():
    user = User().upload("a.png", PHOTOS[0])
    edits = {
        "chromaticity": [
            lambda: user.draw(SMALL),
            lambda: user.draw(rectangle(1, 1, 5, 5), removed=[SMALL]),
            lambda: user.mark(tolerance=1.5).do("set_view", name="tab chromaticity", value="Experiments"),
            lambda: user.set(bins=7),
            lambda: user.do("set_reference", value=[sent("mask.png", PHOTOS[1])]),
            lambda: user.crop(0, 0, 30, 30).arrive(),
            lambda: user.do("clear"),
        ],
        "kmeans": [
            lambda: user.tick([1]).do("switch_slot", value=1).set(k=2),
            lambda: user.do("correct", value=[3, 3], selected=True),
            lambda: user.set(seed=4),
        ],
        "measure": [
            lambda: user.lay_ruler((0, 0), (30, 40)),
            lambda: user.do("set_amount", value="5"),
            lambda: user.do("remove_class", index=1, name="Leaf"),
            lambda: user.do("choose_job", value="Object count"),
        ],
    }

    def results():
        pages = {name: replace(page, shown=0) for name, page in user.state.work.pages.items()}
        pages["kmeans"] = replace(pages["kmeans"], settings=replace(pages["kmeans"].settings, k=5))
        return pages, user.state.work.marks, user.state.work.names, user.state.files, user.state.references

    seen = [results()]
    for user.page, steps in edits.items():
        seen += [edit() and results() for edit in steps]
    user.do("set_notes", page="kmeans", value="").reload()
    assert len({repr(each) for each in seen}) == len(seen) == 15
    told = []
    for expected in seen[-2::-1]:
        assert user.do("undo").reload() and results() == expected
        told.append((user.state.own_tab.told, user.state.own_tab.go_to))
    assert told[3:5] == [("Undid the ruler.", "measure"), ("Undid the change of seed.", "kmeans")]
    assert user.session.state.viewing("tab chromaticity", "?") == ""
    assert (user.state.work.pages["kmeans"].shown, user.state.work.pages["kmeans"].settings.k) == (0, 5)
    assert [user.do("redo") and results() for _ in seen[1:]] == seen[1:]


def test_undo_leaves_later_writing_and_pins_alone():
    user = User().set(bins=50).do("set_notes", value="red").do("pin", kind="methods", table=[], id="a")
    page = user.do("undo").session.page
    assert (page.settings.bins, page.notes, page.pins[0].settings.bins) == (32, "red", 50)


def test_a_patch_that_is_dragged_as_its_move_is_undone_stays_one_patch():
    moved, again = rectangle(40, 40, 47, 47), rectangle(50, 50, 57, 57)
    user = User().upload("a.png", PHOTOS[0]).draw(SMALL).draw(OTHER).draw(moved, removed=[OTHER])
    user.do("undo").draw(again, removed=[moved | {"place": 1}])
    assert [patch.matrix[4] for patch in user.session.marks.patches] == [27.5, 53.5]


def test_a_crop_keeps_the_marks_that_lie_in_it():
    user = User().upload("a.png", PHOTOS[0]).draw(SMALL, OTHER).mark(tolerance=2)
    before = user.session.chosen().small.mask
    user.crop(20, 10, 50, 70).arrive()
    assert user.session.marks.patches == (segcore.Patch.box(5, 15, 10, 20),)
    assert user.session.original.name == "a_crop.png" and user.session.marks.tolerance == 2
    user.do("undo").draw(removed=[OTHER])
    assert list(user.state.files) == DIGESTS[:1] and len(user.state.file_ids()) == 1
    whole = user.session.chosen().small.mask
    assert (user.crop(20, 10, 50, 70).arrive().session.chosen().small.mask == whole[20:50, 10:70]).all()
    assert before.sum() > whole.sum()


def test_undo_stops_a_crop_or_an_upload_on_its_way_and_spares_a_pinned_crop():
    user = User().upload("a.png", PHOTOS[0]).draw(SMALL).crop(20, 10, 50, 70).do("undo").arrive()
    user.do("upload", purpose="photo", value=[sent("b.png", PHOTOS[1])]).do("undo").arrive()
    assert user.session.page.photo == DIGESTS[0] and len(user.session.marks.patches) == 1
    assert list(user.state.files) == DIGESTS[:2]
    user.crop(20, 10, 50, 70).arrive().do("pin", kind="methods", table=[], id="a").do("undo").draw(OTHER)
    assert user.session.at(user.session.page.pins[0]).chosen().small.share > 0


def test_the_history_is_bounded_in_steps_and_in_size():
    user = User()
    for number in range(130):
        user.set(bins=2 + number)
    assert len(user.state.undo) == 100
    stroke = [[x + 0.25, x % 7] for x in range(9000)]
    for _ in range(6):
        user.do("retouch", value=stroke, width=3, is_skin=True).do("clear_corrections")
    assert len(text_of(user)) < 450_000 and len(user.do("undo").session.marks.corrections) == 1


def test_a_double_click_is_one_correction():
    user = User("kmeans")
    for row in (1, 2, 2):
        user.do("correct", value=[1, row], selected=True)
    assert [row for row, *_ in user.do("undo").session.marks.corrections] == [1]


def test_an_upload_goes_where_it_was_meant_to_unless_a_later_choice_wins():
    user = User("kmeans").do("upload", purpose="photo", value=[sent("a.png", PHOTOS[0])])
    user.do("switch_slot", value=1).do("upload", purpose="photo", value=[sent("b.png", PHOTOS[1])])
    user.do("choose_photo", value=(parrot := samples.sample("parrot").digest)).arrive()
    assert user.session.page.photos == (DIGESTS[0], parrot) and list(user.state.files) == DIGESTS[:2]


@pytest.mark.parametrize("shown", [0, 1])
def test_several_files_fill_both_slots(shown):
    files = [sent(f"{number}.png", data) for number, data in enumerate(PHOTOS)]
    user = User("kmeans").do("switch_slot", value=shown).do("upload", purpose="photo", value=files).arrive()
    assert user.session.page.photos == tuple(DIGESTS[:2]) and list(user.state.files) == DIGESTS


def test_namesakes_differ_even_in_the_names_of_their_downloads():
    long = "x" * 60
    names = []
    for name in ("a.jpg", "a.jpg", "A.png", "a (2).jpg", f"{long}1.jpg", f"{long}2.jpg", "parrot.jpg"):
        names.append(library.distinct_name(name, names))
    assert names[:3] == ["a.jpg", "a (2).jpg", "A (3).png"] and names[-1] == "parrot (2).jpg"
    assert len({segcore.safe_stem(name).lower() for name in names}) == len(names)


@pytest.mark.parametrize("name", ["coffee.", "a.b.", "x.a\\coffee", "\u0958" * 44 + ".jpg"])
def test_an_odd_name_gets_a_number_too(name):
    assert " (2)" in library.distinct_name(name, [name])


def test_removing_a_photo_takes_only_the_pins_that_show_it():
    user = User("kmeans").do("switch_slot", value=1).upload("a.png", PHOTOS[0]).do("switch_slot", value=0)
    user.do("pin", kind="kmeans", table=[], id="one").do("pin", kind="compare", table=[], id="both")
    assert [pin.id for pin in user.do("remove_photo", photo=DIGESTS[0]).session.page.pins] == ["one"]
    assert DIGESTS[0] not in text_of(user)


def test_removing_a_photo_leaves_no_trace_and_a_late_action_on_it_does_nothing():
    user = User("measure").upload("a.png", PHOTOS[0]).lay_ruler((0, 0), (5, 5))
    user.do("set_reference", value=[sent("m.png", PHOTOS[1])])
    user.do("remove_photo").do("set_mark", photo=DIGESTS[0], name="count_threshold", value=3)
    assert DIGESTS[0] not in text_of(user) and user.state.file_ids() == set()


def test_a_download_is_of_the_state_at_its_click():
    user = User("kmeans").set(k=3).do("download", what="mask", options={}, id="a")
    user.do("download", what="mask", options={}, id="again").set(k=2).reload()
    assert [each.state.work.pages["kmeans"].settings.k for each in user.state.downloads] == [3]


def test_tabs_share_the_work_and_keep_their_own_views():
    user = User().do("set_view", name="tab chromaticity", value="Hand in").draw(SMALL)
    first, user.tab = user.tab, "b" * 32
    user.state = dispatch.joined(user.state, user.tab, "0" * 32, 0, {})
    user.do("set_view", name="tab chromaticity", value="Result").draw(OTHER).draw(rectangle(9, 9, 20, 20))
    assert len(user.session.marks.patches) == 4
    assert [(tab.view["tab chromaticity"], tab.redraws) for tab in user.state.tabs.values()] == [
        ("Hand in", 2),
        ("Result", 0),
    ]
    assert list(user.state.tabs) == [first, user.tab]


def test_lengths_as_people_type_them():
    texts = ("2,5", " 2.5 ", "0,125", "1000")
    assert [scale_actions.parse_number(text) for text in texts] == [2.5, 2.5, 0.125, 1000]
    for text in ("1,000", "2 cm", "1,000.5"):
        user = User("measure").lay_ruler((0, 0), (3, 4)).do("set_amount", value="7")
        assert np.isclose(user.session.settings.scale.ruler().per_pixel, 1.4)
        assert text in user.try_to("set_amount", value=text).errors[0]
        assert user.session.settings.scale.ruler() is None
