"""The operators of arrays, and the functions of elements that are not ufuncs."""

from math import pi

import _akc
from _akc import INF, cast, dtype_kind, dtype_of, dtype_size, kind_of, promote_elements, promote_types, refuse, select

from numpy import _masks
from numpy import _scalar_functions as scalar
from numpy._broadcasting import apply, operand
from numpy._limits import finfo, iinfo
from numpy._scalar_functions import larger, smaller
from numpy._ufuncs import *

__all__ = (
    "angle",
    "around",
    "clip",
    "fix",
    "imag",
    "isclose",
    "iscomplex",
    "iscomplexobj",
    "isneginf",
    "isposinf",
    "isreal",
    "isrealobj",
    "nan_to_num",
    "real",
    "round",
    "sinc",
    "where",
)


def _ufunc_for(symbol):
    """Tests, where a table would make every ufunc in it at the first use of any."""
    if symbol in "+-":
        return add if symbol == "+" else subtract
    if symbol in "**":
        return multiply if symbol == "*" else power
    if symbol in "//%":
        return divide if symbol == "/" else floor_divide if symbol == "//" else remainder
    if symbol in "<=>=":
        return less if symbol == "<" else less_equal if symbol == "<=" else greater if symbol == ">" else greater_equal
    if symbol in "==!=":
        return equal if symbol == "==" else not_equal
    if symbol in "&|^":
        return bitwise_and if symbol == "&" else bitwise_or if symbol == "|" else bitwise_xor
    return left_shift if symbol == "<<" else right_shift


def _is_square_of_booleans(x, y):
    """NumPy takes `x ** 2` for np.square, which shows in the type of this result alone."""
    is_two = kind_of(y) == "number" and dtype_of(y) is _akc.int64 and _akc.is_weak(y) and _akc.is_constant(y) and y == 2
    return is_two and dtype_kind(x) == "b" and not _akc.caller_is_numba()


def operate(symbol, x, y, out=None):
    if symbol == "**" and _is_square_of_booleans(x, y):
        return square(x, out)
    return _ufunc_for(symbol)._apply((operand(x), operand(y)), out)


def _each(function, x, out=None):
    return apply(lambda a: function(cast(a, dtype_of(a))), (operand(x),), out)


def real(val):
    return operand(val).real


def imag(val):
    return operand(val).imag


def angle(z, deg=False):
    z = operand(z)
    radians = arctan2(z.imag, z.real) if dtype_kind(z) == "c" else arctan2(0, z)
    return radians * (180 / pi) if deg else radians


def iscomplex(x):
    return _each(lambda a: a.imag != 0, x)


def isreal(x):
    return _each(lambda a: a.imag == 0, x)


def iscomplexobj(x):
    return dtype_kind(operand(x)) == "c"


def isrealobj(x):
    return not iscomplexobj(x)


def _is_infinity(x, infinity, out):
    if iscomplexobj(x):
        refuse(TypeError, "This operation is not supported for complex values because it would be ambiguous.")
    return _each(lambda a: a == infinity, x, out)


def isposinf(x, out=None):
    return _is_infinity(x, INF, out)


def isneginf(x, out=None):
    return _is_infinity(x, -INF, out)


def nan_to_num(x, copy=True, nan=0.0, posinf=None, neginf=None):
    def finite(a):
        a = select(a == INF, cast(finfo(a).max if posinf is None else posinf, a), a)
        a = select(a == -INF, cast(finfo(a).min if neginf is None else neginf, a), a)
        return select(a != a, cast(nan, a), a)

    if kind_of(x) == "array" and x.ndim > 0 and not copy:
        return _each(lambda a: scalar.by_parts(finite, a), x, x)
    return _each(lambda a: scalar.by_parts(finite, a), x)


def fix(x, out=None):
    return trunc(x, out)


def round(a, decimals=0, out=None):
    if kind_of(a) == "number" and _akc.caller_is_numba():
        a = _akc.python_scalar(a)
    a = operand(a)
    if dtype_kind(a) == "b":
        return rint(a, out)
    return _each(lambda x: scalar.rounded(x, _akc.as_index(decimals)), a, out)


around = round


def sinc(x):
    """At 0 it takes an angle so small that the quotient is 1."""
    angles = _each(lambda a: a * pi, x)
    angles = _each(lambda a: select(a == 0, cast(finfo(a).eps, a), a), angles)
    return _each(lambda a: divide(sin(a), a), angles)


def _bound(limit, a):
    """A Python integer beyond the range of the array's type is no limit at all."""
    limit = operand(limit)
    if _akc.is_weak(limit) and dtype_kind(limit) == "i" and dtype_kind(a) in "iu" and dtype_size(a) < 8:
        return _akc.smaller(_akc.larger(limit, iinfo(a.dtype).min), iinfo(a.dtype).max)
    return limit


def clip(a, a_min=None, a_max=None, out=None, *, min=None, max=None):
    a, low, high = operand(a), min if a_min is None else a_min, max if a_max is None else a_max
    raised = a if low is None else maximum(a, _bound(low, a))
    clipped = _each(lambda x: x, raised, out) if high is None else minimum(raised, _bound(high, a), out)
    keeps_type = out is None and kind_of(a) == "array" and _akc.caller_is_numba()
    return clipped.astype(a.dtype, copy=False) if keeps_type else clipped


def where(condition, x=None, y=None, /):
    if x is None and y is None:
        return _masks.nonzero(condition)
    if x is None or y is None:
        refuse(ValueError, "either both or neither of x and y should be given")
    x, y = operand(x), operand(y)
    dtype = promote_types(x, y) if _akc.caller_is_numba() else promote_elements(x, y)
    return apply(lambda test, a, b: select(test, cast(a, dtype), cast(b, dtype)), (operand(condition), x, y))


def isclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False):
    def close(x, y, relative, least):
        y = y * 1.0
        size = scalar.absolute(y)
        is_near = (scalar.absolute(x - y) <= least + relative * size) & scalar.is_finite(y)
        return is_near | (x == y) | (equal_nan & (x != x) & (y != y))

    return apply(close, (operand(a), operand(b), operand(rtol), operand(atol)))
