"""Reductions, scans and statistics, against NumPy."""

import numpy as np
from numpy_cases import (
    ALL,
    BOOL,
    FINITE,
    FLOATS,
    INEXACT,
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

AXIS = Choice(None, 0, 1, -1)
AXES = Choice(None, 0, 1, -1, -2, (0, 2), (-1, -2), (1, 2), ())
FLAG = Choice(False, True)
LONG = {"extents": (2, 1023, 1024, 1025, 2048, 3100), "largest": 6200, "draws": 4}


def with_holes(rng, dtype, shape):
    """Whole numbers, some of which are NaN."""
    values = rng.integers(-4, 5, shape).astype(dtype)
    return np.where(rng.random(shape) < rng.choice((0, 0.3, 0.9)), np.nan, values) if dtype.kind in "fc" else values


def with_rare_holes(rng, dtype, shape):
    values = rng.uniform(-10, 10, shape).round(2).astype(dtype)
    return np.where(rng.random(shape) < rng.choice((0, 0.001)), np.nan, values)


SUMS = [
    Case("np.sum(a, axis, keepdims=keep)", a=Array(values=WHOLE), axis=AXES, keep=FLAG, variants=6),
    Case("a.sum(axis, dtype=to)", a=Array(INTEGERS), axis=AXIS, to=Choice("int8", "uint32", "bool")),
    Case("a.sum(k), a.max(axis=k, keepdims=True)", a=Array(values=WHOLE), k=Scalar(int, ("-a.ndim", "a.ndim - 1"))),
    Case("np.sum(a, axis, initial=3, where=m)", a=Array(ranks=2, values=WHOLE), m=Array(BOOL, (1, 2)), axis=AXIS),
    Case("np.sum(a, 0, out=b)", a=Array(REALS, shape="n m", values=WHOLE), b=Array(FLOATS, shape="m", values=WHOLE)),
    Case("np.sum(a, 1, out=b)", a=Array(FLOATS, shape="n m", values=WHOLE), b=Array("a", shape="k"), extents=(2, 3)),
    Case("np.sum(a, axis)", a=Array(FLOATS, 2, values=(0, 1)), axis=Choice(0, 1), ulps=32, **LONG),
    Case("np.prod(a, axis, keepdims=keep)", a=Array(INTEGERS + BOOL), axis=AXES, keep=FLAG),
    Case("a.prod(axis, initial=2)", a=Array(INEXACT, values=(0.5, 0.9)), axis=AXIS, ulps=64, largest=60),
    Case("np.any(a, axis), np.all(a, axis, keepdims=True)", a=Array(), axis=AXES, variants=3),
    Case(
        "a.any(axis, where=m), a.all(axis, where=m)",
        a=Array(BOOL, 2),
        m=Array(BOOL, 2, broadcast=True),
        axis=AXIS,
        where="a.ndim",
        variants=1,
    ),
    Case("np.count_nonzero(a, axis, keepdims=keep)", a=Array(), axis=AXES, keep=FLAG),
    Case("np.nansum(a, axis)", a=Array(values=with_holes), axis=AXES),
    Case("np.nanprod(a, axis)", a=Array(FLOATS, values=with_holes), axis=AXIS, largest=10, variants=1),
]

EXTREMES = [
    Case(
        "np.max(a, axis, keepdims=keep), a.min(axis)",
        a=Array(REALS + BOOL),
        axis=AXES,
        keep=FLAG,
        zero_signs=False,
        variants=4,
    ),
    Case("a.max(axis), a.argmin(axis)", a=Array("complex64", values=with_holes), axis=AXIS, variants=1),
    Case(
        "np.amin(a, axis, initial=x, where=m)",
        a=Array(REALS, 2, values=WHOLE),
        x=Scalar("a", WHOLE),
        m=Array(BOOL, 1),
        axis=AXIS,
    ),
    Case("np.ptp(a, axis)", a=Array(REALS), axis=AXES, zero_signs=False),
    Case("np.argmax(a, axis, keepdims=keep), a.argmin(axis)", a=Array(REALS + BOOL), axis=AXIS, keep=FLAG, variants=4),
    Case("a.argmax(), a.argmin(), (a > 9.99).argmax()", a=Array(FLOATS, 1, values=with_rare_holes), **LONG),
    Case("np.flatnonzero(a > 9.8), a[a > 9.8], (a > 9.9).any()", a=Array(FLOATS, 1, values=with_rare_holes), **LONG),
    Case("a.argmax(axis)", a=Array(FLOATS, 2, values=with_holes), axis=Choice(0, 1), **LONG),
    Case("np.nanmax(a, axis), np.nanmin(a, axis)", a=Array(("int8", *FLOATS), values=with_holes), axis=AXES),
    Case("np.nanargmax(a, axis), np.nanargmin(a, axis)", a=Array(FLOATS, values=with_holes), axis=AXIS),
]

MEANS = [
    Case("np.mean(a, axis, keepdims=keep)", a=Array(values=WHOLE), axis=AXES, keep=FLAG, ulps=1, variants=4),
    Case("a.mean(axis, dtype='float32', where=m)", a=Array(REALS, 2, values=WHOLE), m=Array(BOOL, 1), axis=AXIS),
    Case(
        "np.var(a, axis, ddof=d), a.std(axis, keepdims=True)",
        a=Array(values=FINITE),
        d=Scalar(int, (0, 1)),
        axis=AXES,
        ulps=32,
        variants=4,
    ),
    Case(
        "np.std(a, 1, correction=1, mean=a[:, :1], where=m)",
        a=Array(FLOATS, 2, values=FINITE),
        m=Array(BOOL, 1),
        ulps=32,
        where="a.size",
        variants=1,
    ),
    Case(
        "np.nanmean(a, axis), np.nanvar(a, axis, ddof=1), np.nanstd(a, axis)",
        a=Array(INEXACT, values=with_holes),
        axis=AXES,
        ulps=32,
    ),
    Case(
        "np.average(a, axis, w, True)",
        a=Array(REALS, 2, values=WHOLE),
        w=Array(REALS, 2, values=(0, 3)),
        axis=AXIS,
        ulps=64,
        where="a.size",
    ),
    Case(
        "np.average(a, (2, 0), w), np.average(a, 1)",
        a=Array(FLOATS, shape="n m k", values=FINITE),
        w=Array("int8", shape="k n", values=(1, 3)),
        atol=1e-5,
        where="a.size",
        variants=1,
    ),
    Case(
        "np.cov(a, rowvar=rows, bias=bias)",
        a=Array(NUMBERS, 2, values=FINITE),
        rows=FLAG,
        bias=FLAG,
        ulps=32,
        where="min(a.shape) > 1",
    ),
    Case(
        "np.cov(a, b, ddof=0), np.corrcoef(a, b), float(np.cov(a))",
        a=Array(FLOATS, 1, values=FINITE),
        b=Array(REALS, 1, values=FINITE),
        ulps=32,
        where="len(a) > 3",
        variants=1,
    ),
    Case(
        "np.cov(a, fweights=f, aweights=w)",
        a=Array(FLOATS, 2, values=FINITE),
        f=Array("int64", 1, values=(1, 3)),
        w=Array(FLOATS, 1, values=(0.5, 2)),
        ulps=64,
        where="min(a.shape) > 1",
        variants=1,
    ),
    Case(
        "np.corrcoef(a, rowvar=False)",
        a=Array(INEXACT, 2, values=FINITE),
        ulps=32,
        where="min(a.shape) > 1",
        variants=1,
    ),
    Case(
        "np.allclose(a, b), np.array_equal(a, b), np.array_equiv(a, b)",
        a=Array(REALS, values=(0, 1), broadcast=True),
        b=Array("a", values=(0, 1)),
    ),
]

SCANS = [
    Case("np.cumsum(a, axis)", a=Array(), axis=AXIS, variants=4),
    Case("a.cumprod(axis)", a=Array(REALS + BOOL), axis=AXIS, variants=3),
    Case("np.cumsum(a, k, 'int16')", a=Array(INTEGERS, 2), k=Scalar(int, (-2, 1)), variants=1),
    Case("np.cumsum(a, 0, out=b)", a=Array(FLOATS, 2), b=Array("a", 2), variants=1),
    Case("np.cumsum(a, axis)", a=Array(FLOATS, 2, values=(0, 1)), axis=Choice(None, 0, 1), ulps=64, variants=3, **LONG),
    Case("np.cumsum(a, axis)", a=Array(INTEGERS, 2), axis=Choice(0, 1), **LONG),
    Case("np.cumprod(a * np.arange(a.size))", a=Array("float64", 1, values=(1, 9)), variants=1, **LONG),
    Case("np.nancumsum(a, axis), np.nancumprod(a, axis)", a=Array(FLOATS), axis=AXIS, variants=1),
    Case(
        "np.cumulative_sum(a, axis=-1, include_initial=True), np.cumulative_prod(a, axis=0)", a=Array(REALS), variants=1
    ),
]

CALCULUS = [
    Case(
        "np.gradient(a, h, edge_order=order)",
        a=Array(REALS, (1, 2), values=FINITE),
        h=Scalar(float, (0.1, 2)),
        order=Choice(1, 2),
        variants=3,
    ),
    Case(
        "np.gradient(a, np.cumsum(x), axis=-1, edge_order=order)",
        a=Array(FLOATS, values=FINITE),
        x=Array(("int64", "float64"), 1, values=(1, 3)),
        order=Choice(1, 2),
        ulps=2,
        where="len(x) > 1",
    ),
    Case("np.trapezoid(a, dx=0.5, axis=axis)", a=Array(values=WHOLE), axis=Choice(0, -1)),
    Case("np.trapezoid(a, x)", a=Array(REALS, 2, values=WHOLE), x=Array(FLOATS, (1, 2), values=WHOLE)),
    Case("np.ediff1d(a), np.ediff1d(a, b, b[:1])", a=Array(NUMBERS), b=Array("a", 1), variants=1),
    Case(
        "np.convolve(a, v, mode)",
        a=Array(ALL, shape="n", values=WHOLE),
        v=Array(ALL, shape="m", values=WHOLE),
        mode=Choice("full", "same", "valid"),
        variants=3,
    ),
    Case(
        "np.correlate(a, v, mode)",
        a=Array(ALL, shape="n", values=WHOLE),
        v=Array(INEXACT, shape="m", values=WHOLE),
        mode=Choice("full", "same", "valid"),
        variants=3,
    ),
]

HALF_FLOATS = [
    Case(
        "a.sum(), a.mean(-1), a.max(0), a.argmin(-1)",
        a=Array("float16", 2, values=(1, 9), contiguous=True),
        ulps=1,
        variants=1,
        **LONG,
    ),
    Case(
        "a.std(-1), np.nanmean(a), np.median(a), np.percentile(a, 30)",
        a=Array("float16", 1, values=(1, 9)),
        ulps=4,
        where="a.size",
    ),
    Case("np.cumsum(a), np.sort(a, kind='stable'), np.argsort(a, kind='stable')", a=Array("float16", 1)),
    Case(
        "np.histogram(a, 3), np.unique(a), np.convolve(a, a), np.gradient(a), np.interp(a, [0, 2], [1, 5])",
        a=Array("float16", 1, values=WHOLE),
        variants=1,
    ),
]

ASSERTIONS = [
    Case(
        "np.testing.assert_allclose(a, b, rtol=0.5, atol=0.25)",
        a=Array(INEXACT, 1, values=(1, 2)),
        b=Array(FLOATS, (0, 1), values=(1, 2)),
        variants=1,
    ),
    Case(
        "np.testing.assert_array_equal(a, b, strict=strict)",
        a=Array(FLOATS, shape="n", values=with_holes),
        b=Array("float32", shape="m", values=with_holes),
        strict=FLAG,
        extents=(0, 1, 1),
    ),
    Case("np.testing.assert_array_less(a, b)", a=Array(REALS, 2, values=(0, 2)), b=Scalar(int, (1, 4)), variants=1),
    Case(
        "np.testing.assert_almost_equal(a, b, 1)",
        a=Array("float64", 1, values=(0, 0.2)),
        b=Array("a", 1, values=(0, 0.2)),
        variants=1,
    ),
    Case(
        "np.testing.assert_equal((a, a.shape, 'x', a.dtype), (b, (1,), 'x', b.dtype)); np.testing.assert_(a[0])",
        a=Array(BOOL, 1),
        b=Array(BOOL, 1),
        extents=(1, 1, 2),
        variants=1,
    ),
]


def test_sums_extremes_and_means(akc, device):
    check_cases(akc, device, SUMS + EXTREMES + MEANS + HALF_FLOATS)


def test_scans_calculus_and_assertions(akc, device):
    check_cases(akc, device, SCANS + CALCULUS + ASSERTIONS)


LONG_SCAN = """
import numpy as np
x = np.arange(40_000) % 1013 / 7
totals = np.cumsum(x)
columns = np.cumsum(x[:, None] * np.ones(3), axis=0)
print(totals.view(np.uint64).sum(), (np.diff(totals) >= 0).all(), (columns == totals[:, None]).all())
"""


def test_a_long_scan_goes_by_blocks_of_1024(akc, device):
    x, carried, totals = np.arange(40_000) % 1013 / 7, 0.0, []
    for block in np.split(x, range(1024, x.size, 1024)):
        totals.append(carried + np.cumsum(block))
        carried = totals[-1][-1]
    result = akc("--report", stdin=LONG_SCAN, device=device)
    assert result.stdout == f"{np.concatenate(totals).view(np.uint64).sum()} True True\n"
    assert "runs on the host" not in result.stderr
    assert "stays on the CPU" not in result.stderr
