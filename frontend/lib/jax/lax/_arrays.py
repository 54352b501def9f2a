"""Slices, products, scans and sorts."""

import numpy as np
from _akc import (
    as_index,
    as_jax,
    assign,
    is_jax_weak,
    kind_of,
    larger,
    materialise,
    offset_of,
    read,
    refuse,
    select,
    smaller,
    strides_of,
    unrolled,
    view,
)
from numpy._shapes import axis_in
from numpy._views import size_of

import jax.numpy as jnp
from jax._values import frozen, has_derivatives, plain, tagged, to_jax

__all__ = (
    "Precision",
    "batch_matmul",
    "broadcast",
    "broadcast_in_dim",
    "concatenate",
    "cumlogsumexp",
    "cummax",
    "cummin",
    "cumprod",
    "cumsum",
    "dot",
    "dot_general",
    "dynamic_index_in_dim",
    "dynamic_slice",
    "dynamic_slice_in_dim",
    "dynamic_update_index_in_dim",
    "dynamic_update_slice",
    "dynamic_update_slice_in_dim",
    "expand_dims",
    "full",
    "full_like",
    "iota",
    "reshape",
    "rev",
    "slice",
    "slice_in_dim",
    "sort",
    "sort_key_val",
    "squeeze",
    "top_k",
    "transpose",
)


def concatenate(operands, dimension):
    return jnp.concatenate(operands, dimension)


def expand_dims(array, dimensions):
    return jnp.expand_dims(array, tuple(dimensions))


def squeeze(array, dimensions):
    return jnp.squeeze(array, tuple(dimensions))


def rev(operand, dimensions):
    return jnp.flip(operand, tuple(dimensions))


def reshape(operand, new_sizes):
    return jnp.reshape(operand, new_sizes)


def transpose(operand, permutation):
    return jnp.transpose(operand, permutation)


def iota(dtype, size):
    return jnp.arange(size, dtype=dtype)


full = jnp.full
full_like = jnp.full_like
dot = jnp.dot
batch_matmul = jnp.matmul


class Precision:
    """Products are always taken at the full precision of their type."""

    DEFAULT = "default"
    HIGH = "high"
    HIGHEST = "highest"


def _per_axis(values, a, what):
    if len(values) != a.ndim:
        raise TypeError(f"{what} must have a length equal to the number of dimensions, {a.ndim}, but has {len(values)}")
    return tuple(values[axis] for axis in unrolled(a.ndim))


def _along(a, axis, value, others):
    axis = axis_in(a.ndim, axis)
    return others[:axis] + (value,) + others[axis + 1 :]


def broadcast(operand, sizes):
    return jnp.broadcast_to(operand, (*sizes, *jnp.shape(operand)))


def broadcast_in_dim(operand, shape, broadcast_dimensions):
    added = tuple(axis for axis in unrolled(len(shape)) if axis not in broadcast_dimensions)
    return jnp.broadcast_to(jnp.expand_dims(operand, added), shape)


# ---- Slices


def slice(operand, start_indices, limit_indices, strides=None):
    from builtins import slice

    a = to_jax(operand)
    starts, limits = _per_axis(start_indices, a, "start_indices"), _per_axis(limit_indices, a, "limit_indices")
    steps = (None,) * a.ndim if strides is None else _per_axis(strides, a, "strides")
    if any(not 0 <= start <= limit <= extent for start, limit, extent in zip(starts, limits, a.shape)):
        raise TypeError(f"slice from {starts} to {limits} is out of bounds for the shape {a.shape}")
    return a[tuple(slice(*bounds) for bounds in zip(starts, limits, steps))]


def slice_in_dim(operand, start_index, limit_index, stride=1, axis=0):
    from builtins import slice

    a = to_jax(operand)
    return a[_along(a, axis, slice(start_index, limit_index, stride), (slice(None),) * a.ndim)]


def _window(a, starts, sizes):
    """A window that would stick out is shifted."""
    offset = offset_of(a)
    for start, size, extent, stride in zip(_per_axis(starts, a, "start_indices"), sizes, a.shape, strides_of(a)):
        if not 0 <= size <= extent:
            raise TypeError(f"slice sizes must be between 0 and the operand's shape, got {sizes} for {a.shape}")
        start = as_index(start)
        offset += stride * larger(smaller(select(start < 0, start + extent, start), extent - size), 0)
    return view(a, offset, sizes, strides_of(a), a)


def dynamic_slice(operand, start_indices, slice_sizes):
    a = to_jax(operand)
    sizes = tuple(as_index(size) for size in _per_axis(slice_sizes, a, "slice_sizes"))
    return _window(a, start_indices, sizes) if sizes else a


