"""What every reduction shares: its axes, its mask, its type and its output."""

import _akc
from _akc import (
    broadcast,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    float32,
    int64,
    is_constant,
    kind_of,
    load,
    map_elements,
    materialise,
    parallel_for,
    promote_types,
    read,
    reduce_axes,
    reduce_elements,
    refuse,
    select,
    store,
    uint64,
    unrolled,
)

from numpy._broadcasting import apply, assign_to, operand
from numpy._creation import asarray, empty
from numpy._dtypes import dtype as as_dtype
from numpy._dtypes import require_fits
from numpy._shapes import axis_in


def _axis_up_to(last, axis, function):
    if last == 0 or axis == last:
        return function(last)
    return _axis_up_to(last - 1, axis, function)


def for_axis(rank, axis, function):
    """Calls the function with the axis as a constant from 0. One that is known only at run time picks among calls."""
    if is_constant(axis) or rank == 0 or kind_of(axis) != "number" or dtype_kind(axis) not in "iu":
        return function(axis_in(rank, axis))
    axis = _akc.as_index(axis)
    if not -rank <= axis < rank:
        raise ValueError(f"axis {axis} is out of bounds for array of dimension {rank}")
    return _axis_up_to(rank - 1, axis % rank, function)


def for_axes(rank, axis, function):
    """The same for an `axis=` that may be None or a tuple. The function takes a sorted tuple."""
    if axis is None:
        return function(unrolled(rank))
    if kind_of(axis) != "tuple":
        return for_axis(rank or 1, axis, lambda one: function((one,) if rank else ()))
    given = tuple(axis_in(rank, one) for one in axis)
    axes = tuple(one for one in unrolled(rank) if one in given)
    if len(axes) != len(given):
        refuse(ValueError, "duplicate value in 'axis'")
    return function(axes)


def known_flag(flag, name):
    if not is_constant(flag):
        refuse(TypeError, f"{name} must be known at compile time", "write True or False in the call")
    return bool(flag)


def count_along(shape, axes):
    count = 1
    for axis in axes:
        count *= shape[axis]
    return count


def shape_without(shape, axes, keepdims=False):
    return tuple(1 if axis in axes else shape[axis] for axis in unrolled(len(shape)) if keepdims or axis not in axes)


def with_entry(index, axis, position):
    return (*index[:axis], position, *index[axis:])


def without_nans(a, stand_in):
    a = asarray(a)
    if dtype_kind(a) not in "fc":
        return a
    return materialise(map_elements(lambda x: select(x != x, cast(stand_in, x), x), a.shape, read(a)))


def is_unmasked(where):
    return kind_of(where) == "number" and is_constant(where) and bool(where)


def stretched(a, shape):
    """The tensor of an array that must broadcast to the shape."""
    if a.ndim > len(shape):
        refuse(ValueError, "input operand has more dimensions than allowed by the axis remapping")
    fits = True
    for own, extent in zip(a.shape, shape[len(shape) - a.ndim :]):
        fits &= (own == extent) | (own == 1)
    if not fits:
        raise ValueError(f"operands could not be broadcast together with shapes {shape} {a.shape}")
    return broadcast(read(a), shape)


def mask_for(shape, where):
    """The tensor of a `where=` argument, or of a function that makes one afresh for each reader."""
    if kind_of(where) == "function":
        return where()
    where = operand(where)
    if kind_of(where) == "number":
        return map_elements(lambda: cast(where, _akc.bool_), shape)
    if dtype_kind(where) != "b":
        refuse(TypeError, f"Cannot cast array data from {where.dtype!r} to dtype('bool') according to the rule 'safe'")
    return stretched(where, shape)


def fold_tensors(combine, identities, axes, keepdims, *tensors):
    """The last accumulator of a reduction: a number if no axis is left, and else an array."""
    rank, keepdims = len(_akc.shape_of(tensors[0])), known_flag(keepdims, "keepdims")
    if len(axes) == rank:
        total = reduce_elements(combine, identities, *tensors)[-1]
        return materialise(map_elements(lambda: total, (1,) * rank)) if keepdims and rank else total
    return materialise(reduce_axes(combine, identities, axes, keepdims, *tensors) if axes else tensors[-1])


