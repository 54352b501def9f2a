"""Vector and matrix types of any size, and questions about types."""

from _akc import caller_is_warp, dtype_kind, dtype_size, kind_of, refuse
from numpy._views import shape_from, size_of

from warp import _arrays
from warp._scalars import common_type
from warp._types import element_type
from warp._values import Matrix, Quaternion, Transform, Vector, fixed_type, numbers_in

__all__ = (
    "is_array",
    "matrix",
    "quaternion",
    "transformation",
    "type_is_float",
    "type_is_int",
    "type_is_matrix",
    "type_is_vector",
    "type_size_in_bytes",
    "vector",
)


def _type_or_value(kind, shape, dtype, parts):
    """Without a dtype, a value takes that of its parts."""
    made = fixed_type(kind, dtype if dtype is not None else common_type(numbers_in(parts)) if parts else float, *shape)
    return made(*parts) if parts or caller_is_warp() else made


def vector(*args, length=None, dtype=None):
    """A type on the host, and a value in a kernel."""
    if not caller_is_warp() and args:
        length, dtype, args = args[0], args[1] if len(args) > 1 else dtype, ()
    if length is None and not args:
        refuse(TypeError, "wp.types.vector needs a length")
    return _type_or_value(Vector, (len(numbers_in(args)) if length is None else length,), dtype, args)


def matrix(*args, shape=None, dtype=None):
    if not caller_is_warp() and args:
        shape, dtype, args = args[0], args[1] if len(args) > 1 else dtype, ()
    if shape is None or len(shape_from(shape)) != 2:
        refuse(TypeError, "wp.types.matrix needs a shape of two integers")
    return _type_or_value(Matrix, shape_from(shape), dtype, args)


def quaternion(*args, dtype=None):
    if not caller_is_warp() and args:
        dtype, args = args[0], ()
    return _type_or_value(Quaternion, (4,), dtype, args)


def transformation(*args, dtype=None):
    if not caller_is_warp() and args:
        dtype, args = args[0], ()
    return _type_or_value(Transform, (7,), dtype, args)


def is_array(a):
    return _arrays.is_array(a)


def type_is_float(t):
    return kind_of(t) == "dtype" and dtype_kind(t) == "f"


def type_is_int(t):
    return kind_of(t) == "dtype" and dtype_kind(t) in "iu"


def type_is_vector(t):
    return kind_of(t) == "FixedType" and t._class is Vector


def type_is_matrix(t):
    return kind_of(t) == "FixedType" and t._class is Matrix


def type_size_in_bytes(dtype):
    dtype = element_type(dtype)
    return size_of(_arrays.inner_shape(dtype)) * dtype_size(_arrays.scalar_type(dtype))
