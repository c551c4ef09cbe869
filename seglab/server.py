"""What the server process sets up once, whichever page is opened first."""

import ctypes
import gc
import platform
import threading
import time

from starlette.formparsers import MultiPartParser

PAUSE_SECONDS = 4  # lets the first page finish before the other tabs' kernels take the processor
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h

kernels_ready = threading.Event()
_once = threading.Lock()
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def prepare() -> None:
    if not _once.acquire(blocking=False):
        return
    MultiPartParser.spool_max_size = 0  # no limit; by default uploads over 1 MB pass through the disk
    if _glibc:
        # Left alone, glibc keeps freed photo-sized blocks in a separate pool for each visitor's thread.
        # Screen-sized blocks stay in the pool, where they are much quicker to get.
        _glibc.mallopt(_M_MMAP_THRESHOLD, 3 * 2**20)
        _glibc.mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)
        _glibc.mallopt(_M_ARENA_MAX, 2)
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()


def release_memory() -> None:
    """Hand back to the system what finished reruns left behind."""
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)


def _warm_up() -> None:
    try:
        from seglab import warmup  # loads Numba, which the home page must not wait for

        warmup.load(warmup.main_flow)
    finally:
        kernels_ready.set()
    time.sleep(PAUSE_SECONDS)
    warmup.load(warmup.other_tabs)
    release_memory()
    gc.freeze()  # later collections skip the libraries' objects, and so take milliseconds