def dynamic_update_slice(operand, update, start_indices):
    a, update = to_jax(operand), to_jax(update)
    if update.ndim != a.ndim:
        refuse(TypeError, f"dynamic_update_slice needs an update of rank {a.ndim}, not {update.ndim}")
    if update.dtype != a.dtype and not is_jax_weak(update):
        refuse(
            TypeError, f"dynamic_update_slice requires arguments to have the same dtypes, got {a.dtype}, {update.dtype}"
        )
    if kind_of(a) == "number":
        return update
    copy = as_jax(materialise(read(a)), is_jax_weak(a))
    assign(_window(copy, start_indices, update.shape), read(plain(update, a.dtype)))
    return copy


def dynamic_slice_in_dim(operand, start_index, slice_size, axis=0):
    a = to_jax(operand)
    return dynamic_slice(a, _along(a, axis, start_index, (0,) * a.ndim), _along(a, axis, slice_size, a.shape))


def dynamic_index_in_dim(operand, index, axis=0, keepdims=True):
    part = dynamic_slice_in_dim(operand, index, 1, axis)
    return part if keepdims else jnp.squeeze(part, axis)


def dynamic_update_slice_in_dim(operand, update, start_index, axis):
    a = to_jax(operand)
    return dynamic_update_slice(a, update, _along(a, axis, start_index, (0,) * a.ndim))


def dynamic_update_index_in_dim(operand, update, index, axis):
    update = update if jnp.ndim(update) == jnp.ndim(operand) else jnp.expand_dims(update, axis)
    return dynamic_update_slice_in_dim(operand, update, index, axis)


# ---- Products


def _grouped(a, *groups):
    """The array with each group of axes run together, and the shape of each group."""
    shapes = tuple(tuple(a.shape[axis] for axis in group) for group in groups)
    order = tuple(axis for group in groups for axis in group)
    return jnp.transpose(a, order).reshape(tuple(size_of(shape) for shape in shapes)), shapes


def dot_general(lhs, rhs, dimension_numbers, precision=None, preferred_element_type=None):
    a, b = to_jax(lhs), to_jax(rhs)
    (a_summed, b_summed), (a_batch, b_batch) = dimension_numbers
    a_kept = tuple(axis for axis in unrolled(a.ndim) if axis not in a_summed and axis not in a_batch)
    b_kept = tuple(axis for axis in unrolled(b.ndim) if axis not in b_summed and axis not in b_batch)
    left, (stack, rows, depth) = _grouped(a, a_batch, a_kept, a_summed)
    right, (other_stack, other_depth, columns) = _grouped(b, b_batch, b_summed, b_kept)
    if depth != other_depth:
        raise TypeError(
            f"dot_general requires contracting dimensions to have the same shape, got {depth} and {other_depth}"
        )
    if stack != other_stack:
        raise TypeError(f"dot_general requires batch dimensions to have the same shape, got {stack} and {other_stack}")
    left, right = (left, right) if stack else (left[0], right[0])
    return jnp.matmul(left, right, preferred_element_type=preferred_element_type).reshape(stack + rows + columns)


# ---- Scans and sorts


def _running(function):
    def running(operand, axis=0, reverse=False):
        a = to_jax(operand)
        return jnp.flip(function(jnp.flip(a, axis), axis), axis) if reverse else function(a, axis)

    return running


def _running_extreme(name):
    def function(a, axis):
        if has_derivatives(a):
            return _combined_by(jnp.maximum if name == "maximum" else jnp.minimum)(a, axis)
        return tagged((np.maximum if name == "maximum" else np.minimum).accumulate(frozen(a), axis))

    return function


def _combined_by(ufunc):
    from jax.lax._control import associative_scan

    return lambda a, axis: associative_scan(ufunc, a, axis=axis)


cumsum = _running(jnp.cumsum)
cumprod = _running(jnp.cumprod)
cummax = _running(_running_extreme("maximum"))
cummin = _running(_running_extreme("minimum"))
cumlogsumexp = _running(_combined_by(jnp.logaddexp))


def sort(operand, dimension=-1, is_stable=True, num_keys=1):
    if kind_of(operand) != "tuple":
        return jnp.sort(operand, dimension)
    order = jnp.argsort(operand[0], dimension) if num_keys == 1 else jnp.lexsort(operand[:num_keys][::-1], dimension)
    return tuple(jnp.take_along_axis(x, order, dimension, "clip") for x in operand)


def sort_key_val(keys, values, dimension=-1, is_stable=True):
    return sort((keys, values), dimension)


def top_k(operand, k):
    a = to_jax(operand)
    if not 0 <= k <= a.shape[-1]:
        raise ValueError(f"k argument to top_k must be between 0 and the size of the last axis; got {k} for {a.shape}")
    order = jnp.argsort(a, descending=True)[..., :k].astype(jnp.int32)
    return jnp.take_along_axis(a, order, -1, "clip"), order
