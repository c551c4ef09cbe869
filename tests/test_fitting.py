"""The refit's own parts. Only the last test needs PyTorch, which the `fit` extra installs."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fitting import light, strokes
from fitting.folders import Picture, split
from fitting.object_scenes import ObjectScenes
from fitting.skin_scenes import SkinScenes
from segcore.networks.fitted import WEIGHTS

ROOT = Path(__file__).parents[1]
GRID = 96, 128


def folder_of(folder, *names):
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    for name in names:
        shutil.copy(ROOT / "seglab/state/samples" / f"{name}.jpg", folder / "images")
        shutil.copy(ROOT / "tests/fixtures/masks" / f"{name}.png", folder / "masks")
    return [[Picture.read(path) for path in sorted((folder / "images").iterdir())]]


@pytest.fixture
def given(tmp_path):
    hands = folder_of(tmp_path / "hands", "hand_gray", "hand_second")
    things = folder_of(tmp_path / "things", "parrot", "sunflower")
    return np.random.default_rng(0), hands, [], things, [], [], things


def test_a_person_is_held_out_with_all_their_photos(tmp_path):
    (tmp_path / "images").mkdir()
    for name in (f"{pose}_P_hgr1_id{person}_1.jpg" for pose in "12" for person in range(6)):
        (tmp_path / "images" / name).touch()
    fitted_on, held_out = split(tmp_path)
    assert len(fitted_on) == 10
    assert [path.stem for path in held_out] == ["1_P_hgr1_id2_1", "2_P_hgr1_id2_1"]

    (tmp_path / "strokes").mkdir()
    for path in (tmp_path / "images/statue.jpg", tmp_path / "strokes/statue.png"):
        path.touch()
    assert [path.stem for path in split(tmp_path)[1]] == ["statue"]


def test_transparency_is_a_mask(tmp_path):
    (tmp_path / "images").mkdir()
    Image.fromarray(np.array([[(9, 9, 9, 0), (9, 9, 9, 200)]], np.uint8)).save(tmp_path / "images/a.png")
    picture = Picture.read(tmp_path / "images/a.png")
    assert picture.is_cut_out and picture.mask.tolist() == [[0, 255]]


def test_made_up_patches_lie_on_their_own_side(given):
    stock = ObjectScenes(*given)
    scenes = [scene for _ in range(150) if ((scene := stock.scene(GRID)).mask > 0.8).any()]
    slips = 0
    for scene in scenes:
        on_object, on_background = strokes.patches(stock.rng, light.photographed(stock.rng, scene.rgb), scene)
        assert on_object.any() and not (on_background & (on_object | (scene.mask >= 0.2))).any()
        slips += (scene.mask[on_object] < 0.2).any()
    assert len(scenes) > 130 and slips < 0.2 * len(scenes)


def test_some_scenes_have_no_skin(given):
    stock = SkinScenes(*given)
    assert 15 < sum(not stock.scene(GRID).mask.any() for _ in range(150)) < 75


def test_fitting_mends_a_spoiled_network(given):
    stock = SkinScenes(*given)
    torch = pytest.importorskip("torch")
    from fitting import training
    from fitting.trainable import Trainable

    torch.manual_seed(0)
    start = {name: each for name, each in np.load(WEIGHTS / "find_skin.npz").items() if name != "verdict"}
    start["verdict"] = np.zeros((17, 4))
    batch = [training.example("find_skin", stock, GRID) for _ in range(8)]
    (end,) = training.train("find_skin", stock, start, 12)
    before, after = (training.loss_of(Trainable(weights), batch).item() for weights in (start, end))
    assert after < before
