"""Making, reshaping, joining and repeating arrays, against NumPy."""

import pytest
from numpy_cases import (
    COMPLEX,
    FINITE,
    FLOATS,
    INTEGERS,
    NUMBERS,
    REALS,
    WHOLE,
    Array,
    Case,
    Choice,
    Scalar,
    check_cases,
)

VECTOR, MATRIX, CUBE = Array(shape="n"), Array(shape="n m"), Array(shape="n m k")
COUNT, OFFSET = Scalar(int, values=(-1, 6)), Scalar(int, values=(-5, 5))
TYPES = Choice("bool", "uint8", "int32", "float32", "complex128")
ORDERS = Choice("C", "F")


def once(code, **options):
    return Case(code, variants=1, **options)


CREATION = [
    Case("np.zeros((n, 2), t, order), np.ones(n, t), np.full([2, n], 3, t, order)", n=COUNT, t=TYPES, order=ORDERS),
    once("np.empty((n, 2), 'i2').shape, np.ndarray(n, float).dtype, np.empty_like(a).shape", n=COUNT, a=Array()),
    Case("np.zeros_like(a), np.ones_like(a, t), np.full_like(a, 2, shape=(2, 1))", a=Array(), t=TYPES),
    Case(
        "np.array(a, ndmin=3), np.asarray([a, a]), np.asanyarray(a), np.copy(a), np.array(a.flat)",
        a=Array(ranks=(0, 1, 2)),
    ),
    Case("a.astype(t), np.astype(a, t)", a=Array(REALS, values=(0, 9)), t=TYPES),
    once("np.ascontiguousarray(a).flags.c_contiguous, np.isfortran(np.asfortranarray(a)), np.isfortran(a)", a=MATRIX),
    once("np.seterr(all='ignore'); np.amax(np.around(np.eye(n) * 1.26, 1))", n=COUNT),
    once("np.fromiter((x * 2 for x in a), float)", a=Array(REALS, 1, values=WHOLE)),
    once("np.frombuffer(a.tobytes(), np.uint8)", a=Array(REALS, 1, values=WHOLE)),
    Case("np.arange(x, y, z), np.arange(stop=y)", x=OFFSET, y=Scalar((int, float), FINITE), z=Scalar("y", (1, 3))),
    Case(
        "np.linspace(x, y, n, end, dtype=t)",
        x=Scalar(float, FINITE),
        y=OFFSET,
        n=COUNT,
        end=Choice(True, False),
        t=Choice(None, "int32"),
        variants=3,
    ),
    Case(
        "np.linspace(a, b, n, axis=axis)",
        a=Array(NUMBERS, 1, values=FINITE),
        b=Scalar(float, FINITE),
        n=COUNT,
        axis=Choice(0, -1),
        ulps=2,
    ),
    once("np.logspace(x, 2, n, base=2), np.logspace(0, x, n, False, dtype='float32')", x=OFFSET, n=COUNT, each_ulps=4),
    Case(
        "np.geomspace(x, y * x, n, end)",
        x=Scalar((int, float), FINITE),
        y=Scalar(int, (1, 99)),
        n=COUNT,
        end=Choice(True, False),
        each_ulps=16,
    ),
    Case("np.eye(n, 3, k, t, order), np.identity(n, t), np.tri(n, 4, k, t)", n=COUNT, k=OFFSET, t=TYPES, order=ORDERS),
    once("np.indices((n, 2)), np.indices((2, n), float, True)", n=Scalar(int, (0, 4))),
    once("np.fromfunction(lambda i, j, w: i * w + j, (n, 3), dtype=int, w=2)", n=COUNT),
    once("np.mgrid[0:n, -1:1:3j], np.ogrid[:n, 0:1:0.25], np.mgrid[1:n]", n=Scalar(int, (1, 4))),
    Case(
        "np.meshgrid(a, b, a, indexing=how, sparse=sparse)",
        a=VECTOR,
        b=Array(shape="m"),
        how=Choice("xy", "ij"),
        sparse=Choice(True, False),
        largest=5,
    ),
    Case("np.triu(a, k), np.tril(a, k)", a=Array(), k=OFFSET, largest=30, variants=3),
    Case("np.diag(a, k), np.diagflat(a, k)", a=Array(ranks=(1, 2)), k=OFFSET, largest=12),
    Case(
        "np.fill_diagonal(a, v, wrap)",
        a=MATRIX,
        v=Array("a", (0, 1), overlap=False),
        wrap=Choice(True, False),
        variants=3,
    ),
    once("np.fill_diagonal(a, 1)", a=CUBE, extents=(2, 3)),
    Case("np.vander(a), np.vander(a, n, True)", a=Array(REALS, 1, values=FINITE), n=COUNT, largest=9),
]

