"""Ufuncs and the other functions of elements, against NumPy."""

import itertools
import re

import numpy as np
import pytest
from numpy_cases import (
    ALL,
    BOOL,
    COMPLEX,
    FINITE,
    FLOATS,
    INEXACT,
    INTEGERS,
    NUMBERS,
    REALS,
    SIGNED,
    WHOLE,
    Array,
    Case,
    Choice,
    Scalar,
    check_cases,
)

REAL = (*BOOL, *REALS, "float16")
LOW = (1, 2)
# NumPy's complex sign is inaccurate where the size is subnormal or overflows.
HAS_NORMAL_SIZES = "((np.isinf(abs(a)) == np.isinf(a)) & ((a == 0) | ~(abs(a) < 1e-30))).all()"
COEFFICIENTS = Array(("int64", "float32", "complex128"), shape="n", values=WHOLE, broadcast=True)


def together(names, arguments, size, **options):
    """Several functions share each variant, which keeps compilation short."""
    groups = itertools.batched(names.split(), size)
    return [Case(", ".join(f"np.{name}({arguments})" for name in group), **options) for group in groups]


def unary(names, dtypes, size=4, **options):
    return together(names, "a", size, a=Array(dtypes, LOW, values=options.pop("values", "any")), **options)


def binary(names, dtypes, size=4, **options):
    operand = Array(dtypes, LOW, values=options.pop("values", "any"), broadcast=True)
    return together(names, "a, b", size, a=operand, b=operand, **options)


