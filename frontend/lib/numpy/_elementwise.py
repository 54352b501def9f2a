"""Operators and functions that work element by element."""

import builtins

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
    float32,
    float64,
    promote_elements,
    promote_types,
    refuse,
    select,
)
from _arithmetic import absolute as scalar_absolute
from _arithmetic import round_scaled
from math import pi
from numpy._broadcasting import apply, operand

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def _require_fits(x, dtype):
    if (
        _akc.is_weak(x)
        and dtype_kind(x) in "iu"
        and dtype_kind(dtype) in "iu"
        and _akc.caller_is_strict()
        and cast(x, dtype) != x
    ):
        raise OverflowError(f"Python integer {x} out of bounds for {dtype}")


def _promoted(function, x, y, out):
    x, y = operand(x), operand(y)
    dtype = promote_elements(x, y)
    _require_fits(x, dtype)
    _require_fits(y, dtype)
    return apply(lambda a, b: function(cast(a, dtype), cast(b, dtype)), (x, y), out)


def operate(symbol, x, y, out=None):
    if symbol == "@":
        refuse(None, "the matrix product `@` is not supported", "write the loops out")
    x, y = operand(x), operand(y)
    are_integers = dtype_kind(x) in "biu" and dtype_kind(y) in "biu"
    if are_integers and (symbol in _COMPARISONS or symbol == "/"):
        exact = (lambda a: float64(a)) if symbol == "/" else (lambda a: a)
        return apply(lambda a, b: _akc.operate(symbol, exact(a), exact(b)), (x, y), out)
    return _promoted(lambda a, b: _akc.operate(symbol, a, b), x, y, out)


def _inexact(x):
    return cast(x, promote_types(x, float32))


def _transcendental(function, x, out, complex_function=None):
    x = operand(x)
    if dtype_kind(x) == "c" and complex_function is None:
        refuse(
            TypeError,
            f"this function of {describe(x)} is not supported",
            "apply it to .real and .imag, or use np.exp and np.log",
        )
    return apply(lambda a: (complex_function if dtype_kind(a) == "c" else function)(_inexact(a)), (x,), out)


def _of_two_reals(function, x, y, out):
    return _promoted(lambda a, b: function(_inexact(a), _inexact(b)), x, y, out)


def _each(function, x, out=None):
    return apply(lambda a: function(cast(a, dtype_of(a))), (operand(x),), out)


def _rounding(function, x, out):
    return _each(lambda a: function(a) if dtype_kind(a) == "f" else a, x, out)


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


def square(x, out=None):
    return _each(lambda a: a * a, x, out)


def conjugate(x, out=None):
    return _each(lambda a: a.conjugate(), x, out)


def logical_not(x, out=None):
    return _each(lambda a: a == 0, x, out)


def isnan(x, out=None):
    return _each(lambda a: a != a, x, out)


def isinf(x, out=None):
    return _each(lambda a: (scalar_absolute(a.real) == INF) | (scalar_absolute(a.imag) == INF), x, out)


def isfinite(x, out=None):
    return _each(lambda a: (scalar_absolute(a.real) < INF) & (scalar_absolute(a.imag) < INF), x, out)


def sign(x, out=None):
    return _each(lambda a: select(a == a, cast(a > 0, a) - cast(a < 0, a), a), x, out)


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


def round(a, decimals=0, out=None):
    def rounded(x):
        if dtype_kind(x) == "c":
            return _akc.make_complex(rounded(x.real), rounded(x.imag))
        return round_scaled(x, decimals) if dtype_kind(x) == "f" else cast(builtins.round(x, decimals), x)

    return _each(rounded, a, out)


def clip(a, a_min=None, a_max=None, out=None):
    raised = a if a_min is None else maximum(a, a_min)
    return positive(raised, out) if a_max is None else minimum(raised, a_max, out)


def where(condition, x, y):
    x, y = operand(x), operand(y)
    dtype = promote_elements(x, y)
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
