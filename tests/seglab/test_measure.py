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
from seglab.measure.batch import finished_items as batch_items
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
    return measurer.settings.value(result.areas, result.count, measurer.ruler(result)[0])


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
    assert len(user.do("undo").session.marks.class_patches) == 1


def test_removing_a_class_takes_its_patches_and_renumbers_the_rest():
    user = taught().do("add_class").draw(patch("class 2", 150, 2, 170, 20)).set(measured=[2])
    user.do("remove_class", index=1, name="Object").do("remove_class", index=1, name="Object")
    assert (user.session.settings.classes, user.session.settings.measured) == (
        ("Background", "Class 3"),
        (1,),
    )
    assert [stroke.role for stroke in user.session.marks.class_patches] == [
        "class 0",
        "class 1",
    ] and not user.errors


def ruled(user, length):
    return user.lay_ruler((0, 0), (100, 0)).do("set_amount", value=length)


def areas(user):
    return [(row["Object, area"] and float(row["Object, area"]), row["unit"]) for row in rows(user)]


def rows(user):
    return table(user.download("batch_photos"))


AREA, HALF = SEEDS.sum() / 100, encoded(np.asarray(Image.fromarray(PIXELS).reduce(2)))


def test_a_ruler_goes_to_another_size_only_when_asked_and_a_dpi_to_any():
    user = with_batch(ruled(taught().set(answer="area"), "10"), a=encoded(np.rot90(PIXELS)), b=HALF)
    assert areas(user) == [(pytest.approx(AREA, rel=0.01), "mm²"), ("", "mm²")]
    assert "No scale" in rows(user)[1]["notes"]
    assert areas(user.set(same_view=True))[1][0] == pytest.approx(AREA, rel=0.03)
    user.do("set_scale_kind", value="dpi").do("set_amount", value="254")
    assert [area for area, _ in areas(user)] == pytest.approx([AREA, AREA / 4], rel=0.03)


def test_a_photos_own_ruler_changes_only_that_photo():
    user = with_batch(taught().set(answer="area"), a=encoded(PIXELS[::-1]), seeds=encoded(PIXELS))
    in_pixels = areas(user)
    assert areas(ruled(user.do("give_own", name="scale", value=True), "10")) == in_pixels
    assert [row["Object, area, mm²"] != "" for row in rows(user)] == [False, True]
    before = areas(user.do("give_own", name="scale", value=False))
    assert before == [(pytest.approx(AREA, rel=0.01), "mm²")] * 2
    assert areas(user.do("give_own", name="scale", value=True)) == before
    user.do("set_unit", value="cm").do("set_amount", value="2")
    assert areas(user) == [before[0], (pytest.approx(4 * before[1][0], rel=1e-4), "mm²")]
    assert [row["scale_from"] for row in rows(user)] == ["the study's ruler", "this photo's own ruler"]


def test_a_region_and_a_smallest_size_are_the_studys_until_a_photo_has_its_own():
    user = with_batch(taught().draw(patch("region", 0, 0, 200, 125)), half=HALF, seeds=encoded(PIXELS))

    def counts():
        return [int(row["objects"]) for row in rows(user.reload())]

    assert counts() == [2, 2]
    user.do("give_own", name="region", value=True).do("clear", roles=["region"])
    assert counts() == [2, 4]
    user.set(alike=False).do("set_min_area", value=5000)
    assert counts() == [0, 0]
    user.do("give_own", name="min_area", value=True).do("set_min_area", value=0)
    assert counts() == [0, 4]


def tray(zoom=1):
    """Two leaves, with lesions of 400 and 900 pixels, a card of 2,400, and a crumb of leaf."""
    truth = np.zeros((200, 300), np.uint8)
    truth[20:120, 20:120] = truth[20:120, 160:260] = 1
    truth[40:60, 40:60] = truth[40:70, 180:210] = 2
    truth[140:180, 100:160], truth[150:160, 20:35] = 3, 1
    colors = np.uint8([(235, 235, 230), (50, 130, 50), (170, 90, 30), (40, 60, 200)])
    return encoded(colors[truth].repeat(zoom, 0).repeat(zoom, 1))


def with_tray():
    user = User("measure").upload("tray.png", tray()).draw(patch("class 0", 2, 2, 15, 60))
    return user.draw(patch("class 1", 80, 30, 110, 110)).draw(patch("class 2", 45, 185, 65, 205))


