"""Fit one network, and write its weights. Held-out photos are not read. See docs/fitting.md."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from fitting.folders import Picture, split
from fitting.object_scenes import ObjectScenes
from fitting.skin_scenes import SkinScenes
from fitting.trainable import pretrained_trunk
from fitting.training import train
from segcore.networks.fitted import WEIGHTS

TASKS: dict[str, type[ObjectScenes | SkinScenes]] = {"cut_out": ObjectScenes, "find_skin": SkinScenes}
KINDS = {
    "hands": "masks of skin",
    "faces": "masks of skin, in portraits",
    "things": "masks of objects, in photos without skin",
    "scenes": "masks of objects, in photos that may hold skin",
    "spots": "masks of many small parts, such as lesions or seedlings, in photos without skin",
    "backdrops": "photos without skin, which need no masks",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fitting", description=__doc__)
    parser.add_argument("task", choices=TASKS)
    for kind, meaning in KINDS.items():
        needed = kind in ("hands", "things")
        parser.add_argument(f"--{kind}", nargs="+", type=Path, default=[], required=needed, help=meaning)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--start", type=Path, help="weights to go on from, in place of ImageNet's")
    parser.add_argument("--pace", type=float, default=1, help="scales the learning rates")
    parser.add_argument("--out", type=Path, help="by default, the weights that segcore uses")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    folders = {
        kind: [
            [Picture.read(path, highest_class=kind == "spots") for path in split(folder)[0]]
            for folder in getattr(arguments, kind)
        ]
        for kind in KINDS
    }
    folders["backdrops"] = folders["backdrops"] or folders["things"]
    cv2.setNumThreads(1)  # its pictures are too small to share out
    torch.manual_seed(arguments.seed)
    stock = TASKS[arguments.task](np.random.default_rng(arguments.seed), **folders)
    start = dict(np.load(arguments.start)) if arguments.start else pretrained_trunk()
    out = arguments.out or WEIGHTS / f"{arguments.task}.npz"
    for weights in train(arguments.task, stock, start, arguments.steps, arguments.pace):
        np.savez(out, allow_pickle=False, **{name: each.astype(np.float16) for name, each in weights.items()})


if __name__ == "__main__":
    main()
