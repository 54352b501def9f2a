"""Undecorated code gets Python floats and CPython's errors; Numba's keeps float32, and never raises."""

import _akc
import _elementary
from _akc import INF as inf
from _akc import NAN as nan
from _akc import (
    caller_is_numba,
    caller_is_strict,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    float32,
    float64,
    kind_of,
    python_float,
    refuse,
    select,
)
from _arithmetic import to_integer

__all__ = (
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "cbrt",
    "ceil",
    "comb",
    "copysign",
    "cos",
    "cosh",
    "degrees",
    "dist",
    "e",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "factorial",
    "floor",
    "fma",
    "fmod",
    "frexp",
    "fsum",
    "gamma",
    "gcd",
    "hypot",
    "inf",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "isqrt",
    "lcm",
    "ldexp",
    "lgamma",
    "log",
    "log10",
    "log1p",
    "log2",
    "modf",
    "nan",
    "nextafter",
    "perm",
    "pi",
    "pow",
    "prod",
    "radians",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tau",
    "trunc",
    "ulp",
)

pi = 3.141592653589793
e = 2.718281828459045
tau = 6.283185307179586


def _operands(*values):
    for x in values:
        if kind_of(x) != "number" or dtype_kind(x) == "c":
            refuse(
                TypeError,
                f"must be a real number, not {describe(x)}",
                "use cmath for a complex number, and NumPy for an array",
            )
    is_single = caller_is_numba() and all(dtype_of(x) is float32 for x in values)
    return tuple(cast(x, float32 if is_single else float64) for x in values)


def _result(x):
    return x if dtype_of(x) is float32 else cast(x, python_float)


def _apply(function, *values, overflows=False):
    """A NaN from numbers is a domain error. So is an infinity from finite ones, unless the function overflows."""
    operands = _operands(*values)
    y = function(*operands)
    if caller_is_strict() and y - y != 0:
        if y != y and all(x == x for x in operands):
            raise ValueError("math domain error")
        if y == y and all(x - x == 0 for x in operands):
            if overflows:
                raise OverflowError("math range error")
            raise ValueError("math domain error")
    return _result(y)


def exp(x, /):
    return _apply(_elementary.exp, x, overflows=True)


def exp2(x, /):
    return _apply(_elementary.exp2, x, overflows=True)


def expm1(x, /):
    return _apply(_elementary.expm1, x, overflows=True)


def sinh(x, /):
    return _apply(_elementary.sinh, x, overflows=True)


def cosh(x, /):
    return _apply(_elementary.cosh, x, overflows=True)


def log2(x, /):
    return _apply(_elementary.log2, x)


def log10(x, /):
    return _apply(_elementary.log10, x)


def log1p(x, /):
    return _apply(_elementary.log1p, x)


def sin(x, /):
    return _apply(_elementary.sin, x)


def cos(x, /):
    return _apply(_elementary.cos, x)


def tan(x, /):
    return _apply(_elementary.tan, x)


def asin(x, /):
    return _apply(_elementary.asin, x)


def acos(x, /):
    return _apply(_elementary.acos, x)


def atan(x, /):
    return _apply(_elementary.atan, x)


def tanh(x, /):
    return _apply(_elementary.tanh, x)


def asinh(x, /):
    return _apply(_elementary.asinh, x)


def acosh(x, /):
    return _apply(_elementary.acosh, x)


def atanh(x, /):
    return _apply(_elementary.atanh, x)


def erf(x, /):
    return _apply(_elementary.erf, x)


def erfc(x, /):
    return _apply(_elementary.erfc, x)


def cbrt(x, /):
    return _apply(_elementary.cbrt, x)


def sqrt(x, /):
    return _apply(_akc.sqrt, x)


def log(x, base=None, /):
    if base is None:
        return _apply(_elementary.log, x)
    if caller_is_strict() and base == 1:
        raise ZeroDivisionError("float division by zero")
    return log(x) / log(base)


def gamma(x, /):
    return _apply(_elementary.gamma, x, overflows=x != 0)


def lgamma(x, /):
    return _apply(_elementary.lgamma, x, overflows=x > 0)


def pow(x, y, /):
    if _akc.is_constant(y) and y == 2:
        return _apply(lambda base, _: base * base, x, y, overflows=True)
    return _apply(_elementary.pow, x, y, overflows=x != 0)


def atan2(y, x, /):
    return _apply(_elementary.atan2, y, x)


def fmod(x, y, /):
    return _apply(_elementary.fmod, x, y)


def hypot(*coordinates):
    operands = _operands(*coordinates)
    length = _akc.fabs(operands[0]) if operands else 0.0
    for x in operands[1:]:
        length = _elementary.hypot(length, x)
    return _result(length)


