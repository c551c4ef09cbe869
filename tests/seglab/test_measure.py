"""The Measure page's work and files, and the command that gives the same."""

import csv
import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import segcore
from segcore.work.methods import METHODS
from seglab.runtime.batch_command import batch
from seglab.state import fabric, measuring, samples
from tests.plain import encoded, seeds
from tests.user import WINDOW, User, sent

PIXELS, SEEDS = seeds(4)


def patch(role, *box):
    return fabric.to_shapes([replace(segcore.Patch.box(*box), role=role)], WINDOW)[0]


def taught():
    user = User("measure").upload("seeds.png", encoded(PIXELS)).do("choose_job", value="Object count")
    return user.draw(patch("class 0", 2, 2, 20, 60)).draw(patch("class 1", 92, 42, 108, 58))


def answer(user):
    measurer, result = measuring.measured(user.session)
    return measurer.settings.value(result.areas, result.count, measurer.ruler(result.labels.shape)[0])


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def with_batch(user, to="batch", **files):
    return user.do("add_files", to=to, value=[sent(f"{name}.png", data) for name, data in files.items()])


@pytest.mark.parametrize(
    ("name", "low", "high"), [("coffee_leaf", 9, 15), ("coins", 24, 24), ("candies", 14, 14)]
)
def test_each_sample_opens_finished(name, low, high):
    assert low <= answer(User("measure").do("choose_photo", value=samples.sample(name).digest)) <= high


def test_patches_of_one_page_are_not_anothers():
    user = taught()
    assert answer(user) == 4 and user.session.marks.patches == ()
    assert len(user.do("undo").session.marks.measure_patches) == 1


def test_removing_a_class_takes_its_patches_and_renumbers_the_rest():
    user = taught().do("add_class").draw(patch("class 2", 150, 2, 170, 20)).set(measured=[2])
    user.do("remove_class", index=1, name="Object").do("remove_class", index=1, name="Object")
    assert (user.session.settings.classes, user.session.settings.measured) == (
        ("Background", "Class 3"),
        (1,),
    )
    assert [stroke.role for stroke in user.session.marks.measure_patches] == [
        "class 0",
        "class 1",
    ] and not user.errors


def test_a_scale_goes_to_another_size_only_when_asked():
    user = taught().set(answer="area").do("set_dpi", shape=[200, 300], value="254")
    half = np.asarray(Image.fromarray(PIXELS).reduce(2))
    with_batch(user, a=encoded(np.rot90(PIXELS)), b=encoded(half))
    same, smaller = table(user.download("batch_photos"))
    assert float(same["Object, area"]) == pytest.approx(SEEDS.sum() / 100, rel=0.01) and same["unit"] == "mm²"
    assert smaller["unit"] == "px" and "No scale" in smaller["notes"]
    smaller = table(user.set(same_view=True).download("batch_photos"))[1]
    assert float(smaller["Object, area"]) == pytest.approx(SEEDS.sum() / 100, rel=0.03)


def test_references_score_the_batch_once_their_labels_are_clear():
    user = with_batch(taught(), a=encoded(PIXELS), b=encoded(PIXELS))
    with_batch(
        user, "batch_references", a_mask=segcore.mask_png(SEEDS), b=encoded((2 - SEEDS).astype(np.uint8))
    )
    plain, unclear = table(user.download("batch_photos"))
    assert float(plain["iou"]) > 0.99 and unclear["iou"] == "" and "which class" in unclear["notes"]
    user.do("assign_label", name="Label 1", value=1).do("assign_label", name="Label 2", value=0)
    assert float(table(user.download("batch_photos"))[1]["iou"]) > 0.99


@pytest.mark.parametrize("method", METHODS)
def test_an_exercises_method_gives_that_pages_mask(method):
    labels = User("measure").do("choose_method", value=method).download("class_labels")
    mask = User(METHODS[method].page).download("mask", method=method)
    assert (
        np.asarray(Image.open(io.BytesIO(labels))) * 255 == np.asarray(Image.open(io.BytesIO(mask)))
    ).all()


def test_saved_work_measures_without_its_teaching_photos_and_replaces_other_teaching():
    saved = taught().download("work")
    other = User("measure").upload("x.png", encoded(255 - PIXELS)).draw(patch("class 0", 92, 42, 108, 58))
    lacking = segcore.save_work(replace(segcore.open_work(saved), files={}))
    assert answer(other.open(lacking).upload("new.png", encoded(seeds(3)[0]))) == 3


