"""Arrays that each thread has its own copy of."""

from _akc import allocate, caller_is_parallel, either, is_constant, local_memory, refuse, view
from numpy._dtypes import dtype as as_dtype

from numba.cuda._storage import constant_bytes, settled_shape

__all__ = ("array",)

_MOST_BYTES = 524288  # MOST_LOCAL_BYTES in ir/kernel.h


def array(shape, dtype, alignment=None):
    dtype = as_dtype(dtype)
    shape = settled_shape(shape)
    if not is_constant(shape):
        hint = "use a global constant that is large enough, and slice the array"
        refuse(TypeError, "the shape of a local array must be known at compile time", hint)
    size = constant_bytes("local", shape, dtype, _MOST_BYTES)
    # A gufunc or a prange loop has no CUDA thread, and an ordinary temporary serves.
    buffer = (
        either(local_memory, lambda size: allocate(size, False), size) if caller_is_parallel() else local_memory(size)
    )
    return view(buffer, 0, shape, None, dtype)
