"""What the server process sets up once, and what it tidies away for as long as it runs."""

import gc
import logging
import os
import sys
import threading
import time
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from seglab.runtime import cache, compiler, files, heap, hooks, rehearsal, visits

KEEP_SECONDS = float(os.environ.get("SEGLAB_KEEP_SECONDS", 600))  # for a file or a result that nobody uses


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)  # a Mac starts with 256
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(4 * files.MAX_FILES, hard % 2**63)), hard))
    # Before any thread: two that import a package and its submodule at once can each get half of it.
    from segcore.io.memory import free_memory

    heap.fit_into(free_memory())
    compiler.take_over()
    for work in (_warm_up, _tidy_for_good, _open_browser):
        threading.Thread(target=work, daemon=True).start()
    yield


def tidy(now: float) -> bool:
    """Forget the tabs that have gone silent, and all that nobody has used for a while."""
    dropped = sum(holder.expire(now - KEEP_SECONDS) for holder in (files.store, files.previews, *cache.ALL))
    return bool(visits.expire(now - KEEP_SECONDS / 3) + dropped + hooks.drop_expired_sessions())


def _tidy_for_good() -> None:
    while True:
        time.sleep(KEEP_SECONDS / 30)
        try:
            if tidy(time.monotonic()):
                _collect_everything()
        except Exception:  # or nothing would ever be forgotten again
            logging.getLogger(__name__).exception("Tidying failed")


def _collect_everything() -> None:
    gc.unfreeze()
    gc.collect()
    heap.release()
    gc.freeze()  # other collections skip the libraries' objects, and so take milliseconds


def _warm_up() -> None:
    """Load what the k-means page opens with, which is most of what any page does, while a browser starts."""
    import segcore

    photo = segcore.read_photo(rehearsal.SAMPLE).sampled(32)
    photo.paint(segcore.repetitive_kmeans(photo, 2, runs=1).solutions.verdict(photo).cluster)
    _collect_everything()


def _open_browser() -> None:
    """Streamlit does this for a plain script, but not for an `st.App`."""
    if not st.get_option("server.headless"):
        webbrowser.open(
            f"http://localhost:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath')}"
        )
