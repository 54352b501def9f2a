"""What shared and local arrays have in common."""

from _akc import dtype_size, expand_factories, is_constant, refuse
from numpy._views import shape_from, size_of


def settled_shape(shape):
    """The shape as a tuple, which is constant if it can be made so."""
    shape = shape_from(shape)
    if not is_constant(shape):
        expand_factories()
    return shape


def rough_bytes(shape, dtype):
    """A float, which cannot overflow."""
    size = float(dtype_size(dtype))
    for extent in shape:
        if extent < 0:
            raise ValueError("negative dimensions are not allowed")
        size *= extent
    return size


def constant_bytes(space, shape, dtype, most_bytes):
    for extent in shape:
        if extent < 0:
            refuse(ValueError, "negative dimensions are not allowed")
    size = rough_bytes(shape, dtype)
    if size > most_bytes:
        message = f"too much {space} memory: this array needs {int(size)} bytes, and the limit is {most_bytes}"
        refuse(ValueError, message, "use a smaller shape, a narrower dtype or a device array")
    return size_of(shape) * dtype_size(dtype)