def test_a_card_gives_each_photo_its_scale():
    user = with_tray().do("set_scale_kind", value="card").do("set_amount", value="24").set(answer="area")
    with_batch(user.draw(patch("class 3", 150, 110, 170, 150)), a=tray(), b=tray(2), c=encoded(PIXELS))
    near, far, none = rows(user)
    assert [float(row["Lesion, area"]) for row in (near, far)] == pytest.approx([13, 13], rel=0.02)
    assert none["Lesion, area"] == "" and "No scale" in none["notes"]
    assert not user.do("remove_class", index=3, name="Card").session.settings.scale.is_set


def test_each_leaf_has_its_own_severity():
    user = with_tray().do("add_class").draw(patch("class 3", 150, 110, 170, 150)).set(wholes=True)
    leaves = table(user.download("objects_csv"))
    assert [float(row["Lesion, % of Leaf + Lesion"]) for row in leaves] == pytest.approx([4, 9], rel=0.02)


def test_a_removed_lesion_becomes_leaf_whatever_is_asked_later():
    user = with_tray().do("add_class").draw(patch("class 3", 150, 110, 170, 150))
    assert answer(user.draw(patch("remove", 49, 49, 51, 51))) == pytest.approx(4.47, rel=0.02)
    assert answer(user.set(answer="area", measured=[1, 2])) == pytest.approx(20_150, rel=0.002)


def test_a_file_given_again_replaces_the_first_and_any_can_be_removed():
    user = with_batch(taught(), **{"é": encoded(PIXELS), "b": encoded(PIXELS), "._b": b"a Mac's"})
    with_batch(user, é=encoded(seeds(2)[0]))
    for mask in (SEEDS, seeds(2)[1]):
        with_batch(user, "batch_references", é_mask=segcore.mask_png(mask))
    assert [(row["file"], row["objects"], row["reference"]) for row in rows(user)] == [
        ("b.png", "4", ""),
        ("é.png", "2", "2"),
    ]
    assert [notice.text[:8] for notice in user.state.notices] == ["Left out", "Replaced"]
    user.do("remove_files", ids=[user.state.batch[0].id, user.state.batch_references[0].id])
    assert [(row["file"], row.get("iou")) for row in rows(user)] == [("é.png", None)]


def test_a_reference_of_only_lesions_gives_no_severity():
    lesions = np.zeros((200, 300), bool)
    lesions[40:60, 40:60] = lesions[40:70, 180:210] = True
    user = with_tray().do("add_class").draw(patch("class 3", 150, 110, 170, 150))
    with_batch(with_batch(user, a=tray()), "batch_references", a=segcore.mask_png(lesions))
    assert "which class" in rows(user)[0]["notes"]
    for label, each in batch_items(user.state)[0].row.comparison.roles:
        user.do("assign_label", name=label.name, value=each)
    (row,) = rows(user)
    assert float(row["iou"]) > 0.97 and row["reference"] == "" and "marks no Leaf" in row["notes"]


def test_a_decimal_comma_is_as_chosen_at_the_click():
    user = with_batch(ruled(taught(), "2,5"), a=encoded(PIXELS)).do(
        "set_view", name="decimal comma", value=True
    )
    asked = user.do("download", what="batch_photos", options={}, id="a").reload().state.downloads[0]
    user.state, user.tab = asked.state, ""
    (row,) = csv.DictReader(io.StringIO(user.download("batch_photos").decode("utf-8-sig")), delimiter=";")
    assert row["mm_per_px"] == "0,025"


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
    (folder / "older").mkdir()
    arguments = [str(tmp_path / "work.json"), str(folder), "-o", str(out := tmp_path / "out")]
    run = CliRunner().invoke(batch, arguments)
    assert run.exit_code == 1 and "2 of 3" in run.output and "'bad.png'" in run.output
    assert "subfolders" in run.output and "1, such as 'older'" in run.output
    for what in ("batch_photos", "batch_objects", "batch_labels", "batch_settings"):
        assert user.download(what) == (out / user.file_name).read_bytes()
    written = table((out / "photos.csv").read_bytes())
    assert [(row["file"], row["objects"]) for row in written] == [
        ("'=a.png", "3"),
        ("bad.png", ""),
        ("seeds.png", "3"),
    ]
    assert zipfile.ZipFile(out / "labels.zip").namelist()[:3] == [
        "a_labels.png",
        "overlays/a_overlay.jpg",
        "seeds_labels.png",
    ]
    (folder / "bad.png").unlink()
    assert "--overwrite" in CliRunner().invoke(batch, arguments).output
    assert table((out / "photos.csv").read_bytes()) == written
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
    assert user.session.drawn == () == user.state.marks(samples.sample("coffee_leaf").digest).class_patches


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
