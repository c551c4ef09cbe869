"""`seglab batch`, from the command to its files, with the Measure page's opening work."""

import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import segcore
from benchmarks.driver import SEGLAB
from benchmarks.timing import ms, print_table, seconds
from seglab.state import saving
from seglab.state.state import first_state

MANY = 13


def _run(work: bytes, photos: list[bytes]) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "work.json").write_bytes(work)
        for number, data in enumerate(photos):
            (folder / f"{number}.jpg").write_bytes(data)
        command = [*SEGLAB, "batch", folder / "work.json", folder, "-o", folder / "out", "--overwrite"]
        return seconds(partial(subprocess.run, command, check=True, capture_output=True), 2)


def report(sizes: Mapping[str, Mapping[str, bytes]]) -> None:
    work = segcore.save_work(saving.saved(first_state(), "measure")[0])

    def rows() -> Iterator[list[str]]:
        for size, files in sizes.items():
            one, many = (_run(work, list(islice(cycle(files.values()), count))) for count in (1, MANY))
            yield [size, ms(one), ms((many - one) / (MANY - 1))]

    print_table("seglab batch", ["Size", "One photo, with the start", "Each further photo"], rows())
