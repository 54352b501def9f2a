"""The methods of ufuncs. Each works for NumPy's own and for those that Numba's `vectorize` makes."""

import _akc
from _akc import cast, dtype_kind, dtype_of, int64, iota, kind_of, load, map_elements, refuse, store, unrolled

from numpy import _folding, _indexing, _scans
from numpy._broadcasting import operand
from numpy._creation import asarray, checked_shape
from numpy._dtypes import dtype as as_dtype
from numpy._strides import apart_from, element_at, stretches_to
from numpy._views import ndindex


def _require_binary(ufunc, method):
    if ufunc.nin != 2:
        refuse(ValueError, f"{method} only supported for binary functions")
    if ufunc.nout != 1:
        refuse(ValueError, f"{method} only supported for functions returning a single value")


def _running_type(ufunc, a, dtype, out):
    """The type of a running result, which must be that of the loop's operands too."""
    if ufunc._neutral is not None and ufunc.__name__ in ("add", "multiply"):
        return _folding.sum_type(a, dtype, out)
    operands = (out.dtype if kind_of(out) == "array" else a.dtype, a.dtype)
    types = ufunc._loop(operands, None if dtype is None else as_dtype(dtype))
    result = ufunc._result_type(types)
    if dtype_kind(result) == "b" and dtype_kind(types[0]) != "b":
        refuse(TypeError, f"ufunc '{ufunc.__name__}' gives booleans, so it cannot go on to combine them with {a.dtype}")
    return result


def _combiner(ufunc):
    return lambda x, y: ufunc._element(ufunc._choose(ufunc, (x, y)), (x, y))


def reduce(ufunc, array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True):
    _require_binary(ufunc, "reduce")
    a = asarray(array)
    dtype = _running_type(ufunc, a, dtype, out)
    neutral = None if ufunc._neutral is None else ufunc._neutral(dtype)
    name = ufunc.__name__ if ufunc.identity is None or neutral is None else None
    return _folding.reduce(_combiner(ufunc), neutral, a, axis, dtype, out, keepdims, initial, where, name)


def _exact_neutral(ufunc, dtype):
    """None unless the running results may be regrouped, and the first is then still the first element."""
    if ufunc._neutral is None or ufunc.__name__ == "gcd":
        return None
    if dtype_kind(dtype) in "biu" or ufunc.identity is None:
        return ufunc._neutral(dtype)
    return -cast(0, dtype) if ufunc.__name__ == "add" else None


def _one_axis(a, axis, method):
    if a.ndim == 0:
        refuse(TypeError, f"cannot {method} on a scalar")
    if (axis is None and a.ndim > 1) or (kind_of(axis) == "tuple" and len(axis) != 1):
        refuse(ValueError, f"{method} does not allow multiple axes")
    return 0 if axis is None else axis[0] if kind_of(axis) == "tuple" else axis


def accumulate(ufunc, array, axis=0, dtype=None, out=None):
    _require_binary(ufunc, "accumulate")
    a = asarray(array)
    dtype = _running_type(ufunc, a, dtype, out)
    return _scans.scan(_combiner(ufunc), _exact_neutral(ufunc, dtype), a, _one_axis(a, axis, "accumulate"), dtype, out)


def _reduce_segments(ufunc, a, starts, axis, dtype):
    combine, length, count = _combiner(ufunc), a.shape[axis], len(starts)
    for start in starts:
        if not 0 <= start < length:
            raise IndexError(f"index {start} out-of-bounds in {ufunc.__name__}.reduceat [0, {length})")
    shape = checked_shape((*a.shape[:axis], count, *a.shape[axis + 1 :]), dtype)

    def segment(*index):
        def element(position):
            return cast(load(a, (*index[:axis], position, *index[axis + 1 :])), dtype)

        def start_of(number):
            """Another thread may have changed it since the test."""
            return _akc.smaller(_akc.larger(int64(load(starts, (number,))), 0), length - 1)

        first = start_of(index[axis])
        end = start_of(index[axis] + 1) if index[axis] + 1 < count else length
        total = element(first)
        for position in range(first + 1, end):
            total = cast(combine(total, element(position)), dtype)
        return total

    return _akc.materialise(map_elements(segment, shape, *(iota(shape, one) for one in unrolled(a.ndim))))


def reduceat(ufunc, array, indices, axis=0, dtype=None, out=None):
    _require_binary(ufunc, "reduceat")
    a, starts = asarray(array), _indexing.index_array(indices)
    if starts.ndim != 1:
        refuse(ValueError, "the indices of reduceat must have one dimension")
    if dtype_kind(starts) not in "biu":
        refuse(
            TypeError, f"Cannot cast array data from {starts.dtype!r} to dtype('int64') according to the rule 'safe'"
        )
    dtype = _running_type(ufunc, a, dtype, out)
    results = _folding.for_axis(
        a.ndim, _one_axis(a, axis, "reduceat"), lambda one: _reduce_segments(ufunc, a, starts, one, dtype)
    )
    return _folding.delivered(results, out)


def outer(ufunc, A, B, /, *, out=None, where=None, dtype=None, casting=None):
    if ufunc.nin != 2:
        refuse(ValueError, "outer product only supported for binary functions")
    left, right = asarray(A), asarray(B)
    return ufunc(left[(..., *(None,) * right.ndim)], right, out=out, where=where, dtype=dtype, casting=casting)


def _may_be_atomic(ufunc, a, types):
    """Sums of integers come out the same in any order."""
    is_sum = ufunc._neutral is not None and ufunc.__name__ == "add" and dtype_kind(types[0]) in "iu"
    return is_sum and dtype_kind(a) in "iu" and _akc.dtype_size(a) >= 4 and not _akc.caller_is_parallel()


def _update_each(ufunc, chosen, values):
    """`values` is empty, or holds the second operand."""
    a = chosen.source
    types = ufunc._choose(ufunc, (a.dtype, *(dtype_of(x) for x in values)))

    def others_at(place):
        return tuple(x if kind_of(x) == "number" else element_at(x, place) for x in values)

    def add_atomically(*place):
        _akc.atomic_add(a, chosen.index_at(place), others_at(place)[0])

    _indexing.require_in_range(chosen)
    if _may_be_atomic(ufunc, a, types) and _akc.on_gpu():
        _akc.parallel_for(chosen.shape, add_atomically)
        return
    for place in ndindex(chosen.shape):
        index = chosen.index_at(place)
        store(a, index, cast(ufunc._element(types, (load(a, index), *others_at(place))), a.dtype))


def at(ufunc, a, indices, b=None, /):
    if ufunc.nin > 2 or ufunc.nout != 1:
        refuse(ValueError, "at only supports unary and binary ufuncs with a single output")
    if kind_of(a) != "array":
        refuse(TypeError, "first operand must be array")
    if (b is None) != (ufunc.nin == 1):
        refuse(
            ValueError,
            "second operand needed for ufunc" if b is None else "second operand provided when ufunc is unary",
        )
    chosen = _indexing.selection_to_write(a, indices)
    values = () if b is None else (operand(b),)
    if values and kind_of(values[0]) == "array":
        if not stretches_to(values[0].shape, chosen.shape):
            raise ValueError("array is not broadcastable to correct shape")
        values = (apart_from(values[0], a),)
    _update_each(ufunc, chosen, values)
