"""Have the kernels ready before a visitor needs them. Run with a stage's name, it fills Numba's cache."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numba
import numpy as np

import segcore
from segcore.colors import recolor
from segcore.kmeans.lloyd import converge

SAMPLE = Path(__file__).parents[1] / "state" / "samples" / "hand_gray.jpg"


def main_flow() -> None:
    photo = segcore.read_photo(SAMPLE).sampled(32)
    recolor(photo.rgb.copy(), np.flip)
    shapes = [segcore.Patch.box(4, 4, 12, 12), segcore.Patch("brush", points=((3, 3), (9, 9)), width=2)]
    patches = segcore.rasterize(shapes, photo.shape)
    segcore.fit_gaussian(photo, patches).mask(photo)
    segcore.fit_histogram(photo, patches).mask(photo)
    segcore.repetitive_kmeans(photo, 2, runs=1).skin_mask()


def other_tabs() -> None:
    photo = segcore.read_photo(SAMPLE)
    inside = segcore.rasterize([segcore.Patch.box(100, 80, 130, 120)], photo.shape)
    segcore.measure_regions(photo, segcore.cut_out(photo, inside, fill_holes=True, drop_specks=True))
    segcore.repetitive_kmeans(photo, 2, runs=1).replay(photo.table, 0)
    segcore.repetitive_kmeans(segcore.alter(photo, resolution=0.1), 2, runs=1, space="lab")


def load(stage: Callable[[], None]) -> None:
    """Load a stage's kernels from the cache. Compiling keeps 100 MB for good, so a child process does it."""
    edited = max(path.stat().st_mtime_ns for path in Path(segcore.__file__).parent.rglob("*.py"))
    stamp = f"{sys.version} {numba.__version__} {edited}"  # what Numba's cache goes by
    compiled = Path(converge.stats.cache_path) / f"{stage.__name__}.compiled"
    if not compiled.exists() or compiled.read_text() != stamp:
        subprocess.run([sys.executable, "-m", __name__, stage.__name__], cwd=Path(__file__).parents[2])
        compiled.write_text(stamp)
    stage()


if __name__ == "__main__":
    {stage.__name__: stage for stage in (main_flow, other_tabs)}[sys.argv[1]]()
