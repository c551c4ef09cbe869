"""The server never compiles a kernel itself: that would keep its memory for good."""

import os
import subprocess
import sys

from benchmarks.driver import ROOT

SCRIPT = """
import sys, time, numba.core.event, psutil, segcore
from seglab.runtime import compiler

compiler.IDLE_SECONDS = 0.2
compiler.take_over()
with numba.core.event.install_recorder("numba:compile") as compiled:
    exec(sys.argv[1])
assert not compiled.buffer
while compiler.is_running():
    time.sleep(0.05)
assert not psutil.Process().children()
"""


def test_a_child_compiles_what_is_not_in_the_cache_and_then_ends(tmp_path):
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    work = "assert segcore.rasterize([segcore.Patch.box(1, 1, 3, 4)], (5, 5)).sum() == 6"
    subprocess.run([sys.executable, "-c", SCRIPT, work], cwd=ROOT, env=env, check=True, timeout=100)
    assert list(tmp_path.rglob("*_fill_polygons*.nbi"))


def test_kernels_run_without_the_parts_of_numba_that_compile():
    tests = [f"tests/segcore/test_{name}.py" for name in ("objects", "measuring", "patches", "chromaticity")]
    work = f"import pytest; assert not pytest.main(['-q', '-pno:cacheprovider', '-n0', *{tests}])"
    subprocess.run([sys.executable, "-c", SCRIPT, work], cwd=ROOT, check=True, timeout=300)
