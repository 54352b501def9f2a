"""Applying a scalar function to arrays and numbers together, and assigning to arrays."""

from _akc import (
    are_identical,
    assign,
    broadcast,
    caller_is_numba,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    is_weak,
    kind_of,
    load,
    map_elements,
    materialise,
    promote_elements,
    promote_types,
    read,
    refuse,
    shape_of,
    tuple_length,
    unrolled,
)

from numpy._creation import asarray, checked_shape
from numpy._dtypes import require_fits
from numpy._strides import common_shape, shape_text, stretches_to
from numpy._views import row

__all__ = ("copyto",)

_KINDS = ("b", "u", "i", "f", "c")


def operand(x):
    """A number or an array."""
    kind = kind_of(x)
    if kind == "array":
        return x if shape_of(x) else load(x, ())
    if kind == "number":
        return x
    if kind not in ("list", "tuple", "range", "LongTuple", "Flat"):
        refuse(TypeError, f"expected a number or an array, not {describe(x)}")
    return asarray(x)


def _raise_mismatch(*shapes):
    listed = " ".join(tuple(shape_text(shape) for shape in shapes))
    raise ValueError(f"operands could not be broadcast together with shapes {listed}")


def _common_shape(first, second):
    shape, fits = common_shape((first, second))
    if not fits:
        _raise_mismatch(first, second)
    return shape


def elements(function, operands, shape):
    """The tensor of the function's results, for operands that broadcast to the shape."""
    tensors = ()
    for x in operands:
        if kind_of(x) == "array":
            tensors += (broadcast(read(x), shape),)
    if tuple_length(tensors) == tuple_length(operands):
        return map_elements(function, shape, *tensors)

    def with_numbers(*taken):
        args, used = (), 0
        for x in operands:
            args, used = ((*args, taken[used]), used + 1) if kind_of(x) == "array" else ((*args, x), used)
        return function(*args)

    return map_elements(with_numbers, shape, *tensors)


def can_cast(source, target, casting):
    if casting not in ("no", "equiv", "safe", "same_kind", "unsafe"):
        refuse(ValueError, "casting must be one of 'no', 'equiv', 'safe', 'same_kind', 'unsafe'")
    if dtype_of(source) == target or casting == "unsafe":
        return True
    if casting == "same_kind":
        return _KINDS.index(dtype_kind(source)) <= _KINDS.index(dtype_kind(target))
    return casting == "safe" and promote_types(source, target) == target


def _stored_as(x, dtype, casting):
    """By default a result may narrow, but not move to a poorer kind."""
    if dtype_of(x) == dtype:
        return x
    if not (caller_is_numba() and dtype_kind(x) in "iu" and dtype_kind(dtype) in "iu" or can_cast(x, dtype, casting)):
        refuse(
            TypeError,
            f"cannot store {dtype_of(x)} results in an array of {dtype}",
            "convert with .astype(), or assign to a[...]",
        )
    return cast(x, dtype)


def _apply_into(function, operands, out, casting):
    if kind_of(out) != "array":
        refuse(TypeError, f"the output must be an array, not {describe(out)}")
    shape = shape_of(out)
    for x in operands:
        if kind_of(x) == "array" and not stretches_to(shape_of(x), shape):
            _raise_mismatch(shape, shape_of(x), shape)
    assign(out, elements(lambda *args: _stored_as(function(*args), dtype_of(out), casting), operands, shape))
    return out


def broadcast_shape(operands):
    shape, may_grow = (), False
    for x in operands:
        if kind_of(x) == "array" and not are_identical(shape, shape_of(x)):
            shape, may_grow = (_common_shape(shape, shape_of(x)), True) if shape else (shape_of(x), False)
    if may_grow and len(shape) > 1:
        checked_shape(shape, complex)
    return shape


def apply(function, operands, out=None, casting="same_kind"):
    if out is not None:
        return _apply_into(function, operands, out, casting)
    shape = broadcast_shape(operands)
    if not shape:
        result = function(*operands)
        return cast(result, dtype_of(result))
    return materialise(elements(function, operands, shape))


def _mask_from(where):
    mask = operand(where)
    if kind_of(where) == "array" and dtype_kind(mask) != "b":
        refuse(TypeError, f"Cannot cast array data from {mask.dtype!r} to dtype('bool') according to the rule 'safe'")
    return mask


def apply_where(where, function, operands, out, casting):
    """Where the mask is false the function is not called, and `out` keeps its element or a new array has 0."""
    if where is None or where is True:
        return apply(function, operands, out, casting)
    if out is None:

        def or_zero(counts, *args):
            return function(*args) if counts else False

        return apply(or_zero, (_mask_from(where), *operands))

    def or_kept(counts, kept, *args):
        return _stored_as(function(*args), dtype_of(kept), casting) if counts else kept

    return _apply_into(or_kept, (_mask_from(where), operand(out), *operands), out, casting)


def _fitted_to(value, shape):
    """The array without any leading axes of length 1 that the shape lacks."""
    fitted, extra = value, value.ndim - len(shape)
    fits = stretches_to(shape_of(value), (1,) * extra + shape if extra > 0 else shape)
    if not fits:
        given, wanted = shape_text(value.shape), shape_text(shape)
        raise ValueError(f"could not broadcast input array from shape {given} into shape {wanted}")
    for _ in unrolled(extra):
        fitted = row(fitted, 0)
    return fitted


def assign_to(target, value):
    value, dtype = operand(value), dtype_of(target)
    if dtype_kind(value) == "c" and dtype_kind(dtype) != "c":
        refuse(TypeError, f"cannot store complex numbers in {describe(target)}", "store their .real or their abs()")
    require_fits(value, dtype)
    if kind_of(value) == "array":
        value = _fitted_to(value, shape_of(target))
    assign(target, elements(lambda x: cast(x, dtype), (value,), shape_of(target)))


def copyto(dst, src, casting="same_kind", where=None):
    src = operand(src)
    dtype = promote_elements(src, dst) if is_weak(src) else dtype_of(src)
    require_fits(src, dtype)
    if kind_of(src) == "array" and kind_of(dst) == "array":
        src = _fitted_to(src, shape_of(dst))
    apply_where(where, lambda x: cast(x, dtype), (src,), dst, casting)
