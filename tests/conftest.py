import os

from hypothesis import settings

# For the workers, whose idle BLAS threads would spin and make the networks' tests three times as slow.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=80)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    return os.process_cpu_count() + 1  # a browser test often waits on its slow link
