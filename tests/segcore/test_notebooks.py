"""What a notebook needs: plain arrays, lists of patches, one-line results, pictures, and the example."""

import json
from pathlib import Path

import numpy as np
import pytest

import segcore as sc
from segcore.photo import as_photo
from tests.plain import decoded, scene

ROOT = Path(__file__).parents[2]
PIXELS, DISK = scene(60, 80)
ON, OFF = sc.Patch.box(25, 25, 35, 40), sc.Patch.box(0, 60, 9, 80, background=True)
MARKS = np.select([sc.rasterize([ON], (60, 80)), sc.rasterize([OFF], (60, 80), background=True)], [1, 0], -1)
DRAWN = np.dstack([DISK * np.uint8(255)] * 3)


def results(photo, drawn):
    gaussian, histogram = sc.fit_gaussian(photo, DISK), sc.fit_histogram(photo, DISK)
    clusters, classes = sc.repetitive_kmeans(photo, 3, 4), sc.fit_classes([(photo, MARKS)])
    solutions = clusters.solutions
    return [
        *(gaussian.log10_density(photo), gaussian.mask(photo), gaussian.raw_view(photo)),
        *(histogram.backproject(photo), histogram.mask(photo), histogram.raw_view(photo)),
        *(clusters.assignments(), solutions.skin_mask(photo), solutions.verdict(photo).votes),
        *(solutions.suggest_skin(photo), sc.Model(solutions, 0.5, (2,)).labels(photo)),
        *(classes.labels(photo, MARKS), classes.objects(photo), classes.mask(photo)),
        *(sc.cut_out(photo, [ON]), sc.find_skin(photo), sc.measure_regions(photo, DISK).mean_colors),
        *(sc.reference_mask(drawn, photo), sc.find_labels(drawn).paint(photo, [3, 4])),
        *(sc.cutout_png(photo, DISK), sc.labels_png(photo, solutions), sc.maps_npz(photo, solutions)),
    ]


@pytest.mark.parametrize(
    "pixels",
    [PIXELS.copy(), PIXELS[::-1, :, ::-1], np.dstack([PIXELS, np.tri(60, 80, 70, np.uint8)])],
    ids=["plain", "strided", "transparent"],
)
def test_an_array_gives_what_its_photo_gives_and_is_left_alone(pixels):
    before = pixels.copy()
    np.testing.assert_equal(results(pixels, DRAWN), results(*map(sc.Photo.from_array, (pixels, DRAWN))))
    assert pixels.flags.writeable and (pixels == before).all()


def test_an_array_is_borrowed_but_clusters_keep_their_own():
    pixels = PIXELS.copy()
    assert np.shares_memory(as_photo(pixels).rgb, pixels)
    clusters = sc.repetitive_kmeans(pixels, 2, 3)
    pixels[:] = 0
    assert (clusters.assignments() == DISK[..., None]).all()


def test_a_list_of_patches_is_pooled_and_a_later_background_patch_takes_out():
    patches = [ON, sc.Patch.box(30, 25, 40, 40), sc.Patch.box(0, 0, 60, 30, background=True)]
    assert sc.fit_gaussian(PIXELS, patches).mean == pytest.approx(sc.rg(PIXELS[25:40, 30:40]).mean((0, 1)))
    assert sc.fit_histogram(PIXELS, patches).counts.sum() == 150
    with pytest.raises(sc.InputError, match="cover no visible pixel"):
        sc.fit_gaussian(PIXELS, [])


def test_the_cut_out_obeys_background_patches_in_either_list():
    hole, plain_hole = sc.Patch.box(15, 28, 20, 36, background=True), sc.Patch.box(15, 28, 20, 36)
    expected = sc.cut_out(PIXELS, MARKS == 1, sc.rasterize([plain_hole], (60, 80)) | (MARKS == 0))
    assert expected.any() and not expected[15:20, 28:36].any()
    for sides in ([[ON, hole, OFF]], [[ON], [hole, OFF]], [[ON, OFF], [plain_hole]]):
        assert (sc.cut_out(PIXELS, *sides) == expected).all()


def test_work_opens_from_a_path_and_a_missing_one_is_named(tmp_path):
    path = ROOT / "tests" / "fixtures" / "work_v4.seglab"
    assert {sc.save_work(sc.open_work(each)) for each in (path, str(path))} == {
        sc.save_work(sc.open_work(path.read_bytes()))
    }
    with pytest.raises(sc.InputError, match=f"Cannot open .*{tmp_path.name}.*No such file"):
        sc.open_work(tmp_path / "lesson.seglab")


def test_results_print_in_a_line():
    pixels, both = np.array([[(200, 100, 50)] * 3 + [(0, 0, 9)]], np.uint8), [sc.Patch.box(0, 0, 1, 2)]
    clusters = sc.repetitive_kmeans(pixels, 2)
    assert [
        repr(each)
        for each in (
            *(clusters.photo, clusters.photo.table, clusters, sc.Model(clusters.solutions, 0.5, (1,))),
            *(sc.fit_gaussian(pixels, both), sc.fit_histogram(pixels, both)),
            sc.fit_classes([(PIXELS, MARKS)]),
        )
    ] == [
        "<Photo 4 x 1>",
        "<ColorTable of 2 colors in 4 pixels>",
        "<Clusters: k = 2, runs = 100, solutions = 1, shares 25.0% 75.0%>",
        "<Model of <Solutions: 1 from 100 runs, k = 2, in rgb>, threshold 0.5, skin [1]>",
        "<Gaussian of 2 pixels: r 0.5714 ± 0.0010, g 0.2857 ± 0.0010>",
        "<Histogram of 2 pixels in 1 of 32 x 32 bins>",
        "<Classes 0, 1>",
    ]


def test_a_photo_shows_as_itself_and_a_large_one_reduced():
    rgba = np.dstack([PIXELS, DISK * np.uint8(255)])
    assert (decoded(sc.Photo.from_array(rgba)._repr_png_()) == rgba).all()
    assert decoded(sc.Photo.from_array(scene(1500, 2000)[0])._repr_png_()).shape == (360, 480, 4)


@pytest.mark.parametrize("fit", [sc.fit_gaussian, sc.fit_histogram])
def test_a_fit_lights_up_its_own_place_in_the_rg_plane(fit):
    plane = decoded(fit(PIXELS, [ON])._repr_png_())[395:35:-1, 36:396]
    is_lit = (plane.max(axis=2) > 150) & (plane.min(axis=2) < 255)
    assert (np.argwhere(is_lit).mean(axis=0) + 0.5) / 360 == pytest.approx([140 / 455, 205 / 455], abs=0.02)


def test_clusters_show_the_photo_and_each_map():
    sheet = decoded(sc.repetitive_kmeans(PIXELS, 2, 4)._repr_png_())
    photo, first, second = (sheet[30:210:3, left : left + 240 : 3] for left in (8, 256, 504))
    assert (photo == PIXELS).all() and (second == DRAWN).all() and (first == ~DRAWN).all()


def test_the_example_runs_and_its_own_code_agrees_with_ours(tmp_path, monkeypatch):
    notebook = json.loads((ROOT / "examples" / "exercises.ipynb").read_text(encoding="utf-8"))
    shown = []
    names = {"display": lambda *things: shown.extend(each._repr_png_() for each in things)}
    monkeypatch.chdir(tmp_path)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            assert cell["outputs"] == []
            exec("".join(cell["source"]), names)
    assert len(shown) > 12 and all(each.startswith(b"\x89PNG") for each in shown)
    assert names["mine"].shape[2] == 10 and np.array_equal(names["mine"], names["ours"])
