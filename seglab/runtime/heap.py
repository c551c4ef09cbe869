"""How the process gets memory from the system, and gives it back."""

import ctypes
import mmap
import platform
from pathlib import Path

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_PR_SET_THP_DISABLE = 41  # from linux/prctl.h
_HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
AMPLE = 2**31  # free bytes
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune() -> None:
    """Left alone, glibc gives threads pools of their own, whose freed ends it never hands back.

    It counts its pools once, so this must come before any thread.
    """
    if _glibc:
        # Screen-sized blocks stay in the pool, where they are much quicker to get.
        _glibc.mallopt(_M_MMAP_THRESHOLD, 3 * 2**20)
        _glibc.mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)
        _glibc.mallopt(_M_ARENA_MAX, 1)


def fit_into(free: int) -> None:
    """On a small host, go without huge pages if it gives them unasked: each thread's stack would take one."""
    if _glibc and free < AMPLE and _HUGE_PAGES.exists() and "[always]" in _HUGE_PAGES.read_text():
        _glibc.prctl(_PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def release() -> None:
    """Hand back to the system what finished work left behind.

    NumPy asks for huge pages, which make a fresh array four times as quick. The pool must not keep that wish,
    or Linux would fill its freed parts in again.
    """
    if _glibc:
        _glibc.madvise(*map(ctypes.c_size_t, (_pool_start, _pool_end() - _pool_start)), mmap.MADV_NOHUGEPAGE)
        _glibc.malloc_trim(0)


def _pool_end() -> int:
    assert _glibc
    _glibc.sbrk.restype = ctypes.c_size_t
    return _glibc.sbrk(ctypes.c_ssize_t(0)) // mmap.PAGESIZE * mmap.PAGESIZE


_pool_start = _pool_end() if _glibc else 0
