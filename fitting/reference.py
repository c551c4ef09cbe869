"""After a refit, record what PyTorch makes of a sample, for the tests: `python -m fitting.reference`."""

from pathlib import Path

import numpy as np
import torch

import segcore
from fitting.trainable import Trainable
from segcore.networks import network, planes
from segcore.networks.fitted import WEIGHTS, inputs
from seglab.state.samples import sample

FIXTURE = Path(__file__).parents[1] / "tests" / "fixtures" / "log_odds.npz"
SHAPE = 160, 160


def main() -> None:
    rgb = segcore.read_photo(sample("astronaut").open()).reduced(SHAPE[0]).rgb
    boxes = segcore.Patch.box(95, 40, 105, 50), segcore.Patch.box(20, 105, 24, 135, background=True)
    patches = np.array([segcore.rasterize(boxes, SHAPE, background=side) for side in (False, True)])
    found = {}
    for task, given in (
        ("cut_out", planes.object_planes(rgb, *patches)),
        ("find_skin", planes.skin_planes(rgb)),
    ):
        layers = Trainable(dict(np.load(WEIGHTS / f"{task}.npz")))
        odds = network.log_odds(layers, *map(torch.from_numpy, inputs(rgb, given)))[-1]
        found[task] = odds.detach().numpy()[0, ::4, ::4, 0]
    np.savez_compressed(FIXTURE, rgb=rgb, patches=patches, **found)


if __name__ == "__main__":
    main()
