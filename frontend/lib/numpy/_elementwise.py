"""Operators and functions that work element by element."""

import builtins
from math import pi

import _akc
import _complex
import _elementary
from _akc import (
    INF,
    bool_,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    float32,
    float64,
    kind_of,
    promote_elements,
    promote_types,
    refuse,
    select,
)
from _arithmetic import absolute as scalar_absolute
from _arithmetic import round_scaled

from numpy._broadcasting import apply, operand
from numpy._dtypes import finfo, iinfo, require_fits
from numpy._left_out import advice

__all__ = (
    "abs",
    "absolute",
    "add",
    "angle",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "around",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "clip",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "deg2rad",
    "degrees",
    "divide",
    "equal",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "gcd",
    "greater",
    "greater_equal",
    "hypot",
    "imag",
    "invert",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "left_shift",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "multiply",
    "nan_to_num",
    "negative",
    "not_equal",
    "positive",
    "power",
    "rad2deg",
    "radians",
    "real",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "round",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "true_divide",
    "trunc",
    "where",
)

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def _promoted(function, x, y, out):
    x, y = operand(x), operand(y)
    dtype = promote_elements(x, y)
    require_fits(x, dtype)
    require_fits(y, dtype)
    return apply(lambda a, b: function(cast(a, dtype), cast(b, dtype)), (x, y), out)


def _inexact(x):
    return cast(x, promote_types(x, float32))


def _divide_integers(a, b):
    """Numba takes the narrowest float that holds both."""
    return _inexact(a) / _inexact(b) if _akc.caller_is_numba() else float64(a) / float64(b)


def operate(symbol, x, y, out=None):
    x, y = operand(x), operand(y)
    if dtype_kind(x) in "biu" and dtype_kind(y) in "biu":
        if symbol == "/":
            return apply(_divide_integers, (x, y), out)
        if symbol == "**" and kind_of(y) == "number" and not _akc.caller_is_numba() and y < 0:
            raise ValueError("Integers to negative integer powers are not allowed.")
        if symbol in _COMPARISONS:
            return apply(lambda a, b: _akc.operate(symbol, a, b), (x, y), out)
    return _promoted(lambda a, b: _akc.operate(symbol, a, b), x, y, out)


def _transcendental(function, x, out, complex_function=None):
    x = operand(x)
    if dtype_kind(x) == "c" and complex_function is None:
        refuse(
            TypeError,
            f"this function of {describe(x)} is not supported",
            "apply it to .real and .imag, or use np.exp and np.log",
        )
    return apply(lambda a: (complex_function if dtype_kind(a) == "c" else function)(_inexact(a)), (x,), out)


def _real(x):
    if dtype_kind(x) == "c":
        refuse(TypeError, "this function does not take complex numbers", "apply it to their .real or their abs()")
    return x


def _of_two_reals(function, x, y, out):
    return _promoted(lambda a, b: function(_inexact(_real(a)), _inexact(b)), x, y, out)


def _each(function, x, out=None):
    return apply(lambda a: function(cast(a, dtype_of(a))), (operand(x),), out)


def _rounding(function, x, out):
    return _each(lambda a: function(a) if dtype_kind(_real(a)) == "f" else a, x, out)


def _logical(symbol, x, y, out):
    return apply(lambda a, b: _akc.operate(symbol, bool_(a), bool_(b)), (operand(x), operand(y)), out)


def larger(a, b):
    """NumPy's maximum, which lets a NaN through."""
    return select((a > b) | (a != a), a, b) if dtype_kind(a) == "f" else _akc.larger(a, b)


def smaller(a, b):
    return select((a < b) | (a != a), a, b) if dtype_kind(a) == "f" else _akc.smaller(a, b)


def add(x1, x2, out=None):
    return operate("+", x1, x2, out)


def subtract(x1, x2, out=None):
    return operate("-", x1, x2, out)


def multiply(x1, x2, out=None):
    return operate("*", x1, x2, out)


def divide(x1, x2, out=None):
    return operate("/", x1, x2, out)


def floor_divide(x1, x2, out=None):
    return operate("//", x1, x2, out)


def remainder(x1, x2, out=None):
    return operate("%", x1, x2, out)


def power(x1, x2, out=None):
    return operate("**", x1, x2, out)


def left_shift(x1, x2, out=None):
    return operate("<<", x1, x2, out)


def right_shift(x1, x2, out=None):
    return operate(">>", x1, x2, out)


def bitwise_and(x1, x2, out=None):
    return operate("&", x1, x2, out)


def bitwise_or(x1, x2, out=None):
    return operate("|", x1, x2, out)


def bitwise_xor(x1, x2, out=None):
    return operate("^", x1, x2, out)


