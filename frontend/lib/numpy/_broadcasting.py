"""Applying a scalar function to arrays and numbers together, and assigning to arrays."""

from _akc import (
    assign,
    broadcast,
    caller_is_numba,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    is_constant,
    kind_of,
    load,
    map_elements,
    materialise,
    read,
    refuse,
    select,
    unrolled,
)
from numpy._creation import asarray, checked_shape
from numpy._views import row


def operand(x):
    """A number or an array."""
    if kind_of(x) == "array":
        return load(x, ()) if x.ndim == 0 else x
    if kind_of(x) not in ("number", "list", "tuple", "range"):
        refuse(TypeError, f"expected a number or an array, not {describe(x)}")
    return x if kind_of(x) == "number" else asarray(x)


def _text(shape):
    return "(" + ",".join(tuple(str(extent) for extent in shape)) + (",)" if len(shape) == 1 else ")")


def _common_shape(first, second):
    long, short = (first, second) if len(first) >= len(second) else (second, first)
    shape, fits = long[: len(long) - len(short)], True
    for x, y in zip(long[len(shape) :], short):
        fits &= (x == y) | (x == 1) | (y == 1)
        is_settled = (is_constant(x == y) and x == y) or (is_constant(y) and y == 1)
        shape = (*shape, x if is_settled else y if is_constant(y) else select(x == 1, y, x))
    if not fits:
        raise ValueError(f"operands could not be broadcast together with shapes {_text(first)} {_text(second)}")
    return shape


def elements(function, operands, shape):
    """The tensor of the function's results, for operands that broadcast to the shape."""

    def with_numbers(*taken):
        args = ()
        for x in operands:
            args, taken = ((*args, taken[0]), taken[1:]) if kind_of(x) == "array" else ((*args, x), taken)
        return function(*args)

    return map_elements(
        with_numbers, shape, *tuple(broadcast(read(x), shape) for x in operands if kind_of(x) == "array")
    )


def _require_stretches(shape, target, is_assignment):
    fits = len(shape) <= len(target)
    for extent, wanted in zip(shape[::-1], target[::-1]):
        fits &= (extent == wanted) | (extent == 1)
    if not fits and is_assignment:
        raise ValueError(f"could not broadcast input array from shape {_text(shape)} into shape {_text(target)}")
    if not fits:
        raise ValueError(
            f"operands could not be broadcast together with shapes {_text(target)} {_text(shape)} {_text(target)}"
        )


def _stored_as(x, dtype):
    """NumPy's same-kind rule: a result may narrow, but not move to a poorer kind."""
    kinds = ("b", "u", "i", "f", "c")
    both_integers = dtype_kind(x) in "iu" and dtype_kind(dtype) in "iu"
    if kinds.index(dtype_kind(x)) > kinds.index(dtype_kind(dtype)) and not (both_integers and caller_is_numba()):
        refuse(
            TypeError,
            f"cannot store {dtype_of(x)} results in an array of {dtype}",
            "convert with .astype(), or assign to a[...]",
        )
    return cast(x, dtype)


def apply(function, operands, out=None):
    if out is not None:
        for x in operands:
            _require_stretches(x.shape, out.shape, False)
        assign(out, elements(lambda *args: _stored_as(function(*args), out.dtype), operands, out.shape))
        return out
    shape = ()
    for x in operands:
        shape = _common_shape(shape, x.shape)
    if not shape:
        result = function(*operands)
        return cast(result, dtype_of(result))
    if len(shape) > 1 and sum(1 for x in operands if kind_of(x) == "array") > 1:
        checked_shape(shape, complex)
    return materialise(elements(function, operands, shape))


def assign_to(target, value):
    value = operand(value)
    if dtype_kind(value) == "c" and dtype_kind(target) != "c":
        refuse(TypeError, f"cannot store complex numbers in {describe(target)}", "store their .real or their abs()")
    for _ in unrolled(value.ndim - target.ndim):
        if len(value) != 1:
            raise ValueError(
                f"could not broadcast input array from shape {_text(value.shape)} into shape {_text(target.shape)}"
            )
        value = row(value, 0)
    _require_stretches(value.shape, target.shape, True)
    assign(target, elements(lambda x: cast(x, target.dtype), (value,), target.shape))
