"""A work as a file, and as the browser's record. Fixtures are as released versions wrote them."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as some
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import segcore
from seglab.runtime.files import store
from seglab.state import canvas, fabric, measuring, record, samples
from seglab.state.state import Held
from tests.plain import encoded, scene
from tests.user import WINDOW, User, rectangle, sent

FIXTURES = Path(__file__).parents[1] / "fixtures"
SCENE = (FIXTURES / "scene.png").read_bytes()
PHOTOS = [encoded(scene(60, 80, seed)[0], kind) for seed, kind in enumerate(("PNG", "JPEG", "WEBP"))]
DIGESTS = [segcore.file_digest(data) for data in PHOTOS]
SMALL, OTHER = rectangle(25, 25, 30, 30), rectangle(2, 2, 9, 9)


def without_photos(saved):
    return segcore.save_work(replace(segcore.open_work(saved), files={}))


def test_a_file_opens_as_it_was_saved_whatever_is_here():
    here = User().do("write", name="name", value="Ann").do("pin", kind="methods", table=[], id="a")
    there = User().open(here.download("work")).do("write", name="name", value="Bo").do("unpin", id="a")
    page = here.open(there.download("work")).session.page
    assert (page.texts, page.pins) == ({"name": "Bo"}, ())


def test_a_file_holds_its_photos_and_a_crop_but_not_the_batch():
    user = User().upload("a.webp", PHOTOS[2]).draw(SMALL).crop(10, 10, 50, 60).arrive()
    user.do("add_files", to="batch", value=[sent("b.png", PHOTOS[0])])
    saved, mask = user.download("work"), user.download("mask")
    store.forget(user.state.file_ids())
    later = User().open(saved)
    assert later.download("mask") == mask and later.download("work") == saved
    assert DIGESTS[0] not in segcore.open_work(saved).files
    with later.do("choose_photo", value=DIGESTS[2]).session.original.open() as copy:
        assert (segcore.read_photo(copy).rgb == segcore.read_photo(PHOTOS[2]).rgb).all()


def test_the_original_and_its_copy_are_one_photo():
    later = User().open(saved := User().upload("a.webp", PHOTOS[2]).draw(SMALL).download("work"))
    for data in (segcore.open_work(saved).files[DIGESTS[2]], PHOTOS[2]):
        assert len(later.upload("again", data).session.marks.patches) == len(later.state.own_photos()) == 1


def test_a_file_cannot_put_its_pixels_under_another_photos_digest():
    honest = User().upload("a.png", PHOTOS[0]).draw(SMALL)
    other = encoded(255 - scene(60, 80)[0])
    forged = replace(segcore.open_work(honest.download("work")), files={DIGESTS[0]: other})
    previews = [user.session.original.preview for user in (User().open(segcore.save_work(forged)), honest)]
    assert (previews[0].photo.rgb == 255 - previews[1].photo.rgb).all()


def test_a_digest_alone_does_not_open_another_visitors_photo():
    owner = User().upload("a.png", PHOTOS[0]).draw(SMALL)
    assert owner.session.chosen().small.share > 0
    stranger = User().open(without_photos(owner.download("work")))
    with pytest.raises(segcore.InputError, match="missing"):
        _ = stranger.session.original.preview
    held = Held(sent("b.png", PHOTOS[1])["id"], DIGESTS[0])
    stranger.state = replace(stranger.state, files={DIGESTS[0]: held})
    with pytest.raises(segcore.InputError, match="has changed"):
        _ = stranger.session.original.preview


def test_a_missing_photo_goes_back_to_its_own_place_and_takes_no_other():
    user = User("kmeans").upload("a.png", PHOTOS[0]).do("switch_slot", value=1).upload("b.png", PHOTOS[1])
    user.tick([1]).do("switch_slot", value=0)
    later = User().upload("a.png", PHOTOS[0]).open(without_photos(user.download("work")))
    assert [photo.label for photo in later.state.own_photos() if photo.file is None] == ["b.png"]
    shown = later.session.page.photo
    assert later.upload("renamed.png", PHOTOS[1]).session.page.photo == shown
    later.page = "kmeans"
    assert later.download("work") == user.download("work")


def test_opened_colors_are_saved_again_only_while_they_hold():
    opened = without_photos(User().upload("a.png", PHOTOS[0]).draw(SMALL).download("work"))
    for change, count in (
        (lambda u: u, 2),
        (lambda u: u.set(bins=3), 0),
        (lambda u: u.upload("b", SCENE), 0),
    ):
        saved = change(User().open(opened)).download("work")
        assert len(segcore.open_work(saved).pages["chromaticity"].models) == count


def test_pins_share_their_strokes():
    user, rng = User().upload("a.png", PHOTOS[0]), np.random.default_rng(0)
    for number in range(45):
        brush = segcore.Patch("brush", points=rng.uniform(0, 60, (120, 2)).round(2).tolist(), width=3)
        user.draw(fabric.to_shapes([brush], WINDOW)[0] | {"width": 60, "height": 60})
        if number >= 5:
            user.do("pin", kind="methods", table=[], id=f"{number:032}")
    assert len(user.reload().session.page.pins) == 40
    assert len(record.to_record(user.state)["state"]) < 150_000  # of the five million that a browser gives


@pytest.mark.parametrize("name", ["v1_chromaticity", "v1_kmeans", "v2", "v3"])
def test_an_earlier_file_gives_its_mask_in_the_app(name):
    work = segcore.open_work(data := (FIXTURES / f"work_{name}.json").read_bytes())
    user = User(work.page).open(data).upload("scene.png", SCENE)
    assert (user.session.chosen().small.mask == work.mask(segcore.read_photo(SCENE))).all()


def test_an_earlier_threshold_keeps_its_sigmas_when_a_patch_is_added():
    user = User().upload("scene.png", SCENE).open((FIXTURES / "work_v1_chromaticity.json").read_bytes())
    old = user.session.chosen().model
    new = user.draw(rectangle(0, 0, 20, 20)).session.chosen().model
    assert old.threshold == pytest.approx(10**2.5) != new.threshold
    assert new.fitted.sigmas_at(new.threshold) == pytest.approx(old.fitted.sigmas_at(old.threshold))


def stored(version):
    return json.loads((FIXTURES / f"browser_v{version}.json").read_text())


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_what_a_released_version_stored_in_the_browser_still_opens(version):
    user = User()
    user.state = record.from_record(stored(version))
    (digest,) = user.state.files  # not of a file made now, since Pillow's releases compress differently
    assert user.reload().errors == [] and "mask" in [each.what for each in user.state.downloads]
    assert user.state.work.pages["kmeans"].notes == "pending" and len(user.state.marks(digest).patches) == 2
    assert [each.title for each in measuring.teachers(user.state)] == ["Coffee leaf"]
    while user.state.undo:
        user.do("undo")
    assert user.state.marks(digest).patches == ()


def test_what_switch_back_held_becomes_other_works():
    others = [each.state for each in record.from_record(stored(3)).downloads if each.what == "another_work"]
    assert [each.work.pages["chromaticity"].settings.bins for each in others] == [10, 20]
    assert all(each.own_photos()[0].file for each in others)


def test_actions_that_waited_through_the_upgrade_keep_their_meaning():
    old = stored(3)
    (photo,) = json.loads(old["state"])["files"]
    waiting = [
        {"do": "set_mark", "photo": photo, "name": "log10_threshold", "value": 2},
        {"do": "choose_skin", "photo": photo, "space": "lab", "k": 3, "value": [1]},
        {"do": "set_setting", "page": "kmeans", "name": "method", "value": "best"},
        {"do": "choose_method", "value": "own clusters"},
        {"do": "pin", "page": "chromaticity", "kind": "best", "table": [], "id": "a"},
        {"do": "switch_back", "keep": True},
    ]
    pending = [each | {"number": number} for number, each in enumerate(waiting, 99)]
    new = record.from_record(old | {"pending": pending})
    assert [page.settings.method for page in new.work.pages.values()] == [
        "gaussian",
        "find_skin",
        "kmeans_anew",
    ]
    assert new.marks(photo).tolerance.log10_density == 2 and new.marks(photo).skin_for(3, "lab").clusters == (
        1,
    )
    assert new.work.pages["chromaticity"].pins[0].kind == "cut_out" and new.notices == ()


@pytest.mark.parametrize(("name", "count"), [("batch", 1001), ("downloads", 51), ("arrivals", 51)])
def test_a_browsers_state_is_held_to_the_limits(name, count):
    user = User().do("download", what="mask", options={}, id="a")
    user.do("add_files", to="batch", value=[sent("a", b"a")]).do(
        "upload", purpose="work", value=[sent("a", b"a")]
    )
    document = json.loads(record.to_record(user.state)["state"])
    document[name] *= count
    with pytest.raises(segcore.InputError, match=f"would have {count:,}"):
        record.from_record({"state": json.dumps(document)})


def test_a_measure_patch_that_was_marked_as_background_opens_and_can_be_drawn():
    data = (FIXTURES / "work_v3.json").read_bytes()
    marked = data.replace(b'"background":false,"role":"class 0"', b'"background":true,"role":"class 0"')
    session = User("measure").open(marked).session
    drawn = canvas.drawn(session.state, "measure", session.page.photo, (48, 64))
    assert marked != data and len(fabric.to_shapes(drawn, WINDOW)) == 3


def essence(user):
    """All that the user has done, whether or not a default was ever written down."""
    work = user.state.work
    marks = {digest: user.state.marks(digest) for digest in (*DIGESTS, *samples.by_digest())}
    return {name: replace(page, models={}) for name, page in work.pages.items()}, work.names, marks


class SavingAndOpening(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.user = User("kmeans").set(runs=3)

    @rule(
        page=some.sampled_from(["chromaticity", "kmeans"]), slot=some.integers(0, 1), tab=some.integers(1, 2)
    )
    def go_to(self, page, slot, tab):
        self.user.page, self.user.tab = page, f"{tab:032}"
        self.user.do("switch_slot", value=slot * (page == "kmeans"))

    @rule(data=some.sampled_from(PHOTOS), name=some.sampled_from(["a.png", "手.png"]))
    def upload(self, data, name):
        self.user.upload(name, data)

    @rule(top=some.floats(0, 50), left=some.floats(0, 70), background=some.booleans())
    def draw(self, top, left, background):
        self.user.draw(rectangle(top, left, top + 6, left + 7, background))

    @rule(action=some.sampled_from(["undo", "undo", "redo", "clear", "clear_corrections", "remove_photo"]))
    def press(self, action):
        if action != "remove_photo" or not self.user.session.original.title:
            self.user.do(action)

    @rule(sigmas=some.floats(0, 13), count=some.integers(0, 9))
    def set_thresholds(self, sigmas, count):
        self.user.mark(tolerance=sigmas, count_threshold=count)

    @rule(number=some.integers(2, 5), other=some.booleans())
    def change_settings(self, number, other):
        if self.user.page == "kmeans":
            self.user.set(k=number, ks=[2, number], space="lab" if other else "rgb", threshold=number / 7)
        else:
            self.user.set(bins=number, method="histogram" if other else "cut_out")

    @rule(clusters=some.none() | some.lists(some.integers(0, 1), unique=True))
    def tick_or_crop(self, clusters):
        self.user.tick(clusters, 2) if self.user.page == "kmeans" else self.user.crop(3, 4, 40, 50).arrive()

    @rule(x=some.integers(3, 30), selected=some.booleans())
    def click(self, x, selected):
        self.user.do("correct", value=[x, 9], selected=selected).do("pick_pixel", value=[x, 3])
        self.user.lay_ruler((0, 0), (x, 4)).do("set_amount", value=f"{x},5")

    @rule(kind=some.sampled_from(["what if", "find_skin"]), text=some.text(max_size=5))
    def pin_and_write(self, kind, text):
        self.user.do("pin", kind=kind, table=[], id=(name := str(len(self.user.session.page.pins))))
        self.user.do("edit_pin", id=name, name="caption", value=text).do("write", name="title", value=text)

    @rule()
    def undo_and_redo(self):
        before, steps = self.user.state, len(self.user.state.undo)
        for action in ["undo"] * steps + ["redo"] * steps:
            self.user.do(action)
        assert all(self.user.state.marks(d) == before.marks(d) for d in before.work.marks)
        assert self.user.state.files == before.files

    @rule()
    def save_and_open(self):
        elsewhere = User(self.user.page).open(saved := self.user.download("work"))
        assert essence(elsewhere) == essence(self.user)
        assert all(photo.file for photo in elsewhere.state.own_photos())
        assert zipfile.ZipFile(io.BytesIO(saved)).testzip() is None

    @invariant()
    def the_browser_can_store_it(self):
        stored = record.to_record(self.user.state)
        assert record.to_record(record.from_record(stored)) == stored


TestSavingAndOpening = SavingAndOpening.TestCase
TestSavingAndOpening.settings = settings(max_examples=40, stateful_step_count=25)
