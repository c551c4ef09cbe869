"""The assignment, k = 2, 3 and 5 with 100 runs each, beside scikit-learn and OpenCV."""

from collections.abc import Iterator, Mapping
from functools import partial
from statistics import geometric_mean

import cv2
import numpy as np
from sklearn.cluster import KMeans

import segcore
from benchmarks.timing import ms, print_table, seconds

KS, RUNS = (2, 3, 5), 100
NO_LIMIT = 100_000


def assignment(pixels: np.ndarray) -> list[segcore.Clusters]:
    photo = segcore.Photo.from_array(pixels)
    return [segcore.repetitive_kmeans(photo, k, RUNS) for k in KS]


def _sklearn(points: np.ndarray, weights: np.ndarray | None, starts: np.ndarray) -> int:
    model = KMeans(len(starts), init=starts.copy(), n_init=1, tol=0, max_iter=NO_LIMIT)
    return int(model.fit(points, sample_weight=weights).n_iter_)


def _on_distinct_colors(
    pixels: np.ndarray, results: list[segcore.Clusters], sample: int
) -> tuple[float, int]:
    """The peer's time, scaled up from the first runs, and in how many of those it took as many steps."""
    found: list[np.ndarray] = []

    def count() -> None:
        red, green, blue = np.moveaxis(pixels, 2, 0).astype(np.uint32)
        codes, counts = np.unique(red << 16 | green << 8 | blue, return_counts=True)
        found[:] = np.stack([codes >> 16, codes >> 8 & 255, codes & 255], axis=1).astype(float), counts

    def cluster() -> None:
        for result in results:
            for starts, steps in zip(result.starts[:sample], result.iterations, strict=False):
                agreements.append(_sklearn(found[0], found[1], starts) == steps)

    agreements: list[bool] = []
    return seconds(count, 1) + seconds(cluster, 1) * RUNS / sample, sum(agreements)


def _on_pixels(pixels: np.ndarray, results: list[segcore.Clusters]) -> tuple[float, float]:
    """scikit-learn's and OpenCV's times, scaled up from one run of each k by the number of steps."""
    points, times = pixels.reshape(-1, 3).astype(np.float32), np.zeros(2)
    for result in results:
        run = int(np.argsort(result.iterations)[RUNS // 4])
        steps, first = int(result.iterations[run]), result.replay(result.photo.table, run)[0]
        labels = first.labels(pixels.reshape(-1, 3), 0).astype(np.int32)[:, None]
        stop = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, steps, 0)
        peers = (
            partial(_sklearn, points, None, result.starts[run]),
            partial(cv2.kmeans, points, result.k, labels, stop, 1, cv2.KMEANS_USE_INITIAL_LABELS),
        )
        times += np.array([seconds(peer, 1) for peer in peers]) * result.iterations.sum() / steps
    return times[0], times[1]


def report(title: str, files: Mapping[str, bytes], sample: int) -> None:
    def cells(ours: float, peer: float, *on_pixels: float) -> list[str]:
        return [ms(ours), f"{peer:.2f} s", f"{peer / ours:.0f}x", *(f"{time:,.0f} s" for time in on_pixels)]

    def rows() -> Iterator[list[object]]:
        times = []
        for name, data in files.items():
            pixels = segcore.read_photo(data).rgb
            ours, results = seconds(partial(assignment, pixels), 7), assignment(pixels)
            peer, agreed = _on_distinct_colors(pixels, results, sample)
            on_pixels = _on_pixels(pixels, results)
            times.append((ours, peer, *on_pixels))
            size = f"{pixels.size / 3e6:.1f} MP, {len(results[0].photo.table):,} colors"
            yield [name, size, *cells(*times[-1]), f"{agreed} of {3 * sample}"]
        yield ["geometric mean", "", *cells(*map(geometric_mean, zip(*times, strict=True))), ""]

    header = ["Photo", "Size", "segcore", f"scikit-learn, colors ({sample} of {RUNS} runs timed)", "Ratio"]
    print_table(title, [*header, "scikit-learn, pixels", "OpenCV, pixels", "Same steps"], rows())
