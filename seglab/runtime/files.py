"""Files that browsers have sent, kept on disk so that they need not be sent twice. Any may be dropped.

A file goes by the secret id that its browser made up. Its digest is worked out here, never taken on trust.
"""

import hashlib
import io
import shutil
import tempfile
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any

MAX_BYTES = min(2 * 2**30, shutil.disk_usage(tempfile.gettempdir()).free // 2)
MAX_FILE_BYTES = 500 * 2**20  # that of saved work
MAX_FILES = 500  # each holds a file descriptor


class TempFile:
    """An unnamed file that any number of threads can use. It goes with its last reference."""

    def __init__(self) -> None:
        self.size = 0
        # A class has hundreds, so no buffer of 128 kB. With none at all, a write may stop short unnoticed.
        self._file = tempfile.TemporaryFile(buffering=64)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def write_at(self, offset: int, data: Any) -> int:
        with self._lock:
            self._file.seek(offset)
            written = self._file.write(data)
            self._file.flush()  # so that a full disk shows now
            self.size = max(self.size, offset + written)
        return written

    def read_at(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)

    def open(self) -> io.BufferedRandom:
        """A handle with a position of its own."""
        return io.BufferedRandom(_Handle(self), 2**16)


class _Handle(io.RawIOBase):
    def __init__(self, file: TempFile) -> None:
        self._file, self._at = file, 0

    def readable(self) -> bool:
        return True

    writable = seekable = readable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._file.size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        data = self._file.read_at(self._at, min(len(buffer), 2**20))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def write(self, data: Any) -> int:
        written = self._file.write_at(self._at, data)
        self._at += written
        return written


class Upload:
    """A file on its way here. Once all of it is, it has a digest and never changes."""

    def __init__(self, size: int) -> None:
        self.size, self.file, self.digest = size, TempFile(), ""
        self._hash = hashlib.sha256()

    def receive(self, offset: int, data: bytes) -> None:
        """Take what is new in a piece. A sender whose connection broke may repeat some."""
        if offset <= self.file.size and not self.digest:
            new = data[self.file.size - offset : self.size - offset]
            self.file.write_at(self.file.size, new)
            self._hash.update(new)
            if self.file.size == self.size:
                self.digest = self._hash.hexdigest()


class Store:
    """Drops the least recently used files, whole or not. Unfinished ones get half of the room at most."""

    def __init__(self, max_bytes: int = MAX_BYTES, max_files: int = MAX_FILES) -> None:
        self._max_bytes, self._max_files = max_bytes, max_files
        self._uploads: OrderedDict[str, Upload] = OrderedDict()
        self._digests: dict[str, str] = {}  # these outlive dropped files
        self._used: dict[str, float] = {}
        self._arrived = threading.Condition()

    def begin(self, key: str, size: int) -> Upload:
        with self._arrived:
            if key not in self._uploads:
                self._make_room(size)
                self._uploads[key], self._used[key] = Upload(size), time.monotonic()
            return self._uploads[key]

    def receive(self, key: str, upload: Upload, offset: int, data: bytes) -> bool:
        """False if the upload has been dropped meanwhile, or lacks what comes before this piece."""
        with self._arrived:
            if self._uploads.get(key) is not upload or offset > upload.file.size:
                return False
            upload.receive(offset, data)
            self._uploads.move_to_end(key)
            self._used[key] = time.monotonic()
            if upload.digest:
                self._digests[key] = upload.digest
                self._arrived.notify_all()
        return True

    def put(self, key: str, data: bytes) -> None:
        for offset in range(0, max(len(data), 1), 2**20):  # others need not wait for all of it
            self.receive(key, self.begin(key, len(data)), offset, data[offset : offset + 2**20])

    def received(self, key: str) -> int:
        upload = self._uploads.get(key)
        return upload.file.size if upload else 0

    def has(self, key: str) -> bool:
        return bool((upload := self._uploads.get(key)) and upload.digest)

    def digest(self, key: str) -> str:
        """That of the last file that was sent under this id, or an empty string."""
        return self._digests.get(key, "")

    def get(self, key: str, patience: float = 0) -> Upload | None:
        """The whole file, if it is here within `patience` seconds."""
        with self._arrived:
            if self._arrived.wait_for(lambda: key in self._uploads and self._uploads[key].digest, patience):
                self._uploads.move_to_end(key)
                self._used[key] = time.monotonic()
                return self._uploads[key]
        return None

    def touch(self, keys: Iterable[str]) -> None:
        with self._arrived:
            self._used.update((key, time.monotonic()) for key in keys if key in self._used)

    def demote(self, key: str) -> None:
        """Make this the first file to go, so that a long batch does not push out other visitors' photos."""
        with self._arrived:
            if key in self._uploads:
                self._uploads.move_to_end(key, last=False)

    def forget(self, keys: Iterable[str]) -> None:
        with self._arrived:
            for key in keys:
                for table in (self._uploads, self._digests, self._used):
                    table.pop(key, None)

    def expire(self, before: float) -> int:
        with self._arrived:
            old = [key for key, used in self._used.items() if used < before]
            self.forget(old)
        return len(old)

    def _make_room(self, size: int) -> None:
        unfinished = [key for key, upload in self._uploads.items() if not upload.digest]
        for keys, share in ((unfinished, 2), (list(self._uploads), 1)):
            keys = [key for key in keys if key in self._uploads]
            held = size + sum(self._uploads[key].size for key in keys)
            while keys and (held > self._max_bytes / share or len(keys) >= self._max_files / share):
                held -= self._uploads.pop(keys.pop(0)).size


store = Store()
previews = Store(MAX_BYTES // 4, MAX_FILES // 2)  # what the server made of them, which no request can name


def erase(key: str) -> None:
    """A file, and the pictures that were made of it."""
    previews.forget(f"{kind} {store.digest(key)}" for kind in ("preview", "skin"))
    store.forget([key])
