"""Serial Numba kernels, spread over threads.

Numba's own `parallel=True` aborts the process when several visitors' threads enter it at once.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np

from segcore import checks

Progress = Callable[[float], object]
"""Told the finished fraction, in the caller's thread. An exception raised in it cancels the work."""

PIXELS_WORTH_A_THREAD = 400_000
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, cache on disk, and release the GIL.

    A kernel calls only kernels of its own file: Numba's cache does not notice edits to other files.
    """
    return numba.njit(cache=True, **_OPTIONS)(function)


def rough_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose floating-point steps may be fused or reordered. Its callers allow for the rounding."""
    return numba.njit(cache=True, **_OPTIONS, fastmath=True)(function)


def frozen(array: np.ndarray, dtype: Any = None) -> np.ndarray:
    """A contiguous read-only view. Kernels get inputs in this one form, so each compiles once."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def in_threads[T, R](work: Callable[[T], R], tasks: Sequence[T], progress: Progress | None = None) -> list[R]:
    """`work(task)` for every task, with the results in order."""
    if progress is not None:
        checks.function("progress", progress)
    elif len(tasks) == 1:
        return [work(tasks[0])]
    results = []
    pool = ThreadPoolExecutor(thread_count())
    try:
        for result in pool.map(work, tasks):
            results.append(result)
            if progress:
                progress(len(results) / len(tasks))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def slices(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`."""
    return [slice(start, min(start + size, length)) for start in range(0, max(length, 1), size)]


def in_bands[R](work: Callable[[slice], R], rows: int, width: int = 1, *, most: int = 8) -> list[R]:
    """`work(band)` for one band of rows per thread. A small job stays in the calling thread."""
    bands = max(1, min(thread_count(), most, rows * width // PIXELS_WORTH_A_THREAD))
    return in_threads(work, slices(rows, max(1, -(-rows // bands))))
