"""Arrays that the threads of a block share."""

from _akc import dtype_size, dynamic_shared_memory, is_constant, shared_memory, shared_offset, thread_register, view
from numpy._dtypes import dtype as as_dtype
from numpy._views import parts_of

from numba.cuda._storage import constant_bytes, rough_bytes, settled_shape

__all__ = ("array",)

_MOST_BYTES = 232448  # MOST_SHARED_BYTES in ir/kernel.h
_DYNAMIC_BYTES = 12
_FAR_TOO_MANY = 1e15


def array(shape, dtype, alignment=None):
    """Shape 0 stands for the bytes that the launch asks for. All such arrays start at the same address."""
    dtype = as_dtype(dtype)
    shape = settled_shape(shape)
    if not is_constant(shape):
        offset = shared_offset(int(min(max(rough_bytes(shape, dtype), 0.0), _FAR_TOO_MANY)))
        return view(dynamic_shared_memory(), offset // (dtype_size(dtype) // parts_of(dtype)), shape, None, dtype)
    size = constant_bytes("shared", shape, dtype, _MOST_BYTES)
    if len(shape) == 1 and size == 0:
        return view(dynamic_shared_memory(), 0, (thread_register(_DYNAMIC_BYTES) // dtype_size(dtype),), None, dtype)
    return view(shared_memory(size), 0, shape, None, dtype)
