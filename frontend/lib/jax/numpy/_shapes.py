"""Reshaping, joining, repeating and selecting."""

import numpy as np
from _akc import as_host_array, is_jax_weak, kind_of, list_sample, refuse, unrolled
from numpy._shapes import axis_in

from jax import _indexing
from jax._values import dtype_from, keeping_keys, moving, narrowing, operand, promoted, promoting, tagged, to_jax
from jax.numpy._creation import arange, asarray, zeros
from jax.numpy._ufuncs import where

__all__ = (
    "append",
    "apply_along_axis",
    "array_split",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "block",
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "choose",
    "column_stack",
    "compress",
    "concat",
    "concatenate",
    "delete",
    "diagonal",
    "dsplit",
    "dstack",
    "expand_dims",
    "extract",
    "fill_diagonal",
    "flip",
    "fliplr",
    "flipud",
    "hsplit",
    "hstack",
    "insert",
    "matrix_transpose",
    "moveaxis",
    "ndim",
    "packbits",
    "pad",
    "permute_dims",
    "piecewise",
    "place",
    "put",
    "put_along_axis",
    "ravel",
    "repeat",
    "reshape",
    "resize",
    "roll",
    "rollaxis",
    "rot90",
    "select",
    "shape",
    "size",
    "split",
    "squeeze",
    "stack",
    "swapaxes",
    "take",
    "take_along_axis",
    "tile",
    "transpose",
    "trim_zeros",
    "unpackbits",
    "unstack",
    "vsplit",
    "vstack",
)

reshape = moving(np.reshape)
ravel = moving(np.ravel)
transpose = moving(np.transpose)
matrix_transpose = moving(np.matrix_transpose)
swapaxes = moving(np.swapaxes)
moveaxis = moving(np.moveaxis)
rollaxis = moving(np.rollaxis)
squeeze = moving(np.squeeze)
expand_dims = moving(np.expand_dims)
broadcast_to = moving(np.broadcast_to)
flip = moving(np.flip)
fliplr = moving(np.fliplr)
flipud = moving(np.flipud)
rot90 = moving(np.rot90)
roll = moving(np.roll)
diagonal = moving(np.diagonal)
tile = moving(np.tile)
resize = moving(np.resize)
split = moving(np.split)
array_split = moving(np.array_split)
hsplit = moving(np.hsplit)
vsplit = moving(np.vsplit)
dsplit = moving(np.dsplit)
unstack = moving(np.unstack)
trim_zeros = moving(np.trim_zeros)
permute_dims = transpose
shape = np.shape
ndim = np.ndim
size = np.size
broadcast_shapes = np.broadcast_shapes
packbits = narrowing(np.packbits)
unpackbits = narrowing(np.unpackbits)
append = promoting(np.append, 2)


def _of_several(function):
    return lambda *arrays: tagged(function(*(to_jax(a) for a in arrays)), all(is_jax_weak(to_jax(a)) for a in arrays))


atleast_1d = _of_several(np.atleast_1d)
atleast_2d = _of_several(np.atleast_2d)
atleast_3d = _of_several(np.atleast_3d)
broadcast_arrays = _of_several(np.broadcast_arrays)


def _joining(function):
    def call(arrays, *args, dtype=None, **named):
        first = (
            arrays[0]
            if kind_of(arrays) == "tuple" and arrays
            else list_sample(arrays)
            if kind_of(arrays) == "list"
            else arrays
        )
        return keeping_keys(first, lambda: join(arrays, args, dtype, named))

    def join(arrays, args, dtype, named):
        if kind_of(arrays) == "tuple" and arrays:
            common, parts = promoted(arrays, None if dtype is None else lambda _: dtype_from(dtype))
            return tagged(function(parts, *args, **named), is_jax_weak(common))
        parts = to_jax(arrays) if kind_of(arrays) == "array" else arrays
        return asarray(tagged(function(parts, *args, **named)), dtype)

    return call


concatenate = concat = _joining(np.concatenate)
stack = _joining(np.stack)
hstack = _joining(np.hstack)
vstack = _joining(np.vstack)
dstack = _joining(np.dstack)
column_stack = _joining(np.column_stack)


def block(arrays):
    return tagged(np.block(arrays))


def pad(array, pad_width, mode="constant", *, constant_values=0):
    return tagged(np.pad(to_jax(array), pad_width, mode, constant_values=constant_values))


def repeat(a, repeats, axis=None, *, total_repeat_length=None):
    a = to_jax(a)
    copies = tagged(np.repeat(a, repeats, axis), is_jax_weak(a))
    return copies if total_repeat_length is None else take(copies, arange(total_repeat_length), axis, mode="clip")


