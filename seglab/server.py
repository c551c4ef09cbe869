"""What the server process sets up once, whichever page is opened first."""

import ctypes
import platform
import threading

from starlette.formparsers import MultiPartParser

kernels_ready = threading.Event()
_once = threading.Lock()

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8  # from glibc's malloc.h


def prepare() -> None:
    if not _once.acquire(blocking=False):
        return
    MultiPartParser.spool_max_size = 0  # no limit; by default uploads over 1 MB pass through the disk
    if platform.libc_ver()[0] == "glibc":
        # Left alone, glibc keeps freed photo-sized blocks in a separate pool for each visitor's thread.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**20)
        libc.mallopt(_M_ARENA_MAX, 2)
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()


def _warm_up() -> None:
    try:
        from seglab import warmup  # loads Numba, which the home page must not wait for

        warmup.main_flow()
    finally:
        kernels_ready.set()
    warmup.other_tabs()
