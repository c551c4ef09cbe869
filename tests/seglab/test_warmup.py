"""The server never compiles for a page's first result: that would be slow, and keep 100 MB for good."""

import subprocess
import sys

from seglab.runtime import warmup

# In a new process, where no other test has loaded a kernel.
SCRIPT = """
import gc
from numba.core.dispatcher import Dispatcher
from seglab.runtime import warmup
from tests.user import User

def loaded():
    kernels = [each for each in gc.get_objects() if type(each) in Dispatcher.__subclasses__()]
    return {(kernel.__name__, form) for kernel in kernels for form in kernel.signatures}

for stage in warmup.load(warmup.FIRST):
    before = loaded()
    if stage == warmup.FIRST[0]:
        assert all(User().session.chosen(name).small.share for name in ("gaussian", "histogram"))
    if stage == warmup.FIRST[-1]:
        assert User("kmeans").session.chosen("kmeans").small.share
    assert before and not loaded() - before, loaded() - before
"""


def test_the_first_stages_hold_every_kernel_that_the_pages_open_with():
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=warmup.ROOT, check=True)
