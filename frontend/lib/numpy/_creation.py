"""Making arrays."""

import _akc
from _akc import (
    allocate,
    as_index,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    float64,
    int64,
    iota,
    is_constant,
    is_contiguous,
    kind_of,
    map_elements,
    materialise,
    offset_of,
    promote_types,
    read,
    refuse,
    runtime,
    select,
    store,
    view,
)
from numpy._dtypes import dtype as as_dtype
from numpy._views import packed_view, parts_of, shape_from, size_of

_LARGEST_BYTES = 2.0**56


def checked_shape(shape, dtype):
    """Every new shape passes through here, so that no size or stride can overflow."""
    shape = shape_from(shape)
    size = float(dtype_size(dtype))
    for extent in shape:
        if extent < 0:
            raise ValueError("negative dimensions are not allowed")
        size *= max(extent, 1)
    if size >= _LARGEST_BYTES:
        raise ValueError("array is too big; `arr.size * arr.dtype.itemsize` is larger than the maximum possible size.")
    return shape


def _allocate(shape, dtype, order, zeroed):
    dtype = as_dtype(dtype)
    shape = checked_shape(shape, dtype)
    buffer = allocate(size_of(shape) * dtype_size(dtype), zeroed)
    return view(buffer, 0, shape[::-1], None, dtype).T if order == "F" else view(buffer, 0, shape, None, dtype)


def empty(shape, dtype=None, order="C"):
    return _allocate(shape, dtype, order, False)


def zeros(shape, dtype=None, order="C"):
    return _allocate(shape, dtype, order, True)


def full(shape, fill_value, dtype=None, order="C"):
    dtype = as_dtype(element_type(fill_value) if dtype is None else dtype)
    if kind_of(fill_value) == "number" and order != "F":
        return materialise(map_elements(lambda: cast(fill_value, dtype), checked_shape(shape, dtype)))
    result = empty(shape, dtype, order)
    result[...] = fill_value
    return result


def ones(shape, dtype=None, order="C"):
    return full(shape, 1, as_dtype(dtype), order)


def _like(a, dtype, shape, zeroed):
    a = asarray(a)
    if shape is None and (dtype is None or dtype_size(as_dtype(dtype)) <= dtype_size(a)):
        dtype = a.dtype if dtype is None else as_dtype(dtype)
        return view(allocate(a.size * dtype_size(dtype), zeroed), 0, a.shape, None, dtype)
    return _allocate(a.shape if shape is None else shape, a.dtype if dtype is None else dtype, "C", zeroed)


def empty_like(prototype, dtype=None, *, shape=None):
    return _like(prototype, dtype, shape, False)


def zeros_like(a, dtype=None, *, shape=None):
    return _like(a, dtype, shape, True)


def full_like(a, fill_value, dtype=None, *, shape=None):
    a = asarray(a)
    return full(a.shape if shape is None else shape, fill_value, a.dtype if dtype is None else dtype)


def ones_like(a, dtype=None, *, shape=None):
    return full_like(a, 1, dtype, shape=shape)


def eye(N, M=None, k=0, dtype=None):
    dtype = as_dtype(dtype)
    shape = checked_shape((N, N if M is None else M), dtype)
    return materialise(
        map_elements(lambda row, column: cast(row + k == column, dtype), shape, iota(shape, 0), iota(shape, 1))
    )


def identity(n, dtype=None):
    return eye(n, dtype=dtype)


def _tabulate(function, count, dtype):
    shape = checked_shape(count, dtype)
    return materialise(map_elements(lambda i: cast(function(i), dtype), shape, iota(shape, -1)))


def arange(start, stop=None, step=1, dtype=None):
    start, stop = (0, start) if stop is None else (start, stop)
    is_whole = all(dtype_kind(x) in "biu" for x in (start, stop, step))
    dtype = (int64 if is_whole else float64) if dtype is None else as_dtype(dtype)
    if step == 0:
        raise ZeroDivisionError("division by zero")
    if is_whole:
        count = len(range(start, stop, step))
    else:
        steps = _akc.ceil((float64(stop) - float64(start)) / float64(step))
        if not abs(steps) < _LARGEST_BYTES:
            raise ValueError("arange: cannot compute length")
        count = max(int(int64(steps)), 0)
    first = cast(start, dtype)
    delta = cast(start + step, dtype) - first
    return _tabulate(
        lambda i: first + cast(i, dtype) * delta if not (is_constant(delta) and delta == 1) else first + cast(i, dtype),
        count,
        dtype,
    )


def linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None):
    num = as_index(num)
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    inexact = float64 if _akc.caller_is_numba() and dtype_kind(start + stop) != "c" else dtype_of((start + stop) * 1.0)
    dtype = inexact if dtype is None else as_dtype(dtype)
    start, stop, gaps = cast(start, inexact), cast(stop, inexact), num - 1 if endpoint else num
    step = (stop - start) / max(gaps, 1)

    def sample(i):
        x = select((i == gaps) & (i > 0), stop, cast(i, inexact) * step + start)
        return _akc.floor(x) if dtype_kind(dtype) in "iu" else x

    samples = _tabulate(sample, num, dtype)
    return (samples, step) if retstep else samples


def _sample(items):
    """A value with the type of a sequence's items."""
    return _akc.list_sample(items) if kind_of(items) == "list" else 0


def element_type(value):
    """None for a sequence with nothing in it."""
    kind = kind_of(value)
    if kind in ("number", "array"):
        return dtype_of(value)
    if kind in ("list", "range"):
        return None if _sample(value) is None else element_type(_sample(value))
    if kind != "tuple":
        refuse(TypeError, f"cannot make an array of numbers from {describe(value)}")
    common = None
    for item in value:
        own = element_type(item)
        common = own if common is None else common if own is None else promote_types(common, own)
    return common


def _shape_of(value):
    kind = kind_of(value)
    if kind in ("number", "array"):
        return value.shape
    if kind == "tuple":
        return (len(value), *_shape_of(value[0])) if value else (0,)
    if _sample(value) is None or kind_of(_sample(value)) == "number":
        return (len(value),)
    if not value:
        raise ValueError("an empty list of sequences has no shape; use np.empty")
    return (len(value), *_shape_of(value[0]))


def _fill(target, index, value):
    if kind_of(value) == "number" and len(index) == target.ndim:
        store(target, index, value)
        return
    if kind_of(value) == "number" or len(index) == target.ndim or len(value) != target.shape[len(index)]:
        raise ValueError("setting an array element with a sequence. The requested array has an inhomogeneous shape.")
    if kind_of(value) == "array":
        if value.shape != target.shape[len(index) :]:
            raise ValueError(
                "setting an array element with a sequence. The requested array has an inhomogeneous shape."
            )
        target[index] = value
    elif kind_of(value) == "tuple" and len(value) > 4 and is_constant(value) and kind_of(value[0]) == "number":
        converted = tuple(cast(item, target.dtype) for item in value)
        for i in range(len(value)):
            _fill(target, (*index, i), converted[i])
    else:
        for i, item in enumerate(value):
            _fill(target, (*index, i), item)


def converted(a, dtype):
    """A new array in C order."""
    if a.dtype == dtype and is_contiguous(a) and not _akc.caller_is_parallel():
        scalar_size = dtype_size(a) // parts_of(a)
        return view(
            runtime("buffer_clone", a, offset_of(a) * scalar_size, a.size * dtype_size(a)), 0, a.shape, None, dtype
        )
    return materialise(map_elements(lambda x: cast(x, dtype), a.shape, read(a)))


def array(object, dtype=None, *, copy=True, order="C"):
    dtype = as_dtype(element_type(object) if dtype is None else dtype)
    if kind_of(object) == "array":
        return converted(object, dtype) if copy or object.dtype != dtype else object
    result = empty(_shape_of(object), dtype)
    _fill(result, (), object)
    return result


def asarray(a, dtype=None):
    return array(a, dtype, copy=False)


def ascontiguousarray(a, dtype=None):
    a = asarray(a, dtype)
    return packed_view(a, a.shape or (1,))


def copy(a):
    return array(a)
