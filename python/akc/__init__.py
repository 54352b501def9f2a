"""akc compiles functions that are written for Numba, numba.cuda, NumPy, JAX or Warp, for the CPU and the GPU."""

import threading as _threading
from typing import Any as _Any

from akc import _exchange, _left_out, _native, config, core, cuda, extending, typed, types
from akc._compiled import Compiled
from akc._errors import CompileError, DeviceError
from akc._inspection import Comparison, compare, emit
from akc._jit import Dispatcher, jit, njit
from akc._threads import (
    get_num_threads,
    get_parallel_chunksize,
    get_thread_id,
    literal_unroll,
    parallel_chunksize,
    prange,
    set_num_threads,
    set_parallel_chunksize,
    threading_layer,
)
from akc._transforms import grad, jvp, value_and_grad, vmap
from akc._typeof import from_dtype, typeof
from akc._ufuncs import guvectorize, stencil, vectorize
from akc.core import errors
from akc.core.errors import NumbaDeprecationWarning, NumbaPerformanceWarning, NumbaWarning, TypingError
from akc.cuda._arrays import from_result as _device_array
from akc.types import (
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

__all__ = [
    "Comparison",
    "CompileError",
    "Compiled",
    "DeviceError",
    "Dispatcher",
    "NumbaDeprecationWarning",
    "NumbaPerformanceWarning",
    "NumbaWarning",
    "TypingError",
    "b1",
    "bool_",
    "boolean",
    "byte",
    "c16",
    "c8",
    "compare",
    "complex128",
    "complex64",
    "config",
    "core",
    "cuda",
    "double",
    "emit",
    "errors",
    "extending",
    "f4",
    "f8",
    "float32",
    "float64",
    "from_dtype",
    "get_num_threads",
    "get_parallel_chunksize",
    "get_thread_id",
    "grad",
    "guvectorize",
    "i1",
    "i2",
    "i4",
    "i8",
    "int16",
    "int32",
    "int64",
    "int8",
    "int_",
    "intc",
    "intp",
    "jit",
    "jvp",
    "literal_unroll",
    "njit",
    "none",
    "optional",
    "parallel_chunksize",
    "prange",
    "set_num_threads",
    "set_parallel_chunksize",
    "stencil",
    "threading_layer",
    "typed",
    "typeof",
    "types",
    "u1",
    "u2",
    "u4",
    "u8",
    "uint",
    "uint16",
    "uint32",
    "uint64",
    "uint8",
    "uintc",
    "uintp",
    "value_and_grad",
    "vectorize",
    "vmap",
    "void",
]
__version__ = _native.version

_native.connect(
    _exchange.adapt, _device_array, typed.List, _exchange.write, _exchange.stops_at_once, _threading.main_thread().ident
)


def __getattr__(name: str) -> _Any:
    raise _left_out.missing("numba", name)
