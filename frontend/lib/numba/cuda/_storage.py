"""What shared and local arrays have in common."""

from _akc import dtype_size, expand_factories, is_constant, refuse
from numpy._views import shape_from, size_of


def constant_shape(space, shape, dtype, most_bytes):
    """The shape as a tuple, and the bytes of an array that has it."""
    shape = shape_from(shape)
    if not is_constant(shape):
        expand_factories()
        hint = "use a global constant"
        if space == "shared":
            hint += ", or shape 0 with the size in the launch: kernel[blocks, threads, 0, bytes]"
        refuse(TypeError, f"the shape of a {space} array must be known at compile time", hint)
    size = float(dtype_size(dtype))
    for extent in shape:
        if extent < 0:
            refuse(ValueError, "negative dimensions are not allowed")
        size *= extent
    if size > most_bytes:
        message = f"too much {space} memory: this array needs {int(size)} bytes, and the limit is {most_bytes}"
        refuse(ValueError, message, "use a smaller shape, a narrower dtype or a device array")
    return shape, size_of(shape) * dtype_size(dtype)
