"""The report, its questions, and the scripts that go with it."""

import io
import re
import zipfile
from dataclasses import asdict
from html import unescape

import numpy as np
import pytest

import segcore
from seglab import __version__, downloads
from seglab.exercise import writing
from seglab.render import figures
from seglab.runtime import queues
from seglab.state.originals import Original
from tests.plain import decoded, encoded, scene
from tests.user import User, rectangle

OWN = [asdict(question) for question in downloads.EXERCISES["chromaticity"].questions]
PHOTOS = {"hand.png": encoded(scene()[0]), "palm.bmp": encoded(scene(90, 70, seed=1)[0], "BMP")}


def text_of(user):
    body = user.download("report_html").decode().split("<body>")[1]
    return unescape(re.sub("<[^>]*>", "", re.sub("<h2>", "\n## ", body)))


def section(user, heading):
    (found,) = (part for part in text_of(user).split("\n## ") if part.startswith(heading))
    return found


def two_photos():
    user = User("kmeans").set(runs=7, threshold=0.4)
    for slot, photo in enumerate(PHOTOS.items()):
        user.do("switch_slot", value=slot).upload(*photo)
    return user


def without_photos(user, *slots):
    """As after opening work that names a photo and does not hold it."""
    for slot in slots:
        del user.state.files[user.session.page.photos[slot]]
    return user


@pytest.mark.parametrize("options", [{}, {"space": "lab", "align": "match"}])
def test_the_script_does_the_assignment(options, tmp_path, monkeypatch):
    user = two_photos().set(**options).tick([0, 2], k=3)
    monkeypatch.chdir(tmp_path)
    for slot in (0, 1):
        data = user.download("photo_file", slot=slot)
        (tmp_path / user.file_name).write_bytes(data)
    exec(code := user.download("python_script"), {})
    folder = tmp_path / user.file_name.removesuffix(".py")
    assert (b"segcore" in code) == bool(options) and len(list(folder.iterdir())) == 26
    for slot, name in enumerate(("hand", "palm")):
        photo = segcore.read_photo([*PHOTOS.values()][slot])
        for k in (2, 3, 5):
            mask = user.do("switch_slot", value=slot).set(k=k).download("mask")
            assert np.array_equal(decoded((folder / f"{name}_k{k}_mask.png").read_bytes()), decoded(mask))
            maps = segcore.repetitive_kmeans(photo, k, runs=7, **options).probability_maps()
            made = [decoded((folder / f"{name}_k{k}_map{i + 1}.png").read_bytes()) for i in range(k)]
            assert np.array_equal(made, np.rint(maps * 255))


def test_the_scripts_of_two_methods_run_in_one_folder(tmp_path, monkeypatch):
    user = User().upload("hand.png", PHOTOS["hand.png"]).draw(rectangle(50, 50, 70, 70))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hand.png").write_bytes(PHOTOS["hand.png"])
    for method in ("gaussian", "histogram"):
        exec(user.set(method=method).download("python_script"), {})
        assert (tmp_path / user.file_name.removesuffix(".py")).is_dir()
    assert len(list(tmp_path.glob("*/*_mask.png"))) == 2


def test_the_report_ends_with_the_plain_code_or_the_students_own(monkeypatch):
    user = User().set(method="cut_out")
    monkeypatch.delattr(Original, "full_size")
    code = text_of(user).split("\n## ")[-1]
    assert "def parametric(" in code and "non_parametric(rgb[visible], patch, bins=32" in code
    own = "if a<b and '</pre>':\n\tprint(a*b*c, '$x$')"
    assert text_of(user.do("write", name="code", value=own)).endswith(f"\n{own}")


def test_a_pin_that_repeats_a_figure_prints_once_and_keeps_its_caption():
    user = User().do("pin", kind="methods", table=[], id="a")
    assert text_of(user) == text_of(User())
    assert "See Figure 2. Mine" in text_of(user.do("edit_pin", id="a", name="caption", value="Mine"))
    assert "Figure 5. Astronaut, 1 patch" in text_of(user.set(bins=8))


