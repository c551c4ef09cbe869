"""Each method's preview, share, script and saved work agree with its full-size mask."""

import numpy as np
import pytest

import segcore
from segcore.photo import resample
from seglab import report
from seglab.chroma import exercise as chroma
from seglab.clustering import exercise as clustering
from seglab.clustering.model import skin_choices
from seglab.photos import Source
from seglab.samples import sample
from seglab.session import Desk, Slot
from seglab.tabs.hand_in import open_saved, saved_work, script
from seglab.tabs.measure import parse_length
from tests.plain import decoded, encoded, scene

NAME = 'it\'s <b>"my" 手.png'
SOURCE = Source.of(NAME, encoded(scene(600, 800)[0]))
OTHER = Source.of("other.png", encoded(scene(300, 500, seed=1)[0]))
METHODS = ["gaussian", "histogram", "cut out", "kmeans", "find skin"]


def fresh(method, source):
    if method in METHODS[:3]:
        return chroma.exercise(Desk("c", segcore.ChromaticitySettings(), [Slot(source)]))
    return clustering.exercise(Desk("k", segcore.KMeansSettings(), [Slot(source), Slot(sample("hand_gray"))]))


def worked_on(method):
    exercise = fresh(method, SOURCE)
    desk, marks = exercise.desk, exercise.desk.marks_on(SOURCE)
    desk.settings.method = "best" if " " in method else method
    if method in METHODS[:3]:
        brush = segcore.Patch("brush", (1.1, 0.2, 0, 1, 300.123456, 300), ((-40, 3), (0, 9), (50, -7)), 12)
        desk.set_patches((brush, segcore.Patch.box(9, 700, 60, 790, background=True)))
        desk.settings.log10_threshold, desk.settings.count_threshold, desk.settings.fill_holes = 2.7, 2, True
    else:
        desk.settings.seed, desk.settings.threshold, desk.settings.runs = 3, 0.37, 20
        marks.skin[5], marks.corrections = (3,), ((20, 700, False),)
    return exercise


def full_mask(exercise):
    return exercise.method().mask(segcore.read_photo(exercise.desk.source.data))


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    def test_the_preview_samples_the_mask_and_the_share_is_exact(self, method):
        exercise = worked_on(method)
        mask, sketch = full_mask(exercise), exercise.method().sketch()
        assert 0 < sketch.share == mask.mean() < 1
        assert (sketch.mask == resample(mask, (480, 640))).all()

    def test_the_script_reproduces_the_mask(self, method, tmp_path, monkeypatch):
        exercise = worked_on(method)
        monkeypatch.chdir(tmp_path)
        (tmp_path / NAME).write_bytes(SOURCE.data)
        exec(script(exercise.method()), {})
        assert (decoded((tmp_path / "mask.png").read_bytes()) == full_mask(exercise)).all()

    def test_saved_work_restores_the_mask(self, method):
        exercise, later = worked_on(method), fresh(method, SOURCE)
        assert open_saved(later, saved_work(exercise, exercise.desk)) == "The work is restored."
        assert later.desk.marks_on(SOURCE) == exercise.desk.marks_on(SOURCE)
        assert (full_mask(later) == full_mask(exercise)).all()

    def test_an_unaltered_photo_gives_the_same_mask_again(self, method):
        exercise, photo = worked_on(method), segcore.read_photo(SOURCE.data)
        assert (exercise.method().redo(segcore.alter(photo), photo.shape) == full_mask(exercise)).all()

    def test_the_report_keeps_users_text_as_text(self, method):
        exercise = worked_on(method)
        exercise.desk.notes = "<script>alert(1)</script> **so**"
        body = report.build(exercise, exercise.desk).decode().split("<body>")[-1]
        assert "&lt;script&gt;alert(1)&lt;/script&gt; **so**" in body and "&lt;b&gt;&#34;my" in body
        assert "notice warning" not in body and body.count("<img") > 10


@pytest.mark.parametrize("method", ["gaussian", "histogram", "kmeans"])
def test_saved_work_lends_its_colors_to_another_photo(method):
    exercise, later = worked_on(method), fresh(method, OTHER)
    expected = exercise.method().mask(segcore.read_photo(OTHER.data))
    assert "another photo" in open_saved(later, saved_work(exercise, exercise.desk))
    assert expected.any() and (full_mask(later) == expected).all()
    saved_again = segcore.open_work(saved_work(later, later.desk))
    assert np.array_equal(saved_again.mask(segcore.read_photo(OTHER.data)), expected)
    later.desk.slots[0].source = SOURCE
    assert (full_mask(later) == full_mask(exercise)).all()


def test_the_other_pages_work_changes_nothing():
    exercise, other = worked_on("gaussian"), worked_on("kmeans")
    before = saved_work(exercise, exercise.desk)
    with pytest.raises(segcore.InputError, match="other page"):
        open_saved(exercise, saved_work(other, other.desk))
    assert saved_work(exercise, exercise.desk) == before


def test_the_opening_sample_shows_what_the_exercise_teaches():
    photo, patches = segcore.read_photo(sample("astronaut").data), sample("astronaut").patches
    red, green, blue = np.moveaxis(photo.rgb.astype(int), 2, 0)
    suit = (red > 1.4 * green) & (green > blue) & (red > 60) & (np.arange(512)[:, None] > 220)
    inside = segcore.rasterize(patches, photo.shape)
    gaussian = segcore.fit_gaussian(photo, inside)
    rungs = [gaussian.mask(photo, threshold)[suit].mean() for threshold in gaussian.ladder()]
    assert rungs[0] < 0.25 and rungs[-1] > 0.85 and min(np.diff(rungs)) > 0.05
    shaded = inside | segcore.rasterize([segcore.Patch.box(420, 190, 460, 230)], photo.shape)
    one, two = (segcore.fit_histogram(photo, mask).mask(photo)[suit].mean() for mask in (inside, shaded))
    assert two > one + 0.15


def test_a_count_threshold_stays_with_its_photo():
    desk = worked_on("histogram").desk
    desk.show(OTHER)
    assert desk.settings.count_threshold == 0
    desk.show(SOURCE)
    assert desk.settings.count_threshold == 2


def test_changing_lent_clusters_leaves_the_saved_photos_choice():
    exercise, later = worked_on("kmeans"), fresh("kmeans", OTHER)
    open_saved(later, saved_work(exercise, exercise.desk))
    skin_choices(later.desk, OTHER, 5)[5] = (0, 1)
    assert later.method().skin == (0, 1)
    later.desk.show(SOURCE)
    assert later.method().skin == (3,)


def test_lengths_as_people_type_them():
    assert [parse_length(text) for text in ("2,5", " 2.5 ", "0,125", "1000")] == [2.5, 2.5, 0.125, 1000]
    for text in ("1,000", "2 cm", "1,000.5"):
        with pytest.raises(segcore.InputError, match=text):
            parse_length(text)
