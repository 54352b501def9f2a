"""Arrays that the threads of a block share."""

from _akc import dtype_size, dynamic_shared_memory, shared_memory, thread_register, view
from numpy._dtypes import dtype as as_dtype

from numba.cuda._storage import constant_shape

__all__ = ("array",)

_MOST_BYTES = 232448  # MOST_SHARED_BYTES in ir/kernel.h
_DYNAMIC_BYTES = 12


def array(shape, dtype, alignment=None):
    """Shape 0 stands for the bytes that the launch asks for. All such arrays start at the same address."""
    dtype = as_dtype(dtype)
    shape, size = constant_shape("shared", shape, dtype, _MOST_BYTES)
    if len(shape) == 1 and size == 0:
        return view(dynamic_shared_memory(), 0, (thread_register(_DYNAMIC_BYTES) // dtype_size(dtype),), None, dtype)
    return view(shared_memory(size), 0, shape, None, dtype)
