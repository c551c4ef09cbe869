"""Heavy work waits its turn, so that a whole class fits in a small server's memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from seglab import status


class Lane:
    """Lets a few threads in at a time, first come first served. A thread that is in may enter again."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._queue: list[int] = []
        self._moved = threading.Condition()

    @contextmanager
    def turn(self) -> Iterator[None]:
        me = threading.get_ident()
        if me in self._queue:
            yield
            return
        with self._moved:
            self._queue.append(me)
        try:
            if self._ahead_of(me, patience=0):
                with status.working("Waiting for the server") as update:
                    while ahead := self._ahead_of(me, patience=0.25):
                        update(detail=f"Waiting for the server: {ahead} ahead of you")
            yield
        finally:
            with self._moved:
                self._queue.remove(me)
                self._moved.notify_all()

    def _ahead_of(self, me: int, patience: float) -> int:
        with self._moved:
            self._moved.wait_for(lambda: self._queue.index(me) < self._places, patience)
            return max(0, self._queue.index(me) - self._places + 1)


pixel_work = Lane(1)  # on a full-size photo; never enter it from inside one of the others
_color_work = Lane(2)
_long_color_work = Lane(1)  # a noisy photo can take a minute, and must not hold up ordinary ones
MANY_COLORS = 1_000_000
LONG_JOB = 200_000_000  # colors x k x runs


def color_work(colors: int, repeats: int = 1) -> Lane:
    """The lane for a job that passes over this many colors this many times."""
    return _long_color_work if colors > MANY_COLORS or colors * repeats > LONG_JOB else _color_work
