"""From marked photos to a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from segcore import checks
from segcore.checks import InputError
from segcore.classes.labelling import (
    LIGHT_SIDE,
    TEACHING_SIDE,
    UNMARKED,
    Classes,
    TaughtClasses,
    checked_marks,
    glimpse,
    likeness,
)
from segcore.classes.light import Light
from segcore.classes.scorer import Scorer, features
from segcore.objects.splitting import marked_objects
from segcore.photo import Photo, PhotoLike, as_photo
from segcore.runlengths import RunLengths

SAMPLES = 1000  # of each class, shared among the photos
SHADING, JITTER = 0.4, 0.06  # the spread added to them, in log brightness and in features

Samples = dict[int, np.ndarray]  # (n, 3) colors, by class


@dataclass(frozen=True, eq=False)
class Example:
    """All that teaching needs of one marked photo."""

    marked: Samples
    small: Photo
    marks: RunLengths  # of the full-size photo

    @classmethod
    def of(cls, photo: Photo, marks: RunLengths) -> Example:
        rng, marked = np.random.default_rng(0), {}
        seen = marks
        if not photo.opaque:
            seen, is_visible = marks.beside(RunLengths.of(photo.visible))
            seen = seen.with_values(np.where(is_visible, seen.values, UNMARKED))
        for each in np.unique(seen.values[seen.values != UNMARKED]).tolist():
            starts, lengths = seen.starts[seen.values == each], seen.lengths[seen.values == each]
            picked = rng.choice((ends := lengths.cumsum())[-1], SAMPLES)
            run = np.searchsorted(ends, picked, side="right")
            marked[each] = photo.rgb.reshape(-1, 3)[starts[run] + picked - (ends - lengths)[run]]
        return cls(marked, photo.sampled(TEACHING_SIDE), seen)

    @property
    def glimpse(self) -> np.ndarray:
        return glimpse(self.small, LIGHT_SIDE)

    def specimens(self, model: Classes) -> np.ndarray:
        """(n, 4): the class and the `traits` of each object that lies under its patches."""
        marks = self.marks.resampled(self.small.shape)
        labels, found = RunLengths.of(model.labels(self.small)), [np.empty((0, 4))]
        for each in self.marked.keys() - {0}:
            own = marked_objects(labels.with_values(labels.values == each), RunLengths.of(marks == each))
            own[:, 0] *= np.prod(self.marks.shape) / marks.size
            found.append(np.c_[np.full(len(own), each), own.round(3)])
        return np.concatenate(found)


def fit_classes(examples: Sequence[tuple[PhotoLike, np.ndarray]]) -> TaughtClasses:
    """A model from (photo, marks) pairs. Marks are integer (h, w): -1 is unmarked, and 0 the background."""
    pairs = [checks.items("An example", each, 2) for each in checks.items("examples", examples)]
    pairs = [[photo := as_photo(given), checked_marks(marks, photo)] for given, marks in pairs]
    prepared = [Example.of(*pair) for pair in pairs]
    marked: dict[bytes, RunLengths] = {}
    for photo, marks in pairs:
        if earlier := marked.get(key := likeness(photo)):  # the same photo, given twice
            marks, before = marks.beside(earlier)
            marks = marks.with_values(np.where(marks.values == UNMARKED, before, marks.values))
        marked[key] = marks
    return TaughtClasses(**vars(with_specimens(teach(prepared), prepared)), marked=marked)


def with_specimens(model: Classes, examples: Sequence[Example]) -> Classes:
    return replace(model, specimens=np.concatenate([example.specimens(model) for example in examples]))


def teach(examples: Sequence[Example]) -> Classes:
    """Score the colors as they are, then in even light, and then with what the unmarked pixels add."""
    taught = sorted({each for example in examples for each in example.marked})
    if len(taught) < 2:
        raise InputError("Draw patches on at least two classes, such as the background and what you measure.")
    rng = np.random.default_rng(0)
    marked = [{taught.index(each): colors for each, colors in example.marked.items()} for example in examples]
    points, classes, photos = _varied(marked, rng)
    glimpses = [features(example.glimpse) for example in examples]
    light = Light.fit(Scorer.fit(points, classes), glimpses)
    anchors = [light.anchors(each) for each in glimpses]

    def evened(points: np.ndarray, photos: np.ndarray) -> np.ndarray:
        for photo, own in enumerate(anchors):
            points[photos == photo] = light.evened(points[photos == photo], own)
        return points

    scorer = Scorer.fit(evened(points, photos), classes)
    # Patches miss a main class's veins, rims and shadows, which the rest of their photos show.
    found = [
        _main_colors(example.glimpse, scorer, light, own)
        for example, own in zip(examples, anchors, strict=True)
    ]
    points, classes, photos = map(np.concatenate, zip(_varied(marked, rng), _varied(found, rng), strict=True))
    return Classes(tuple(taught), light, Scorer.fit(evened(points, photos), classes), np.empty((0, 4)))


def _varied(photos: list[Samples], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features of the samples in other light, with the class and the photo of each."""
    colors, origins = [np.empty((0, 3))], []
    for photo, samples in enumerate(photos):
        for each, own in samples.items():
            count = -(-SAMPLES // sum(each in other for other in photos))
            colors.append(rng.choice(own, count) * rng.lognormal(0, SHADING, (count, 1)))
            origins += [(each, photo)] * count
    points = features(np.concatenate(colors))
    classes, of_photos = np.array(origins, int).reshape(-1, 2).T
    return points + rng.normal(0, JITTER, points.shape).astype(np.float32), classes, of_photos


def _main_colors(colors: np.ndarray, scorer: Scorer, light: Light, anchors: np.ndarray) -> Samples:
    scores = scorer.scores(light.evened(features(colors), anchors))
    classes = scores.argmax(axis=0)
    # Of two classes, each is an outer one. A rare third, such as lesions, would learn the veins' colors.
    outer = (0, 1) if len(scores) == 2 else light.main
    return {each: colors[classes == each] for each in outer if (classes == each).any()}
