"""Derivatives, integrals and convolutions of samples."""

from _akc import (
    cast,
    dtype_kind,
    float64,
    is_constant,
    kind_of,
    load,
    parallel_for,
    promote_types,
    refuse,
    select,
    store,
    unrolled,
)

from numpy._broadcasting import apply, can_cast, operand
from numpy._creation import asarray, empty
from numpy._folding import for_axis, wide_type
from numpy._joining import concatenate
from numpy._reductions import all, mean_type, sum
from numpy._searching import as_vector
from numpy._shapes import ascontiguousarray, atleast_1d, axis_in, ravel
from numpy._views import tabulated

__all__ = ("convolve", "correlate", "ediff1d", "gradient", "trapezoid")


def _neighbours(a, axis):
    """The array without its first place on the axis, and without its last."""
    before = (slice(None),) * axis
    return a[(*before, slice(1, None))], a[(*before, slice(None, -1))]


def _steps(a, axis):
    later, earlier = _neighbours(a, axis)
    return later - earlier


def _joined_end(end, name, dtype):
    if end is None:
        return ()
    end = ravel(end)
    if not can_cast(end, dtype, "same_kind"):
        refuse(TypeError, f"dtype of `{name}` must be compatible with input `ary` under the `same_kind` rule.")
    return (asarray(end, dtype),)


def ediff1d(ary, to_end=None, to_begin=None):
    steps = _steps(ravel(ary), 0)
    parts = (*_joined_end(to_begin, "to_begin", steps.dtype), steps, *_joined_end(to_end, "to_end", steps.dtype))
    return concatenate(parts) if len(parts) > 1 else steps


def trapezoid(y, x=None, dx=1.0, axis=-1):
    y, x = asarray(y), None if x is None else asarray(x)

    def along(one):
        if x is None:
            widths = dx
        elif x.ndim == 1:
            widths = _steps(x, 0)[(slice(None), *(None,) * (y.ndim - 1 - one))]
        else:
            widths = _steps(x, one) if x.ndim == y.ndim else _steps(x, axis_in(x.ndim, axis))
        later, earlier = _neighbours(y, one)
        areas = widths * (later + earlier) / 2.0
        return sum(areas, one if areas.ndim == y.ndim else axis)

    return for_axis(y.ndim, axis, along)


# ---- Gradients. `f` gives the sample at a place, and `h` is the spacing, or the array of steps.


def _even_slope(f, i, last, h, edge_order):
    if 0 < i < last:
        return (f(i + 1) - f(i - 1)) / (2.0 * h)
    if edge_order == 1:
        return (f(1) - f(0) if i == 0 else f(last) - f(last - 1)) / h
    if i == 0:
        return -1.5 / h * f(0) + 2.0 / h * f(1) + -0.5 / h * f(2)
    return 0.5 / h * f(last - 2) + -2.0 / h * f(last - 1) + 1.5 / h * f(last)


def _uneven_slope(f, i, last, steps, edge_order):
    """The slope of the parabola through three neighbours."""
    if edge_order == 1 and not 0 < i < last:
        first = select(i == 0, 0, last - 1)
        return (f(first + 1) - f(first)) / load(steps, (first,))
    middle = select(i == 0, 1, select(i == last, last - 1, i))
    p, q = load(steps, (middle - 1,)), load(steps, (middle,))
    if i == 0:
        a, b, c = -(2.0 * p + q), p + q, -p
    elif i == last:
        a, b, c = q, -(q + p), 2.0 * q + p
    else:
        a, b, c = -q, q - p, p
    return a / (p * (p + q)) * f(middle - 1) + b / (p * q) * f(middle) + c / (q * (p + q)) * f(middle + 1)


