"""Convolutions and pooling. The windows are gathered, and then multiplied or reduced as any array is."""

from _akc import (
    as_index,
    characters,
    int8,
    iota,
    is_constant,
    kind_of,
    larger,
    load,
    map_elements,
    materialise,
    refuse,
    unrolled,
)
from numpy._creation import checked_shape
from numpy._views import size_of

import jax.numpy as jnp
from jax._values import element_as, tagged, to_jax

__all__ = ("conv", "conv_general_dilated", "conv_with_general_padding", "reduce_window")


def _spread(extent, dilation):
    checked_shape((extent, dilation), int8)
    return larger((extent - 1) * dilation + 1, 0)


def _paddings(padding, extents, spans, strides):
    if kind_of(padding) != "str":
        if len(padding) != len(extents):
            raise ValueError(f"padding needs a pair for each of {len(extents)} axes, but has {len(padding)}")
        return tuple((padding[axis][0], padding[axis][1]) for axis in unrolled(len(extents)))
    if padding not in ("VALID", "SAME", "SAME_LOWER", "valid", "same"):
        raise ValueError(f"Unrecognized padding type: expected 'VALID' or 'SAME', got {padding}")

    def pair(extent, span, stride):
        total = 0 if padding in ("VALID", "valid") else larger((-(-extent // stride) - 1) * stride + span - extent, 0)
        low = (total + 1) // 2 if padding == "SAME_LOWER" else total // 2
        return low, total - low

    return tuple(pair(*axis) for axis in zip(extents, spans, strides))


def _sizes(values, rank, what):
    if values is None:
        return (1,) * rank
    if len(values) != rank:
        raise TypeError(f"{what} needs {rank} entries, but has {len(values)}")
    sizes = tuple(as_index(values[axis]) for axis in unrolled(rank))
    if any(size < 1 for size in sizes):
        raise TypeError(f"{what} must be positive, got {sizes}")
    return sizes


def _windows(a, window, strides, padding, dilation, window_dilation, fill):
    """An array with the axes of the windows' places, and then those of a window."""
    rank = a.ndim
    extents = tuple(_spread(*axis) for axis in zip(a.shape, dilation))
    spans = tuple(_spread(*axis) for axis in zip(window, window_dilation))
    pads = _paddings(padding, extents, spans, strides)
    for low, high in pads:
        checked_shape(abs(low) | abs(high), int8)
    counts = tuple(
        larger((e + low + high - span) // stride + 1, 0)
        for e, (low, high), span, stride in zip(extents, pads, spans, strides)
    )
    shape = checked_shape(counts + window, a)

    def element(*index):
        source, inside = (), True
        for axis in unrolled(rank):
            place = index[axis] * strides[axis] + index[rank + axis] * window_dilation[axis] - pads[axis][0]
            if not (is_constant(pads[axis]) and pads[axis] == (0, 0)):
                inside &= (place >= 0) & (place < extents[axis])
            source, inside = (*source, place // dilation[axis]), inside & (place % dilation[axis] == 0)
        return load(a, source) if inside else element_as(fill, a)

    return tagged(materialise(map_elements(element, shape, *(iota(shape, axis) for axis in unrolled(2 * rank)))))


def reduce_window(
    operand,
    init_value,
    computation,
    window_dimensions,
    window_strides=None,
    padding="VALID",
    base_dilation=None,
    window_dilation=None,
):
    a, start = to_jax(operand), to_jax(init_value)
    name = computation.__name__ if kind_of(computation) == "Ufunc" else None
    if name not in ("add", "multiply", "maximum", "minimum"):
        refuse(None, "reduce_window with this function is not supported", "use lax.add, lax.mul, lax.max or lax.min")
    window, strides, dilation, spacing = tuple(
        _sizes(values, a.ndim, what)
        for values, what in (
            (window_dimensions, "window_dimensions"),
            (window_strides, "window_strides"),
            (base_dilation, "base_dilation"),
            (window_dilation, "window_dilation"),
        )
    )
    axes, start = unrolled(2 * a.ndim)[a.ndim :], start.astype(a.dtype)
    if name in ("maximum", "minimum"):
        windows = _windows(a, window, strides, padding, dilation, spacing, start)
        return computation(windows.max(axes) if name == "maximum" else windows.min(axes), start)
    windows = _windows(a, window, strides, padding, dilation, spacing, int(name == "multiply"))
    return computation((windows.sum(axes) if name == "add" else windows.prod(axes)).astype(a.dtype), start)


def _axis_orders(numbers, rank):
    """For the input, the kernel and the output: where its batch or outputs, its channels and its space are."""
    if numbers is None:
        return (unrolled(rank),) * 3
    if kind_of(numbers[0]) != "str":
        return tuple(tuple(order) for order in numbers)
    space = tuple(letter for letter in characters(numbers[1]) if letter not in "OI")
    if any(len(characters(layout)) != rank for layout in numbers):
        refuse(TypeError, f"the dimension numbers {numbers} do not fit arrays of rank {rank}")
    return tuple(
        tuple(characters(layout).index(letter) for letter in characters(first) + space)
        for layout, first in zip(numbers, ("NC", "OI", "NC"))
    )


def conv_general_dilated(
    lhs,
    rhs,
    window_strides,
    padding,
    lhs_dilation=None,
    rhs_dilation=None,
    dimension_numbers=None,
    feature_group_count=1,
    precision=None,
    preferred_element_type=None,
):
    a, kernel, groups = to_jax(lhs), to_jax(rhs), feature_group_count
    if a.ndim != kernel.ndim or a.ndim < 3:
        refuse(TypeError, f"a convolution needs two arrays of one rank, at least 3, but got {a.ndim} and {kernel.ndim}")
    rank = a.ndim - 2
    a_order, kernel_order, result_order = _axis_orders(dimension_numbers, a.ndim)
    a, kernel = a.transpose(a_order), kernel.transpose(kernel_order)
    outputs, channels = kernel.shape[:2]
    if groups < 1 or a.shape[1] != channels * groups or outputs % groups:
        raise ValueError(f"a kernel of shape {kernel.shape} does not fit {a.shape[1]} channels in {groups} groups")
    strides, dilation, spacing = tuple(
        (1, 1, *_sizes(values, rank, what))
        for values, what in (
            (window_strides, "window_strides"),
            (lhs_dilation, "lhs_dilation"),
            (rhs_dilation, "rhs_dilation"),
        )
    )
    extents = tuple(_spread(*axis) for axis in zip(a.shape[2:], dilation[2:]))
    spans = tuple(_spread(*axis) for axis in zip(kernel.shape[2:], spacing[2:]))
    pads = ((0, 0), (0, 0), *_paddings(padding, extents, spans, strides[2:]))
    windows = _windows(a, (1, a.shape[1], *kernel.shape[2:]), strides, pads, dilation, spacing, 0)
    places, depth = (a.shape[0], *windows.shape[2 : a.ndim]), size_of(kernel.shape[1:])
    rows = windows.reshape(size_of(places), groups, depth).transpose(1, 0, 2)
    columns = kernel.reshape(groups, outputs // groups, depth).transpose(0, 2, 1)
    product = jnp.matmul(rows, columns, preferred_element_type=preferred_element_type).transpose(1, 0, 2)
    result = jnp.moveaxis(product.reshape(*places, outputs), -1, 1)
    return result.transpose(tuple(result_order.index(axis) for axis in unrolled(a.ndim)))


def conv(lhs, rhs, window_strides, padding, precision=None, preferred_element_type=None):
    return conv_general_dilated(lhs, rhs, window_strides, padding, preferred_element_type=preferred_element_type)


def conv_with_general_padding(lhs, rhs, window_strides, padding, lhs_dilation, rhs_dilation, precision=None):
    return conv_general_dilated(lhs, rhs, window_strides, padding, lhs_dilation, rhs_dilation)
