"""Making arrays: empty ones, constant ones, ranges, and copies of sequences."""

import _akc
from _akc import (
    allocate,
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
    larger,
    map_elements,
    materialise,
    offset_of,
    promote_types,
    read,
    refuse,
    runtime,
    shape_of,
    store,
    view,
)

from numpy._broadcasting import can_cast
from numpy._dtypes import dtype as as_dtype
from numpy._dtypes import require_fits
from numpy._views import scalar_size, shape_from, size_of

__all__ = (
    "arange",
    "array",
    "asanyarray",
    "asarray",
    "astype",
    "copy",
    "empty",
    "empty_like",
    "frombuffer",
    "fromiter",
    "full",
    "full_like",
    "iterable",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
)

LARGEST_BYTES = 72057594037927936.0  # 2**56
_RAGGED = "setting an array element with a sequence. The requested array has an inhomogeneous shape."


def checked_shape(shape, dtype):
    """Every new shape passes through here, so that no size or stride can overflow."""
    shape = shape_from(shape)
    size, signs = float(dtype_size(dtype)), 0
    for extent in shape:
        size, signs = size * larger(extent, 1), signs | extent
    if signs < 0:
        raise ValueError("negative dimensions are not allowed")
    if size >= LARGEST_BYTES:
        raise ValueError("array is too big; `arr.size * arr.dtype.itemsize` is larger than the maximum possible size.")
    return shape


def is_fortran(order, others=""):
    """`others` are further orders that mean C order here."""
    if order is None or order == "C":
        return False
    if kind_of(order) != "str" or not is_constant(order) or f" {order} " not in f" F {others} ":
        refuse(ValueError, "this order is not supported", 'use order="C" or order="F"')
    return order == "F"


def _allocate(shape, dtype, order, zeroed):
    if kind_of(dtype) == "Structure":
        return dtype._zeros(shape)
    shape = checked_shape(shape, dtype)
    buffer = allocate(size_of(shape) * dtype_size(dtype), zeroed)
    return view(buffer, 0, shape[::-1], None, dtype).T if is_fortran(order) else view(buffer, 0, shape, None, dtype)


def empty(shape, dtype=None, order="C"):
    return _allocate(shape, as_dtype(dtype), order, False)


def zeros(shape, dtype=None, order="C"):
    return _allocate(shape, as_dtype(dtype), order, True)


def full(shape, fill_value, dtype=None, order="C"):
    dtype = as_dtype(element_type(fill_value) if dtype is None else dtype)
    if kind_of(fill_value) == "number" and not is_fortran(order):
        require_fits(fill_value, dtype)
        return materialise(map_elements(lambda: cast(fill_value, dtype), checked_shape(shape, dtype)))
    result = empty(shape, dtype, order)
    result[...] = fill_value
    return result


def ones(shape, dtype=None, order="C"):
    return full(shape, 1, as_dtype(dtype), order)


def _like(a, dtype, order, shape):
    """The shape, type and order of a new array that is like another."""
    if kind_of(a) == "Records" and dtype is None:
        return a.shape if shape is None else shape, a.dtype, "C"
    a = asarray(a)
    dtype = dtype_of(a) if dtype is None else as_dtype(dtype)
    if shape is not None or dtype_size(dtype) > dtype_size(a):
        shape = checked_shape(shape_of(a) if shape is None else shape, dtype)
    return shape_of(a) if shape is None else shape, dtype, "F" if is_fortran(order, "K A") else "C"


def empty_like(prototype, dtype=None, order=None, subok=True, shape=None):
    return _allocate(*_like(prototype, dtype, order, shape), False)


def zeros_like(a, dtype=None, order=None, subok=True, shape=None):
    return _allocate(*_like(a, dtype, order, shape), True)


def full_like(a, fill_value, dtype=None, order=None, subok=True, shape=None):
    shape, dtype, order = _like(a, dtype, order, shape)
    return full(shape, fill_value, dtype, order)


def ones_like(a, dtype=None, order=None, subok=True, shape=None):
    return full_like(a, 1, dtype, order, shape=shape)