FUNCTIONS = [
    *unary("negative positive conjugate sign", REALS),
    *unary("absolute square fabs rint floor ceil trunc fix", REAL),
    *unary("isnan isinf isfinite logical_not iscomplex isreal iscomplexobj isrealobj real imag nan_to_num", ALL, 6),
    *unary("signbit isposinf isneginf spacing modf frexp sqrt", REAL, where="not np.isnan(a).any()"),
    Case(
        "np.nan_to_num(a), np.spacing(a), np.nextafter(a, 1), np.frexp(a), np.round(a)",
        a=Array("float16", 1),
        variants=1,
    ),
    Case(
        "np.exp(a), a**3, a // 3, np.hypot(a, 2), np.logaddexp.accumulate(a)",
        a=Array("float16", 1),
        each_ulps=1,
        variants=1,
    ),
    *unary("invert bitwise_count", BOOL + INTEGERS),
    *unary("reciprocal", NUMBERS, where="a.all()"),
    *unary("exp exp2 expm1 log log2 log10 log1p cbrt sin cos tan sinh cosh tanh", REAL, 5, each_ulps=4),
    *unary("arcsin arccos arctan arcsinh arccosh arctanh degrees radians rad2deg deg2rad angle", REAL, 6, each_ulps=4),
    *unary(
        "absolute sign angle rint conjugate negative",
        COMPLEX,
        6,
        each_ulps=4,
        where=HAS_NORMAL_SIZES,
    ),
    *unary("square exp2 expm1 log1p sinc", COMPLEX, 5, values=FINITE, each_ulps=40, atol=1e-6),
    *unary("sinc", REALS, values=FINITE, ulps=8, atol=1e-15),
    *binary("add subtract multiply divide floor_divide remainder fmod divmod", REALS, variants=3),
    *binary("add subtract divide", NUMBERS),
    *binary("multiply float_power", COMPLEX, values=FINITE, each_ulps=200),
    *binary(
        "equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor", ALL, 9, variants=4
    ),
    *binary("less less_equal maximum minimum fmax fmin", COMPLEX, 6, zero_signs=False),
    *binary("maximum minimum fmax fmin", REAL, zero_signs=False),
    *binary("bitwise_and bitwise_or bitwise_xor left_shift right_shift", BOOL + INTEGERS, 5, variants=3),
    *binary("gcd lcm", INTEGERS),
    *binary("copysign nextafter heaviside", REALS, where="not np.isnan(b).any()"),
    *binary("arctan2 hypot float_power", REALS, each_ulps=4),
    *binary("logaddexp logaddexp2", FLOATS, each_ulps=4, atol=1e-6),
    *binary("power", FLOATS, each_ulps=2, zero_signs=False, where="b.size > 1 and b.strides[-1] and b.shape[-1] > 1"),
    *binary("power", INTEGERS, values=WHOLE),
    *binary("power", COMPLEX, values=WHOLE, each_ulps=200),
    Case("np.ldexp(a, n)", a=Array(REALS, LOW), n=Array(("int16", "int64"), LOW, values=(-1100, 1100))),
    Case("a**2, a**0.5, a**-1.0, a**1, a**0", a=Array(REALS, 1), variants=3),
    Case("a**3, a**12, a**-2, a**1.5, a**-0.5, a**-2.5", a=Array(FLOATS, 1), each_ulps=1.5),
    Case("a**2, a**0.5, a**-1, a**3, a**-2, a**0.3", a=Array(COMPLEX, 1, values=FINITE), each_ulps=8),
    Case("a ** (p / 2)", a=Array(FLOATS, 1), p=Scalar(int, values=(-3, 5)), each_ulps=2),
    Case(
        "a + x, x // a, a < x",
        a=Array(REAL, LOW),
        x=Scalar((int, float, "int8"), values=WHOLE),
        variants=3,
        where="x >= 0",
    ),
    Case("np.round(a, n)", a=Array(NUMBERS, 1, values=(0, 100)), n=Scalar(int, values=(-2, 3)), variants=4),
    Case("np.clip(a, b, 3), a.clip(max=b)", a=Array(REALS, LOW), b=Array(REALS, 1, broadcast=True), zero_signs=False),
    Case("np.where(c, a, b), np.where(c)", c=Array(ALL, LOW), a=Array(ALL, LOW, broadcast=True), b=Scalar()),
    Case(
        "np.isclose(a, b, atol=t, equal_nan=True)",
        a=Array(ALL, 1),
        b=Array(ALL, 1),
        t=Array("float64", 1, values=(0, 9)),
    ),
    Case("np.nan_to_num(a, False, 1, 2, -3), np.angle(a, deg=True)", a=Array(INEXACT, LOW), each_ulps=4),
    Case(
        "np.polyval(p, a)",
        where="len(p)",
        p=Array(REALS, shape="n", values=WHOLE),
        a=Array(REALS, LOW, values=WHOLE),
        zero_signs=False,
    ),
    *together("polyadd polysub polymul", "p, q", 3, p=COEFFICIENTS, q=COEFFICIENTS, zero_signs=False),
    Case("np.polyder(p, m), np.polyint(p, m, 2)", p=COEFFICIENTS, m=Scalar(int, values=(1, 3)), zero_signs=False),
    Case(
        "f = np.poly1d(p); (2 * f * f - f.deriv())(p), f.order, f[1], f.integ().c",
        p=Array("float64", shape="n", values=WHOLE),
        zero_signs=False,
        variants=1,
    ),
    *together("bartlett blackman hamming hanning", "n", 4, n=Scalar(int, values=(-1, 9)), ulps=2, atol=1e-16),
    Case(
        "np.kaiser(n, 8.6), np.i0(a)", n=Scalar(int, values=(0, 9)), a=Array(FLOATS, 1, values=(-50, 50)), each_ulps=16
    ),
    Case("np.unwrap(a), np.unwrap(a, axis=0, period=4)", a=Array(SIGNED + FLOATS, LOW, values=FINITE), ulps=64),
    Case("np.piecewise(a, [a < 0, a > 2], [np.negative, lambda x: x * 3, 7])", a=Array(SIGNED + FLOATS, LOW)),
    Case(
        "np.vectorize(clamp, otypes='d')(a, high=b)", a=Array(REALS, LOW, values=WHOLE), b=Array(REALS, 1, values=WHOLE)
    ),
    Case("name_of(np.add), name_of(np.multiply)"),
    Case("np.vectorize(divmod)(a, 3)", a=Array(FLOATS, LOW, values=FINITE), where="a.size"),
]

