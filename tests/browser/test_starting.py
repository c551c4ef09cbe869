"""The ways to start the app."""

import subprocess
import sys

import psutil

from benchmarks.driver import KMEANS, ROOT, Visit, serve


def test_a_wheel_runs_from_any_folder_on_localhost_only(browser, tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    elsewhere.mkdir()
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT], check=True
    )
    with serve([site / "bin" / "seglab"], cwd=elsewhere, env={"PYTHONPATH": str(site)}) as server:
        listening = [
            c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"
        ]
        assert listening and set(listening) <= {"127.0.0.1", "::1"}
        page = Visit(browser, server.url).open("")
        assert page.page.get_by_test_id("stSidebar").count() == 0  # the packaged settings were found
        page.press("Segment by chromaticity").page.get_by_text("% selected").first.wait_for()
        assert list(site.rglob("*.nbi"))  # and it was the installed copy that ran
        page.page.close()


def test_plain_streamlit_run_serves_a_deep_link(browser):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.address", "localhost"]
    with serve(command) as server:
        page = Visit(browser, server.url).open(KMEANS)
        assert "% selected" in page.text
        page.page.close()
