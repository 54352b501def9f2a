"""Whole-array algorithms, which are NumPy's."""

import numpy as np
from _akc import kind_of, refuse

from warp._arrays import inner_shape, require_array
from warp._creation import array
from warp._scalars import for_caller

__all__ = (
    "array_cast",
    "array_inner",
    "array_scan",
    "array_sum",
    "radix_sort_pairs",
)


def _numbers(what, a):
    require_array(a, what)
    if kind_of(a) != "Array":
        refuse(TypeError, f"{what} cannot take an array of structs")
    return a.numpy()


def _require_count(count, *arrays):
    for a in arrays:
        if not 0 <= count <= len(a):
            raise RuntimeError(f"a count of {count} does not fit an array of {len(a)} elements")


def _elements(what, a, count):
    data = _numbers(what, a).reshape((a.size, *inner_shape(a.dtype)), copy=False)
    if count is not None:
        _require_count(count, data)
    return data if count is None else data[:count]


def _delivered(result, out):
    if kind_of(out) == "none":
        return for_caller(result)
    out.numpy()[...] = result


def array_sum(values, out=None, value_count=None, axis=None):
    if axis is None:
        data = _elements("wp.utils.array_sum", values, value_count)
        return _delivered(data.sum(axis=0, dtype=data.dtype), out)
    data = _numbers("wp.utils.array_sum", values)[(slice(None),) * (axis % values.ndim) + (slice(value_count),)]
    total = data.sum(axis=axis % values.ndim, dtype=data.dtype, keepdims=True)
    return array(total, values.dtype) if kind_of(out) == "none" else _delivered(total, out)


def array_inner(a, b, out=None, count=None):
    products = _elements("wp.utils.array_inner", a, count) * _elements("wp.utils.array_inner", b, count)
    return _delivered(products.sum(dtype=products.dtype), out)


def array_scan(in_array, out_array, inclusive=True):
    source, target = _elements("wp.utils.array_scan", in_array, None), _elements("wp.utils.array_scan", out_array, None)
    if len(source) != len(target):
        raise RuntimeError(f"the arrays of a scan have different sizes, {len(source)} and {len(target)}")
    sums = np.cumsum(source, axis=0, dtype=source.dtype)
    if inclusive:
        target[...] = sums
    else:
        target[1:] = sums[:-1]
        target[:1] = 0


def array_cast(in_array, out_array, count=None):
    source = _elements("wp.utils.array_cast", in_array, count).ravel()
    target = _numbers("wp.utils.array_cast", out_array).reshape(-1, copy=False)
    _require_count(len(source), target)
    target[: len(source)] = source


def radix_sort_pairs(keys, values, count):
    """A stable sort, which needs none of the spare room that Warp asks for."""
    key_data = _elements("wp.utils.radix_sort_pairs", keys, count)
    value_data = _elements("wp.utils.radix_sort_pairs", values, count)
    order = np.argsort(key_data, kind="stable")
    key_data[...], value_data[...] = key_data[order], value_data[order]
