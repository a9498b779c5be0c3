"""One module per task. A DAG task and a CLI command call the same function here."""

import os

# Arrow's own allocator keeps what it has freed, which costs a task about 50 of its 400 MB. It reads this on import.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
# Our matrices are small, and idle BLAS threads spin on the cores that other tasks need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