def _tabulate(function, count, dtype):
    shape = checked_shape(count, dtype)
    return materialise(map_elements(lambda i: cast(function(i), dtype), shape, iota(shape, -1)))


def _count_steps(start, stop, step):
    steps = _akc.ceil((float64(stop) - float64(start)) / float64(step))
    if not _akc.fabs(steps) < LARGEST_BYTES:
        raise ValueError("arange: cannot compute length")
    return larger(int(steps), 0)


def _require_real(name, *bounds):
    for bound in bounds:
        if kind_of(bound) != "number" or dtype_kind(bound) == "c":
            refuse(TypeError, f"{name}() needs real numbers, not {describe(bound)}")


def arange(start=0, stop=None, step=None, dtype=None):
    start, stop = (0, start) if stop is None else (start, stop)
    step = 1 if step is None else step
    _require_real("arange", start, stop, step)
    is_whole = dtype_kind(start) != "f" and dtype_kind(stop) != "f" and dtype_kind(step) != "f"
    dtype = (int64 if is_whole else float64) if dtype is None else as_dtype(dtype)
    if step == 0:
        raise ZeroDivisionError("division by zero")
    count = len(range(start, stop, step)) if is_whole else _count_steps(start, stop, step)
    # NumPy steps by the difference of the first two elements, once they are rounded. Numba takes the step as given.
    if _akc.caller_is_numba():
        return _tabulate(lambda i: start + i * step, count, dtype)
    first = cast(start, dtype)
    delta = cast(step, dtype) if is_whole else cast(start + step, dtype) - first
    return _tabulate(lambda i: first + cast(i, dtype) * delta, count, dtype)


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
    if _akc.has_member(value, "_plain"):
        return element_type(value._plain())
    if kind != "tuple":
        refuse(TypeError, f"cannot make an array of numbers from {describe(value)}", "use a list of numbers")
    common = None
    for item in value:
        own = element_type(item)
        common = own if common is None else common if own is None else promote_types(common, own)
    return common


def _shape_of(value):
    kind = kind_of(value)
    if kind in ("number", "array"):
        return value.shape
    if _akc.has_member(value, "_plain"):
        return _shape_of(value._plain())
    if kind == "tuple":
        return (len(value), *_shape_of(value[0])) if value else (0,)
    if _sample(value) is None or kind_of(_sample(value)) == "number":
        return (len(value),)
    if not value:
        raise ValueError("an empty list of sequences has no shape; use np.empty")
    return (len(value), *_shape_of(value[0]))


def _is_table(value):
    """Whether it is worth filling from a table in a loop, rather than by a store for each item."""
    return kind_of(value) == "tuple" and len(value) > 4 and is_constant(value) and _is_plain_data(value)


def _is_plain_data(value):
    return kind_of(value) == "number" or kind_of(value) == "tuple" and all(_is_plain_data(item) for item in value)


def _as_table(value, shape, dtype):
    """Its numbers in one type, so that an index that is known only at run time can choose among its items."""
    if kind_of(value) == "number" and not shape:
        require_fits(value, dtype)
        return cast(value, dtype)
    if kind_of(value) == "number" or not shape or len(value) != shape[0]:
        raise ValueError(_RAGGED)
    return tuple(_as_table(item, shape[1:], dtype) for item in value)


def _fill(target, index, value):
    value = value._plain() if _akc.has_member(value, "_plain") else value
    if kind_of(value) == "number" and len(index) == target.ndim:
        require_fits(value, target.dtype)
        store(target, index, value)
    elif kind_of(value) == "array":
        if value.shape != target.shape[len(index) :]:
            raise ValueError(_RAGGED)
        target[index] = value
    elif kind_of(value) == "number" or len(index) == target.ndim or len(value) != target.shape[len(index)]:
        raise ValueError(_RAGGED)
    elif _is_table(value):
        table = _as_table(value, target.shape[len(index) :], target.dtype)
        for i in range(len(value)):
            _fill(target, (*index, i), table[i])
    else:
        for i, item in enumerate(value):
            _fill(target, (*index, i), item)


