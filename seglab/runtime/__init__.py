"""What lets many visitors share one small server. It knows nothing of what they do."""

import os

# Before NumPy is imported. Our matrices are small, and its idle threads spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
