"""Compiling holds over 100 MB for good, so a child process does it, and the server loads from Numba's cache.

A kernel is compiled when it is first needed. Run as a script, this module is that child.
"""

import functools
import gc
import importlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

IDLE_SECONDS = 2  # the next kernel seldom comes later, and a new child takes a second to start
CHILD_BYTES = 100 * 2**20

_lock = threading.Lock()
_child: Any = None
_orders = 0


def is_running() -> bool:
    return _child is not None


def take_over() -> None:
    """This is private to Numba. If the child fails, the kernel is compiled here after all."""
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    def load_overload(cache: Any, signature: object, context: object) -> object:
        rtsys.initialize(context)  # Numba would also load all that compiling takes, which is 27 MB
        if (loaded := cache._load_overload(signature, context)) is None:
            _order(cache._py_func, signature)
        return loaded or cache._load_overload(signature, context)

    FunctionCache.load_overload = load_overload  # type: ignore[method-assign]


def _order(function: Callable[..., object], signature: object) -> None:
    global _child, _orders
    from seglab.runtime import cache

    if not _child:
        cache.free_up(CHILD_BYTES, cache.small)
    with _lock:
        with suppress(OSError):
            _child = _child or _start(__file__)
            _child.stdin.write(pickle.dumps((function.__module__, function.__name__, signature)))
            _child.stdout.read(1)
        _orders += 1
        idle = threading.Timer(IDLE_SECONDS, _stop, [_orders])
        idle.daemon = True
        idle.start()


def _start(script: str | Path) -> subprocess.Popen[bytes]:
    env, pipe = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}, subprocess.PIPE
    return subprocess.Popen([sys.executable, "-P", script], bufsize=0, stdin=pipe, stdout=pipe, env=env)


@functools.cache
def rehearse() -> None:
    """Have rehearsal.py compile the kernels for full-size work, in the place of the child."""
    global _child
    with _lock, suppress(OSError):
        if _child:
            _child.communicate()
        _child = _start(Path(__file__).with_name("rehearsal.py"))
        _child.communicate()
        _child = None


def _stop(orders: int) -> None:
    """End the child, unless more orders have come than these."""
    global _child
    with _lock:
        if _child and orders == _orders:
            _child.communicate()
            _child = None


def _serve() -> None:
    gc.set_threshold(50_000)  # collecting as often as usual takes a tenth of the time
    sys.modules["scipy.linalg.cython_blas"] = None  # type: ignore[assignment]  # no kernel needs its 25 MB
    with suppress(EOFError, BrokenPipeError):
        while True:
            module, name, signature = pickle.load(sys.stdin.buffer)
            getattr(importlib.import_module(module), name).compile(signature)
            os.write(sys.stdout.fileno(), b".")
    os._exit(0)  # tearing the compiler down would take another second


if __name__ == "__main__":
    _serve()