VIEWS = [
    Case(
        "a.shape, a.size, a.ndim, a.dtype, a.itemsize, a.nbytes, np.shape(a), np.ndim(a), np.size(a), np.iterable(a)",
        a=Array(ranks=(0, 2)),
    ),
    Case(
        "np.can_cast(a.dtype, t), np.promote_types(a.dtype, t), np.result_type(a, 1.5), np.common_type(a)(1), "
        "np.issubdtype(a.dtype, np.integer), np.isdtype(a.dtype, 'real floating'), np.isscalar(a)",
        a=Array(NUMBERS, 1),
        t=TYPES,
        draws=1,
        variants=4,
    ),
    once("a.real, a.imag, a.T, a.mT, np.matrix_transpose(a), a.tolist()", a=Array(COMPLEX, 2), largest=20),
    Case("a.reshape(n, -1, order=order), np.reshape(a, -1, copy=True)", a=Array(), n=COUNT, order=ORDERS),
    once("np.reshape(a, (-1, 2), copy=False)[...] = 1", a=MATRIX),
    once(
        "shape = list(a.shape); shape[0] = -1; shape.append(1); a.reshape(tuple(shape)), np.ones([2] * a.ndim)",
        a=MATRIX,
    ),
    once("axes = [2, 0, 1]; a.transpose(axes), [np.flip(a, axis) for axis in range(a.ndim)]", a=CUBE),
    once("b = a; a.shape = (-1, 1); b.shape, a", a=Array(ranks=(1, 2))),
    Case(
        "np.ravel(a, order), a.flatten(order), a.copy(order), a.item(0)",
        a=Array(),
        order=Choice("C", "F", "A", "K"),
        variants=4,
    ),
    once(
        "np.transpose(a, (1, 2, 0)), np.permute_dims(a, (0, 2, 1)), np.swapaxes(a, 0, -1), np.rollaxis(a, 2, 1)", a=CUBE
    ),
    once("np.moveaxis(a, 0, -1), np.moveaxis(a, (0, 1), (2, 0)), np.rollaxis(a, 0, 3)", a=CUBE),
    once("np.expand_dims(a, (0, -1)), np.squeeze(np.expand_dims(a, 1), 1), a.squeeze(0)", a=MATRIX, extents=(1, 2)),
    once("a[None, :, None].squeeze()", a=VECTOR, extents=(0, 2, 5)),
    Case("np.atleast_1d(a), np.atleast_2d(a, 1), np.atleast_3d(a)", a=Array(ranks=(0, 1, 2, 3)), variants=4),
    once(
        "np.flip(a), np.flip(a, (0, 2)), np.flipud(a), np.fliplr(a), np.rot90(a, k), np.rot90(a, k, (2, 0))",
        a=CUBE,
        k=OFFSET,
    ),
    Case("np.diagonal(a, k), a.diagonal(k, -1, 0)", a=Array(ranks=(2, 3)), k=OFFSET),
    once("np.broadcast_to(a, (2, n, 3))", a=Array(shape="p q"), n=COUNT, extents=(1, 3)),
    once(
        "np.broadcast_arrays(a, b), np.broadcast_shapes(a.shape, b.shape, 1)",
        a=MATRIX,
        b=Array(shape="p"),
        extents=(0, 1, 2),
    ),
    once("sliding_window_view(a, (2, n)), sliding_window_view(a, n, 0)", a=MATRIX, n=COUNT, largest=50),
    once("as_strided(a, (len(a) - 1, 2), a.strides * 2)", a=VECTOR, where="len(a) > 0"),
    once(
        "np.shares_memory(a, b), np.may_share_memory(a, b), np.shares_memory(a[::2], a[1::2])",
        a=MATRIX,
        b=Array("a", 1),
        draws=30,
    ),
    Case("a.view(t)", a=Array(INTEGERS, (1, 2)), t=Choice("uint8", "int8"), variants=3),
    once("a.copy().view('int32'), a.copy().view('int64')", a=Array("int16", 2)),
    once("a.view(a.real.dtype)[...] *= 2", a=Array(COMPLEX, (1, 2))),
    once("a[...] = a.view('uint8')[: len(a)] + 0", a=Array("int32", 1, contiguous=True)),
    once(
        "b = a.view('uint8')\nfor i in range(len(a)): b[i + 4] = a[i] & 127",
        a=Array("int32", 1, contiguous=True),
        where="len(a) > 2",
    ),
    once("[(i, x) for i, x in np.ndenumerate(a)], [i for i in np.ndindex(a.shape)]", a=MATRIX, largest=12),
]

