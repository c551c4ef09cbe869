"""The `seglab` command."""

import argparse
import os
import sys
from pathlib import Path

LESSONS = "SEGLAB_LESSONS"  # the environment variable that names their folder
HELP = """Color Segmentation Lab: segment, measure and count by color.

Usage:
  seglab [OPTIONS]                 Start the app, and open it in a browser.
  seglab batch WORK FOLDER -o OUT  Measure a folder of photos. See seglab batch --help.

Options:
  --lessons FOLDER          Offer the saved works in this folder as lessons.
  --server.port 8501        The port to serve on.
  --server.address 0.0.0.0  Let other devices of your network in. By default only this one can.
  --server.headless true    Open no browser.

Any other option of `streamlit run` works too.
"""


def app_script() -> Path:
    """The server's script: beside this package in a checkout, inside it when installed from a wheel."""
    package = Path(__file__).parents[1]
    packaged = package / "site" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"


def main() -> None:
    """Start the app, passing any arguments on to `streamlit run`, unless the first is `batch`."""
    if sys.argv[1:2] == ["batch"]:
        from seglab.runtime.batch_command import batch

        batch(sys.argv[2:], prog_name="seglab batch")
    if {"-h", "--help"} & set(sys.argv[1:]):
        sys.stdout.write(HELP)
        return
    parser = argparse.ArgumentParser("seglab", allow_abbrev=False)
    parser.add_argument("--lessons", type=Path)
    given, others = parser.parse_known_args()
    if given.lessons and not given.lessons.is_dir():
        parser.error(f"there is no folder {given.lessons}")
    os.environ |= {LESSONS: str(given.lessons.resolve())} if given.lessons else {}
    from streamlit.web import cli

    # A flag overrides this. With an address set, Streamlit also does not look up its public one.
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")
    cli.main(["run", str(app_script()), *others], prog_name="streamlit")
