"""Products of vectors and matrices."""

import _akc
from _akc import (
    assign,
    broadcast,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    float32,
    is_constant,
    kind_of,
    load,
    map_elements,
    materialise,
    offset_of,
    promote_types,
    read,
    reduce_elements,
    refuse,
    select,
    strides_of,
    unrolled,
    view,
)

from numpy._broadcasting import copyto, operand
from numpy._creation import asarray, checked_shape, empty
from numpy._dtypes import dtype as as_dtype
from numpy._reductions import sum
from numpy._shapes import axis_in, moveaxis, ravel, reshape, transpose
from numpy._views import size_of

__all__ = (
    "cross",
    "dot",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "outer",
    "tensordot",
    "trace",
    "vdot",
    "vecdot",
    "vecmat",
)

_SIGNATURE = "(n?,k),(k,m?)->(n?,m?)"


def _working_type(dtype):
    return float32 if dtype_kind(dtype) == "f" and dtype_size(dtype) < 4 else dtype


def _as_tensor(a, dtype):
    return read(a) if a.dtype == dtype else map_elements(lambda x: cast(x, dtype), a.shape, read(a))


def vector_product(a, b, dtype):
    """It is a reduction, which fuses with what computes the vectors."""
    total = _working_type(dtype)
    terms = map_elements(lambda x, y: cast(x, total) * cast(y, total), a.shape, read(a), read(_like(b, a.shape)))
    return cast(reduce_elements(lambda x, y: (x + y,), (cast(0, total),), terms)[0], dtype)


def _like(a, shape):
    """The same array, whose shape is known to equal this one."""
    return view(a, offset_of(a), shape, None if _akc.is_contiguous(a) else strides_of(a), a.dtype)


def matrix_product(a, b, stack, dtype):
    """For matrices that fit together, in stacks that broadcast to the given one."""
    shape, total = (*stack, a.shape[-2], b.shape[-1]), _working_type(dtype)
    checked_shape(shape, total)
    left = broadcast(_as_tensor(a, total), (*stack, *a.shape[-2:]))
    right = broadcast(_as_tensor(b, total), (*stack, *b.shape[-2:]))
    product = _akc.dot(left, right)
    return materialise(product if total == dtype else map_elements(lambda x: cast(x, dtype), shape, product))


def common_stack(first, second):
    """The shape to which the leading axes of two operands broadcast."""
    if not first or not second:
        return (*first, *second)
    rank, stack, fits = max(len(first), len(second)), (), True
    for x, y in zip((1,) * (rank - len(first)) + first, (1,) * (rank - len(second)) + second):
        stack, fits = (*stack, select(x == 1, y, x)), fits & ((x == y) | (x == 1) | (y == 1))
    if not fits:
        raise ValueError(f"operands could not be broadcast together with stacks of shapes {first} {second}")
    return stack


def reshaped(new, shape):
    """A new array in C order, in another shape of the same size. With no axes left it is a number."""
    array = view(new, offset_of(new), shape, None, new.dtype)
    return array if shape else load(array, ())


def _product(a, b, dtype):
    if a.ndim == 1 and b.ndim == 1:
        return vector_product(a, b, dtype)
    stack = common_stack(a.shape[:-2], b.shape[:-2])
    product = matrix_product(a if a.ndim > 1 else a[None], b if b.ndim > 1 else b[:, None], stack, dtype)
    return reshaped(product, (*stack, *a.shape[-2:-1], *(b.shape[-1:] if b.ndim > 1 else ())))


def deliver(result, out):
    """Copies a result to `out`, if there is one."""
    if out is None:
        return result
    if kind_of(out) != "array":
        refuse(TypeError, f"the output must be an array, not {describe(out)}")
    if out.ndim != result.ndim or out.shape != result.shape:
        raise ValueError(f"the output array has shape {out.shape}, but the result has shape {result.shape}")
    copyto(out, result)
    return out


def matmul(x1, x2, /, out=None, *, dtype=None):
    a, b = asarray(x1), asarray(x2)
    if a.ndim == 0 or b.ndim == 0:
        refuse(
            ValueError,
            f"matmul: Input operand {int(a.ndim > 0)} does not have enough dimensions",
            "multiply by a number with *",
        )
    depth = b.shape[-2 if b.ndim > 1 else 0]
    if a.shape[-1] != depth:
        raise ValueError(
            f"matmul: Input operand 1 has a mismatch in its core dimension 0, with gufunc signature {_SIGNATURE} "
            f"(size {depth} is different from {a.shape[-1]})"
        )
    return deliver(_product(a, b, promote_types(a, b) if dtype is None else as_dtype(dtype)), out)


def _tight(shape):
    return "(" + ",".join(tuple(str(extent) for extent in shape)) + (",)" if len(shape) == 1 else ")")


def _as_matrix(a, row_axes):
    """The first axes run together as rows, and the rest as columns."""
    if a.ndim == 2 and row_axes == 1:
        return a
    if a.ndim == 1:
        return a[:, None] if row_axes else a[None]
    return reshape(a, (size_of(a.shape[:row_axes]), size_of(a.shape[row_axes:])))


def _contract(a, b, count):
    """Sums over the last axes of one array and as many first axes of the other."""
    kept, dtype = a.ndim - count, promote_types(a, b)
    shape = (*a.shape[:kept], *b.shape[count:])
    if not shape:
        return vector_product(ravel(a), ravel(b), dtype)
    return reshaped(matrix_product(_as_matrix(a, kept), _as_matrix(b, count), (), dtype), shape)


