"""How the process gets memory from the system, and gives it back."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_PR_SET_THP_DISABLE = 41  # from linux/prctl.h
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
    """On a small host, go without the huge pages that NumPy asks for.

    They make fresh arrays quicker, but Linux fills their freed parts in again, which keeps 50 MB or more.
    """
    if _glibc and free < AMPLE:
        _glibc.prctl(_PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def release() -> None:
    """Hand back to the system what finished work left behind."""
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
