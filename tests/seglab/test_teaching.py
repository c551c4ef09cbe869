"""The pins of How it works and What if, on photos of every kind, and the lessons."""

import numpy as np
import pytest

import segcore
from seglab import jobs
from seglab.downloads import EXERCISES
from seglab.exercise import outline, what_if
from seglab.runtime import lessons
from seglab.state import saving
from tests.plain import encoded, scene
from tests.user import User, rectangle

PIXELS = scene(300, 900)[0]
KINDS = {
    "wide": PIXELS,
    "one column": PIXELS[:, 360:361],
    "tiny": PIXELS[::60, ::180],
    "half clear": np.dstack([PIXELS, 255 * (np.indices((300, 900))[1] < 450)]).astype(np.uint8),
    "gray": PIXELS[..., 0],
}
PINS = {
    "chromaticity": ["why rg", "models", "what if"],
    "kmeans": ["run", "solutions", "growing maps", "what if"],
}


def pinned(user, kind, **views):
    user.do("set_views", values=views).do("pin", kind=kind, table=[], id=kind, views=list(views))
    user.do("set_views", values=dict.fromkeys(views, 0)).reload()
    return [each.figure for each in outline.all_entries(EXERCISES[user.page], user.session) if each.pin]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("page", PINS)
def test_every_view_can_be_pinned_on_any_photo(page, kind):
    user = User(page).upload("a.png", encoded(KINDS[kind]))
    user.set(runs=4, ks=[3]).tick([2], 3) if page == "kmeans" else user.draw(rectangle(0, 0, 200, 400))
    for pin in PINS[page]:
        user.do("pin", kind=pin, table=[], id=pin)
    exercise = EXERCISES[page]
    figures = [exercise.pins[pin.kind][0](user.session.at(pin))[0] for pin in user.session.page.pins]
    assert all(figure.title and figure.pictures for figure in figures)


def test_a_pin_keeps_the_place_of_the_shadow():
    away = pinned(User(), "why rg", lamp=100)
    labels = [picture.label for picture in pinned(User(), "why rg", lamp=15)[0].pictures]
    in_rgb, in_rg = (int(label.split()[-4][:-1]) for label in labels[2:])
    assert in_rgb < 50 and in_rg > 95 and away[0].pictures[2].label != labels[2]


def test_the_agreement_that_is_told_is_that_of_each_alignment():
    notes = [pinned(User("kmeans"), "growing maps", alignment=each)[0].note for each in range(3)]
    assert [note.split("agree on ")[1] for note in notes] == [f"{n}% of the pixels." for n in (0, 18, 13)]


def test_a_run_is_shown_even_if_the_preview_missed_every_visible_pixel():
    pixels = np.zeros((1300, 1300, 4), np.uint8)
    pixels[0, :3] = (9, 9, 9, 255), (99, 9, 9, 255), (9, 199, 9, 255)
    user = User("kmeans").upload("a.png", encoded(pixels)).set(ks=[2], runs=2)
    assert not user.session.original.preview.photo.visible.any()
    assert len(EXERCISES["kmeans"].pins["run"][0](user.session)[0].pictures) == 3


def test_a_click_after_k_starts_begins_anew():
    user = User("kmeans")
    for x in (10.5, 20.5, 30.5):
        user.do("place_start", k=2, value=[x, 7.9])
    assert user.session.state.numbers(f"starts {user.session.page.photo}") == (7, 30)


def test_what_if_takes_an_older_pins_own_settings():
    user = User().upload("a.png", encoded(PIXELS)).draw(rectangle(130, 340, 170, 380))
    (figure,) = what_if.figure(user.do("set_view", name="trial", value=[100, 100, 0]).session)
    assert [each.label for each in figure.pictures[3:5]] == [
        "900 px wide, brightness 100%, tint 0%",
        "Its mask · overlap 1.00",
    ]


@pytest.mark.parametrize(("name", "page"), [("chromaticity", "chromaticity"), ("k-means", "kmeans")])
def test_the_shipped_lessons_open_on_a_mask(name, page):
    user = User(page)
    user.state = saving.lesson(f"the lesson {name}")
    assert user.state.work.page == page and 0.1 < user.session.chosen().small.share < 0.5
    assert b"notice warning" not in user.download("report_html").split(b"<body>")[-1]
    assert len(lessons.listed()) == 2


def test_a_link_names_only_a_lesson_of_the_folder(tmp_path, monkeypatch):
    teacher = User().upload("a.png", encoded(PIXELS)).do("write", name="name", value="Teacher")
    (tmp_path / "class").mkdir()
    for path in ("class/Week 1.seglab", "exam.seglab"):
        (tmp_path / path).write_bytes(teacher.do("write", name="title", value="Lab").download("work"))
    monkeypatch.setenv("SEGLAB_LESSONS", str(tmp_path / "class"))
    for name in ("../exam", str(tmp_path / "exam"), "", "*"):
        with pytest.raises(segcore.InputError, match="no lesson"):
            saving.lesson(f"the lesson {name}")
    user = User().do("open_lesson", name="Week 1", id="1" * 32).do("open_lesson", name="Week 1", id="2" * 32)
    (arrival,) = user.state.arrivals
    (download,) = jobs._read_work(user.state, arrival)(user.state).downloads
    user.state = download.state
    assert user.session.page.texts == {"title": "Lab"} and user.session.original.preview.shape == (300, 900)