def fold(combine, identity, tensor, axes, keepdims=False, where=True):
    """Combines the elements in the identity's type, and in any order."""
    shape = _akc.shape_of(tensor)
    if is_unmasked(where):
        terms = map_elements(lambda x: cast(x, identity), shape, tensor)
    else:
        terms = map_elements(
            lambda x, counts: select(counts, cast(x, identity), identity), shape, tensor, mask_for(shape, where)
        )
    return fold_tensors(lambda x, y: (cast(combine(x, y), identity),), (identity,), axes, keepdims, terms)


def wide_type(dtype):
    """The type to accumulate in: float16 would soon stop growing."""
    return float32 if dtype_kind(dtype) == "f" and dtype_size(dtype) < 4 else dtype_of(dtype)


def sum_type(a, dtype=None, out=None):
    """The type of a sum or a product."""
    if dtype is not None:
        return as_dtype(dtype)
    own = a.dtype if dtype_kind(a) in "fc" else uint64 if dtype_kind(a) == "u" else int64
    return promote_types(own, out) if kind_of(out) == "array" and dtype_kind(out) in "fc" else own


def narrowed(result, dtype):
    return result if dtype_of(result) == dtype else apply(lambda x: cast(x, dtype), (result,))


def delivered(result, out):
    """The result, or `out` holding it."""
    if out is None:
        return result
    if kind_of(out) != "array":
        refuse(TypeError, f"output must be an array, not {describe(out)}")
    if out.ndim != result.ndim:
        refuse(
            ValueError,
            f"output parameter has the wrong number of dimensions: Found {out.ndim} but expected {result.ndim}",
        )
    if out.shape != result.shape:
        raise ValueError(f"output parameter has the shape {out.shape}, but the result has the shape {result.shape}")
    assign_to(out, result)
    return out


def start_value(initial, dtype):
    initial = operand(initial)
    if kind_of(initial) != "number":
        refuse(ValueError, f"initial must be a number, not {describe(initial)}")
    require_fits(initial, dtype)
    return cast(initial, dtype)


def _require_a_start(name, count, where):
    if not is_unmasked(where):
        refuse(
            ValueError,
            f"reduction operation '{name}' does not have an identity, so to use a where mask one has to specify "
            "'initial'",
        )
    if count == 0:
        raise ValueError(f"zero-size array to reduction operation {name} which has no identity")


def _fold_in_order(combine, a, axes, dtype, keepdims, initial, where, name):
    if len(axes) > 1:
        refuse(ValueError, f"reduction operation '{name}' is not reorderable, so at most one axis may be specified")
    if not axes:
        return _fold_in_order(combine, a[None], (0,), dtype, False, initial, where, name)
    axis = axes[0]
    mask = None if is_unmasked(where) else materialise(mask_for(a.shape, where))
    start = None if initial is None else start_value(initial, dtype)
    results = empty(shape_without(a.shape, axes, keepdims), dtype)

    def fold_line(*index):
        total = cast(load(a, with_entry(index, axis, 0)), dtype) if start is None else start
        for position in range(1 if start is None else 0, a.shape[axis]):
            place = with_entry(index, axis, position)
            if mask is None or load(mask, place):
                total = cast(combine(total, cast(load(a, place), dtype)), dtype)
        store(results, with_entry(index, axis, 0) if keepdims else index, total)

    parallel_for(shape_without(a.shape, axes), fold_line)
    return operand(results)


def reduce(combine, identity, a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True, name=None):
    """NumPy's `ufunc.reduce`, in `dtype` or else the array's own type.

    With an identity, which must be a constant, `combine` is taken to be associative and commutative. With None the
    elements are combined in order. A `name` says that NumPy knows no identity, so that an empty reduction is an error
    unless there is an `initial`.
    """
    a, keepdims = asarray(a), known_flag(keepdims, "keepdims")
    dtype = a.dtype if dtype is None else as_dtype(dtype)

    def along(axes):
        if initial is None and (identity is None or name is not None):
            _require_a_start(name, count_along(a.shape, axes), where)
        if identity is None:
            return _fold_in_order(combine, a, axes, dtype, keepdims, initial, where, name)
        terms = map_elements(lambda x: cast(x, dtype), a.shape, read(a))
        total = fold(combine, cast(identity, wide_type(dtype)), terms, axes, keepdims, where)
        if initial is None:
            return narrowed(total, dtype)
        start = cast(start_value(initial, dtype), total.dtype)
        return apply(lambda x: cast(combine(start, x), dtype), (total,))

    return delivered(for_axes(a.ndim, axis, along), out)
