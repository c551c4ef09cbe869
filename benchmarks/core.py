"""Every other feature of segcore, beside its peer where it has one."""

import io
import math
from collections.abc import Callable, Iterator, Mapping
from statistics import geometric_mean

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps

import segcore
from benchmarks.timing import by_turns, ms, print_table, seconds

Work = Callable[[], object]


def _patches(shape: tuple[int, int]) -> np.ndarray:
    height, width = shape
    return segcore.rasterize(
        [segcore.Patch.box(0.55 * height, 0.4 * width, 0.65 * height, 0.5 * width)], shape
    )


def _pillow(data: bytes) -> object:
    image = Image.open(io.BytesIO(data))
    image.load()
    ImageOps.exif_transpose(image, in_place=True)
    if profile := image.info.get("icc_profile"):
        ImageCms.profileToProfile(image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), inPlace=True)
    return image


def _contests(data: bytes) -> dict[str, tuple[Work, Work]]:
    photo = segcore.read_photo(data)
    patches = _patches(photo.shape)
    hsv, ranges = cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2HSV), [0, 180, 0, 256]

    def opencv() -> object:
        histogram = cv2.calcHist([hsv], [0, 1], patches.view(np.uint8), [32, 32], ranges)
        return cv2.calcBackProject([hsv], [0, 1], histogram, ranges, 1)

    def numpy() -> object:
        rgb = photo.rgb.astype(float)
        total = np.maximum(rgb.sum(axis=2), 1)
        logs = 0
        for x in (rgb[..., 0] / total, rgb[..., 1] / total):
            mean, std = x[patches].mean(), x[patches].std(ddof=1)
            logs += -(((x - mean) / std) ** 2) / 2 - np.log(std * math.sqrt(2 * math.pi))
        return logs / math.log(10)

    return {
        "Fit and backproject, against OpenCV": (
            lambda: segcore.fit_histogram(photo, patches).backproject(photo),
            opencv,
        ),
        "Fit and Gaussian density, against NumPy": (
            lambda: segcore.fit_gaussian(photo, patches).log10_density(photo),
            numpy,
        ),
        "`read_photo`, against Pillow": (lambda: segcore.read_photo(data), lambda: _pillow(data)),
    }


def _features(data: bytes) -> dict[str, Work]:
    photo = segcore.read_photo(data)
    patches, clusters = _patches(photo.shape), segcore.repetitive_kmeans(photo, 5)
    gaussian = segcore.fit_gaussian(photo, patches)
    mask = gaussian.mask(photo)
    return {
        "`probability_maps`, k = 5": clusters.probability_maps,
        "`skin_mask`": clusters.skin_mask,
        "`repetitive_kmeans`, k = 5, lab and matching": lambda: segcore.repetitive_kmeans(
            photo, 5, space="lab", align="match"
        ),
        "`cut_out`": lambda: segcore.cut_out(photo, patches),
        "`find_skin`": lambda: segcore.find_skin(photo),
        "`alter`": lambda: segcore.alter(photo, resolution=0.5, brightness=0.5, tint=0.5),
        "`separation`": lambda: segcore.separation(photo, mask),
        "`measure_regions`": lambda: segcore.measure_regions(photo, mask),
        "`score_mask`": lambda: segcore.score_mask(mask, patches),
        "`mask_png`": lambda: segcore.mask_png(mask),
        "`cutout_png`": lambda: segcore.cutout_png(photo, mask),
        "`labels_png`": lambda: segcore.labels_png(photo, clusters.solutions),
        "`maps_npz`, k = 5": lambda: segcore.maps_npz(photo, clusters.solutions),
    }


def report(sizes: Mapping[str, Mapping[str, bytes]]) -> None:
    """`sizes` holds the files of each size class."""

    def contests() -> Iterator[list[object]]:
        for size, files in sizes.items():
            times = [
                {name: by_turns(*pair) for name, pair in _contests(data).items()} for data in files.values()
            ]
            for name in times[0]:
                ours, peers = zip(*(each[name] for each in times), strict=True)
                own, peer = geometric_mean(ours), geometric_mean(peers)  # so the ratio is the mean ratio too
                yield [
                    name,
                    size,
                    ms(own),
                    ms(peer),
                    f"{peer / own:.2f}x",
                    f"{min(np.divide(peers, ours)):.2f}x",
                ]

    def features() -> Iterator[list[object]]:
        columns = [
            [{name: seconds(work, 2) for name, work in _features(data).items()} for data in files.values()]
            for files in sizes.values()
        ]
        for name in columns[0][0]:
            yield [name, *(ms(geometric_mean(each[name] for each in column)) for column in columns)]

    print_table(
        "segcore beside its peers",
        ["Measure", "Size", "segcore", "Peer", "Speed-up", "Worst photo"],
        contests(),
    )
    print_table("Other features of segcore", ["Feature", *sizes], features())
