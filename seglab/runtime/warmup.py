"""Have the kernels ready before a visitor needs them. Run with a stage's name, it fills Numba's cache.

Compiling keeps 100 MB for good, so child processes do it, one for each stage, and the server only loads the
result. segcore is imported late, so that they start at once.
"""

import os
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "seglab" / "state" / "samples" / "hand_gray.jpg"


def _colors() -> None:
    import segcore

    photo = segcore.read_photo(SAMPLE).sampled(32)
    shapes = [segcore.Patch.box(4, 4, 12, 12)]
    patches = segcore.rasterize(shapes, photo.shape)
    photo.paint(segcore.fit_gaussian(photo, patches).selects(photo.table.colors))
    segcore.fit_histogram(photo, patches).mask(photo)


def _kmeans() -> None:
    import numpy as np

    from segcore.kmeans import lloyd

    # Made by hand, since the real ones would first need the other stage's kernels.
    boxes = lloyd.empty_boxes(1)
    lloyd.converge(
        boxes, lloyd.new_memo(2), np.eye(2, 3)[None], np.zeros((1, 2, 4), np.int64), np.zeros(1, np.int64)
    )


def _others() -> None:
    import numpy as np

    import segcore
    from segcore.colors import recolor

    photo = segcore.read_photo(SAMPLE)
    recolor(photo.rgb.copy(), np.flip)
    inside = segcore.rasterize(
        [segcore.Patch("brush", points=((90, 110), (110, 120)), width=20)], photo.shape
    )
    segcore.measure_regions(photo, segcore.cut_out(photo, inside, fill_holes=True, drop_specks=True))
    segcore.repetitive_kmeans(photo, 2, runs=1).replay(photo.table, 0)
    segcore.repetitive_kmeans(segcore.alter(photo, resolution=0.1), 2, runs=1, space="lab").skin_mask()


_STAGES = {"colors": _colors, "kmeans": _kmeans, "others": _others}


def _stamp(stage: str) -> tuple[Path, str]:
    """A file that says what was compiled, and what it would say now."""
    beside = ROOT / "segcore" / "__pycache__"
    folder = os.environ.get("NUMBA_CACHE_DIR") or (
        beside if os.access(beside.parent, os.W_OK) else tempfile.gettempdir()
    )
    edited = max(path.stat().st_mtime_ns for path in (ROOT / "segcore").rglob("*.py"))
    return Path(folder) / f"seglab-{stage}.compiled", f"{sys.version} {version('numba')} {edited}"


def start_compiling(stage: str) -> subprocess.Popen[bytes] | None:
    path, stamp = _stamp(stage)
    if path.exists() and path.read_text() == stamp:
        return None
    return subprocess.Popen(
        [sys.executable, __file__, stage], env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONSAFEPATH": "1"}
    )


def load(stage: str, compiling: subprocess.Popen[bytes] | None) -> None:
    if compiling and compiling.wait() == 0:
        path, stamp = _stamp(stage)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(stamp)
    _STAGES[stage]()


if __name__ == "__main__":
    _STAGES[sys.argv[1]]()
    os._exit(0)  # tearing the compiler down would only keep the server waiting
