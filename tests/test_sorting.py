"""Sorting, searching, counting and quantiles, against NumPy."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy_cases import (
    ALL,
    BOOL,
    FINITE,
    FLOATS,
    INEXACT,
    INTEGERS,
    REALS,
    WHOLE,
    Array,
    Case,
    Choice,
    Scalar,
    check_cases,
)

PROGRAMS = Path(__file__).parent / "programs" / "sorting"
AXIS = Choice(None, 0, 1, -1)
AXES = Choice(None, 0, -1, (0, 2), (1, 0))
FLAG = Choice(False, True)
METHODS = """linear lower higher nearest midpoint inverted_cdf averaged_inverted_cdf closest_observation
    interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased""".split()


def rising(rng, dtype, shape):
    return np.sort(rng.integers(0, 20, shape).astype(dtype))


def strictly_rising(rng, dtype, shape):
    return np.cumsum(rng.integers(1, 4, shape)).astype(dtype)


def with_holes(rng, dtype, shape):
    return np.where(rng.random(shape) < rng.choice((0, 0.3, 0.9)), np.nan, rng.normal(size=shape)).astype(dtype)


SORTS = [
    Case("np.sort(a, axis, kind='stable'), np.argsort(a, axis, stable=True)", a=Array(), axis=AXIS, variants=8),
    Case(
        "np.sort(a, k), a.argsort(k, kind='stable')",
        a=Array(REALS, 2, values=WHOLE),
        k=Scalar(int, (-2, 1)),
        variants=1,
    ),
    Case(
        "np.sort(a, stable=True, descending=True), np.argsort(a, stable=True, descending=True)", a=Array(REALS + BOOL)
    ),
    Case("a.sort(axis, kind='stable')", a=Array(), axis=Choice(0, -1)),
    Case("np.sort_complex(a)", a=Array(ALL, 1, values=WHOLE), variants=1),
    Case(
        "np.partition(a, k, 0)[k], np.sort(np.partition(a, (0, k), 0), 0)",
        a=Array(REALS, values=FINITE),
        k=Scalar(int, (-3, 3)),
        where="a.size",
    ),
    Case(
        "a[np.argpartition(a, k)[k]]",
        a=Array(REALS, 1, values=FINITE),
        k=Scalar(int, (-3, 3)),
        where="a.size",
        variants=1,
    ),
    Case("b = a.copy(); b.partition(1); b[..., 1]", a=Array(REALS, 2, values=WHOLE), where="a.size", variants=1),
    Case("np.lexsort((a, b), axis)", a=Array(ALL, 2), b=Array(REALS, 2, values=(0, 2)), axis=Choice(0, -1)),
    Case("np.lexsort(a)", a=Array(INTEGERS, 2, values=(0, 2)), where="len(a)", variants=1),
]

SEARCHES = [
    Case(
        "np.searchsorted(np.sort(a), v, side)",
        a=Array(ALL, shape="n"),
        v=Array(ALL),
        side=Choice("left", "right"),
        variants=4,
    ),
    Case(
        "a.searchsorted(x, sorter=np.argsort(a))",
        a=Array(REALS, 1, values=WHOLE),
        x=Scalar((int, float), WHOLE),
        variants=1,
    ),
    Case(
        "np.digitize(x, bins[::step], right)",
        x=Array(REALS, values=(-2, 22)),
        bins=Array(REALS, shape="n", values=rising),
        step=Choice(1, -1),
        right=FLAG,
        variants=4,
    ),
    Case("np.digitize(2, bins)", bins=Array("int64", 1, values=WHOLE), extents=(0, 1, 3), variants=1),
    Case(
        "np.interp(x, xp, fp)", x=Array(FLOATS), xp=Array(REALS, shape="n", values=rising), fp=Array(REALS, shape="n")
    ),
    Case(
        "np.interp(x, xp, fp, -1, 2.5)",
        x=Scalar(int, (-2, 22)),
        xp=Array(REALS, shape="n", values=rising),
        fp=Array(INEXACT, shape="n", values=FINITE),
        ulps=2,
    ),
    Case(
        "np.interp(x, xp / 64, fp, period=4)",
        x=Array(FLOATS, values=FINITE),
        xp=Array(FLOATS, shape="n", values=strictly_rising),
        fp=Array(REALS, shape="n", values=FINITE),
        variants=1,
    ),
    Case(
        "np.isin(a, b, invert=invert), np.isin(a, [1, -2, 0.5])",
        a=Array(values=WHOLE),
        b=Array(shape="n", values=WHOLE),
        invert=FLAG,
    ),
]

SETS = [
    Case(
        "np.unique_all(a), np.unique_counts(a).counts, np.unique_inverse(a), np.sort(np.unique_values(a))",
        a=Array("float32", 2, values=WHOLE),
        variants=1,
    ),
    Case("np.unique(a)", a=Array(REALS + BOOL), zero_signs=False),
    Case("np.unique(a, True, True, True)", a=Array(values=WHOLE), variants=3),
    Case("np.unique(a, return_counts=True, equal_nan=equal)", a=Array(FLOATS, 1, values=with_holes), equal=FLAG),
    Case(
        "np.unique(a, True, True, True, axis)", a=Array(REALS, (2, 3), values=(0, 1)), axis=Choice(0, 1), where="a.size"
    ),
    Case(
        "np.union1d(a, b), np.intersect1d(a, b), np.setdiff1d(a, b), np.setxor1d(a, b)",
        a=Array(REALS, shape="n", values=WHOLE),
        b=Array(REALS, shape="m 2", values=WHOLE),
        variants=1,
    ),
    Case(
        "np.intersect1d(a, b, return_indices=True)",
        a=Array(INTEGERS, shape="n", values=WHOLE),
        b=Array("a", shape="m", values=WHOLE),
        variants=1,
    ),
]

COUNTS = [
    Case(
        "np.bincount(a, minlength=n)",
        a=Array(("bool", "int8", "uint16", "int64"), 1, values=(0, 30)),
        n=Scalar(int, (-1, 40)),
    ),
    Case("np.bincount(a, w)", a=Array("int32", 1, values=(-1, 60)), w=Array(REALS, 1), where="a.size"),
    Case("np.histogram(a, n)", a=Array(REALS, values=FINITE), n=Scalar(int, (0, 12)), variants=3),
    Case("np.histogram(a / 10, 10, (0, 1), density=density)", a=Array(FLOATS, 1, values=rising), density=FLAG),
    Case(
        "np.histogram(a, 5, (-3, x), weights=w)",
        a=Array(REALS, 1),
        x=Scalar(float, (-4, 9)),
        w=Array(("int32", *INEXACT), 1, values=FINITE),
        variants=3,
    ),
    Case("np.histogram(a, edges)", a=Array(REALS), edges=Array(REALS, shape="n", values=rising), where="len(edges)"),
    Case(
        "np.histogram_bin_edges(a, rule)",
        a=Array(("int64", "float64"), 1, values=FINITE),
        rule=Choice("auto", "scott", "rice"),
        variants=3,
    ),
    Case(
        "np.histogram2d(x, y, bins)",
        x=Array(FLOATS, 1, values=FINITE),
        y=Array(REALS, 1, values=FINITE),
        bins=Choice(3, [2, 4], (-5, 0, 1, 9), ([0, 2, 5], 2)),
        where="len(x)",
        variants=3,
    ),
    Case(
        "np.histogram2d(x, y, 2, [[-4, 4], [0, 3]], True, w)",
        x=Array(REALS, 1, values=WHOLE),
        y=Array(REALS, 1, values=WHOLE),
        w=Array(FLOATS, 1, values=(1, 2)),
        ulps=4,
        variants=1,
    ),
]

QUANTILES = [
    Case(
        "np.median(a, axis, keepdims=keep)",
        a=Array(REALS + BOOL),
        axis=AXES,
        keep=FLAG,
        zero_signs=False,
        where="a.size",
        variants=4,
    ),
    Case("np.median(a)", a=Array(INEXACT, 1, values=FINITE), variants=1),
    Case(
        "np.percentile(a, q, axis)",
        a=Array(REALS, values=FINITE),
        q=Scalar((int, float), (-5, 105)),
        axis=AXES,
        where="a.size",
        variants=3,
    ),
    Case(
        "np.quantile(a, q, axis, keepdims=keep)",
        a=Array(FLOATS, values=with_holes),
        q=Array("float64", shape="k", values=(0, 1)),
        axis=AXES,
        keep=FLAG,
        where="a.size and q.size",
    ),
    Case(
        "np.nanmedian(a, axis), np.nanpercentile(a, [5, 50], axis), np.nanquantile(a, 0.3, axis)",
        a=Array("float64", values=with_holes),
        axis=AXIS,
        where="a.size",
    ),
    Case(
        "np.quantile(a, np.arange(13) / 12, method=method)",
        a=Array("float64", 1, values=FINITE, contiguous=True),
        method=Choice(*METHODS),
        where="a.size",
        variants=len(METHODS),
    ),
]


def test_sorts_searches_and_sets(akc, device):
    check_cases(akc, device, SORTS + SEARCHES + SETS)


def test_counts_and_quantiles(akc, device):
    check_cases(akc, device, COUNTS + QUANTILES)


def numpy_output(program):
    """Numba's decorators do nothing there."""
    stand_in = {"PYTHONPATH": str(PROGRAMS.parent / "stand_in")}
    command = [sys.executable, "-W", "ignore", program]
    return subprocess.run(command, env=stand_in, check=True, capture_output=True, encoding="utf-8").stdout


