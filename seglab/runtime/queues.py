"""Heavy work waits its turn, so that a whole class fits in a small server's memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from weakref import WeakValueDictionary

from seglab.runtime import status


class Queue:
    """Lets a few threads in at a time, first come first served. A thread that is in may enter again."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._waiting: dict[int, threading.Event] = {}  # by thread; each is set when its turn has come
        self._lock = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        me, is_in = threading.get_ident(), threading.Event()
        if me in self._waiting:
            yield
            return
        with self._lock:
            self._waiting[me] = is_in
            self._let_in()
        try:
            if not is_in.is_set():
                with status.working("Waiting for the server") as update:
                    while not is_in.wait(0.5):
                        ahead = list(self._waiting).index(me) - self._places + 1
                        update(detail=f"Waiting for the server: {max(ahead, 1)} ahead of you")
            yield
        finally:
            with self._lock:
                del self._waiting[me]
                self._let_in()

    def _let_in(self) -> None:
        for is_in in islice(self._waiting.values(), self._places):
            is_in.set()


# A thread may enter a queue from one that stands above it here, and never the other way round.
report_work = Queue(4)  # a figure holds its previews and pictures while it waits in the other queues
object_work = Queue(2)  # on a mask's runs
pixel_work = Queue(1)  # on a full-size photo
skin_work = Queue(1)  # the skin finder on a preview, which takes 15 MB however small that is
_color_work = Queue(2)
_long_color_work = Queue(1)  # such a job can take a minute, and must not hold up ordinary ones
_by_key: WeakValueDictionary[bytes, Queue] = WeakValueDictionary()
_keys_lock = threading.Lock()
MANY_COLORS = 3_000_000
MANY_REPEATS = 600  # the assignment's k x runs is at most 500
LONG_JOB = 50_000_000


def is_long(colors: int, repeats: int) -> bool:
    """Whether to pass over this many colors this many times may take more than about a second."""
    return repeats > 1 and (colors > MANY_COLORS or (repeats > MANY_REPEATS and colors * repeats > LONG_JOB))


def color_work(colors: int, repeats: int) -> Queue:
    return _long_color_work if is_long(colors, repeats) else _color_work


def work_on(key: bytes) -> Queue:
    """For one result, so that a second thread finds it cached. It stands above `report_work`."""
    with _keys_lock:
        return _by_key.setdefault(key, Queue(1))
