"""Score `find_skin`, its corrections and the suggested clusters: `python -m benchmarks.skin FOLDER...`.

docs/fitting.md describes the folders. Their masks are of skin, but for those given with `--no-skin`.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import ndimage

import segcore
from benchmarks import mask_peers as peers
from benchmarks.lights import LIGHTS, in_light
from benchmarks.timing import mean_of, print_table
from fitting.folders import Picture, split
from segcore.measuring.scoring import UNDECIDED

ERRORS_PER_PHOTO, LEAST_DEPTH = 3, 2  # of the errors that get a click; the depth is in pixels
HARM = 0.08  # IoU lost
VISIBLE = 12  # pixels changed


def methods() -> Iterator[tuple[str, Callable[[np.ndarray], np.ndarray]]]:
    def found(gains: tuple[float, ...]) -> Callable[[np.ndarray], np.ndarray]:
        return lambda rgb: segcore.find_skin(segcore.Photo.from_array(in_light(rgb, gains)))

    def suggested(k: int) -> Callable[[np.ndarray], np.ndarray]:
        return lambda rgb: segcore.repetitive_kmeans(segcore.Photo.from_array(rgb), k).skin_mask()

    yield from ((f"find_skin, {light}", found(gains)) for light, gains in LIGHTS.items())
    yield from ((f"Suggested clusters, k = {k}", suggested(k)) for k in (2, 3, 5))
    yield "YCbCr box", peers.ycbcr_box
    yield "Kovac's RGB rule", peers.kovac_rule


def accuracy(parts: list[list[Picture]]) -> Iterator[list[object]]:
    for name, method in methods():
        masks = [[(method(each.rgb), each.mask) for each in part] for part in parts]
        fitted, held_out = ([segcore.score_mask(*pair).f1 for pair in part] for part in masks)
        most = max(np.mean(mask & (truth == 0)) for part in masks for mask, truth in part)
        yield [name, *map(mean_of, (fitted, held_out, fitted + held_out)), f"{most:.0%}"]


def clicks_on_errors(mask: np.ndarray, truth: np.ndarray) -> list[tuple[int, int, bool]]:
    """The middles of the thickest errors."""
    found = []
    for is_skin in (False, True):
        wrong = (truth != UNDECIDED) & ((truth == 255) == is_skin) & (mask != is_skin)
        depth, (errors, count) = (
            ndimage.distance_transform_edt(np.pad(wrong, 1))[1:-1, 1:-1],
            ndimage.label(wrong),
        )
        for row, column in ndimage.maximum_position(depth, errors, range(1, count + 1)):
            found.append((depth[row, column], int(row), int(column), is_skin))
    return [click[1:] for click in sorted(found, reverse=True)[:ERRORS_PER_PHOTO] if click[0] >= LEAST_DEPTH]


def corrections(pictures: list[Picture]) -> list[object]:
    gains, changed = [], []
    for picture in pictures:
        photo = segcore.Photo.from_array(picture.rgb)
        before = segcore.find_skin(photo)
        for click in clicks_on_errors(before, picture.mask):
            after = segcore.find_skin(photo, corrections=[click])
            old, new = (segcore.score_mask(each, picture.mask).iou for each in (before, after))
            gains.append(new - old)
            changed.append(np.count_nonzero(after != before))
    harmful, unseen = np.count_nonzero(np.less(gains, -HARM)), np.count_nonzero(np.less(changed, VISIBLE))
    return [len(gains), f"{np.mean(gains):+.4f}", f"{min(gains):+.3f}", harmful, unseen]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.skin", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--no-skin", nargs="+", type=Path, default=[], metavar="FOLDER")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        parts = [[Picture.read(path) for path in part] for part in split(folder)]
        header = ["Method", "F1, fitted on", "Held out", "All", "Most of a photo wrongly taken"]
        print_table(folder.name, header, accuracy(parts))
        header = [
            "Clicks",
            "Mean change of IoU",
            "Worst",
            f"Lost over {HARM}",
            f"Changed under {VISIBLE} pixels",
        ]
        print_table(f"{folder.name}: one click on an error", header, [corrections(parts[0] + parts[1])])
    for folder in arguments.no_skin:
        empty = [
            [not segcore.find_skin(segcore.read_photo(path)).any() for path in part] for part in split(folder)
        ]
        counts = [f"{sum(part)} of {len(part)}" for part in empty]
        print_table(f"{folder.name}: nothing found", ["Fitted on", "Held out"], [counts])


if __name__ == "__main__":
    main()