OUTPUTS = [
    Case("np.subtract(a, b, c) is c", a=Array(REALS, LOW), b=Array("a", 1, broadcast=True), c=Array("a", 2)),
    Case("np.add(a, 1, out=(c,), where=m)", a=Array(REALS, 1), c=Array(INEXACT, LOW), m=Array(BOOL, 1, broadcast=True)),
    Case("np.sqrt(a, c, casting='unsafe')", a=Array(REALS, 1, values=(0, 99)), c=Array(INTEGERS, 1)),
    Case("np.divide(a, b, out=np.zeros(a.shape), where=b != 0)", a=Array(REALS, 2), b=Array(REALS, 1, values=WHOLE)),
    Case("np.power(a, b, out=a, where=b >= 0)", a=Array(SIGNED, 1, values=WHOLE), b=Array("a", 1, values=WHOLE)),
    Case("np.divmod(a, b, b, a)", a=Array(REALS, 1, overlap=False), b=Array("a", 1)),
    Case("np.modf(a, out=(None, c))", a=Array(FLOATS, 1), c=Array(FLOATS, 1)),
    Case("np.add(a, b, dtype=t)", a=Array(REAL, 1), b=Array(REAL, 1), t=Choice("f4", "i8", "c16"), variants=3),
    Case("np.abs(a, dtype='f8'), np.isnan(a, dtype=bool)", a=Array(ALL, (0, 1)), each_ulps=2),
    Case("np.copyto(a, b, 'unsafe', m)", a=Array(FLOATS, 2), b=Array(REALS, LOW), m=Array(BOOL, LOW)),
]

SMALL = Array(REALS, (1, 2, 3), values=WHOLE)
AXIS = Choice(0, -1)
PLACES = Array(SIGNED, shape="k", values=(-1, "len(a)"), overlap=False)
METHODS = [
    *together(
        "add.reduce maximum.reduce fmin.reduce logical_xor.reduce",
        "a, axis",
        4,
        a=Array(REALS, (2, 3), values=WHOLE),
        axis=Choice(0, None, (0, -1)),
        zero_signs=False,
        variants=3,
    ),
    *together("bitwise_and.reduce bitwise_xor.reduce gcd.reduce multiply.reduce", "a, -1", 4, a=Array(INTEGERS, LOW)),
    *together("subtract.reduce divide.reduce fmod.reduce", "a, axis, keepdims=True", 3, a=SMALL, axis=AXIS),
    *together("hypot.reduce logaddexp.reduce", "a, axis", 2, a=Array(FLOATS, LOW, values=FINITE), axis=AXIS, ulps=16),
    Case("np.minimum.reduce(a, 0, initial=2, where=m)", a=SMALL, m=Array(BOOL, 1), zero_signs=False),
    Case("np.add.reduce(a, 0, 'f4', c)", a=Array(REALS, 2, values=WHOLE), c=Array(FLOATS, 1), zero_signs=False),
    *together(
        "add.accumulate minimum.accumulate subtract.accumulate logical_or.accumulate",
        "a, axis",
        2,
        a=SMALL,
        axis=AXIS,
        zero_signs=False,
    ),
    Case("np.fmax.accumulate(a), np.maximum.accumulate(a)", a=Array(INEXACT, 1), zero_signs=False),
    Case("np.add.outer(a, b), np.greater.outer(b, a)", a=Array(ALL, (0, 1, 2)), b=Array(ALL, shape="n"), largest=40),
    *together(
        "add.reduceat maximum.reduceat",
        "a, i",
        2,
        a=SMALL,
        i=Array("int64", shape="k", values=(0, "len(a)")),
        zero_signs=False,
    ),
    Case(
        "np.add.at(a, i, b)",
        a=Array(("int32", "int64", "uint64"), 1),
        i=PLACES,
        b=Array("a", shape="k"),
        where="((i >= -len(a)) & (i < len(a))).all()",
    ),
    Case("np.add.at(a, i, b)", a=Array(INEXACT, 2), i=PLACES, b=Array("a", 1, broadcast=True), where="a.size"),
    Case("np.maximum.at(a, (i, i), 2); np.negative.at(a, i)", a=Array(REALS, shape="n n"), i=PLACES, where="a.size"),
    Case("np.multiply.at(a, (slice(None), [0, 0]), 0.3); np.add.at(a, a > 0, 1)", a=Array(FLOATS, 2), where="a.size"),
]

