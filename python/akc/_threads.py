"""prange, and Numba's functions about threads."""

import contextlib
import functools
from collections.abc import Iterator
from typing import TypeVar

from akc import _native
from akc._compiled import library_function

_Items = TypeVar("_Items")


def prange(*bounds: int) -> range:
    """`range`, whose iterations run in parallel in a function with parallel=True."""
    return range(*bounds)


def literal_unroll(items: _Items) -> _Items:
    return items


@functools.cache
def thread_limit() -> int:
    return int(library_function("numba", "lambda: {m}.config.NUMBA_NUM_THREADS", "cpu")())


def get_num_threads() -> int:
    return _native.thread_count() or thread_limit()


def set_num_threads(n: int) -> None:
    """For the calls that this thread makes."""
    if not 1 <= n <= thread_limit():
        raise ValueError(f"The number of threads must be between 1 and {thread_limit()}")
    _native.thread_count(n)


def get_thread_id() -> int:
    return 0


def threading_layer() -> str:
    return "workqueue"


def get_parallel_chunksize() -> int:
    return 0


def set_parallel_chunksize(n: int) -> int:
    """akc shares out the iterations itself, so the size is always the default."""
    if n < 0:
        raise ValueError("chunksize must be greater than or equal to zero")
    return 0


@contextlib.contextmanager
def parallel_chunksize(n: int) -> Iterator[None]:
    set_parallel_chunksize(n)
    yield