def equal(x1, x2, out=None):
    return operate("==", x1, x2, out)


def not_equal(x1, x2, out=None):
    return operate("!=", x1, x2, out)


def less(x1, x2, out=None):
    return operate("<", x1, x2, out)


def less_equal(x1, x2, out=None):
    return operate("<=", x1, x2, out)


def greater(x1, x2, out=None):
    return operate(">", x1, x2, out)


def greater_equal(x1, x2, out=None):
    return operate(">=", x1, x2, out)


def logical_and(x1, x2, out=None):
    return _logical("&", x1, x2, out)


def logical_or(x1, x2, out=None):
    return _logical("|", x1, x2, out)


def logical_xor(x1, x2, out=None):
    return _logical("^", x1, x2, out)


def exp(x, out=None):
    return _transcendental(_elementary.exp, x, out, _complex.exp)


def log(x, out=None):
    return _transcendental(_elementary.log, x, out, _complex.log)


def sin(x, out=None):
    return _transcendental(_elementary.sin, x, out, _complex.sin)


def cos(x, out=None):
    return _transcendental(_elementary.cos, x, out, _complex.cos)


def sqrt(x, out=None):
    return _transcendental(_akc.sqrt, x, out, _complex.sqrt)


def exp2(x, out=None):
    return _transcendental(_elementary.exp2, x, out)


def expm1(x, out=None):
    return _transcendental(_elementary.expm1, x, out)


def log2(x, out=None):
    return _transcendental(_elementary.log2, x, out)


def log10(x, out=None):
    return _transcendental(_elementary.log10, x, out)


def log1p(x, out=None):
    return _transcendental(_elementary.log1p, x, out)


def tan(x, out=None):
    return _transcendental(_elementary.tan, x, out)


def sinh(x, out=None):
    return _transcendental(_elementary.sinh, x, out)


def cosh(x, out=None):
    return _transcendental(_elementary.cosh, x, out)


def tanh(x, out=None):
    return _transcendental(_elementary.tanh, x, out)


def cbrt(x, out=None):
    return _transcendental(_elementary.cbrt, x, out)


def arcsin(x, out=None):
    return _transcendental(_elementary.asin, x, out)


def arccos(x, out=None):
    return _transcendental(_elementary.acos, x, out)


def arctan(x, out=None):
    return _transcendental(_elementary.atan, x, out)


def arcsinh(x, out=None):
    return _transcendental(_elementary.asinh, x, out)


def arccosh(x, out=None):
    return _transcendental(_elementary.acosh, x, out)


def arctanh(x, out=None):
    return _transcendental(_elementary.atanh, x, out)


def fabs(x, out=None):
    return _transcendental(_akc.fabs, x, out)


def rint(x, out=None):
    return _transcendental(_akc.rint, x, out)


def radians(x, out=None):
    return _transcendental(lambda a: a * (pi / 180), x, out)


def degrees(x, out=None):
    return _transcendental(lambda a: a * (180 / pi), x, out)


def arctan2(x1, x2, out=None):
    return _of_two_reals(_elementary.atan2, x1, x2, out)


def hypot(x1, x2, out=None):
    return _of_two_reals(_elementary.hypot, x1, x2, out)


def copysign(x1, x2, out=None):
    return _of_two_reals(_akc.copysign, x1, x2, out)


def _log_of_sum(a, b):
    high, gap = larger(a, b), select(a == b, cast(0, a), -_akc.fabs(a - b))
    return high + _elementary.log1p(_elementary.exp(gap))


def logaddexp(x1, x2, out=None):
    return _of_two_reals(_log_of_sum, x1, x2, out)


def _common_divisor(a, b):
    if dtype_kind(a) not in "iu":
        refuse(TypeError, "gcd needs integers", "convert with .astype(int)")
    while b != 0:
        a, b = b, a % b
    return scalar_absolute(a)


def gcd(x1, x2, out=None):
    return _promoted(_common_divisor, x1, x2, out)


def floor(x, out=None):
    return _rounding(_akc.floor, x, out)


def ceil(x, out=None):
    return _rounding(_akc.ceil, x, out)


def trunc(x, out=None):
    return _rounding(_akc.trunc, x, out)


def absolute(x, out=None):
    return _each(scalar_absolute, x, out)


def negative(x, out=None):
    return _each(lambda a: -a, x, out)


def positive(x, out=None):
    return _each(lambda a: +a, x, out)


def invert(x, out=None):
    return _each(lambda a: ~a, x, out)


def _numeric(x):
    """Functions that have no boolean form work on int8."""
    return cast(x, promote_types(x, _akc.int8)) if dtype_kind(x) == "b" else x


def square(x, out=None):
    return _each(lambda a: _numeric(a) * a, x, out)


