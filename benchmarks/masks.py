"""Score and time the best masks beside their peers: `python -m benchmarks.masks FOLDER...`.

A folder holds `images/`, `masks/` of the same names (255 object, 0 background, 128 not scored) and
`patches.json`, which gives each name its "object" and "background" squares as [top, left, bottom, right].
"""

import argparse
import json
import re
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import segcore
from benchmarks import mask_peers as peers

CUT_OUT = "cut_out"
GRABCUTS = {
    "GrabCut from a backprojection": peers.backprojection,
    "GrabCut from the nearest patch": peers.nearest_patch,
}


@dataclass(frozen=True)
class Case:
    rgb: np.ndarray
    reference: np.ndarray
    inside: np.ndarray
    outside: np.ndarray
    held_out: bool


@dataclass(frozen=True)
class Trial:
    score: segcore.Score
    found_nothing: bool
    seconds: float
    held_out: bool


def subject_of(name: str) -> str:
    """The person in a name such as 1_P_hgr1_id03_2. Any other photo is a subject of its own."""
    match = re.search(r"[^_]+_id\d+", name)
    return match[0] if match else name


def read_cases(folder: Path) -> Iterator[Case]:
    """The folder's photos. Every third subject, in order of name, is held out."""
    squares = json.loads((folder / "patches.json").read_text(encoding="utf-8"))
    images, masks = ({path.stem: path for path in (folder / part).iterdir()} for part in ("images", "masks"))
    held_out = sorted({subject_of(name) for name in squares})[2::3]
    for name in sorted(squares):
        photo = segcore.read_photo(images[name])
        with Image.open(masks[name]) as mask:
            reference = np.asarray(mask.convert("L"))
        inside, outside = (fill(squares[name][kind], photo.shape) for kind in ("object", "background"))
        yield Case(photo.rgb.copy(), reference, inside, outside, subject_of(name) in held_out)


def fill(squares: list[list[int]], shape: tuple[int, int]) -> np.ndarray:
    patches = np.zeros(shape, bool)
    for top, left, bottom, right in squares:
        patches[top:bottom, left:right] = True
    return patches


def methods_for(case: Case, *, with_peers: bool) -> dict[str, Callable[[], np.ndarray]]:
    """Calls ready to time. Ours start from a new Photo; GrabCut's first guess is not on its clock."""
    rgb, patches = case.rgb, (case.inside, case.outside)
    methods: dict[str, Callable[[], np.ndarray]] = {
        CUT_OUT: lambda: segcore.cut_out(segcore.Photo.from_array(rgb), *patches),
        "cut_out, no background patches": lambda: segcore.cut_out(segcore.Photo.from_array(rgb), case.inside),
    }
    if with_peers:
        for name, guess in GRABCUTS.items():
            methods[name] = partial(peers.grabcut, rgb, *patches, guess(rgb, *patches))
        methods["OpenCV backprojection"] = partial(peers.backprojection, rgb, *patches)
        methods["Random forest"] = partial(peers.random_forest, rgb, *patches)
    methods["find_skin"] = lambda: segcore.find_skin(segcore.Photo.from_array(rgb))
    if with_peers:
        methods["YCbCr box"] = partial(peers.ycbcr_box, rgb)
        methods["Kovac's RGB rule"] = partial(peers.kovac_rule, rgb)
    return methods


def timed(method: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    start = time.perf_counter()
    return method(), time.perf_counter() - start


def run_trials(folder: Path, *, with_peers: bool) -> dict[str, list[Trial]]:
    trials: dict[str, list[Trial]] = defaultdict(list)
    for case in read_cases(folder):
        for name, method in methods_for(case, with_peers=with_peers).items():
            if not trials[name]:
                method()  # imports and compilation are not timed
            mask, seconds = timed(method)
            score = segcore.score_mask(mask, case.reference)
            trials[name].append(Trial(score, not mask.any(), seconds, case.held_out))
    return trials


def mean_score(trials: list[Trial], measure: str) -> float:
    return float(np.mean([getattr(trial.score, measure) for trial in trials])) if trials else np.nan


def mean_seconds(trials: list[Trial]) -> float:
    return float(np.mean([trial.seconds for trial in trials]))


def parts_of(trials: list[Trial]) -> tuple[list[Trial], list[Trial], list[Trial]]:
    """Tuned, held out and all."""
    return [t for t in trials if not t.held_out], [t for t in trials if t.held_out], trials


def print_report(folder: Path, results: dict[str, list[Trial]]) -> None:
    tuned, held_out, _ = parts_of(results[CUT_OUT])
    print(f"\n## {folder.name}: {len(tuned)} tuned, {len(held_out)} held out\n")
    print("| Method | IoU tuned | held out | all | F1 tuned | held out | all | Empty | ms |")
    print("|---" * 9 + "|")
    for name, trials in results.items():
        scores = [
            f"{mean_score(part, measure):.3f}" for measure in ("iou", "f1") for part in parts_of(trials)
        ]
        empty = sum(trial.found_nothing for trial in trials)
        print(f"| {name} | {' | '.join(scores)} | {empty} | {1000 * mean_seconds(trials):.0f} |")
    print()
    for name in GRABCUTS:
        if name in results:
            ratio = mean_seconds(results[name]) / mean_seconds(results[CUT_OUT])
            print(f"cut_out is {ratio:.1f} times as fast as {name}.")


def print_costs(path: Path) -> None:
    """Time and extra memory on one photo, with an object patch at its center and a background one aside."""
    rgb = segcore.read_photo(path).rgb
    height, width = shape = rgb.shape[0], rgb.shape[1]
    side = max(1, min(shape) // 16)
    inside = fill([[height // 2, width // 2, height // 2 + side, width // 2 + side]], shape)
    cut_out = partial(segcore.cut_out, inside=inside, outside=fill([[0, 0, side, side]], shape))
    methods: dict[str, Callable[[segcore.Photo], np.ndarray]] = {
        CUT_OUT: cut_out,
        "cut_out, filling holes and dropping specks": partial(cut_out, fill_holes=True, drop_specks=True),
        "find_skin": segcore.find_skin,
    }
    print(f"\n## {path.name}: {height * width / 1e6:.0f} MP\n")
    print("| Method | First call, ms | Later calls, ms | Extra bytes a pixel |\n" + "|---" * 4 + "|")
    for name, method in methods.items():
        method(segcore.Photo.from_array(rgb))  # imports and compilation are not counted
        photo = segcore.Photo.from_array(rgb)
        first, *later = (1000 * timed(partial(method, photo))[1] for _ in range(8))
        photo = segcore.Photo.from_array(rgb)
        tracemalloc.start()
        method(photo)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {name} | {first:.0f} | {np.median(later):.0f} | {peak / inside.size:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--no-peers", action="store_true", help="measure only cut_out and find_skin")
    parser.add_argument("--large", type=Path, metavar="PHOTO", help="measure time and memory on one photo")
    arguments = parser.parse_args()
    if not arguments.folders and not arguments.large:
        parser.error("give a FOLDER or --large PHOTO")
    for folder in arguments.folders:
        for part in ("images", "masks", "patches.json"):
            if not (folder / part).exists():
                parser.error(f"{folder} has no {part}")
    for folder in arguments.folders:
        print_report(folder, run_trials(folder, with_peers=not arguments.no_peers))
    if arguments.large:
        print_costs(arguments.large)


if __name__ == "__main__":
    main()
