"""What the benchmarks share: inputs, a stopwatch and a table printer."""

import io
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

import segcore


def photo_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and the JPEGs in the folders named."""
    files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    found = [file for file in files if file in paths or file.suffix.lower() in (".jpg", ".jpeg")]
    return found or sys.exit("No JPEG was found there.")


def jpeg(rgb: np.ndarray | Image.Image) -> bytes:
    file = io.BytesIO()
    (rgb if isinstance(rgb, Image.Image) else Image.fromarray(rgb)).save(file, "JPEG", quality=95)
    return file.getvalue()


def resized(path: Path, megapixels: float) -> bytes:
    image = Image.fromarray(segcore.read_photo(path).rgb)
    scale = (megapixels * 1e6 / (image.width * image.height)) ** 0.5
    return jpeg(
        image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
    )


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median time, after one untimed call if there are to be several."""
    times = []
    for _ in range(repeats + (repeats > 1)):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times[-repeats:])


def by_turns(*works: Callable[[], object], repeats: int = 15) -> list[float]:
    """Each one's median time, taking turns so that a slow spell of the machine hits all alike."""
    return np.median([[seconds(work, 1) for work in works] for _ in range(repeats)], axis=0).tolist()


def ms(time_taken: float) -> str:
    return f"{time_taken * 1000:,.{int(time_taken < 0.01)}f} ms"


def mean_of(scores: Sequence[float]) -> str:
    return f"{np.mean(scores):.3f} ({len(scores)})" if scores else ""


def print_table(title: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row as soon as it is measured."""
    print(f"\n## {title}\n\n| {' | '.join(map(str, header))} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