def conjugate(x, out=None):
    return _each(lambda a: _numeric(a).conjugate(), x, out)


def logical_not(x, out=None):
    return _each(lambda a: a == 0, x, out)


def isnan(x, out=None):
    return _each(lambda a: a != a, x, out)


def isinf(x, out=None):
    return _each(lambda a: (scalar_absolute(a.real) == INF) | (scalar_absolute(a.imag) == INF), x, out)


def isfinite(x, out=None):
    return _each(lambda a: (scalar_absolute(a.real) < INF) & (scalar_absolute(a.imag) < INF), x, out)


def sign(x, out=None):
    return _each(lambda a: select(_real(a) == a, cast(a > 0, a) - cast(a < 0, a), a), x, out)


def signbit(x, out=None):
    return _each(lambda a: _akc.copysign(1.0, float64(_real(a))) < 0, x, out)


def reciprocal(x, out=None):
    return _each(lambda a: cast(1 / a, _numeric(a)), x, out)


def nan_to_num(x, *, nan=0.0, posinf=None, neginf=None):
    def finite(a):
        if dtype_kind(_real(a)) != "f":
            return a
        a = select(a == INF, cast(finfo(a).max if posinf is None else posinf, a), a)
        a = select(a == -INF, cast(finfo(a).min if neginf is None else neginf, a), a)
        return select(a != a, cast(nan, a), a)

    return _each(finite, x)


def fmax(x1, x2, out=None):
    return _promoted(lambda a, b: select((a > b) | (b != b), a, b), x1, x2, out)


def fmin(x1, x2, out=None):
    return _promoted(lambda a, b: select((a < b) | (b != b), a, b), x1, x2, out)


def maximum(x1, x2, out=None):
    return _promoted(larger, x1, x2, out)


def minimum(x1, x2, out=None):
    return _promoted(smaller, x1, x2, out)


def _truncated_remainder(a, b):
    return (
        _elementary.fmod(a, b)
        if dtype_kind(a) == "f"
        else select((a % b != 0) & ((a < 0) != (b < 0)), a % b - b, a % b)
    )


def fmod(x1, x2, out=None):
    return _promoted(_truncated_remainder, x1, x2, out)


def angle(z):
    return _each(lambda a: _elementary.atan2(_inexact(a.imag), _inexact(a.real)), z)


def real(val):
    return operand(val).real


def imag(val):
    return operand(val).imag


def _rounded(x, decimals):
    if dtype_kind(x) == "c":
        return _akc.make_complex(_rounded(x.real, decimals), _rounded(x.imag, decimals))
    return round_scaled(x, decimals) if dtype_kind(x) == "f" else cast(builtins.round(x, decimals), x)


def round(a, decimals=0, out=None):
    if kind_of(a) == "number" and _akc.caller_is_numba():
        a = _akc.python_scalar(a)
    return _each(lambda x: _rounded(x, decimals), a, out)


def _bound(limit, a):
    """A Python integer beyond the range of the array's type is no limit at all."""
    limit = operand(limit)
    if _akc.is_weak(limit) and dtype_kind(limit) == "i" and dtype_kind(a) in "iu" and dtype_size(a) < 8:
        return _akc.smaller(_akc.larger(limit, iinfo(a.dtype).min), iinfo(a.dtype).max)
    return limit


def clip(a, a_min=None, a_max=None, out=None, *, min=None, max=None):
    a, low, high = operand(a), min if a_min is None else a_min, max if a_max is None else a_max
    raised = a if low is None else maximum(a, _bound(low, a))
    clipped = positive(raised, out) if high is None else minimum(raised, _bound(high, a), out)
    keeps_type = out is None and kind_of(a) == "array" and _akc.caller_is_numba()
    return clipped.astype(a.dtype, copy=False) if keeps_type else clipped


def where(condition, x=None, y=None):
    if x is None or y is None:
        refuse(None, "np.where with one argument is not supported yet", advice("nonzero"))
    x, y = operand(x), operand(y)
    dtype = promote_types(x, y) if _akc.caller_is_numba() else promote_elements(x, y)
    return apply(lambda test, a, b: select(test, cast(a, dtype), cast(b, dtype)), (operand(condition), x, y))


def isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False):
    def close(x, y):
        x, y = x * 1.0, y * 1.0
        size = scalar_absolute(y)
        return (
            ((scalar_absolute(x - y) <= atol + rtol * size) & (size < INF))
            | (x == y)
            | (equal_nan & (x != x) & (y != y))
        )

    return apply(close, (operand(a), operand(b)))


abs = absolute
around = round
conj = conjugate
deg2rad = radians
mod = remainder
rad2deg = degrees
true_divide = divide
