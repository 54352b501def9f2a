"""Arrays that each thread has its own copy of."""

from _akc import allocate, caller_is_parallel, either, local_memory, view
from numpy._dtypes import dtype as as_dtype

from numba.cuda._storage import constant_shape

__all__ = ("array",)

_MOST_BYTES = 524288  # MOST_LOCAL_BYTES in ir/kernel.h


def array(shape, dtype, alignment=None):
    dtype = as_dtype(dtype)
    shape, size = constant_shape("local", shape, dtype, _MOST_BYTES)
    # A gufunc or a prange loop has no CUDA thread, and an ordinary temporary serves.
    buffer = (
        either(local_memory, lambda size: allocate(size, False), size) if caller_is_parallel() else local_memory(size)
    )
    return view(buffer, 0, shape, None, dtype)
