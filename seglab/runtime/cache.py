"""Results shared by all visitors, bounded in bytes.

A key holds the digest of a whole file, or its secret id, so a visitor can only reach entries of a file
that they have themselves, and no entry can stand for another input. Values must not be changed.
"""

import gc
import hashlib
import io
import pickle
import sys
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from seglab.runtime import heap

MB = 2**20
SPARE = 110 * MB  # for what other visitors' pages and the skin finder take meanwhile
ENTRY_BYTES = 2000  # a key, and the small objects around the arrays


class ByteCache:
    """Drops the least recently used entries. One that is larger than the budget stays nearly alone."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.held = 0
        self._entries: OrderedDict[Hashable, tuple[Any, dict[int, int]]] = OrderedDict()
        self._users: Counter[int] = Counter()  # entries share arrays, which count once
        self._used: dict[Hashable, float] = {}
        self._lock = threading.RLock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            self._used[key] = time.monotonic()
            return self._entries[key][0]

    def put(self, key: Hashable, value: object) -> None:
        blocks = memory_blocks(value)
        with self._lock:
            if key in self._entries:
                return
            self._entries[key], self._used[key] = (value, blocks), time.monotonic()
            self.held += ENTRY_BYTES + sum(size for block, size in blocks.items() if not self._users[block])
            self._users.update(blocks.keys())
            while self.held > self.budget and self.held > self._heaviest():
                self._drop_oldest()

    def shrink_to(self, limit: int) -> None:
        with self._lock:
            while self._entries and self.held > limit:
                self._drop_oldest()

    def expire(self, before: float) -> int:
        with self._lock:
            old = sum(used < before for used in self._used.values())
            for _ in range(old):
                self._drop_oldest()
        return old

    def _heaviest(self) -> int:
        return max(_with_room(blocks) for _, blocks in self._entries.values())

    def _drop_oldest(self) -> None:
        key, (_, blocks) = self._entries.popitem(last=False)
        del self._used[key]
        self.held -= ENTRY_BYTES
        for block, size in blocks.items():
            self._users[block] -= 1
            if not self._users[block]:
                del self._users[block]
                self.held -= size


def fingerprint(key: object) -> bytes:
    """A key may hold long brush strokes, which would stay in memory uncounted."""
    file = io.BytesIO()
    pickler = pickle.Pickler(file)
    pickler.fast = True  # with no memo, equal values give equal bytes
    pickler.dump(key)
    return hashlib.sha256(file.getbuffer()).digest()


def _with_room(blocks: dict[int, int]) -> int:
    """An entry's bytes, and a little for a photo's preview: else the two would push each other out."""
    return int(1.05 * (sum(blocks.values()) + ENTRY_BYTES))


def memory_blocks(value: object) -> dict[int, int]:
    """The size of each array or string that a value keeps alive, by its identity."""
    if isinstance(value, np.ndarray):
        owner = value.base if isinstance(value.base, np.ndarray) else value
        return {id(owner): owner.nbytes}
    if isinstance(value, bytes | str):
        return {id(value): sys.getsizeof(value)}
    if is_dataclass(value):
        value = vars(value)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return {block: size for part in list(parts) for block, size in memory_blocks(part).items()}


# Apart by size, so that a few full-size photos cannot push out everybody's previews, nor those the
# clusterings and numbers, which are the dearest for their bytes.
large = ByteCache(48 * MB)  # one 12 MP photo: the screen needs only previews
small = ByteCache(52 * MB)
tiny = ByteCache(8 * MB)
ALL = tiny, small, large
SMALL_FROM, LARGE_FROM = MB // 8, 12 * MB


def find(key: object) -> Any:
    """The cached value, or None."""
    key = fingerprint(key)  # once, since it may be long
    return next((value for each in ALL if (value := each.get(key)) is not None), None)


def remember[T](key: object, compute: Callable[[], T]) -> T:
    """The cached value, or else `compute()`. If that is interrupted, nothing is stored."""
    if (value := find(key)) is not None:
        return value
    value = compute()
    size = sum(memory_blocks(value).values())
    (tiny if size < SMALL_FROM else small if size < LARGE_FROM else large).put(fingerprint(key), value)
    return value


def free_up(need: int, *holders: ByteCache) -> bool:
    """Shrink these caches, in order, until `need` bytes are free with some to spare. Tells if it fits."""
    from segcore.io.memory import free_memory  # late, since the home page does without segcore

    for holder in (None, *holders):
        if (lacking := need + SPARE - free_memory()) <= 0:
            return True
        if holder:
            holder.shrink_to(holder.held - lacking)
        else:
            gc.collect()
        heap.release()
    return need < free_memory()
