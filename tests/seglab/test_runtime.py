"""The cache, the store, the queues and the jobs that let a class share one server."""

import hashlib
import platform
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from seglab.runtime import cache, files, status
from seglab.runtime.queues import Queue
from seglab.runtime.visits import Visit


def test_the_cache_drops_the_least_recently_used_by_bytes():
    store = cache.ByteCache(250_000)
    store.put("a", np.zeros(100_000, np.uint8))
    store.put("b", (np.zeros(100_000, np.uint8)[:1],))  # a view keeps its whole array alive
    store.get("a")
    store.put("c", bytes(100_000))
    assert [store.get(key) is not None for key in "abc"] == [True, False, True]
    assert 200_000 < store.held <= 250_000


def test_a_shared_array_counts_once_and_an_oversized_entry_is_alone():
    store, shared = cache.ByteCache(150_000), np.zeros(100_000, np.uint8)
    store.put("a", shared)
    store.put("b", {"again": shared})
    assert store.get("a") is shared
    store.put("c", bytes(900_000))
    assert [store.get(key) is not None for key in "abc"] == [False, False, True]
    store.shrink_to(0)
    assert store.held == 0


def test_interrupted_work_is_not_cached():
    with pytest.raises(ZeroDivisionError):
        cache.remember("interrupted", lambda: 1 / 0)
    assert cache.remember("interrupted", lambda: 5) == 5


def test_a_queue_admits_one_at_a_time_in_order_and_survives_a_failure():
    queue, order = Queue(1), []

    def work(number):
        with queue.turn(), queue.turn():
            order.append(number)

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    with pytest.raises(ZeroDivisionError), queue.turn():
        for waiting, thread in enumerate(threads, 2):
            thread.start()
            while len(queue._waiting) < waiting:
                time.sleep(0.001)
        assert order == []
        raise ZeroDivisionError
    for thread in threads:
        thread.join()
    assert order == [0, 1, 2, 3]


def test_what_nobody_has_used_expires():
    store = cache.ByteCache(10**6)
    store.put("old", "a")
    store.put("used again", "b")
    moment = time.monotonic()
    store.get("used again")
    assert store.expire(moment) == 1 and (store.get("old"), store.get("used again")) == (None, "b")


def test_an_upload_takes_repeats_ignores_gaps_and_never_changes_once_whole():
    upload = files.Upload(8)
    for offset, piece in ((0, b"abcd"), (6, b"gh"), (2, b"cdef"), (6, b"ghij"), (0, b"XXXXXXXX")):
        upload.receive(offset, piece)
    assert (
        upload.file.open().read() == b"abcdefgh" and upload.digest == hashlib.sha256(b"abcdefgh").hexdigest()
    )


def test_the_store_drops_a_batchs_files_first_and_never_one_on_its_way():
    store = files.Store(max_bytes=10)
    store.begin("coming", 3)
    for key in ("photo", "batch"):
        store.put(key, b"abc")
    store.demote("batch")
    store.put("new", b"abc")
    assert list(store._uploads) == ["coming", "photo", "new"]


def test_a_job_starts_once_and_stops_when_it_is_no_longer_wanted():
    visit, starts, begun = Visit("token", None), [], threading.Event()

    def endless(job):
        starts.append(job)
        with status.working("Busy") as update:
            begun.set()
            while True:
                update()

    for _ in range(2):
        visit.keep_jobs({"job": endless})
    assert begun.wait(10) and visit.news()["status"] == [{"text": "Busy", "done": None}]
    visit.keep_jobs({})
    assert any(time.sleep(0.01) or not visit.is_busy for _ in range(1000)) and len(starts) == 1


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Linux only")
def test_only_a_small_host_goes_without_huge_pages():
    def status(free):
        code = f"import seglab.runtime.heap as h; h.fit_into({free}); print(*open('/proc/self/status'))"
        return subprocess.check_output([sys.executable, "-c", code], text=True)

    def setting(text):
        return re.findall(r"THP_enabled:\s*(\d)", text)

    assert setting(status(690 * 10**6)) == ["0"]
    assert setting(status(8 * 10**9)) == setting(Path("/proc/self/status").read_text())
