"""The folder of lessons, each of which is a saved work."""

import os
from pathlib import Path

from seglab.runtime.launcher import LESSONS, app_script

ENDINGS = (".seglab", ".seglab.zip")  # a phone may add the second


def listed() -> dict[str, Path]:
    """By name. A link's name is only looked up here, and never becomes part of a path."""
    folder = Path(os.environ.get(LESSONS) or app_script().with_name("lessons"))
    files = (file for file in sorted(folder.glob("[!.]*")) if file.is_file())
    return {
        file.name[: -len(ending)]: file
        for file in files
        for ending in ENDINGS
        if file.name.lower().endswith(ending)
    }
