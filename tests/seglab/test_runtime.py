"""The cache, the store, the queues and the jobs that let a class share one server."""

import errno
import hashlib
import platform
import re
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from segcore import InputError
from seglab import visitor
from seglab.measure import batch
from seglab.runtime import cache, files, heap, server, status, visits
from seglab.runtime.queues import Queue
from seglab.runtime.visits import Visit
from seglab.state.originals import Original
from seglab.state.state import first_state
from tests.plain import encoded, scene
from tests.user import User, sent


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


def test_the_store_drops_a_batchs_files_first():
    store = files.Store(max_bytes=12)
    store.begin("coming", 3)
    for key in ("photo", "batch"):
        store.put(key, b"abc")
    store.demote("batch")
    store.put("new", b"abc")
    store.put("newer", b"abc")
    assert list(store._uploads) == ["coming", "photo", "new", "newer"]


@pytest.mark.parametrize("size", [1, 30])
def test_unfinished_uploads_get_half_of_the_room_and_a_dropped_one_takes_no_more(size):
    store = files.Store(max_bytes=200, max_files=10)
    store.put("photo", b"abc")
    first, *_ = [store.begin(str(number), size) for number in range(50)]
    assert len(store._uploads) == (6 if size == 1 else 4) and store.has("photo")
    assert not store.receive("0", first, 0, b"x") and first.file.size == 0


def test_other_bytes_under_an_evicted_id_are_never_cached_as_the_first():
    photo, other = encoded(scene(31, 33)[0]), encoded(scene(33, 31)[0])
    first = Original.arriving("a.png", sent("a.png", photo)["id"])
    key = first.key
    del files.store._uploads[first.file]  # as an eviction does
    files.store.put(first.file, other)
    with pytest.raises(InputError, match="has changed"), first._decoded_in_turn():
        pass
    second = Original.arriving("b.png", sent("b.png", photo)["id"])
    assert second.key == key and second.preview.shape == (31, 33)


def test_erasing_a_file_takes_its_preview_too():
    original = Original.arriving("a.png", sent("a.png", encoded(scene(35, 37)[0]))["id"])
    assert original.preview and files.previews.has(kept := f"preview {original.key}")
    files.erase(original.file)
    assert not files.previews.has(kept) and not files.store.has(original.file)


@pytest.mark.parametrize("name", ["work", "tab"])
@pytest.mark.parametrize("value", ["", None, "a" * 31, "a" * 32 + "\n"])
def test_only_a_real_secret_names_a_work(name, value):
    message = dict.fromkeys(("work", "tab", "previous"), "a" * 32) | {name: value}
    with pytest.raises(InputError, match="32 hexadecimal"):
        visitor._visit_of(message | {"actions": [], "revision": 0, "confirmed": 0, "record": {"state": None}})


@pytest.mark.parametrize(("characters", "kept"), [(0, visits.MAX_VISITS), (2**20, 24)])
def test_the_longest_silent_visits_make_room(monkeypatch, characters, kept):
    monkeypatch.setattr(visits, "_visits", {})
    text = "x" * characters
    for number in range(400):
        visits.admit(Visit(str(number), first_state())).record = {"state": text}
        visits.find("0")
        visits.make_room()
    assert len(visits._visits) == kept and visits.find("0") and visits.find("399") and not visits.find("1")


def test_tidying_goes_on_after_a_failure(monkeypatch, caplog):
    outcomes = iter([ZeroDivisionError(), OSError(), KeyboardInterrupt()])

    def tidy(_):
        raise next(outcomes)

    monkeypatch.setattr(server, "KEEP_SECONDS", 0)
    monkeypatch.setattr(server, "tidy", tidy)
    with pytest.raises(KeyboardInterrupt):
        server._tidy_for_good()
    assert [each.message for each in caplog.records] == ["Tidying failed"] * 2


def test_a_full_disk_ends_a_batch_with_its_cause(monkeypatch, caplog):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    user = User("measure").do("add_files", to="batch", value=[sent("a.png", encoded(scene(39, 41)[0]))])
    monkeypatch.setattr(files.TempFile, "write_at", full)
    batch.run(Visit("work", user.state), user.state, job := visits.Job(print))
    assert "No space left on device" in job.result.problem and "A batch stopped" in caplog.text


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
@pytest.mark.parametrize(
    ("free", "mode", "has_them"),
    [(690e6, "[always] never", False), (8e9, "[always] never", True), (690e6, "always [madvise]", True)],
)
def test_a_small_host_takes_no_huge_pages_unasked(tmp_path, free, mode, has_them):
    (tmp_path / "mode").write_text(mode)
    code = f"h._HUGE_PAGES = h.Path(r'{tmp_path / 'mode'}'); h.fit_into({free})"
    usual, now = (re.findall(r"THP_enabled:\s*(\d)", own_file("status", each)) for each in ("", code))
    assert now == (usual if has_them else ["0"])


@pytest.mark.skipif(not heap._HUGE_PAGES.exists() or not heap._glibc, reason="needs Linux's huge pages")
def test_the_released_pool_asks_for_no_huge_pages():
    code = "import numpy; h.tune(); holes = [bytearray(2**20) for _ in range(20)]; del holes[:-1]; "
    code += "numpy.ones(2**23, 'u1')"
    before, after = (
        re.findall(r"\[heap\].*?VmFlags:(.*?)\n", own_file("smaps", code + more), re.DOTALL)
        for more in ("", "; h.release()")
    )
    assert "hg" in "".join(before) and "hg" not in "".join(after)


def own_file(name, code):
    code = f"import seglab.runtime.heap as h\n{code}\nprint(open('/proc/self/{name}').read())"
    return subprocess.check_output([sys.executable, "-c", code], text=True)
