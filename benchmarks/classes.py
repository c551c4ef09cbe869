"""Accuracy and speed of `fit_classes` and `split_objects`: python -m benchmarks.classes DATA"""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression

import segcore
from benchmarks.heaps import heap
from benchmarks.masks import squares
from benchmarks.timing import seconds
from fitting.folders import Picture
from segcore import Photo

Examples = list[tuple[Photo, np.ndarray]]
Labeller = Callable[[Photo], np.ndarray]


def marks_of(photo: Photo, squares: Sequence[Sequence[int]]) -> np.ndarray:
    marks = np.full(photo.shape, -1, np.int8)
    for each, top, left, bottom, right in squares:
        marks[top:bottom, left:right] = each
    return marks


def ours(examples: Examples) -> Labeller:
    return segcore.fit_classes(examples).labels


def logistic(examples: Examples) -> Labeller:
    """On RGB, as pliman does."""
    colors = np.concatenate([photo.rgb[marks >= 0][::7] for photo, marks in examples]) / 255
    model = LogisticRegression(alpha=1e-4, max_iter=500).fit(
        colors, np.concatenate([m[m >= 0][::7] for _, m in examples])
    )
    return lambda photo: model.predict(photo.rgb.reshape(-1, 3) / np.float32(255)).reshape(photo.shape)


def _by_stem(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.iterdir())}


def folds(folder: Path, fit: Callable[[Examples], Labeller], stray: bool) -> tuple[float, float]:
    """The highest class's pooled IoU, and the mean error of its percentage, on the photos not taught on."""
    photos, truths, models = _by_stem(folder / "images"), _by_stem(folder / "classes"), []
    for fold in json.loads((folder / "patches.json").read_text())["folds"]:
        taught = {name: segcore.read_photo(photos[name]) for name in fold}
        squares = {name: each["squares"] + [each["stray"]] * stray for name, each in fold.items()}
        models.append(
            (fold, fit([(photo, marks_of(photo, squares[name])) for name, photo in taught.items()]))
        )
    top = max(square[0] for own in squares.values() for square in own)
    overlaps, errors = np.zeros((len(models), 2)), []
    for name, path in photos.items():
        photo, truth = segcore.read_photo(path), np.asarray(Image.open(truths[name]))
        for index, (fold, label) in enumerate(models):
            if name not in fold:
                both = label(photo), truth
                found, wanted = (each == top for each in both)
                overlaps[index] += np.count_nonzero(found & wanted), np.count_nonzero(found | wanted)
                shares = [np.count_nonzero(x == top) / np.count_nonzero(x >= top - 1) for x in both]
                errors.append(100 * abs(shares[0] - shares[1]))
    return float((overlaps[:, 0] / overlaps[:, 1]).mean()), float(np.mean(errors))


def _taught_in(folder: Path, photos: Path) -> tuple[Examples, set[str]]:
    squares = json.loads((folder / "patches.json").read_text())
    taught = {Path(name).stem: own for name, own in squares.items()}
    read = {stem: segcore.read_photo(_by_stem(photos)[stem]) for stem in taught}
    return [(photo, marks_of(photo, taught[stem])) for stem, photo in read.items()], set(taught)


def canopy(folder: Path, fit: Callable[[Examples], Labeller]) -> float:
    """The mean error of the cover, in points: taught on sparse plants, and measured on dense ones."""
    examples, taught = _taught_in(folder, folder / "images")
    label, truths = fit(examples), _by_stem(folder / "classes")
    others = {stem: path for stem, path in _by_stem(folder / "images").items() if stem not in taught}
    covers = [
        (label(segcore.read_photo(path)).mean(), np.asarray(Image.open(truths[stem])).mean())
        for stem, path in others.items()
    ]
    return float(100 * abs(np.diff(covers)).mean())


def _number(path: Path) -> int:
    return int(path.stem.rpartition("_")[2])


def count_errors(folder: Path) -> np.ndarray:
    """In percent, on the photos not taught on."""
    examples, taught = _taught_in(folder, folder)
    model, others = segcore.fit_classes(examples), [p for p in folder.glob("*.jpg") if p.stem not in taught]
    return 100 * abs(np.array([model.objects(segcore.read_photo(p)).max() / _number(p) for p in others]) - 1)


def own_patches(folder: Path) -> tuple[float, float]:
    """Mean IoU of two classes, and of `cut_out`, from each photo's own patches."""
    scores = []
    for path in sorted((folder / "images").iterdir()):
        photo, truth = segcore.read_photo(path), Picture.read(path).mask
        inside, outside = squares(path, photo.shape)
        marks = np.select([inside, outside], [1, 0], -1)
        masks = ours([(photo, marks)])(photo) > 0, segcore.cut_out(photo, inside, outside)
        scores.append([segcore.score_mask(mask, truth).iou for mask in masks])
    return tuple(np.mean(scores, axis=0))


def speed(folder: Path) -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        photo = segcore.read_photo(path)
        y, x = (side // 2 for side in photo.shape)
        examples = [(photo, marks_of(photo, [(0, 20, 20, 200, 200), (1, y, x, y + 100, x + 100)]))]
        other = Photo.from_array(photo.rgb[::-1])
        ms = [1000 * seconds(partial(fit(examples), other)) for fit in (ours, logistic)]
        yield f"{path.name}: labels in {ms[0]:.0f} ms, logistic {ms[1]:.0f} ms, {ms[1] / ms[0]:.1f}x"


def heaps(overlap: float) -> float:
    """The mean error in percent, over heaps that were not used for tuning."""
    kinds = [(radius, length) for radius in (7, 10, 15, 22, 30) for length in (1, 1.4, 2, 2.6)]
    counts = [segcore.split_objects(heap(100 + i, *kind, 50, overlap)).max() for i, kind in enumerate(kinds)]
    return float(abs(np.array(counts) / 50 - 1).mean() * 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the sets that docs/measure.md names")
    data = parser.parse_args().data
    print(*speed(data / "large"), sep="\n")
    for name in ("leaves", "field"):
        for fit in (ours, logistic):
            (iou, error), (slipped, _) = (folds(data / name, fit, stray) for stray in (False, True))
            print(
                f"{name}, {fit.__name__}: IoU {iou:.3f}, error {error:.2f}; with stray patches {slipped:.3f}"
            )
    for fit in (ours, logistic):
        print(f"canopy, {fit.__name__}: error {canopy(data / 'canopy', fit):.2f}")
    for name in ("seeds", "colonies"):
        errors = count_errors(data / name)
        print(
            f"{name}: counts are {errors.mean():.1f}% off on average, {np.median(errors):.1f}% in the median"
        )
    for path in sorted((data / "shapes").iterdir()):
        print(f"{path.name}: {segcore.split_objects(np.asarray(Image.open(path).convert('L')) > 127).max()}")
    for name in ("hands", "flowers"):
        print("{}: IoU {:.3f}, cut_out {:.3f}".format(name, *own_patches(data / name)))
    for overlap in (0.005, 0.04, 0.1):
        print(f"Heaps that overlap by {overlap:.1%}: counts are {heaps(overlap):.1f}% off")


if __name__ == "__main__":
    main()
