"""The saved-work file: a ZIP of the work as JSON, and of its photos. docs/saved-work.md defines it."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from segcore import checks
from segcore.checks import InputError
from segcore.io.export import photo_png
from segcore.io.reading import read_photo
from segcore.io.reading.header import MAX_FILE_BYTES
from segcore.io.stripping import stripped
from segcore.work import migration, plain_data
from segcore.work.document import Work

FORMAT, DOCUMENT, PHOTOS = "seglab-work", "work.json", "photos"
MAX_BYTES = 500 * 2**20
_ENDINGS = {b"\xff\xd8": "jpg", b"\x89P": "png"}


def save_work(work: Work) -> bytes:
    write_work(file := io.BytesIO(), checks.instance("work", work, Work))
    return file.getvalue()


def write_work(file: IO[bytes], work: Work) -> None:
    """One photo at a time. Entries are undated, so that equal works are equal files."""
    with zipfile.ZipFile(file, "w") as archive:
        text = plain_data.to_document(work, format=FORMAT, version=migration.VERSION)
        archive.writestr(zipfile.ZipInfo(DOCUMENT), text, zipfile.ZIP_DEFLATED)
        total = len(text)
        for digest in sorted(work.files):
            data = stripped(given := work.files[digest]) or photo_png(read_photo(given))
            if len(data) > MAX_FILE_BYTES:
                raise InputError(
                    f"{work.names.get(digest, 'A photo')} is too large to save. Use a JPEG of it."
                )
            check_work_size(total := total + len(data) + 500)
            ending = _ENDINGS.get(data[:2], "avif" if b"avif" in data[:32] else "heic")
            archive.writestr(zipfile.ZipInfo(f"{PHOTOS}/{digest}.{ending}"), data)


def open_work(data: bytes | str | os.PathLike[str]) -> Work:
    """From a saved file's bytes or path. Raises `InputError` if it is damaged, or newer than us."""
    if isinstance(data, str | os.PathLike) and "\0" not in os.fspath(data):
        try:
            check_work_size(os.path.getsize(data))
            data = Path(data).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot open {os.fspath(data)[:300]!r}: {error.strerror}.") from error
    if not isinstance(data, bytes):
        raise InputError(f"data must be a saved file's path or bytes, got {checks.describe(data)}.")
    check_work_size(len(data))
    return read_work(io.BytesIO(data))


def read_work(file: IO[bytes]) -> Work:
    """The work's photos are read from `file` when they are asked for."""
    try:
        is_archive = file.read(2) == b"PK"
        file.seek(0)
        archive = _Archive(file) if is_archive else None
        document = plain_data.parse(
            archive.document if archive is not None else file.read(plain_data.MAX_BYTES + 1)
        )
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise InputError("It is not saved work.")
        version = migration.checked_version(document.get("version"))
        return replace(plain_data.read(Work, migration.up_to_date(document, version)), files=archive or {})
    except InputError as error:
        raise InputError(f"This file cannot be opened. {error}") from error


def check_work_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"Saved work can be {MAX_BYTES // 2**20} MB with its photos, and this is more.")


class _Archive(Mapping[str, bytes]):
    """The photos by digest. It may have been unpacked and packed again, with a folder around it."""

    def __init__(self, file: IO[bytes]) -> None:
        with _unpacking():
            self._archive = zipfile.ZipFile(file)
        entries = {
            PurePosixPath(each.filename): each for each in self._archive.infolist() if not each.is_dir()
        }
        check_work_size(sum(entry.file_size for entry in entries.values()))
        if len(documents := [path for path in entries if path.name == DOCUMENT]) != 1:
            raise InputError("It is not saved work.")
        folder = documents[0].parent / PHOTOS
        self._photos = {path.stem: entry for path, entry in entries.items() if path.parent == folder}
        self._photos = {digest: entry for digest, entry in self._photos.items() if len(digest) == 64}
        self.document = self._read(entries[documents[0]], plain_data.MAX_BYTES)

    def _read(self, entry: zipfile.ZipInfo, most: int) -> bytes:
        if entry.file_size > most or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"A part of it is over {most // 2**20} MB, or is packed in an unusual way.")
        with _unpacking(), self._archive.open(entry) as member:
            return member.read(entry.file_size + 1)

    def __getitem__(self, digest: str) -> bytes:
        return self._read(self._photos[digest], MAX_FILE_BYTES)

    def __iter__(self) -> Iterator[str]:
        return iter(self._photos)

    def __contains__(self, digest: object) -> bool:
        return digest in self._photos

    def __len__(self) -> int:
        return len(self._photos)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError("It is damaged or cut short. Save or copy it again.") from error