def _dot(a, b):
    axis = max(b.ndim - 2, 0)
    if a.shape[-1] != b.shape[axis]:
        raise ValueError(
            f"shapes {_tight(a.shape)} and {_tight(b.shape)} not aligned: "
            f"{a.shape[-1]} (dim {a.ndim - 1}) != {b.shape[axis]} (dim {axis})"
        )
    return _product(a, b, promote_types(a, b)) if b.ndim <= 2 else _contract(a, moveaxis(b, axis, 0), 1)


def _typed(x):
    """Here a Python number counts as its NumPy type."""
    x = operand(x)
    return cast(x, dtype_of(x)) if kind_of(x) == "number" else x


def dot(a, b, out=None):
    a, b = _typed(a), _typed(b)
    result = a * b if a.ndim == 0 or b.ndim == 0 else _dot(a, b)
    if kind_of(out) == "array" and out.dtype != result.dtype:
        refuse(ValueError, "output array is not acceptable (must have the right datatype)", "use np.matmul")
    return deliver(result, out)


def inner(a, b, /):
    a, b = _typed(a), _typed(b)
    return dot(a, b.swapaxes(-1, -2) if b.ndim > 1 and a.ndim > 0 else b)


def vdot(a, b, /):
    a, b = ravel(a), ravel(b)
    if a.size != b.size:
        raise ValueError(f"cannot reshape array of size {b.size} into shape {a.shape}")
    return vector_product(a.conj(), b, promote_types(a, b))


def vecdot(x1, x2, /, out=None, *, axis=-1):
    a, b = moveaxis(x1, axis, -1), moveaxis(x2, axis, -1)
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(
            "vecdot: Input operand 1 has a mismatch in its core dimension 0, with gufunc signature (n),(n)->() "
            f"(size {b.shape[-1]} is different from {a.shape[-1]})"
        )
    return deliver(sum(a.conj() * b, -1, promote_types(a, b)), out)


def matvec(x1, x2, /, out=None):
    product = matmul(x1, asarray(x2)[..., None])
    return deliver(reshaped(product, product.shape[:-1]), out)


def vecmat(x1, x2, /, out=None):
    product = matmul(asarray(x1).conj()[..., None, :], x2)
    return deliver(reshaped(product, (*product.shape[:-2], product.shape[-1])), out)


def outer(a, b, out=None):
    return deliver(ravel(a)[:, None] * ravel(b), out)


def _axes_of(a, axes):
    axes = tuple(axis_in(a.ndim, axis) for axis in (axes if kind_of(axes) == "tuple" else (axes,)))
    if any(axes.count(axis) > 1 for axis in axes):
        refuse(ValueError, "duplicate axes are not allowed in tensordot")
    return axes, tuple(axis for axis in unrolled(a.ndim) if axis not in axes)


def tensordot(a, b, axes=2):
    a, b = asarray(a), asarray(b)
    if not is_constant(axes):
        refuse(TypeError, "the axes of tensordot must be known at compile time", "write them in the call")
    if kind_of(axes) == "number":
        axes = tuple(axis - axes for axis in unrolled(axes)), unrolled(axes)
    (left, left_kept), (right, right_kept) = _axes_of(a, axes[0]), _axes_of(b, axes[1])
    if len(left) != len(right):
        refuse(ValueError, "shape-mismatch for sum")
    if tuple(a.shape[axis] for axis in left) != tuple(b.shape[axis] for axis in right):
        raise ValueError("shape-mismatch for sum")
    return asarray(_contract(transpose(a, left_kept + left), transpose(b, right + right_kept), len(left)))


def kron(a, b):
    a, b = _typed(a), _typed(b)
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    rank = max(a.ndim, b.ndim)
    a, b = a[(None,) * (rank - a.ndim) + (...,)], b[(None,) * (rank - b.ndim) + (...,)]
    blocks = a[(slice(None), None) * rank] * b[(None, slice(None)) * rank]
    return reshaped(blocks, tuple(x * y for x, y in zip(a.shape, b.shape)))


def cross(a, b, axisa=-1, axisb=-1, axisc=-1, axis=None):
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError(
            "Both input arrays must be (arrays of) 3-dimensional vectors, "
            f"but they are {a.shape[-1]} and {b.shape[-1]} dimensional instead."
        )
    dtype = promote_types(a, b)
    result = empty((*common_stack(a.shape[:-1], b.shape[:-1]), 3), dtype)

    def minor(p, q, r, s):
        return cast(p, dtype) * cast(q, dtype) - cast(r, dtype) * cast(s, dtype)

    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        if result.ndim == 1:
            _akc.store(result, (i,), minor(load(a, (j,)), load(b, (k,)), load(a, (k,)), load(b, (j,))))
        else:
            target = result[..., i]
            parts = (a[..., j : j + 1], b[..., k : k + 1], a[..., k : k + 1], b[..., j : j + 1])
            shape = (*target.shape, 1)
            assign(target[..., None], map_elements(minor, shape, *(broadcast(read(part), shape) for part in parts)))
    return result if result.ndim == 1 or axisc == -1 else moveaxis(result, -1, axisc)


def trace(a, offset=0, axis1=0, axis2=1, dtype=None, out=None):
    a = asarray(a)
    if a.ndim < 2:
        refuse(ValueError, "diag requires an array of at least two dimensions")
    return deliver(sum(a.diagonal(offset, axis1, axis2), -1, dtype), out)
