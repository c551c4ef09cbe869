"""The `seglab` command."""

import os
import sys
from pathlib import Path

from seglab.runtime import warmup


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
    warmup.start_compiling(warmup.FIRST)  # on another core, while Streamlit is imported
    from streamlit.web import cli

    # A flag overrides this. With an address set, Streamlit also does not look up its public one.
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")
    cli.main(["run", str(app_script()), *sys.argv[1:]], prog_name="streamlit")
