"""Making and copying arrays. A device that a call names has no effect: all arrays move to where they are used."""

from _akc import as_index, describe, dtype_of, is_constant, kind_of, list_sample, refuse, shape_of
from numpy import _creation as numpy
from numpy._views import shape_from, size_of

from warp._arrays import (
    ArrayType,
    allocate,
    inner_shape,
    is_array,
    map_arrays,
    require_array,
    require_elements,
    scalar_type,
    wrap,
)
from warp._recording import recorded, retaining
from warp._structs import map_fields
from warp._types import element_type, is_generic, name_of, type_of
from warp._values import Matrix, Vector, fixed_type, is_fixed

__all__ = (
    "array",
    "array1d",
    "array2d",
    "array3d",
    "array4d",
    "clone",
    "copy",
    "dtype_from_numpy",
    "dtype_to_numpy",
    "empty",
    "empty_like",
    "from_numpy",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
)


def _first_element(data):
    if kind_of(data) == "list":
        return _first_element(list_sample(data))
    return _first_element(data[0]) if kind_of(data) == "tuple" and data else data


def _as_elements(data, dtype):
    """Too few axes are taken as a flat run of numbers."""
    inner = inner_shape(dtype)
    if data.ndim <= len(inner):
        if data.size % size_of(inner) or (
            data.ndim == 2 and shape_of(data) != inner and shape_of(data)[1] != size_of(inner)
        ):
            raise RuntimeError(f"data of shape {shape_of(data)} do not make elements of the type {name_of(dtype)}")
        return data.reshape((data.size // size_of(inner), *inner))
    require_elements(data, dtype)
    return data


def _from_structs(data, dtype, requires_grad):
    made = allocate(len(data), dtype, requires_grad)
    for position, value in enumerate(data):
        made._change((position,), (), None, value)
    return made


def _from_data(data, dtype, shape, copies, requires_grad):
    if is_array(data):
        if kind_of(data) == "StructArray":
            return clone(data, requires_grad=requires_grad)
        data, dtype = data.numpy(), data.dtype if dtype is None else dtype
    first = _first_element(data)
    if dtype is None and kind_of(first) != "number":
        dtype = first.dtype if is_fixed(first) else type_of(first)
    if kind_of(dtype) == "StructType":
        return _from_structs(data, dtype, requires_grad)
    numbers = numpy.array(
        data, None if dtype is None else scalar_type(dtype), copy=copies, order="C" if copies else None
    )
    dtype = element_type(dtype_of(numbers)) if dtype is None else dtype
    if shape is None:
        return wrap(_as_elements(numbers, dtype), dtype, requires_grad)
    return wrap(numbers.reshape(shape_from(shape) + inner_shape(dtype)), dtype, requires_grad)


class ArrayFactory:
    """wp.array and its kin, which make arrays and annotations."""

    _axes: tuple
    _description = "array type"
    _only_reads = True

    def includes(self, value):
        return is_array(value)

    def __getitem__(self, dtype):
        return self(dtype=dtype)

    def __call__(
        self,
        data=None,
        dtype=None,
        shape=None,
        *,
        device=None,
        pinned=False,
        copy=True,
        ndim=None,
        requires_grad=False,
        retain_grad=False,
    ):
        dtype = None if is_generic(dtype) else element_type(dtype)
        if kind_of(data) != "none":
            return retaining(_from_data(data, dtype, shape, bool(copy), requires_grad), retain_grad)
        if shape is not None:
            return zeros(shape, float if dtype is None else dtype, requires_grad=requires_grad, retain_grad=retain_grad)
        if ndim is not None and (not is_constant(ndim) or ndim not in (1, 2, 3, 4)):
            refuse(ValueError, "ndim must be the constant 1, 2, 3 or 4")
        return ArrayType(dtype, self._axes if ndim is None else (None,) * ndim)


array = array1d = ArrayFactory((None,))
array2d = ArrayFactory((None, None))
array3d = ArrayFactory((None, None, None))
array4d = ArrayFactory((None, None, None, None))


def from_numpy(arr, dtype=None, shape=None, device=None, requires_grad=False, retain_grad=False):
    if kind_of(arr) != "array":
        refuse(TypeError, f"wp.from_numpy needs a NumPy array, not {describe(arr)}", "use wp.array")
    if dtype is None and arr.ndim in (2, 3):
        if not is_constant(shape_of(arr)[1:]):
            refuse(TypeError, "the type of the elements depends on a shape that is not known yet", "pass dtype=")
        dtype = fixed_type(Vector if arr.ndim == 2 else Matrix, dtype_of(arr), *shape_of(arr)[1:])
    return array(arr, dtype, shape, requires_grad=requires_grad, retain_grad=retain_grad)


def zeros(shape=0, dtype=float, device=None, requires_grad=False, pinned=False, retain_grad=False):
    return retaining(allocate(shape, element_type(dtype), requires_grad), retain_grad)


empty = zeros


def full(shape=0, value=0, dtype=None, device=None, requires_grad=False, pinned=False, retain_grad=False):
    if is_generic(dtype) and kind_of(value) in ("tuple", "list", "array"):
        numbers = numpy.asarray(value)
        dtype = fixed_type(
            Vector if numbers.ndim == 1 else Matrix, type_of(_first_element(value)) or numbers.dtype, *numbers.shape
        )
    made = zeros(
        shape, type_of(value) if is_generic(dtype) else dtype, requires_grad=requires_grad, retain_grad=retain_grad
    )
    made._fill(value)
    return made


def ones(shape=0, dtype=float, device=None, requires_grad=False, pinned=False, retain_grad=False):
    return full(shape, 1, dtype, requires_grad=requires_grad, retain_grad=retain_grad)


def zeros_like(src, device=None, requires_grad=None, pinned=None, retain_grad=False):
    require_array(src, "this function")
    made = allocate(src._shape, src.dtype, src.requires_grad if requires_grad is None else requires_grad)
    return retaining(made, retain_grad)


empty_like = zeros_like


def full_like(src, value, device=None, requires_grad=None, pinned=None, retain_grad=False):
    made = zeros_like(src, requires_grad=requires_grad, retain_grad=retain_grad)
    made._fill(value)
    return made


def ones_like(src, device=None, requires_grad=None, pinned=None, retain_grad=False):
    return full_like(src, 1, requires_grad=requires_grad, retain_grad=retain_grad)


def clone(src, device=None, requires_grad=None, pinned=None, retain_grad=False):
    made = zeros_like(src, requires_grad=requires_grad, retain_grad=retain_grad)
    copy(made, src)
    return made


def _copy_numbers(dest, src, dest_offset, src_offset, count):
    if is_constant(count) and count == 0 and is_constant((dest_offset, src_offset)) and not dest_offset + src_offset:
        if dest._data.ndim == src._data.ndim and shape_of(dest._data) == shape_of(src._data):
            dest._data[...] = src._data
            return
    count = count if count > 0 else size_of(src._shape) - src_offset
    width, other_width = size_of(inner_shape(src.dtype)), size_of(inner_shape(dest.dtype))
    start, end = dest_offset * other_width, dest_offset * other_width + count * width
    if min(dest_offset, src_offset, count) < 0 or src_offset + count > size_of(src._shape) or end > dest._data.size:
        raise RuntimeError(
            f"cannot copy {count} elements from offset {src_offset} of an array of {size_of(src._shape)} "
            f"to offset {dest_offset} of an array of {size_of(dest._shape)}"
        )
    source = src._data.ravel()[src_offset * width : (src_offset + count) * width]
    dest._data.reshape(-1, copy=False)[start:end] = source


def copy(dest, src, dest_offset=0, src_offset=0, count=0, stream=None):
    require_array(dest, "wp.copy")
    require_array(src, "wp.copy")
    span = as_index(dest_offset), as_index(src_offset), as_index(count)
    if kind_of(dest) == kind_of(src) == "Array" and dtype_of(dest._data) == dtype_of(src._data):
        dest._require_existing()
        src._require_existing()
        recorded(lambda: _copy_numbers(dest, src, *span), src, dest)
    elif dest.dtype is src.dtype:
        map_fields(lambda to, source: copy(to, source, *span), dest._fields, src._fields)
    else:
        refuse(TypeError, f"cannot copy an array of {name_of(src.dtype)} to one of {name_of(dest.dtype)}")


def dtype_to_numpy(warp_dtype):
    from _akc import scalar_type as numpy_class

    return numpy_class(scalar_type(element_type(warp_dtype)))


def dtype_from_numpy(numpy_dtype):
    from numpy._dtypes import dtype

    return element_type(dtype(numpy_dtype))
