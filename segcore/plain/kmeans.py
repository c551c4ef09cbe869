import numpy as np


def distinct_colors(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pixels of one color behave alike, so work on the colors (3, n), their counts, and each pixel's color.

    They are sorted by their interleaved bits, as in the app, so that a seed picks the same pixels.
    """
    spread = np.array([int("00".join(f"{level:b}"), 2) for level in range(256)], np.int32)
    codes = spread[pixels[:, 0]] << 2 | spread[pixels[:, 1]] << 1 | spread[pixels[:, 2]]
    _, first, color_of, counts = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    return pixels[first].T.astype(float, order="C"), counts, color_of


def pick_start(colors: np.ndarray, counts: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Step 1: the colors of k random pixels, from k random numbers. No color is picked twice."""
    left, picked = counts.copy(), []
    for draw in draws:
        picked.append(np.searchsorted(left.cumsum(), int(draw * left.sum()), side="right"))
        left[picked[-1]] = 0
    return colors[:, picked].T


def nearest(colors: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """A tie goes to the centroid picked first. Taking the colors in pieces only saves time."""
    labels = np.zeros(colors.shape[1], np.intp)
    for start in range(0, len(labels), 16_384):
        (red, green, blue), least = colors[:, start : start + 16_384], np.inf
        for number, (r, g, b) in enumerate(centroids):
            distance = (red - r) ** 2 + (green - g) ** 2 + (blue - b) ** 2
            np.putmask(labels[start : start + 16_384], distance < least, number)
            least = np.minimum(least, distance)
    return labels


def lloyd(colors: np.ndarray, counts: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Step 2: assign and move until no assignment changes. Gives labels, centroids and the steps taken."""
    centroids, k = start.astype(float), len(start)
    weighted, labels, steps = np.vstack([colors * counts, counts]), np.empty(0, np.intp), 1
    while not np.array_equal(new := nearest(colors, centroids), labels):
        labels, steps = new, steps + 1
        sums = np.array([np.bincount(labels, row, k) for row in weighted]).T
        filled = sums[:, 3] > 0  # a cluster that empties keeps its centroid
        centroids[filled] = sums[filled, :3] / sums[filled, 3:]
    return labels, centroids, steps


def aligned(labels: np.ndarray, centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Step 3: number the clusters by lowest R, then G, then B."""
    order = sorted(range(len(centroids)), key=lambda number: tuple(centroids[number]))
    return np.argsort(order)[labels], centroids[order]


def probability_maps(pixels: np.ndarray, k: int, runs: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Step 4: the share of the runs that put each color in each cluster, and each (n, 3) pixel's color."""
    colors, counts, color_of = distinct_colors(pixels)
    votes = np.zeros((k, len(counts)), int)
    for draws in np.random.default_rng(seed).random((runs, k)):
        labels, centroids, _ = lloyd(colors, counts, pick_start(colors, counts, draws))
        votes[aligned(labels, centroids)[0], np.arange(len(counts))] += 1
    return votes / runs, color_of


def skin_mask(maps: np.ndarray, skin: list[int], threshold: float) -> np.ndarray:
    """Skin is where the most probable cluster is one of `skin`, and is over the threshold."""
    return np.isin(maps.argmax(axis=0), skin) & (maps.max(axis=0) > threshold)