def dist(p, q, /):
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    length = float64(0)
    for x, y in zip(p, q):
        length = _elementary.hypot(length, float64(x) - float64(y))
    return _result(length)


def copysign(x, y, /):
    return _result(_akc.copysign(*_operands(x, y)))


def fabs(x, /):
    return _result(_akc.fabs(*_operands(x)))


def fma(x, y, z, /):
    return _apply(_akc.fma, x, y, z, overflows=True)


def ldexp(x, i, /):
    return _apply(lambda fraction: _elementary.ldexp(fraction, _akc.int64(_akc.as_index(i))), x, overflows=True)


def frexp(x, /):
    fraction, exponent = _elementary.frexp(*_operands(x))
    return _result(fraction), int(exponent)


def modf(x, /):
    (x,) = _operands(x)
    return _result(_akc.copysign(select(isinf(x), 0.0, x - _akc.trunc(x)), x)), _result(_akc.trunc(x))


def _whole(rounding, x):
    return to_integer(x if kind_of(x) == "number" and dtype_kind(x) in "biu" else rounding(*_operands(x)))


def floor(x, /):
    return _whole(_akc.floor, x)


def ceil(x, /):
    return _whole(_akc.ceil, x)


def trunc(x, /):
    return _whole(_akc.trunc, x)


def isnan(x, /):
    (x,) = _operands(x)
    return bool(x != x)


def isinf(x, /):
    return bool(_akc.fabs(*_operands(x)) == inf)


def isfinite(x, /):
    return bool(_akc.fabs(*_operands(x)) < inf)


def radians(x, /):
    return _result(_operands(x)[0] * (pi / 180))


def degrees(x, /):
    return _result(_operands(x)[0] * (180 / pi))


def isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    a, b = float64(a), float64(b)
    gap = abs(a - b)
    return bool((a == b) | ((gap < inf) & ((gap <= rel_tol * max(abs(a), abs(b))) | (gap <= abs_tol))))


def gcd(*integers):
    divisor = 0
    for integer in integers:
        other = abs(_akc.as_index(integer))
        while other:
            divisor, other = other, divisor % other
    return abs(divisor)


def lcm(*integers):
    multiple = 1
    for integer in integers:
        multiple = abs(multiple // max(gcd(multiple, integer), 1) * int(integer))
    return multiple


def isqrt(n, /):
    n = _akc.as_index(n)
    if n < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = _akc.python_int(_akc.sqrt(float64(n)))
    return root - (root * root - n > 0)


def factorial(n, /):
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    if n > 20:
        raise OverflowError(f"factorial({n}) does not fit in 64 bits; use math.gamma")
    return prod(range(2, n + 1))


def comb(n, k, /):
    if n < 0 or k < 0:
        raise ValueError("n and k must be non-negative integers")
    count = int(k <= n)
    for i in range(1, min(k, n - k) + 1):
        common = gcd(count, i)
        count = count // common * ((int(n) - i + 1) // (i // common))
    return count


@_akc.callers_rules
def prod(iterable, /, *, start=1):
    for item in iterable:
        start = start * item
    return start


def perm(n, k=None, /):
    if n < 0 or (k is not None and k < 0):
        raise ValueError("n and k must be non-negative integers")
    return factorial(n) if k is None else prod(range(n - k + 1, n + 1))


def nextafter(x, y, /):
    x, y = float64(x), float64(y)
    if x != x or y != y or x == y:
        return _result(y if x == y else x + y)
    if x == 0:
        return _result(_akc.copysign(5e-324, y))
    return _result(_akc.bitcast(_akc.bitcast(x, _akc.int64) + select((y > x) == (x > 0), 1, -1), float64))


def ulp(x, /):
    size = fabs(float64(x))
    above = nextafter(size, inf)
    return size if size == inf else size - nextafter(size, 0) if above == inf else above - size


def fsum(seq, /):
    """Shewchuk's method: the partial sums do not overlap, so together they are exact."""
    partials, special = [0.0], 0.0
    for item in seq:
        x, kept = float(item), 0
        if not isfinite(x):
            special += x
            continue
        for i in range(len(partials)):
            x, lost = _two_sum(x, partials[i])
            if lost != 0:
                partials[kept] = lost
                kept += 1
        partials[kept:] = [x]
    return _round_partials(partials) if special == 0 else special


def _two_sum(x, y):
    total = x + y
    return total, (x - total) + y if abs(x) >= abs(y) else (y - total) + x


def _round_partials(partials):
    total, lost = partials.pop(), 0.0
    while partials and lost == 0:
        total, lost = _two_sum(total, partials.pop())
    # What was lost may be exactly half a unit, with the rest tipping the balance.
    if partials and (lost < 0) == (partials[-1] < 0) and (total + 2 * lost) - total == 2 * lost:
        return total + 2 * lost
    return total