def test_the_histogram_is_shown_before_and_after_the_second_patch():
    user = User()
    assert "before and after" not in text_of(user)
    counts = re.findall(r"bins filled: (\d+)", section(user.draw(rectangle(420, 190, 460, 230)), "4."))
    assert len(counts) == 2 and int(counts[0]) < int(counts[1])


def test_a_photos_setting_follows_it_and_the_method_is_the_one_used():
    user = two_photos()
    first, second = user.session.originals
    user.do("write", name=writing.condition_key(second, "Light"), value="<A lamp>")
    user.do("choose_photo", value=first.digest).do("switch_slot", value=0)
    photos = section(user.do("choose_photo", value=second.digest), "The photos")
    assert photos.index("palm.bmp") < photos.index("Light: <A lamp>") < photos.index("hand.png")
    assert "random pixels" in section(user, "Method") and "lowest R" in section(user, "Method")
    assert "commonest run" in section(user.set(align="match"), "Method")
    assert "Notes" not in text_of(user)


def test_what_is_missing_is_named():
    user, exercise = without_photos(two_photos(), 1), downloads.EXERCISES["kmeans"]
    user.do("write", name="name", value="Ann").do("write", name="maps", value="So.")
    user.do("write", name="pixel", value=" \n")
    assert writing.lacking_words(exercise, user.session) == [
        "The report lacks the setting of photos 1 and 2; an answer to questions 2, 3, 4, 5 and 6."
    ]
    assert "palm.bmp is missing" in text_of(user).split("\n## ")[0]
    code = user.download("python_script")
    assert b"hand.png" in code and b"palm.bmp" not in code
    assert "is missing" in section(without_photos(user, 0), "Code")
    assert "Draw a patch" in writing.lacking_figures(User().do("clear").session)[0]


@pytest.mark.parametrize(("zone", "day"), [(-480, "2026-12-31"), (480, "2027-01-01")])
def test_the_date_is_the_browsers(zone, day):
    user = User().do("download", what="report_html", options={}, id="a", time=1798761600000, zone=zone)
    user.state = user.reload().state.downloads[0].state
    user.tab = user.state.tab
    assert f"{day}Color Segmentation Lab {__version__}" in text_of(user)
    assert day not in text_of(user.do("write", name="date", value="Spring").reload())


def test_pngs_are_made_in_a_turn(monkeypatch):
    monkeypatch.setattr(figures, "png", lambda _: b"%d" % len(queues.report_work._waiting))
    archive = zipfile.ZipFile(io.BytesIO(User().download("figures_zip")))
    assert {*map(archive.read, archive.namelist()), User().download("figure_png", figure="colors 0 0")} == {
        b"1"
    }


def test_a_teacher_rewrites_adds_and_moves_questions_which_are_saved_and_stay_text():
    user = User().do("edit_question", own=OWN, id="colors", name="text", value="<script>Why?</script>")
    user.do("add_question", own=OWN, id="new").do(
        "edit_question", own=OWN, id="new", name="title", value="<i>"
    )
    student = User().open(user.do("move_question", own=OWN, id="new", by=-1).download("work"))
    assert "<script>Why?</script>Figure 1." in section(student, "1. The patches")
    assert "Mine" in section(student.do("write", name="new", value="Mine"), "5. <i>")


@pytest.mark.parametrize("removed", [["patches"], [question["id"] for question in OWN]])
def test_removing_questions_loses_no_answer_or_pin(removed):
    user = User().do("write", name="patches", value="Mine").do("pin", kind="methods", table=[], id="a")
    before = text_of(user.set(bins=8))
    for key in removed:
        user.do("remove_question", own=OWN, id=key)
    notes = section(user, "Notes")
    assert "32 bins" in notes and notes.endswith("on the differently lit side, change?Mine")
    assert "both methods with one patch" not in text_of(user)
    assert "Mine" in text_of(user.do("add_question", own=OWN, id="patches")).split("One patch against two")[1]
    assert text_of(user.do("reset_questions")) == before and user.session.page.questions is None


def test_too_many_questions_are_refused_and_the_others_stay():
    user = User()
    for number in range(26):
        user.try_to("add_question", own=OWN, id=str(number))
    assert len(user.session.page.questions) == 30 and "questions on a page" in user.errors[0]
