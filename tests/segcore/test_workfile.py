"""The fixtures are files as released versions saved them: never regenerate them."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import segcore
from segcore import InputError, open_work, save_work
from segcore.kmeans.runs import Clustering
from segcore.work.marks import SkinChoice

FIXTURES = Path(__file__).parents[1] / "fixtures"
PHOTO = segcore.read_photo(FIXTURES / "scene.png")
CHROMATICITY, KMEANS = (
    (FIXTURES / f"work_v1_{page}.json").read_bytes() for page in ("chromaticity", "kmeans")
)
BOTH, BRUSHED = ((FIXTURES / f"work_v{version}.json").read_bytes() for version in (2, 3))
ARCHIVE = (FIXTURES / "work_v4.seglab").read_bytes()
DOCUMENT = zipfile.ZipFile(io.BytesIO(ARCHIVE)).read("work.json")
LATEST = zipfile.ZipFile(FIXTURES / "work_v5.seglab").read("work.json")


def test_version_1_chromaticity_opens_whole():
    work = open_work(CHROMATICITY)
    marks = work.marks[segcore.file_digest(FIXTURES / "scene.png")]
    assert [patch.shape for patch in marks.patches] == [
        "rectangle",
        "ellipse",
        "polygon",
        "brush",
        "rectangle",
    ]
    assert (marks.ruler.per_pixel, marks.ruler.unit, work.notes) == (0.1, "cm", "σ is small")
    assert work.settings == segcore.ChromaticitySettings(48, fill_holes=True)
    assert (marks.tolerance.log10_density, marks.count_threshold) == (2.5, 3)
    inside = segcore.rasterize(marks.patches, PHOTO.shape)
    assert (
        segcore.fit_histogram(PHOTO, inside, 48).counts
        == work.pages["chromaticity"].models["histogram"].fitted.counts
    ).all()
    assert (segcore.fit_gaussian(PHOTO, inside).mask(PHOTO, 10**2.5) == work.mask(PHOTO)).all()
    assert 0 < work.mask(PHOTO).mean() < 0.5


def test_version_1_kmeans_opens_whole_and_its_seed_still_gives_its_clusters():
    work = open_work(KMEANS)
    assert work.settings == segcore.KMeansSettings([2, 4], 20, 7, k=4, threshold=0.6, hand_in_k=4)
    assert (work.model.skin, work.marks[work.photo].corrections) == ((3,), ((5, 55, False),))
    assert work.marks[work.photo].skin == (SkinChoice(4, Clustering(4, 20, 7, "rgb", "sort"), (3,)),)
    assert work.marks[work.photo].pixel == (20, 30)
    clusters = segcore.repetitive_kmeans(PHOTO, 4, 20, 7)
    assert np.array_equal(clusters.solutions.centroids, work.model.fitted.centroids)
    assert work.mask(PHOTO).any() and (clusters.skin_mask([3], 0.6) == work.mask(PHOTO)).all()


def test_version_2_opens_whole():
    work = open_work(BOTH)
    assert work.names[work.photo] == "scene.png" and work.pages["chromaticity"].notes == "σ is small"
    assert (work.mask(PHOTO) == open_work(KMEANS).mask(PHOTO)).all()
    assert (replace(work, page="chromaticity").mask(PHOTO) == open_work(CHROMATICITY).mask(PHOTO)).all()


@pytest.mark.parametrize("data", [KMEANS, BOTH], ids=["1", "2"])
def test_clusters_that_an_earlier_version_suggested_stay_the_skin(data):
    document = json.loads(data)
    for marks in document["marks"].values():
        marks["skin"] = {}
    work = open_work(json.dumps(document).encode())
    assert work.marks[work.photo].skin_for(4, "rgb").clusters == work.model.skin != ()


def test_version_3_opens_whole():
    work = open_work(BRUSHED)
    marks, page = work.marks[work.photo], work.pages["measure"]
    assert [patch.role for patch in marks.class_patches] == ["class 0", "class 1"] and len(
        marks.region.patches
    ) == 1
    assert page.models["classes"].taught == (0, 1) and (
        page.settings.scale.kind,
        page.settings.scale.amount,
    ) == ("dpi", 254)
    stroke = segcore.Patch("brush", points=((5, 6), (30.5, 8)), width=3, background=True)
    assert work.marks[work.photo].corrections[-2:] == (stroke, (20, 10, True))


@pytest.mark.parametrize(
    "data", [CHROMATICITY, KMEANS, BRUSHED, DOCUMENT, LATEST], ids=["chromaticity", "kmeans", "3", "4", "5"]
)
class TestEveryVersion:
    def test_saving_again_changes_nothing(self, data):
        assert save_work(open_work(saved := save_work(open_work(data)))) == saved

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
    def test_a_text_editor_does_no_harm(self, data, encoding):
        text = json.dumps(json.loads(data), indent=2, ensure_ascii=False).replace("\n", "\r\n")
        assert save_work(open_work(text.encode(encoding))) == save_work(open_work(data))

    def test_any_damaged_value_is_refused_or_still_usable(self, data):
        refused = 0
        for document in damaged(json.loads(data)):
            try:
                work = open_work(json.dumps(document).encode())
                assert work.mask(PHOTO).shape == PHOTO.shape
                for marks in work.marks.values():
                    segcore.rasterize(marks.patches, PHOTO.shape)
            except InputError:
                refused += 1
        assert refused > 200


def packed(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def test_version_4_opens_whole_from_a_path_and_after_a_mac_has_packed_it_again():
    work, archive = open_work(FIXTURES / "work_v4.seglab"), zipfile.ZipFile(io.BytesIO(ARCHIVE))
    assert (segcore.read_photo(work.files[work.photo]).rgb == PHOTO.rgb).all() and work.title == "Scene"
    assert work.pages["kmeans"].pins[0].marks[work.photo].patches[0] is work.marks[work.photo].patches[0]
    assert (work.mask(PHOTO) == open_work(KMEANS).mask(PHOTO)).all()
    members = {f"my work/{name}": archive.read(name) for name in archive.namelist()}
    again = open_work(
        packed(members | {"__MACOSX/my work/._work.json": b"", "my work/photos/.DS_Store": b""})
    )
    assert save_work(again) == save_work(work)


def test_version_5_has_questions_and_pinned_views_and_version_4_is_given_them():
    new, old = (open_work(FIXTURES / f"work_v{version}.seglab").pages["kmeans"] for version in (5, 4))
    assert [question.title for question in new.questions] == ["Maps", "Mine"] and old.questions is None
    assert (new.pins[0].view, old.pins[0].view) == ({"run": (3,)}, {"trial": (25, 100, 0)})


def test_what_if_settings_that_an_earlier_report_showed_become_a_pin():
    document = json.loads(BRUSHED)
    document["pages"]["kmeans"]["alteration"]["tint"] = 40
    document["pages"]["kmeans"]["settings"]["method"] = "best"
    (pin,) = open_work(json.dumps(document).encode()).pages["kmeans"].pins
    assert (pin.kind, pin.view, pin.settings.method) == ("what if", {"trial": (25, 100, 40)}, "find_skin")


def damaged(value):
    """Copies of a document, each with one value lost or replaced."""
    yield from (None, "x", -1, 1e308, 10**400, float("nan"), [], {})
    if isinstance(value, dict):
        for name in value:
            yield {other: item for other, item in value.items() if other != name}
            yield from ({**value, name: item} for item in damaged(value[name]))
    elif isinstance(value, list) and value:
        yield from ([item, *value[1:]] for item in damaged(value[0]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "damaged"),
        (KMEANS[:200], "damaged"),
        (ARCHIVE[:-30], "cut short"),
        (packed({"a.txt": b""}), "not saved work"),
        (packed({"work.json": b" " * 2**25}), "over 20 MB"),
        (b"\x89PNG\r\n", "not saved work"),
        (b"[" * 100_000, "damaged"),
        (b"[" + b"[]," * 6_000_000, "too many"),
        (CHROMATICITY.replace(b"[[-3.0, 0.0], ", b"[" + b"[1, 2], " * 100_000), "100,000 points"),
        (b'{"a": 1}', "not saved work"),
        (KMEANS.replace(b'"version": 1', b'"version": 99'), "newer release"),
        (KMEANS.replace(b'"seed": 7, ', b""), "'seed' is missing"),
        (KMEANS.replace(b'"seed": 7', b'"seed": 7, "seed": 8'), "'seed' is given twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        open_work(data)


def test_a_patch_that_has_lost_its_role_is_refused():
    with pytest.raises(InputError, match="'role' is missing"):
        open_work(BRUSHED.replace(b'"role"', b'"other"'))


def test_work_that_is_built_by_hand_opens_again_or_is_refused_at_once():
    def reopened(name, settings, method, model):
        page, marks = (
            segcore.Page(settings, models={method: model}),
            segcore.Marks([segcore.Patch.box(0, 0, 2, 2)]),
        )
        return open_work(save_work(segcore.Work(name, {name: page}, marks={"a": marks}))).model

    marks = np.full(PHOTO.shape, -1)
    marks[:4, :4], marks[25:30, 35:40] = 0, 1
    classes = segcore.fit_classes([(PHOTO, marks)])
    assert reopened("measure", segcore.MeasureSettings(), "classes", classes).taught == (0, 1)
    model = segcore.Model(open_work(KMEANS).model.fitted, 0.5, {np.int64(1)})
    assert reopened("kmeans", segcore.KMeansSettings(), "kmeans", model).skin == (1,)
    with pytest.raises(InputError, match="must be a Model"):
        reopened("kmeans", segcore.KMeansSettings(), "kmeans", model.fitted)
    with pytest.raises(InputError, match="must be a Page"):
        segcore.Work("kmeans", {"kmeans": segcore.KMeansSettings()})