OTHER = Array(shape="p m")
JOINING = [
    Case(
        "np.concatenate((a, b, a), axis)", a=MATRIX, b=OTHER, axis=Choice(0, -1, None), extents=(0, 1, 2, 9), variants=3
    ),
    once("np.concat([a[i:] for i in range(n)], dtype=complex)", a=MATRIX, n=COUNT),
    once("np.concatenate((a[1:], a[:1]), out=b)", a=VECTOR, b=Array("a", shape="n", overlap=False)),
    Case("np.stack((a, b), axis)", a=Array(ranks=(0, 1, 2)), b=Array(ranks="a", broadcast=True), axis=Choice(0, -1)),
    Case(
        "np.hstack((a, a)), np.vstack([a, a]), np.dstack((a, a)), np.column_stack((a, a))",
        a=Array(ranks=(0, 1, 2)),
        variants=3,
    ),
    once("np.append(a, b), np.append(a, b, 0), np.append(a, 1.5)", a=MATRIX, b=OTHER),
    once("np.block([[a, a], [b, b]]), np.block([a.ravel(), 1])", a=MATRIX, b=OTHER),
    Case("np.r_[a, 0, 1:3, [4]], np.r_[0.5, a], np.c_[a, a], np.c_[a[:, None], 0 : len(a)]", a=VECTOR),
    once("np.array_split(a, n, 1), np.split(a, [1, n]), np.unstack(a, axis=1)", a=MATRIX, n=COUNT, largest=30),
    once("np.hsplit(a, 2), np.vsplit(a, [1]), np.dsplit(a, 1)", a=CUBE),
    Case("np.apply_along_axis(lambda v, w: v[::-1] * w, axis, a, 2)", a=Array(REALS), axis=Choice(0, -1), largest=40),
    once("np.apply_along_axis(lambda v: v.sum(), 0, a)", a=Array(INTEGERS, 2), largest=40),
    Case("np.diff(a, n, axis)", a=Array(), n=COUNT, axis=Choice(0, -1)),
    once("np.diff(a, prepend=0), np.diff(a, 2, 0, append=a)", a=Array(FLOATS, 2)),
]

WIDTH = Scalar(int, values=(0, 7))
REPEATING = [
    Case("np.repeat(a, n, axis)", a=Array(), n=COUNT, where="a.size or n >= 0", axis=Choice(None, 0, -1), variants=3),
    Case(
        "a.repeat(r, 0)",
        a=Array(ranks=(1, 2)),
        r=Array(("int32", "uint8"), shape="p", values=(0, 4)),
        extents=(0, 1, 9),
    ),
    once("np.repeat(a[:, None], n, 1), np.tile(a, (n, 1))", a=VECTOR, n=COUNT),
    Case("np.tile(a, n), np.tile(a, (2, n))", a=Array(ranks=(0, 1, 3)), n=WIDTH, largest=30, variants=3),
    once("np.resize(a, (n, 3))", a=MATRIX, n=COUNT),
    Case("np.roll(a, k, axis)", a=Array(), k=Scalar(int, (-80, 80)), axis=Choice(None, 0, -1), variants=3),
    once("np.roll(a, 1, 1), np.roll(a, -3, 1), np.roll(a, (2, k), (0, 1)), np.roll(a, k, (0, 0))", a=MATRIX, k=OFFSET),
    once("a[...] = np.roll(a, 1, 1) - np.roll(a, -1, 0)", a=Array(REALS, 2)),
    Case(
        "np.pad(a, (p, q), mode)",
        a=Array(ranks=(1, 2)),
        p=WIDTH,
        q=WIDTH,
        mode=Choice("constant", "edge", "reflect", "symmetric", "wrap"),
        variants=5,
    ),
    once("np.pad(a, ((p, 0), (1, 2)), constant_values=((1, 2), (3, 4)))", a=MATRIX, p=COUNT),
    once("widths = [(0, 0), (p, 1)]; np.pad(a, widths, constant_values=1)", a=MATRIX, p=WIDTH),
]


@pytest.mark.parametrize(
    "cases", [CREATION, VIEWS, JOINING, REPEATING], ids=["creation", "views", "joining", "repeating"]
)
def test_shapes_are_numpys(akc, device, cases):
    check_cases(akc, device, cases, "from numpy.lib.stride_tricks import as_strided, sliding_window_view")
