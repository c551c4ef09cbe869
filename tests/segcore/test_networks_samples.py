"""Both networks on the app's sample photos. Of those, only the coffee leaf was fitted on."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import segcore
from benchmarks.lights import LIGHTS, in_light
from segcore import Patch, Photo
from segcore.networks import planes
from segcore.networks.fitted import WEIGHTS, Network, fitted
from seglab.state.samples import sample

FIXTURES = Path(__file__).parents[1] / "fixtures"
HANDS = ["hand_beige", "hand_gray", "hand_second", "hand_on_teal", "hands_outdoors", "hand_over_wood"]
TOLERANCE = 0.01  # log odds


def photo_of(name):
    return segcore.read_photo(Path(sample("astronaut").file).with_name(f"{name}.jpg"))


def truth_of(name):
    return np.asarray(Image.open(FIXTURES / "masks" / f"{name}.png"))


def line(photo, *points):
    height, width = photo.shape
    stroke = Patch("brush", points=[(x * width, y * height) for x, y in points], width=width / 100)
    return segcore.rasterize([stroke], photo.shape)


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("name", [*HANDS, "astronaut"])
def test_skin_is_found_in_any_light(name, light):
    photo = Photo.from_array(in_light(photo_of(name).rgb, LIGHTS[light]))
    assert segcore.score_mask(segcore.find_skin(photo), truth_of(name)).f1 > (0.94 if name in HANDS else 0.9)


@pytest.mark.parametrize(
    "name", ["cocktail", "coffee", "coffee_leaf", "coins", "parrot", "pencils", "sunflower"]
)
def test_wood_china_sand_and_petals_are_no_skin(name):
    assert not segcore.find_skin(photo_of(name)).any()


@pytest.mark.parametrize("name", ["hand_second", "hand_on_teal"])
def test_a_click_in_the_middle_of_sure_skin_removes_the_whole_hand(name):
    mask = segcore.find_skin(photo := photo_of(name))
    row, column = ndimage.maximum_position(ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1])
    assert segcore.find_skin(photo, corrections=[(row, column, False)]).sum() < 0.1 * mask.sum()


def test_a_bare_floor_is_no_skin():
    assert not segcore.find_skin(Photo.from_array(photo_of("hand_over_wood").rgb[:, -250:])).any()


@pytest.mark.parametrize(
    ("name", "stroke", "least"),
    [
        ("parrot", [(0.3, 0.25), (0.65, 0.7)], 0.85),
        ("sunflower", [(0.3, 0.4), (0.6, 0.55)], 0.93),
        ("cocktail", [(0.5, 0.4), (0.5, 0.6)], 0.75),
        ("hand_over_wood", [(0.5, 0.6), (0.52, 0.75)], 0.93),
        ("hands_outdoors", [(0.4, 0.6), (0.7, 0.72)], 0.9),
    ],
)
def test_one_thin_stroke_cuts_out_the_object(name, stroke, least):
    photo = photo_of(name)
    assert segcore.score_mask(segcore.cut_out(photo, line(photo, *stroke)), truth_of(name)).iou > least


@pytest.mark.parametrize("k", [2, 3, 5])
@pytest.mark.parametrize("name", HANDS)
def test_suggested_clusters_take_no_wall_or_floor(name, k):
    mask = segcore.repetitive_kmeans(photo_of(name), k, runs=20).skin_mask()
    assert mask[truth_of(name) == 0].mean() < 0.4


@pytest.mark.parametrize("name", HANDS[:5])
def test_suggested_clusters_hold_the_hand(name):
    mask = segcore.repetitive_kmeans(photo_of(name), 5, runs=20).skin_mask()
    assert segcore.score_mask(mask, truth_of(name)).f1 > 0.8


@pytest.mark.parametrize("task", ["cut_out", "find_skin"])
class TestEveryTermCounts:
    """`python -m fitting.reference` recorded the answer of the PyTorch network that was fitted."""

    recorded = dict(np.load(FIXTURES / "log_odds.npz"))  # noqa: RUF012

    def planes(self, task):
        rgb, patches = self.recorded["rgb"], self.recorded["patches"]
        return planes.object_planes(rgb, *patches) if task == "cut_out" else planes.skin_planes(rgb)

    def agrees(self, task, network, given):
        odds = network.log_odds(self.recorded["rgb"], given)[::4, ::4]
        return np.abs(odds - self.recorded[task]).max() < TOLERANCE

    def test_numpy_gives_the_recorded_answer(self, task):
        assert self.agrees(task, fitted(task), self.planes(task))

    def test_but_not_without_any_one_plane(self, task):
        given = self.planes(task)
        assert [
            name for name in given if self.agrees(task, fitted(task), given | {name: 0 * given[name]})
        ] == []

    def test_nor_without_any_one_layer(self, task):
        weights = {
            name: matrix.astype(np.float32) for name, matrix in np.load(WEIGHTS / f"{task}.npz").items()
        }
        networks = {name: Network(weights | {name: 0 * matrix}) for name, matrix in weights.items()}
        given = self.planes(task)
        assert [name for name, network in networks.items() if self.agrees(task, network, given)] == []