def _slopes(slope, f, axis, spacing, edge_order):
    results = empty(f.shape, mean_type(f))

    def fill(*index):
        def sample(i):
            return cast(load(f, (*index[:axis], i, *index[axis + 1 :])), results.dtype)

        store(results, index, cast(slope(sample, index[axis], f.shape[axis] - 1, spacing, edge_order), results.dtype))

    parallel_for(f.shape, fill)
    return results


def _derivative(f, axis, spacing, edge_order):
    spacing = operand(spacing)
    if spacing.ndim > 1:
        refuse(ValueError, "distances must be either scalars or 1d")
    if spacing.ndim == 1 and len(spacing) != f.shape[axis]:
        raise ValueError("when 1d, distances must match the length of the corresponding dimension")
    if f.shape[axis] < edge_order + 1:
        raise ValueError(
            "Shape of array too small to calculate a numerical gradient, "
            "at least (edge_order + 1) elements are required."
        )
    if spacing.ndim == 0:
        return _slopes(_even_slope, f, axis, spacing, edge_order)
    steps = _steps(spacing if dtype_kind(spacing) == "f" else asarray(spacing, float64), 0)
    if all(steps == steps[0]):
        return _slopes(_even_slope, f, axis, steps[0], edge_order)
    return _slopes(_uneven_slope, f, axis, steps, edge_order)


def gradient(f, *varargs, axis=None, edge_order=1):
    f = asarray(f)
    axes = unrolled(f.ndim) if axis is None else axis if kind_of(axis) == "tuple" else (axis,)
    is_shared = len(varargs) == 1 and operand(varargs[0]).ndim == 0
    spacings = (1.0,) * len(axes) if not varargs else varargs * len(axes) if is_shared else varargs
    if len(spacings) != len(axes):
        refuse(TypeError, "invalid number of arguments", "give one spacing, or one for each axis")
    if not 1 <= edge_order <= 2:
        raise ValueError(
            "'edge_order' greater than 2 not supported" if edge_order > 2 else "'edge_order' must be 1 or 2"
        )

    def along(k):
        return for_axis(f.ndim, axes[k], lambda one: _derivative(f, one, spacings[k], edge_order))

    return along(0) if len(axes) == 1 else tuple(along(k) for k in unrolled(len(axes)))


# ---- Convolution


def _convolution(a, v, mode, leans_right):
    """`leans_right` settles which part "same" keeps, when the shorter array has no middle element."""
    if kind_of(mode) != "str" or not is_constant(mode) or mode not in ("full", "same", "valid"):
        refuse(ValueError, "mode must be one of 'valid', 'same', or 'full'")
    dtype = promote_types(a, v)
    a, v = ascontiguousarray(a, dtype), ascontiguousarray(v, dtype)
    signal, taps = (a, v) if len(a) >= len(v) else (v, a)
    length, width = len(signal), len(taps)
    first = 0 if mode == "full" else width - 1 if mode == "valid" else (width - 1 + leans_right) >> 1
    count = length + width - 1 if mode == "full" else length - width + 1 if mode == "valid" else length

    def output_at(i):
        total = cast(0, wide_type(dtype))
        for k in range(width):
            place = i + first - (width - 1) + k
            if mode == "valid" or (place >= 0) & (place < length):
                total += cast(load(signal, (place,)), total) * cast(load(taps, (width - 1 - k,)), total)
        return cast(total, dtype)

    return tabulated(output_at, (count,))


def convolve(a, v, mode="full"):
    a, v = as_vector(atleast_1d(a)), as_vector(atleast_1d(v))
    if len(a) == 0 or len(v) == 0:
        raise ValueError(f"{'v' if len(a) else 'a'} cannot be empty")
    return _convolution(a, v, mode, False)


def correlate(a, v, mode="valid"):
    a, v = as_vector(a), as_vector(v)
    if len(a) == 0 or len(v) == 0:
        raise ValueError(f"{'second' if len(a) else 'first'} array argument cannot be empty")
    return _convolution(a, apply(lambda x: x.conjugate(), (v[::-1],)), mode, len(v) > len(a))