def converted(a, dtype):
    """A new array in C order."""
    if dtype_of(a) == dtype and is_contiguous(a) and not _akc.caller_is_parallel():
        clone = runtime("buffer_clone", a, offset_of(a) * scalar_size(a), a.size * dtype_size(a))
        return view(clone, 0, shape_of(a), None, dtype)
    return materialise(map_elements(lambda x: cast(x, dtype), shape_of(a), read(a)))


def _from_sequence(sequence, dtype):
    own = element_type(sequence)
    if own is not None and dtype_kind(own) == "c" and dtype is not None and dtype_kind(dtype) != "c":
        refuse(TypeError, f"cannot make an array of {dtype} from complex numbers", "take their .real or their abs()")
    result = empty(_shape_of(sequence), own if dtype is None else dtype)
    _fill(result, (), sequence)
    return result


def array(object, dtype=None, *, copy=True, order=None, subok=False, ndmin=0):
    dtype = None if dtype is None else as_dtype(dtype)
    if kind_of(dtype) == "Structure":
        return dtype._array_of(object)
    if kind_of(object) == "Flat":
        return array(object._plain(), dtype)
    if ndmin:
        a = array(object, dtype, copy=copy, order=order)
        return a[(None,) * (ndmin - a.ndim) + (...,)]
    if is_fortran(order, "K A"):
        return array(asarray(object, dtype).T, copy=copy, order="C").T
    if kind_of(object) != "array":
        return _from_sequence(object, dtype)
    if copy or (dtype is not None and dtype != dtype_of(object)):
        return converted(object, dtype_of(object) if dtype is None else dtype)
    return object.ravel().reshape(object.shape) if order == "C" else object


def asarray(a, dtype=None, order=None, *, copy=None):
    if kind_of(a) == "array" and dtype is None and order is None and not copy:
        return a
    return array(a, dtype, copy=copy, order=order)


asanyarray = asarray


def require_castable(source, target, casting):
    if casting != "unsafe" and not can_cast(source, target, casting):
        raise TypeError(
            f"Cannot cast array data from dtype('{source}') to dtype('{target}') according to the rule '{casting}'"
        )


def require_storable(value, a):
    if dtype_kind(value) == "c" and dtype_kind(a) != "c":
        refuse(TypeError, f"cannot store complex numbers in {describe(a)}", "store their .real or their abs()")
    require_fits(value, a.dtype)


def frombuffer(buffer, dtype=None, count=-1, offset=0):
    if kind_of(buffer) not in ("bytes", "array"):
        refuse(TypeError, f"frombuffer() of {describe(buffer)} is not supported", "pass bytes or an array")
    octets = buffer.ravel().view("uint8") if kind_of(buffer) == "array" else array(buffer._codes, "uint8")
    dtype, rest = as_dtype(dtype), len(octets) - offset
    if not 0 <= offset <= len(octets) or count * dtype_size(dtype) > rest:
        raise ValueError("buffer is smaller than requested size")
    if count < 0 and rest % dtype_size(dtype):
        raise ValueError("buffer size must be a multiple of element size")
    part = octets[offset : offset + (rest if count < 0 else count * dtype_size(dtype))]
    return (part if kind_of(buffer) == "array" else part.copy()).view(dtype)


def astype(x, dtype, /, *, copy=True):
    return x.astype(dtype, copy=copy)


def copy(a, order=None, subok=False):
    return array(a, order=order)


def iterable(y):
    return (
        y.ndim > 0 if kind_of(y) == "array" else kind_of(y) in ("tuple", "generator") or _akc.has_member(y, "__len__")
    )


def fromiter(iterable, dtype, count=-1):
    items = []
    for item in iterable:
        if len(items) == count:
            break
        items.append(item)
    if len(items) < count:
        raise ValueError(f"iterator too short: Expected {count} but iterator had only {len(items)} items.")
    return array(items, dtype)
