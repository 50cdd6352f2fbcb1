"""Every test runs BLAS on one thread, as the command line does."""

import os

# On a busy machine, BLAS's threads wait for each other and make small products twenty times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
