"""Products of arrays. The oracle is NumPy, which is exact here wherever the elements are whole numbers."""

import numpy as np
from numpy_cases import (
    ALL,
    ANY,
    COMPLEX,
    FINITE,
    FLOATS,
    INEXACT,
    NUMBERS,
    WHOLE,
    Array,
    Case,
    Choice,
    Scalar,
    check_cases,
)

SHORT = (0, 1, 2, 3, 4, 5)


def exact(code, *shapes, dtypes=ALL, variants=1, **more):
    """A case whose operands are a, b, c and d."""
    operands = {name: Array(dtypes, shape=shape, values=WHOLE) for name, shape in zip("abcd", shapes, strict=False)}
    return Case(code, zero_signs=False, variants=variants, **operands, **more)


def rounded(code, left, right, dtypes=INEXACT, **more):
    operands = {"a": Array(dtypes, shape=left, values=FINITE), "b": Array("a", shape=right, values=FINITE)}
    return Case(code, ulps=64, atol=1e-3 if dtypes is INEXACT else 0, **operands, **more)


def special(rng, dtype, shape):
    return rng.choice(np.array([0, 1, -1, 2, -3, 1, 2, 1, -2, 3, np.nan, np.inf], dtype), shape)


def factor(rng, dtype, shape):
    return rng.choice(np.array([0, 2, -0.5, np.inf, np.nan, 2.0**40], dtype), shape)


def test_matmul(akc, device):
    stacks = {
        "a": Array(ALL, shape="s t n k", values=WHOLE, broadcast=True),
        "b": Array(ALL, shape="t k m", values=WHOLE),
    }
    scaled = {
        "a": Array(FLOATS, shape="n k", values=special),
        "b": Array("a", shape="k m", values=special),
        "x": Scalar("a", values=factor),
    }
    cases = [
        exact("a @ b", "k", "k", variants=2),
        exact("a @ b", "n k", "k", variants=2),
        exact("a @ b", "k", "s k m"),
        exact("a @ b", "n k", "k m", variants=2),
        exact("a @ b", "n k", "k m", dtypes=("bool", "int8", "uint64")),
        exact("a @ b", "n k", "k m", dtypes="bool"),
        exact("a @ b", "n k", "j m", dtypes="float32", extents=(1, 2)),
        exact("a @ b", "s n k", "k m", dtypes=INEXACT),
        Case("a @ b", **stacks, zero_signs=False, extents=SHORT, draws=20),
        Case("a @ b", a=Array("int32", shape="n k", values=ANY), b=Array("a", shape="k m", values=ANY), variants=1),
        rounded("a @ b", "n k", "k m", variants=4),
        rounded("a @ b", "s n k", "s k m", variants=1),
        rounded("a.T @ a, b @ a.T", "n k", "k", variants=1),
        rounded("0.3 * a @ (b * 1.7), (a @ b) * -2.1", "n k", "k m", FLOATS),
        rounded("np.array([r for r in a[:3, :3].reshape(3, 3) @ b.reshape(3, 2)])", "3 3", "3 2", COMPLEX, variants=1),
        Case("x * a @ b, a @ (b * x), x * (a @ b)", **scaled, zero_signs=False, extents=SHORT, draws=30),
        exact("np.matmul(a, b, out=c); a @= a", "n n", "n m", "n m", dtypes="float64"),
        exact("c[:] = a @ b; c += 2 * (a @ c)", "n n", "n m", "n m", dtypes="int64"),
        exact("np.dot(a, b, out=c)", "n k", "k", "m", dtypes="float64", extents=(2, 3), where="c.flags.c_contiguous"),
    ]
    check_cases(akc, device, cases)


def test_other_products(akc, device):
    short = {"extents": SHORT}
    cases = [
        exact("np.dot(a, b), b.dot(2)", "s n k", "t k m", dtypes=NUMBERS, **short),
        exact("np.inner(a, b), np.inner(b[0], 3)", "s n k", "2 k", dtypes=NUMBERS, **short),
        exact("np.vdot(a, b)", "n m", "m n", dtypes=INEXACT),
        exact("np.outer(a, b)", "n m", "k", **short),
        exact("np.vecdot(a, b), np.matvec(a, b), np.vecmat(b, a.mT)", "s n k", "k", dtypes=COMPLEX, **short),
        exact("np.tensordot(a, b, axes)", "k j k", "j k m", axes=Choice(0, 2, ((1, 0), (0, 1))), variants=3, **short),
        exact("np.tensordot(a, b), np.tensordot(a, b, axes=([0], [0])), np.tensordot(a, b, ([1], [1]))", "n m", "n m"),
        exact("np.kron(a, b), np.kron(b, b)", "n m", "k", **short),
        exact("np.cross(a, b)", "3", "3", dtypes=NUMBERS),
        exact("np.cross(a, b), np.cross(a, a, axis=0)", "3 n 3", "n 3", dtypes=NUMBERS),
        exact("np.cross(a, b)", "n", "m", dtypes="float64", extents=(2, 3)),
        exact("np.trace(a), a.trace(-1, 2, 0), np.trace(a[0], 1)", "2 n m"),
        exact(
            "np.linalg.multi_dot([a, b, c]), np.linalg.multi_dot((a[0], b, c, d))", "2 k", "k m", "m j", "j", **short
        ),
        exact("np.linalg.matrix_power(a, p)", "s n n", dtypes="int64", p=Scalar(int, values=(0, 9)), **short),
        exact("np.linalg.trace(a), np.linalg.diagonal(a), np.linalg.outer(b, b), np.linalg.cross(b, b)", "s n n", "3"),
    ]
    check_cases(akc, device, cases)


EINSUMS = [
    ("ij,jk", "n k", "k m"),
    ("ij, kj -> ki", "n k", "m k"),
    ("ii", "n n"),
    ("iji->ji", "n m n"),
    ("bA", "n m"),
    ("i,i", "n", "n"),
    ("i,j", "n", "m"),
    ("ij,ij->i", "n m", "n m"),
    ("ij,j->", "n m", "m"),
    ("...ij,...j", "s t n k", "t k"),
    ("bihd,bjhd->bhij", "s n t k", "s m t k"),
    ("abc,dcb->ad", "n j k", "m k j"),
    ("i,j,ij->", "n", "m", "n m"),
    ("ia,jb,ab->ij", "n j", "m k", "j k"),
    ("ij,jk", "n k", "j m"),
]


def test_einsum(akc, device):
    cases = [
        exact(f"np.einsum('{text}', {', '.join('abc'[: len(shapes)])})", *shapes, extents=SHORT)
        for text, *shapes in EINSUMS
    ]
    check_cases(
        akc,
        device,
        [*cases, exact("np.einsum('ii->i', a)[:] = 1; np.einsum('ij->j', a, out=b)", "n n", "n", dtypes="float32")],
    )
