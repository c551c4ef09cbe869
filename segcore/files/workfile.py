"""The saved-work file: versioned JSON. docs/saved-work.md defines the format."""

import json
from typing import Any

from segcore import checks
from segcore.checks import InputError
from segcore.files import documents
from segcore.files.migration import from_version_1, from_version_2
from segcore.files.work import Work

FORMAT = "seglab-work"
VERSION = 3
MAX_BYTES = 20 * 2**20
MAX_VALUES = 1_200_000  # parsed, a value takes up to 40 times the room that it does in the file


def save_work(work: Work) -> bytes:
    work = checks.instance("work", work, Work)
    return documents.to_json({"format": FORMAT, "version": VERSION, **vars(work)}).encode()


def open_work(data: bytes) -> Work:
    """Read and check the bytes of a saved file. Raises `InputError` if it is damaged, or newer than us."""
    check_work_size(len(checks.instance("data", data, bytes)))
    if sum(map(data.count, b",[{")) > MAX_VALUES:
        raise InputError(f"This file holds over {MAX_VALUES:,} values, too many to be saved work.")
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This file is damaged, or is not saved work: {error}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("This file is not saved work. Choose a file that this app's Save work button made.")
    version = checks.integer("The file's version", document.get("version"), 1)
    if version > VERSION:
        raise InputError(
            f"This work was saved by a newer release (format {version}; this one reads up to {VERSION}). "
            "Update the app to open it."
        )
    try:
        if version == 1:
            return from_version_1(document)
        return from_version_2(document) if version == 2 else documents.read(Work, document)
    except InputError as error:
        raise InputError(f"This saved work cannot be opened: {error}") from error


def check_work_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"This file is over {MAX_BYTES // 2**20} MB, too large to be saved work.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"{checks.describe(name)} is given twice.")
        fields[name] = value
    return fields
