"""Time every feature through segcore, the command line and the browser: `python -m benchmarks PHOTOS...`."""

import argparse
from pathlib import Path

from benchmarks import browser, command, core, kmeans, opening, tour
from benchmarks.driver import chromium
from benchmarks.timing import photo_files, resized

PARTS = ("kmeans", "core", "command", "browser", "opening", "tour")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("photos", type=Path, nargs="+", help="photos of about 12 MP, or folders of such JPEGs")
parser.add_argument("--only", choices=PARTS, action="append")
parser.add_argument("--sample", type=int, default=20, help="how many of scikit-learn's 100 runs to time")
options = parser.parse_args()

files, parts = photo_files(options.photos), options.only or PARTS
large = {file.name: file.read_bytes() for file in files}
small = {file.name: resized(file, 0.3) for file in files}
if "kmeans" in parts:
    kmeans.report("The assignment at full size", large, options.sample)
    kmeans.report("The assignment at 0.3 MP", small, options.sample)
if "core" in parts:
    core.report({"0.3 MP": small, "Full size": large})
if "command" in parts:
    command.report({"0.3 MP": small, "Full size": large})
if "browser" in parts:
    browser.report(small, large)
if "opening" in parts:
    with chromium() as driven:
        opening.report(driven, large)
if "tour" in parts:
    with chromium() as driven:
        tour.report(driven, {"0.3 MP": small[files[0].name], "Full size": large[files[0].name]})
