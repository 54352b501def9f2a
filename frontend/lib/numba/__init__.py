"""Numba's decorators and names."""

import _akc
from _akc import kind_of, make, refuse, runtime
from numpy._dtypes import dtype as from_dtype

import numba.types as types
from numba._guvectorize import guvectorize
from numba._left_out import advice as _advice
from numba._signatures import parse as _parse
from numba._signatures import typeof
from numba._stencil import stencil
from numba._vectorize import vectorize
from numba.types import (
    b1,
    bool_,
    boolean,
    byte,
    c8,
    c16,
    complex64,
    complex128,
    double,
    f4,
    f8,
    float32,
    float64,
    i1,
    i2,
    i4,
    i8,
    int8,
    int16,
    int32,
    int64,
    int_,
    intc,
    intp,
    none,
    optional,
    u1,
    u2,
    u4,
    u8,
    uint,
    uint8,
    uint16,
    uint32,
    uint64,
    uintc,
    uintp,
    void,
)

__version__ = "0.68.0"  # the release whose behaviour this follows


def jit(
    signature_or_function=None,
    *,
    nopython=True,
    parallel=False,
    fastmath=False,
    forceobj=False,
    cache=False,
    nogil=False,
    inline="never",
    forceinline=False,
    error_model="python",
    boundscheck=None,
    debug=False,
    looplift=True,
    device=None,  # for akc's Python package; here the command chooses
):
    if error_model not in ("python", "numpy"):
        refuse(ValueError, 'error_model must be "python" or "numpy"')

    def decorate(function, signatures=None):
        function = _akc.set_jit(function, not forceobj)
        function = _akc.set_parallel(function, parallel)
        function = _akc.set_fast_math(function, fastmath)
        function = _akc.set_numpy_errors(function, error_model == "numpy")
        function = _akc.set_unchecked(function, boundscheck is False)
        return _akc.set_signatures(function, signatures)

    if kind_of(signature_or_function) == "function":
        return decorate(signature_or_function)
    signatures = _parse(signature_or_function)
    return lambda function: decorate(function, signatures)


njit = jit


def prange(*bounds):
    plain = range(*bounds)
    return make(range, plain.start, plain.stop, plain.step, ...)


def get_num_threads():
    return runtime("thread_count")


def set_num_threads(n):
    if not 1 <= n <= runtime("thread_limit"):
        raise ValueError(f"The number of threads must be between 1 and {runtime('thread_limit')}")
    runtime("set_thread_count", _akc.as_index(n))


def set_parallel_chunksize(n):
    """akc shares out the iterations itself, so the size is always the default."""
    if _akc.as_index(n) < 0:
        raise ValueError("chunksize must be greater than or equal to zero")
    return 0


def get_parallel_chunksize():
    return 0


class parallel_chunksize:
    def __new__(cls, n):
        set_parallel_chunksize(n)
        return make(cls)

    def __enter__(self):
        pass

    def __exit__(self):
        pass


def get_thread_id():
    return runtime("thread_index")


def threading_layer():
    return "workqueue"


class _Config:
    @property
    def NUMBA_NUM_THREADS(self):
        return runtime("thread_limit")

    NUMBA_DEFAULT_NUM_THREADS = NUMBA_NUM_THREADS
    DISABLE_JIT = 0
    ENABLE_CUDASIM = 0

    def __setattr__(self, name, value):
        """Only the settings that cannot change a program's results are accepted."""
        if name not in ("THREADING_LAYER", "CUDA_LOW_OCCUPANCY_WARNINGS", "CUDA_WARN_ON_IMPLICIT_COPY"):
            hint = "call set_num_threads, or use akc's command-line options"
            refuse(None, f"setting numba.config.{name} is not supported", hint)


config = _Config()


def literal_unroll(items):
    return items