PRELUDE = """
def name_of(ufunc):
    return "sum" if ufunc is np.add else ufunc.__name__

def clamp(x, low=-1, high=1):
    return low if x < low else min(x, high) + 0
"""


@pytest.mark.parametrize("cases", [FUNCTIONS, OUTPUTS, METHODS], ids=["functions", "outputs", "methods"])
def test_cases_match_numpy(akc, device, cases):
    check_cases(akc, device, cases, PRELUDE)


UFUNCS = sorted(name for name in dir(np) if isinstance(getattr(np, name), np.ufunc) and not getattr(np, name).signature)
UFUNCS.remove("isnat")
SAMPLES = [*(f"np.{name}(1)" for name in (*ALL, "float16")), "True", "1", "1.0", "1j"]


def typed_calls():
    """Each ufunc has a turn with each type, and one of each way of choosing a loop has every pair."""
    for name in UFUNCS:
        if getattr(np, name).__name__ != name:
            continue
        if getattr(np, name).nin == 1:
            yield from (f"np.{name}({x})" for x in SAMPLES)
        elif name in ("divide", "hypot", "float_power", "ldexp", "floor_divide", "bitwise_or"):
            yield from (f"np.{name}({x}, {y})" for x in SAMPLES for y in SAMPLES)
        else:
            yield from (f"np.{name}({x}, {x})" for x in SAMPLES)


def test_types_and_attributes_are_numpys(akc):
    lines, expected = [], []
    for call in typed_calls():
        try:
            with np.errstate(all="ignore"):
                result = eval(call)
        except TypeError:
            continue
        results = result if isinstance(result, tuple) else (result,)
        expected += [f"{call} {one.dtype}" for one in results]
        lines += [
            f"print({call + ' '!r} + {call}{f'[{i}]' * (len(results) > 1)}.dtype.name)" for i in range(len(results))
        ]
    for name in UFUNCS:
        ufunc = getattr(np, name)
        lines.append(f"u = np.{name}; print(u, u.__name__, u.nin, u.nout, u.identity, isinstance(u, np.ufunc))")
        expected.append(f"{ufunc} {ufunc.__name__} {ufunc.nin} {ufunc.nout} {ufunc.identity} True")
    result = akc("-", stdin="import numpy as np\n" + "\n".join(lines) + "\n")
    assert result.returncode == 0, result.stderr
    assert [line for line in result.stdout.splitlines() if line not in expected] == []
    assert len(result.stdout.splitlines()) == len(expected)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("np.sin(x, x, x)", "sin() takes from 1 to 2 positional arguments but 3 were given"),
        ("np.sin(x, x, out=x)", "cannot specify 'out' as both"),
        ("np.modf(x, out=x)", "must have exactly 2 entries"),
        ("np.floor(x * 1j)", "ufunc 'floor' not supported for the input types (complex128)"),
        ("x & 1", "ufunc 'bitwise_and' not supported for the input types (float64, int64)"),
        ("(x > 0) - (x > 1)", "ufunc 'subtract' not supported for the input types (bool, bool)"),
        ("np.add(x, 1, dtype=int)", "Cannot cast ufunc 'add' input from dtype('float64') to dtype('int64')"),
        ("np.less(x, 1, dtype=float)", "ufunc 'less' has no loop that gives float64"),
        ("np.add(x, 1, where=x)", "to dtype('bool')"),
        ("np.sin.reduce(x)", "reduce only supported for binary functions"),
        ("np.less.reduce(x)", "gives booleans"),
        ("np.subtract.reduce(np.eye(2), None)", "is not reorderable"),
        ("np.add.at(x, [0])", "second operand needed"),
        ("np.add.at(x, [0, 1], x)", "array is not broadcastable to correct shape"),
        ("np.add.reduceat(x, [0, 3])", "index 3 out-of-bounds in add.reduceat [0, 3)"),
        ("np.vectorize(str)(x)", "must return numbers"),
    ],
)
def test_mistake_is_reported_at_its_line(akc, statement, message):
    result = akc("-", stdin=f"import numpy as np\nx = np.array([2.5, -1.0, 4.0])\n{statement}\n")
    assert result.returncode == 1
    assert re.match(r"[^:]*:3:", result.stderr)
    assert message in result.stderr