def test_long_and_awkward_rows_on_any_number_of_threads(akc):
    program = PROGRAMS / "long_rows.py"
    expected = numpy_output(program)
    for threads in (1, 4):
        assert akc(program, f"--threads={threads}", device="cpu").stdout == expected


def test_rows_inside_a_parallel_loop(akc, device):
    program = PROGRAMS / "in_loops.py"
    assert akc(program, device=device).stdout == numpy_output(program)


def test_many_threads_count_as_one_does(akc):
    program = "import numpy as np\nprint(np.bincount(np.arange(200_000) ** 2 % 11).tolist())"
    expected = np.bincount(np.arange(200_000) ** 2 % 11).tolist()
    assert akc("--threads=5", stdin=program, device="cpu").stdout == f"{expected}\n"


def test_report_names_the_lines_that_run_on_the_host(akc):
    program = """import numpy as np
x = np.arange(3000.0) % 7
counts = np.bincount(np.searchsorted(np.cumsum(x), x))
middle = np.median(x)
sums = np.bincount(counts, counts * 0.5)
print(middle, sums.sum())
"""
    lines = akc("--report", stdin=program, device="sim").stderr.splitlines()
    on_host = [line for line in lines if line.endswith("runs on the host")]
    assert on_host == ["<stdin>:4: sort: runs on the host", "<stdin>:5: sum by bin: runs on the host"]
    assert "runs on the host" not in akc("--report", stdin=program, device="cpu").stderr


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("m.sum(axis=2)", "axis 2 is out of bounds for array of dimension 2"),
        ("m.sum(axis=int(x[0]))", "axis 3 is out of bounds for array of dimension 2"),
        ("m.mean(axis=(0, -2))", "ValueError: duplicate value in 'axis'"),
        ("m.sum(0, keepdims=x[0] > 0)", "keepdims must be known at compile time"),
        ("m.max(where=m > 0)", "to use a where mask one has to specify 'initial'"),
        ("m.sum(where=x[:2] > 0)", "could not be broadcast together with shapes (2, 3) (2,)"),
        ("m[:0].min(0)", "ValueError: zero-size array to reduction operation minimum which has no identity"),
        ("np.sort(x, kind='bubble')", "kind must be one of"),
        ("np.partition(x, 3)", "ValueError: kth(=3) out of bounds (3)"),
        ("np.searchsorted(x, x, sorter=[0, 1, 7])", "ValueError: Sorter index out of range."),
        ("np.bincount(x)", "Cannot cast array data from dtype('float64') to dtype('int64')"),
        ("np.bincount([2**62])", "ValueError: array is too big"),
        ("np.histogram(x / 0)", "ValueError: autodetected range of [inf, inf] is not finite"),
        ("np.percentile(x, [5, 101])", "ValueError: Percentiles must be in the range [0, 100]"),
        ("np.testing.assert_allclose(x, [3, 1, 2.5])", "elements: 1 / 3; largest difference: 0.5; first: 2.0 for 2.5"),
    ],
)
def test_bad_input_is_an_error_at_its_line(akc, statement, message):
    result = akc(stdin=f"import numpy as np\nx, m = np.array([3.0, 1, 2]), np.ones((2, 3))\nprint({statement})\n")
    assert result.returncode == 1
    assert result.stderr.startswith("<stdin>:3:7: error: ")
    assert message in result.stderr
