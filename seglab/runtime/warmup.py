"""Have the kernels ready before a visitor needs them. Run with stages' names, it fills Numba's cache.

Compiling keeps 100 MB for good, so child processes do it, and the server only loads the result. segcore is
imported late, so that they start at once.
"""

import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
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


def _boxes() -> None:
    import numpy as np

    import segcore
    from segcore.kmeans.boxes import pack_boxes

    table = segcore.read_photo(SAMPLE).sampled(32).table
    pack_boxes(table)
    segcore.Solutions("rgb", np.eye(2, 3)[None], np.arange(2)[None], np.ones(1, int)).votes(table.colors)


def _skin() -> None:
    import segcore
    from segcore.kmeans.suggestion import SkinSample

    SkinSample.of(segcore.read_photo(SAMPLE))


def _lloyd() -> None:
    import numpy as np

    from segcore.kmeans import lloyd

    # Made by hand, since the real ones would first need the other stages' kernels.
    lloyd.step(lloyd.empty_boxes(1), np.eye(2, 3), np.zeros((2, 4), np.int64))


def _others() -> None:
    import numpy as np

    import segcore
    from segcore.colors import recolor
    from segcore.measuring.measurement import measure
    from segcore.networks.fitted import fitted
    from segcore.objects.sizes import color_sums
    from segcore.runlengths import RunLengths

    photo = segcore.read_photo(SAMPLE)
    recolor(photo.rgb.copy(), np.flip)
    inside = segcore.rasterize(
        [segcore.Patch("brush", points=((90, 110), (110, 120)), width=20)], photo.shape
    )
    segcore.measure_regions(photo, segcore.cut_out(photo, inside, fill_holes=True, drop_specks=True))
    model = segcore.fit_classes([(photo, inside.astype(int))])
    labels, count = RunLengths.of(model.labels(photo)), segcore.MeasureSettings(answer="count", measured=(1,))
    measure(labels, None, count, (), model.specimens, partial(color_sums, photo))
    rows, columns = np.ogrid[:40, :90]  # three disks in a row need every kernel that parts a clump
    segcore.split_objects(np.hypot(rows - 20, columns % 30 - 15) < 17)
    segcore.repetitive_kmeans(segcore.alter(photo, resolution=0.1), 2, runs=1, space="lab").skin_mask()
    fitted.cache_clear()  # a server that is never asked for a cut-out need not hold its weights


_STAGES = {"colors": _colors, "boxes": _boxes, "skin": _skin, "lloyd": _lloyd, "others": _others}
FIRST = "colors", "boxes", "skin", "lloyd"  # what the exercises need to open
LATER = ("others",)


def _stamp(stage: str) -> tuple[Path, str]:
    """A file that says what was compiled, and what it would say now."""
    beside = ROOT / "segcore" / "__pycache__"
    folder = os.environ.get("NUMBA_CACHE_DIR") or (
        beside if os.access(beside.parent, os.W_OK) else tempfile.gettempdir()
    )
    edited = max(path.stat().st_mtime_ns for path in (ROOT / "segcore").rglob("*.py"))
    return Path(folder) / f"seglab-{stage}.compiled", f"{sys.version} {version('numba')} {edited}"


def _is_compiled(stage: str) -> bool:
    path, stamp = _stamp(stage)
    return path.exists() and path.read_text() == stamp


@cache
def start_compiling(stages: tuple[str, ...]) -> subprocess.Popen[bytes] | None:
    """Asked again, it gives the same child."""
    if all(map(_is_compiled, stages)):
        return None
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONSAFEPATH": "1", "OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen([sys.executable, __file__, *stages], stdout=subprocess.PIPE, env=env)


def load(stages: tuple[str, ...]) -> Iterator[str]:
    """Yield each stage once its kernels are loaded. What the child could not compile is compiled here."""
    child = start_compiling(stages)
    for stage in stages:
        while child and child.stdout and not _is_compiled(stage) and child.stdout.readline():
            pass  # each line says that some stage is done
        _STAGES[stage]()
        yield stage
    if child:
        child.communicate()


def _compile(stages: Sequence[str]) -> None:
    for stage in stages:
        path, stamp = _stamp(stage)
        _STAGES[stage]()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(stamp)
        with suppress(OSError):  # the server may have stopped
            os.write(sys.stdout.fileno(), b"\n")


def _compile_politely(stages: Sequence[str]) -> None:
    """Whatever page is opened first needs the server and the first stage, so those go ahead."""
    if sys.platform != "win32":
        os.nice(10)
    _compile(stages)


def _main(stages: list[str]) -> None:
    """The last of several stages takes as long as the rest, so it gets a process of its own."""
    gc.disable()  # collecting would take a tenth of the time, in a process that is about to end
    import multiprocessing

    import segcore

    if len(stages) == 1:
        _compile(stages)
    else:
        segcore.read_photo(SAMPLE)  # starts Numba, which a forked process then need not do again
        last = multiprocessing.Process(target=_compile_politely, args=(stages[-1:],))
        last.start()
        _compile(stages[:1])
        _compile_politely(stages[1:-1])
        last.join()
    os._exit(0)  # tearing the compiler down would only keep the server waiting


if __name__ == "__main__":
    _main(sys.argv[1:])
