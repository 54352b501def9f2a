"""Arrays that each thread has its own copy of."""

from _akc import local_memory, view
from numpy._dtypes import dtype as as_dtype

from numba.cuda._storage import constant_shape

__all__ = ("array",)

_MOST_BYTES = 524288  # MOST_LOCAL_BYTES in ir/kernel.h


def array(shape, dtype, alignment=None):
    dtype = as_dtype(dtype)
    shape, size = constant_shape("local", shape, dtype, _MOST_BYTES)
    return view(local_memory(size), 0, shape, None, dtype)