def _along(a, axis, indices, mode, fill_value):
    """`indices` is a whole subscript, with one entry at the axis that may be out of range."""
    if mode == "raise":
        refuse(NotImplementedError, "The 'raise' mode to jnp.take is not supported.")
    if mode == "wrap":
        indices = (*indices[:axis], indices[axis] % a.shape[axis], *indices[axis + 1 :])
    return _indexing.get(a, indices, "fill" if mode is None or mode == "wrap" else mode, fill_value)


def take(a, indices, axis=None, out=None, mode=None, unique_indices=False, indices_are_sorted=False, fill_value=None):
    a, indices = ravel(a) if axis is None else to_jax(a), operand(indices)
    axis = axis_in(a.ndim, 0 if axis is None else axis)
    indices = np.maximum(indices, 0) if mode == "clip" else indices
    return _along(a, axis, (*(slice(None),) * axis, indices), mode, fill_value)


def take_along_axis(arr, indices, axis=-1, mode=None, fill_value=None):
    a, indices = ravel(arr) if axis is None else to_jax(arr), operand(indices)
    axis = axis_in(a.ndim, 0 if axis is None else axis)
    if indices.ndim != a.ndim:
        refuse(ValueError, f"indices and arr must have the same number of dimensions; {indices.ndim} vs. {a.ndim}")
    others = np.indices(a.shape, sparse=True)
    return _along(a, axis, (*others[:axis], indices, *others[axis + 1 :]), mode, fill_value)


def compress(condition, a, axis=None):
    return tagged(np.compress(condition, to_jax(a), axis))


def extract(condition, arr):
    return tagged(np.extract(condition, to_jax(arr)))


def choose(a, choices, out=None, mode="raise"):
    return tagged(np.choose(a, promoted(choices)[1] if kind_of(choices) == "tuple" else choices, mode=mode))


def select(condlist, choicelist, default=0):
    if kind_of(condlist) != "tuple" or kind_of(choicelist) != "tuple":
        return tagged(np.select(condlist, choicelist, default))
    if len(condlist) != len(choicelist):
        refuse(ValueError, f"condlist must have length equal to choicelist ({len(condlist)} vs {len(choicelist)})")
    chosen = default
    for position in unrolled(len(condlist))[::-1]:
        chosen = where(condlist[position], choicelist[position], chosen)
    return chosen


def piecewise(x, condlist, funclist, *args, **kw):
    x = to_jax(x)
    pieces = tuple(f(x, *args, **kw) if callable(f) else f for f in funclist)
    chosen = pieces[-1] if len(pieces) > len(condlist) else zeros(x.shape, x.dtype)
    for condition, piece in zip(condlist, pieces):
        chosen = where(condition, piece, chosen)
    return chosen.astype(x.dtype)


def delete(arr, obj, axis=None, *, assume_unique_indices=False):
    return tagged(np.delete(to_jax(arr), obj, axis))


def insert(arr, obj, values, axis=None):
    return tagged(np.insert(to_jax(arr), obj, values, axis))


def apply_along_axis(func1d, axis, arr, *args, **kwargs):
    return tagged(
        np.apply_along_axis(lambda line: as_host_array(func1d(tagged(line), *args, **kwargs)), axis, to_jax(arr))
    )


def _require_a_copy(name, inplace):
    if inplace:
        refuse(ValueError, f"jax.numpy.{name} cannot modify arrays in-place", "pass inplace=False, and use the result")


def put(a, ind, v, mode=None, *, inplace=True):
    _require_a_copy("put", inplace)
    flat, ind = ravel(a), ravel(ind)
    ind = ind % len(flat) if mode == "wrap" else ind.clip(0, len(flat) - 1) if mode == "clip" else ind
    return flat.at[ind].set(resize(v, ind.shape)).reshape(a.shape)


def place(arr, mask, vals, *, inplace=True):
    _require_a_copy("place", inplace)
    return put(arr, np.flatnonzero(mask), vals, inplace=False)


def put_along_axis(arr, indices, values, axis, inplace=True, *, mode=None):
    _require_a_copy("put_along_axis", inplace)
    a = ravel(arr) if axis is None else to_jax(arr)
    axis, others = axis_in(a.ndim, 0 if axis is None else axis), np.indices(a.shape, sparse=True)
    return a.at[(*others[:axis], indices, *others[axis + 1 :])].set(values, mode=mode).reshape(arr.shape)


def fill_diagonal(a, val, wrap=False, *, inplace=True):
    _require_a_copy("fill_diagonal", inplace)
    places = arange(min(a.shape))
    return to_jax(a).at[(places,) * a.ndim].set(resize(val, places.shape))
