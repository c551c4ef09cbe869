"""Score and time `cut_out` beside its peers: `python -m benchmarks.masks FOLDER...`.

docs/fitting.md describes the folders. This needs their `patches.json`, and uses their `strokes/` if any.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import segcore
from benchmarks import mask_peers as peers
from benchmarks.timing import mean_of, ms, print_table
from fitting.folders import Picture, beside, split

Patches = tuple[np.ndarray, np.ndarray]


def squares(photo: Path, shape: tuple[int, int]) -> Patches:
    given = json.loads((photo.parents[1] / "patches.json").read_text(encoding="utf-8"))[photo.stem]
    inside, outside = (
        segcore.rasterize([segcore.Patch.box(*square) for square in given[kind]], shape)
        for kind in ("object", "background")
    )
    return inside, outside


def strokes(photo: Path, _: tuple[int, int]) -> Patches | None:
    drawn = beside(photo, "strokes")
    return None if drawn is None else (drawn == 255, drawn == 0)


def methods_for(
    rgb: np.ndarray, patches: Patches, *, with_peers: bool
) -> dict[str, Callable[[], np.ndarray]]:
    """Calls ready to time. Ours start from a new Photo; GrabCut's first guess is not on its clock."""
    methods: dict[str, Callable[[], np.ndarray]] = {
        "cut_out": lambda: segcore.cut_out(segcore.Photo.from_array(rgb), *patches),
        "cut_out, no background patches": lambda: segcore.cut_out(segcore.Photo.from_array(rgb), patches[0]),
    }
    if with_peers:
        for name, guess in (
            ("a backprojection", peers.backprojection),
            ("the nearest patch", peers.nearest_patch),
        ):
            methods[f"GrabCut from {name}"] = partial(peers.grabcut, rgb, *patches, guess(rgb, *patches))
        methods["OpenCV backprojection"] = partial(peers.backprojection, rgb, *patches)
        methods["Random forest"] = partial(peers.random_forest, rgb, *patches)
    return methods


def rows(
    folder: Path, patches_of: Callable[[Path, tuple[int, int]], Patches | None], *, with_peers: bool
) -> Iterator[list[object]]:
    scores: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    times: dict[str, list[float]] = defaultdict(list)
    for part, photos in enumerate(split(folder)):
        for path in photos:
            picture = Picture.read(path)
            if (patches := patches_of(path, picture.mask.shape)) is None:
                continue
            for name, method in methods_for(picture.rgb, patches, with_peers=with_peers).items():
                if not times[name]:
                    method()  # imports and compilation are not timed
                began, mask = time.perf_counter(), method()
                times[name].append(time.perf_counter() - began)
                scores[name][part].append(segcore.score_mask(mask, picture.mask).iou)
    for name, (fitted, held_out) in scores.items():
        ratio = f"{sum(times[name]) / sum(times['cut_out']):.1f}x"
        yield [
            name,
            *map(mean_of, (fitted, held_out, fitted + held_out)),
            ms(float(np.mean(times[name]))),
            ratio,
        ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.masks", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--no-peers", action="store_true", help="measure only cut_out")
    arguments = parser.parse_args()
    header = ["Method", "IoU, fitted on", "Held out", "All", "Time", "Against cut_out's"]
    for folder in arguments.folders:
        for patches_of in (squares, strokes)[: 1 + (folder / "strokes").exists()]:
            found = rows(folder, patches_of, with_peers=not arguments.no_peers)
            print_table(f"{folder.name}, from {patches_of.__name__}", header, found)


if __name__ == "__main__":
    main()
