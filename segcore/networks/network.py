"""The design of both networks, written once: `Layers` runs it in NumPy, and `fitting` trains it in PyTorch.

Every map is (photos, rows, columns, channels). Level n has been halved n times.
"""

from typing import Any, Protocol

Map = Any

IMAGENET_MEAN, IMAGENET_SPREAD = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)
# The first stages of MobileNetV2 (Sandler et al., 2018): channels, blocks, and whether the first one halves.
STAGES = (24, 2, True), (32, 3, True), (64, 4, True), (96, 3, False), (160, 2, True)
EXPANSION, CEILING = 6, 6.0
WIDTHS = {1: 16, 2: 24, 3: 48, 4: 64, 5: 64}  # the channels of each level of the U
DEPTHS = {1: 1, 2: 2, 3: 2, 4: 2, 5: 2}  # its layers on the way up
SHARPNESS = 8  # of the kernel on the cosine between two places' features
BINS = 32


class Layers(Protocol):
    """Weights by name. With a `ceiling`, a result is clipped between 0 and that."""

    xp: Any  # numpy or torch

    def mix(self, name: str, x: Map, channels: int, ceiling: float | None = None) -> Map:
        """A 1 x 1 convolution."""

    def convolve(
        self, name: str, x: Map, channels: int, stride: int = 1, ceiling: float | None = None
    ) -> Map:
        """A 3 x 3 convolution."""

    def filter(self, name: str, x: Map, stride: int, channels: int | None = None) -> Map:
        """A 3 x 3 convolution of each channel by itself, after a `mix` into more `channels` if given.

        Both are clipped at `CEILING`. They are one step so that the wide map need never exist whole.
        """

    def rectify(self, x: Map) -> Map:
        """Negative values become 0."""

    def enlarge(self, x: Map) -> Map:
        """Twice the rows and columns, interpolated bilinearly."""


def log_odds(layers: Layers, rgb: Map, planes: Map, patches: Map | None = None) -> list[Map]:
    """That each cell belongs to the mask, and before it the two coarse drafts that it was made from.

    `rgb` is standardized, and `planes` are of level 1. `patches` are of level 4, and have a channel for the
    object's and one for the background's.
    """
    xp, features = layers.xp, _features(layers, rgb)
    x, skips = planes, {}
    for level, width in WIDTHS.items():
        seen = [features[level] / 4]
        if level > 3 and patches is not None:
            seen.append(_likeness(xp, features[level], shrink(patches, 2 ** (level - 4))))
        own = layers.mix(f"down{level}.features", xp.concatenate(seen, axis=-1), width)
        if level == 1:
            x = layers.rectify(own + layers.mix("clues", x, width))
        else:
            x = _refine(layers, f"down{level}", own + layers.convolve(f"down{level}.halve", x, width, 2), 1)
        skips[level] = x

    drafts: list[Map] = []
    for level, width in reversed(WIDTHS.items()):
        if level == 5:
            x = x + layers.mix("whole", x.mean(axis=(1, 2), keepdims=True), width)
        else:
            x = skips[level] + layers.enlarge(layers.mix(f"up{level}.enlarge", x, width))
        if level == 2:
            x = x + layers.mix("up2.colors", _backproject(layers, skips[2], drafts[-1]), width)
        x = _refine(layers, f"up{level}", x, DEPTHS[level])
        if level in (4, 3):
            drafts.append(layers.mix(f"draft{level}", x, 1))
        if level == 4:  # a draft shows what this photo's object or skin is like
            x = x + layers.mix("up4.likeness", _likeness(xp, features[4], _sides(xp, drafts[-1])), width)
    return [*drafts, _unfold(layers.mix("verdict", x, 4))]


def _features(layers: Layers, rgb: Map) -> dict[int, Map]:
    """What MobileNetV2 sees at each level, from edges and textures to parts of things."""
    x = layers.convolve("trunk.stem", rgb, 32, 2, CEILING)
    x = layers.mix("trunk.0.0.project", layers.filter("trunk.0.0", x, 1), 16)
    features, level = {1: x}, 1
    for stage, (channels, blocks, halves) in enumerate(STAGES, 1):
        for block in range(blocks):
            name = f"trunk.{stage}.{block}"
            wide = layers.filter(name, x, 2 if halves and block == 0 else 1, EXPANSION * x.shape[-1])
            narrow = layers.mix(f"{name}.project", wide, channels)
            x = x + narrow if block else narrow
        level += halves
        features[level] = x
    return features


def _refine(layers: Layers, name: str, x: Map, depth: int) -> Map:
    for step in range(depth):
        x = x + layers.convolve(f"{name}.refine{step}", layers.rectify(x), x.shape[-1])
    return layers.rectify(x)


def _sides(xp: Any, log_odds: Map) -> Map:
    """Two channels: the chance of the mask, and of the rest."""
    lean = xp.tanh(log_odds / 2)
    return xp.concatenate([1 + lean, 1 - lean], axis=-1) / 2


def _likeness(xp: Any, features: Map, weights: Map) -> Map:
    """For each channel of `weights`, the log density of the weighted places' features."""
    places = _flat(features - features.mean(axis=(1, 2), keepdims=True))
    places = places / xp.sqrt((places * places).sum(axis=-1, keepdims=True) + 1e-2)
    kernel = xp.exp(SHARPNESS * (places @ places.swapaxes(1, 2) - 1))
    shares = _flat(weights / (weights.sum(axis=(1, 2), keepdims=True) + 1e-4))
    return (xp.log(kernel @ shares + 1e-4) / 2 + 3).reshape(weights.shape)


def _backproject(layers: Layers, x: Map, draft: Map) -> Map:
    """Sort the places into soft bins, and give each place the log odds of its bin in the draft."""
    xp = layers.xp
    bins = xp.exp(_flat(layers.mix("bins", x, BINS, 2 * CEILING)))
    bins = bins / bins.sum(axis=-1, keepdims=True)
    sides = _flat(layers.enlarge(_sides(xp, draft)))
    counts = xp.log(bins.swapaxes(1, 2) @ sides + 0.1)
    return (bins @ (counts[..., :1] - counts[..., 1:]) / 2).reshape(*x.shape[:3], 1)


def _flat(x: Map) -> Map:
    return x.reshape(len(x), -1, x.shape[-1])


def shrink(x: Map, factor: int) -> Map:
    """The means of square blocks."""
    photos, rows, columns, channels = x.shape
    strips = x.reshape(photos, rows // factor, factor, -1).mean(axis=2)
    return strips.reshape(photos, rows // factor, columns // factor, factor, channels).mean(axis=3)


def _unfold(x: Map) -> Map:
    """Four channels as 2 x 2 places."""
    photos, rows, columns, _ = x.shape
    return x.reshape(photos, rows, columns, 2, 2).swapaxes(2, 3).reshape(photos, 2 * rows, 2 * columns, 1)