def test_the_command_writes_the_pages_files_and_overwrites_nothing(tmp_path):
    files = {"=a": encoded(seeds(3)[0]), "bad": b"text", "seeds": encoded(PIXELS)}
    user = with_batch(taught().draw(patch("remove", 99, 49, 101, 51)), **files)
    (tmp_path / "work.json").write_bytes(user.download("work"))
    (folder := tmp_path / "photos").mkdir()
    for name, data in files.items():
        (folder / f"{name}.png").write_bytes(data)
    arguments = [str(tmp_path / "work.json"), str(folder), "-o", str(out := tmp_path / "out")]
    run = CliRunner().invoke(batch, arguments)
    assert run.exit_code == 1 and "2 of 3" in run.output and "'bad.png'" in run.output
    for what in ("batch_photos", "batch_objects", "batch_labels"):
        assert user.download(what) == (out / user.file_name).read_bytes()
    rows = table((out / "photos.csv").read_bytes())
    assert [(row["file"], row["objects"]) for row in rows] == [
        ("'=a.png", "3"),
        ("bad.png", ""),
        ("seeds.png", "3"),
    ]
    assert zipfile.ZipFile(out / "labels.zip").namelist() == ["a_labels.png", "seeds_labels.png"]
    (folder / "bad.png").unlink()
    assert "--overwrite" in CliRunner().invoke(batch, arguments).output
    assert table((out / "photos.csv").read_bytes()) == rows
    assert CliRunner().invoke(batch, [*arguments, "--overwrite"]).exit_code == 0


def test_a_class_with_no_patches_gives_no_answer():
    user = with_batch(taught().do("add_class").set(measured=[2]), a=encoded(PIXELS))
    with pytest.raises(segcore.InputError, match="Class 3 has no patches"):
        user.download("batch_photos")


def test_a_sample_goes_on_teaching_when_a_photo_of_its_batch_is_opened():
    with samples.sample("coffee_leaf").open() as file:
        user = with_batch(User("measure"), leaf=file.read() + b"\0")
    before = user.download("batch_photos")
    user.do("open_from_batch", file=user.state.batch[0].id).arrive()
    assert user.session.original.name == "leaf.png" and user.download("batch_photos") == before
    user.draw(patch("class 1", 500, 1000, 510, 1010))
    assert [each.label for each in measuring.teachers(user.state)] == ["Coffee leaf", "leaf.png"]
    assert 9 < float(table(user.download("batch_photos"))[0]["Lesion, % of Leaf + Lesion"]) < 15


def test_a_sample_teaches_nothing_unasked():
    leaf = samples.sample("coffee_leaf").file.read_bytes()
    assert measuring.teachers(User("measure").upload("1514.jpg", leaf).state) == []
    user = with_batch(taught(), leaf=leaf).do("choose_photo", value=samples.sample("coins").digest)
    assert [each.label for each in measuring.teachers(user.state)] == ["seeds.png"]
    assert user.session.drawn == () == user.state.marks(samples.sample("coffee_leaf").digest).measure_patches


def test_a_new_job_starts_clean():
    user = taught().draw(patch("remove", 99, 49, 101, 51)).do("choose_job", value="Plant cover")
    assert measuring.teachers(user.state) == [] and user.session.drawn == ()
    assert answer(user.do("undo")) == 3


def test_a_bad_reference_costs_only_the_score():
    user = with_batch(with_batch(taught(), a=encoded(PIXELS)), "batch_references", a_mask=b"")
    (row,) = table(user.download("batch_photos"))
    assert (row["objects"], row["error"]) == ("4", "") and "The reference: This file is empty" in row["notes"]


@pytest.mark.parametrize("palette", [[0, 255], [255, 0]])
def test_a_white_object_is_the_object_wherever_the_palette_lists_it(palette):
    image = Image.fromarray(((palette[1] == 255) == SEEDS).astype(np.uint8))
    image.putpalette(np.repeat(palette, 3).tolist())
    image.save(file := io.BytesIO(), "PNG")
    user = with_batch(with_batch(taught(), a=encoded(PIXELS)), "batch_references", a=file.getvalue())
    assert float(table(user.download("batch_photos"))[0]["iou"]) > 0.99
