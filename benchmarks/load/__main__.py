"""Measure the server's memory under load: `python -m benchmarks.load PHOTOS...`. Linux only.

Memory is the server's resident size, in millions of bytes.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.driver import chromium
from benchmarks.load import extremes, measuring
from benchmarks.load.bench import Photos
from benchmarks.load.classroom import whole_class
from benchmarks.timing import photo_files, print_table

SCENARIOS = {
    scenario.__name__: scenario for scenario in (whole_class, *extremes.SCENARIOS, *measuring.SCENARIOS)
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
parser.add_argument("photos", type=Path, nargs="+", help="photos, or folders of JPEGs")
parser.add_argument("--only", choices=SCENARIOS, action="append")
parser.add_argument(
    "--keep", type=Path, help="a folder in which to keep the generated photos for another run"
)
options = parser.parse_args()
with chromium() as browser, tempfile.TemporaryDirectory() as folder:
    photos = Photos(photo_files(options.photos), options.keep or Path(folder))
    rows = (row for name in options.only or SCENARIOS for row in SCENARIOS[name](browser, photos))
    print_table("Load", ["Measure", "Result"], rows)
