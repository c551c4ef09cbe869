"""Actions, the list of photos, and saving and opening."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as some
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import segcore
from segcore.files.documents import to_json
from seglab.state import actions, library, measure_actions, samples, saving, state
from tests.plain import encoded, scene
from tests.user import User, rectangle, sent

FIXTURES = Path(__file__).parents[1] / "fixtures"
PHOTOS = [encoded(scene(60, 80, seed)[0]) for seed in range(3)]
DIGESTS = [segcore.file_digest(data) for data in PHOTOS]
SMALL, OTHER = rectangle(25, 25, 30, 30), rectangle(2, 2, 9, 9)


def test_an_action_counts_once_however_often_it_is_sent():
    user = User().draw(SMALL).draw(OTHER)
    undo = {
        "do": "undo",
        "page": user.page,
        "photo": user.session.page.photo,
        "number": user.state.actions + 1,
    }
    assert len(actions.apply(actions.apply(user.state, [undo]), [undo]).marks(undo["photo"]).patches) == 2


@pytest.mark.parametrize(
    "action",
    [
        {"do": "set_setting", "name": "bins", "value": 999},
        {"do": "set_setting", "name": "__class__", "value": 1},
        {"do": "set_mark", "name": "patches", "value": []},
        {"do": "draw", "window": {}, "removed": [], "added": [{}]},
        {"do": "upload", "purpose": "photo", "value": [{"id": "a", "name": "a", "size": 2**30}]},
        {"do": "nothing"},
    ],
)
def test_a_bad_action_changes_nothing_and_says_so(action):
    user = User().do(**action)
    assert len(user.errors) == 1 and replace(user.state, actions=0, notices=()) == state.first_state()


def test_thresholds_go_with_their_patches_and_their_photo():
    def thresholds():
        return user.session.marks.log10_threshold, user.session.marks.count_threshold

    user = User().upload("a.png", PHOTOS[0]).draw(SMALL).mark(log10_threshold=3.5, count_threshold=9)
    assert user.draw(OTHER) and thresholds() == (3.5, 9)
    assert user.upload("b.png", PHOTOS[1]) and thresholds() == (None, 0)
    assert user.do("choose_photo", value=DIGESTS[0]) and thresholds() == (3.5, 9)
    assert user.do("clear").draw(SMALL) and thresholds() == (None, 0)
    assert user.do("undo").do("undo") and thresholds() == (3.5, 9)
    assert user.draw(rectangle(1, 1, 5, 5), removed=[SMALL]) and thresholds() == (None, 0)


def test_undo_and_redo_retrace_every_kind_of_edit():
    user, seen = User().upload("a.png", PHOTOS[0]), [()]
    moved = rectangle(1, 1, 5, 5)
    for added, removed in (([SMALL], []), ([OTHER], []), ([moved], [SMALL]), ([], [OTHER])):
        seen.append(user.draw(*added, removed=removed).session.marks.patches)
    assert [len(patches) for patches in seen] == [0, 1, 2, 2, 1] and seen[3][1] == seen[2][1]
    assert [user.do("undo").session.marks.patches for _ in range(5)] == [*seen[3::-1], ()]
    assert [user.do("redo").session.marks.patches for _ in range(4)] == seen[1:]


def test_corrections_are_undone_and_redone_and_a_double_click_is_one():
    def rows(*steps):
        for step in steps:
            user.do("correct", value=[1, step], selected=True) if step in range(9) else user.do(
                f"{step}_correction"
            )
        return [row for row, *_ in user.session.marks.corrections]

    user = User("kmeans")
    assert rows(1, 2, 2, "undo") == [1] and rows("undo", "undo", "redo", "redo", "redo") == [1, 2]
    assert rows("undo", 3, "redo") == [1, 3]


def test_an_upload_goes_where_it_was_meant_to_unless_a_later_choice_wins():
    user = User("kmeans").do("upload", purpose="photo", value=[sent("a.png", PHOTOS[0])])
    user.do("switch_slot", value=1).do("upload", purpose="photo", value=[sent("b.png", PHOTOS[1])])
    user.do("choose_photo", value=(parrot := samples.sample("parrot").digest)).arrive()
    assert user.session.page.photos == (DIGESTS[0], parrot) and list(user.state.files) == DIGESTS[:2]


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
    assert DIGESTS[0] not in state.to_text(user.state)


def test_removing_a_photo_leaves_no_trace_and_a_late_action_on_it_does_nothing():
    user = User().upload("a.png", PHOTOS[0]).draw(SMALL).do("lay_line", value=[[0, 0], [5, 5]])
    user.do("remove_photo").do("set_mark", photo=DIGESTS[0], name="count_threshold", value=3)
    assert DIGESTS[0] not in state.to_text(user.state) and user.state.file_ids() == set()


def test_a_download_is_of_the_state_at_its_click():
    user = User("kmeans").set(k=3).do("download", what="mask", options={}, id="a")
    user.do("download", what="mask", options={}, id="again").set(k=2)
    assert [each.state.work.pages["kmeans"].settings.k for each in user.state.downloads] == [3]


def test_a_digest_alone_does_not_open_another_visitors_photo():
    owner = User().upload("a.png", PHOTOS[0]).draw(SMALL)
    assert owner.session.result().small.share > 0
    stranger = User().open(owner.download("work"))
    with pytest.raises(segcore.InputError, match="missing"):
        _ = stranger.session.source.preview
    stranger.state = replace(stranger.state, files={DIGESTS[0]: sent("b.png", PHOTOS[1])["id"]})
    with pytest.raises(segcore.InputError, match="has changed"):
        _ = stranger.session.source.preview


def test_two_photo_work_with_one_photo_at_hand_keeps_the_other():
    user = User("kmeans").upload("a.png", PHOTOS[0]).do("switch_slot", value=1).upload("b.png", PHOTOS[1])
    user.do("choose_skin", space="rgb", k=5, value=[1]).do("switch_slot", value=0)
    later = User("kmeans").upload("a.png", PHOTOS[0]).open(saved := user.download("work"))
    assert [photo.label for photo in later.state.own_photos() if photo.file is None] == ["b.png"]
    assert later.download("work") == saved
    assert later.upload("renamed.png", PHOTOS[1]).session.page.photos == tuple(DIGESTS[:2])


def test_opening_says_what_it_replaced_and_can_be_taken_back():
    saved = User().draw(SMALL).set(bins=8).do("set_notes", value="theirs").download("work")
    user = User().draw(OTHER).set(bins=64).do("set_notes", value="mine")
    mine = user.session.marks
    assert user.open(saved).session.page.notes == "theirs\n\nmine" and user.session.settings.bins == 8
    assert user.do("switch_back", keep=False).session.marks == mine and user.session.settings.bins == 64
    assert user.do("switch_back", keep=False).session.settings.bins == 8


def test_switching_back_goes_through_all_that_files_replaced():
    user = User().set(bins=50)
    for bins in (10, 20):
        user.open(User().set(bins=bins).download("work"))
    assert [user.do("switch_back", keep=False).session.settings.bins for _ in range(4)] == [10, 50, 20, 10]
    assert user.do("switch_back", keep=True).state.replaced == ()


def test_switching_back_leaves_later_writing_and_other_pages_alone():
    user = User().set(bins=50).do("set_notes", value="red").do("pin", kind="methods", table=[], id="a")
    user.open(User().set(bins=10).download("work")).do("set_notes", value="orange").do("unpin", id="a")
    user.do("set_setting", page="kmeans", name="seed", value=7).do("correct", value=[3, 3], selected=False)
    page = user.do("switch_back", keep=False).session.page
    assert (page.settings.bins, page.notes, page.pins) == (50, "orange", ())
    assert user.state.work.pages["kmeans"].settings.seed == 7 and user.session.marks.clicks == [(3, 3, True)]


def test_two_titles_stay_on_one_line():
    saved = User().do("write", name="title", value="One").download("work")
    assert User().do("write", name="title", value="Two").open(saved).session.page.texts == {
        "title": "One / Two"
    }


def test_opened_colors_are_not_saved_as_another_photos():
    user = User().open(User().download("work")).upload("a.png", PHOTOS[0])
    assert segcore.open_work(user.download("work")).pages["chromaticity"].models == {}


def test_what_version_2_had_replaced_can_still_be_switched_back():
    old = json.loads(state.to_text(User().do("download", what="work", options={}, id="a").state))
    old["downloads"][0]["state"]["replaced"] = None
    old |= {"version": 2, "replaced": json.loads(to_json(User().set(bins=50).state.work))}
    restored = saving.switch_back(state.from_text(json.dumps(old)))
    assert restored.work.pages["chromaticity"].settings.bins == 50


def test_one_pages_file_leaves_the_other_page_alone():
    user = User("kmeans").set(seed=5).upload("scene.png", (FIXTURES / "scene.png").read_bytes())
    user.do("choose_skin", space="rgb", k=5, value=[1])
    user.open(User().draw(SMALL).download("work")).open((FIXTURES / "work_v1_chromaticity.json").read_bytes())
    assert (user.session.settings.seed, user.session.marks.skin) == (5, {"rgb": {5: (1,)}})
    assert len(user.session.marks.patches) == 5


@pytest.mark.parametrize("page", ["chromaticity", "kmeans"])
def test_version_1_gives_its_mask_in_the_app(page):
    data, photo = (FIXTURES / f"work_v1_{page}.json").read_bytes(), FIXTURES / "scene.png"
    user = User(page).open(data).upload("scene.png", photo.read_bytes())
    assert (user.session.result().small.mask == segcore.open_work(data).mask(segcore.read_photo(photo))).all()


@pytest.mark.parametrize("version", [1, 2, 3])
def test_what_a_released_version_stored_in_the_browser_still_opens(version):
    stored = json.loads((FIXTURES / f"browser_v{version}.json").read_text())
    restored = actions.apply(state.from_text(stored["state"]), stored["pending"])
    assert [notice.text for notice in restored.notices] == [] and restored.actions == stored["count"]
    (digest,) = restored.files  # not of a file made now, since Pillow's releases compress differently
    assert restored.work.pages["kmeans"].notes == "pending" and len(restored.marks(digest).patches) == 2


def with_line(user, x, length):
    user.state = measure_actions.lay_line(user.state, user.session.page.photo, ((0, 0), (x, 4)))
    return user.do("set_length", shape=[9, 9], value=length)


def test_lengths_as_people_type_them():
    texts = ("2,5", " 2.5 ", "0,125", "1000")
    assert [measure_actions.parse_number(text) for text in texts] == [2.5, 2.5, 0.125, 1000]
    for text in ("1,000", "2 cm", "1,000.5"):
        user = with_line(User(), 3, "7").do("set_length", shape=[9, 9], value=text)
        assert text in user.errors[0] and user.session.marks.ruler is None


def essence(user):
    """All that the user has done, whether or not a default was ever written down."""
    work = user.state.work
    marks = {digest: user.state.marks(digest) for digest in (*DIGESTS, *samples.by_digest())}
    return {name: replace(page, models={}) for name, page in work.pages.items()}, work.names, marks


class SavingAndOpening(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.user = User("kmeans").set(runs=3)

    @rule(page=some.sampled_from(["chromaticity", "kmeans"]), slot=some.integers(0, 1))
    def go_to(self, page, slot):
        self.user.page = page
        self.user.do("switch_slot", value=slot * (page == "kmeans"))

    @rule(data=some.sampled_from(PHOTOS), name=some.sampled_from(["a.png", "手.png"]))
    def upload(self, data, name):
        self.user.upload(name, data)

    @rule(top=some.floats(0, 50), left=some.floats(0, 70), background=some.booleans())
    def draw(self, top, left, background):
        self.user.draw(rectangle(top, left, top + 6, left + 7, background))

    @rule(
        action=some.sampled_from(
            ["undo", "redo", "clear", "undo_correction", "redo_correction", "remove_photo"]
        )
    )
    def press(self, action):
        self.user.do(action)

    @rule(level=some.floats(-40, 6), count=some.integers(0, 9))
    def set_thresholds(self, level, count):
        self.user.mark(log10_threshold=level, count_threshold=count)

    @rule(number=some.integers(2, 5), other=some.booleans())
    def change_settings(self, number, other):
        if self.user.page == "kmeans":
            self.user.set(k=number, ks=[2, number], space="lab" if other else "rgb", threshold=number / 7)
        else:
            self.user.set(bins=number, method="histogram" if other else "best")

    @rule(
        clusters=some.none() | some.lists(some.integers(0, 1), unique=True),
        space=some.sampled_from(["rgb", "lab"]),
    )
    def choose_skin(self, clusters, space):
        self.user.do("choose_skin", space=space, k=2, value=clusters)

    @rule(x=some.integers(1, 50), selected=some.booleans())
    def click(self, x, selected):
        self.user.do("correct", value=[x, 9], selected=selected).do("pick_pixel", value=[x, 3])
        with_line(self.user, x, f"{x},5").do("set_unit", value="cm")

    @rule(text=some.text(max_size=9))
    def write(self, text):
        self.user.do("set_notes", value=text)

    @rule(kind=some.sampled_from(["what if", "best"]), text=some.text(max_size=5))
    def pin(self, kind, text):
        self.user.do("pin", kind=kind, table=[], id=(name := str(self.user.state.actions)))
        self.user.do("edit_pin", id=name, name="caption", value=text).do("write", name="title", value=text)

    @rule()
    def save_and_open(self):
        saved, before = self.user.download("work"), essence(self.user)
        elsewhere = User(self.user.page).open(saved)
        assert essence(elsewhere) == before and json.loads(elsewhere.download("work")) == json.loads(saved)
        assert essence(self.user.open(saved)) == before and self.user.state.replaced == ()

    @invariant()
    def the_browser_can_store_it(self):
        assert self.user.errors == []
        assert to_json(state.from_text(state.to_text(self.user.state))) == to_json(self.user.state)


TestSavingAndOpening = SavingAndOpening.TestCase
TestSavingAndOpening.settings = settings(max_examples=40, stateful_step_count=25)
