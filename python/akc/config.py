"""Settings. Those that Numba has and akc does not may be assigned, and change nothing."""

import os

DISK_CACHE = True
"""Whether functions that are compiled from now on read and write the disk cache."""

LOCATED_MESSAGES = True
"""Whether str() of an error that akc raises at run time shows its place. If not, the place is a note."""

DISABLE_JIT = int(os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"))
"""Whether `jit` returns functions as they are."""

ENABLE_CUDASIM = 0
THREADING_LAYER = "default"


def __getattr__(name: str) -> int:
    if name not in ("NUMBA_NUM_THREADS", "NUMBA_DEFAULT_NUM_THREADS"):
        raise AttributeError(f"module 'akc.config' has no attribute '{name}'")
    from akc._threads import thread_limit

    return thread_limit()
