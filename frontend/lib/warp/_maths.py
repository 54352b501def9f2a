"""Warp's functions of scalars. Where a function has a corner, its derivative there is Warp's."""

import _akc
import _elementary
from _akc import INF, cast, dtype_kind, fabs, kind_of, refuse, select, with_derivative

from warp._scalars import elementary, floats, for_caller, unified
from warp._values import combine, each, each_pair, is_fixed, type_name

__all__ = (
    "E",
    "HALF_PI",
    "INF",
    "LN10",
    "LN2",
    "LOG10E",
    "LOG2E",
    "NAN",
    "PHI",
    "PI",
    "TAU",
    "abs",
    "acos",
    "add",
    "asin",
    "atan",
    "atan2",
    "cbrt",
    "ceil",
    "clamp",
    "cos",
    "cosh",
    "degrees",
    "div",
    "e",
    "erf",
    "erfc",
    "exp",
    "floor",
    "floordiv",
    "frac",
    "half_pi",
    "inf",
    "isfinite",
    "isinf",
    "isnan",
    "lerp",
    "ln10",
    "ln2",
    "log",
    "log10",
    "log10e",
    "log2",
    "log2e",
    "max",
    "min",
    "mod",
    "mul",
    "nan",
    "neg",
    "nonzero",
    "phi",
    "pi",
    "pow",
    "radians",
    "rint",
    "round",
    "sign",
    "sin",
    "sinh",
    "smoothstep",
    "sqrt",
    "step",
    "sub",
    "tan",
    "tanh",
    "tau",
    "trunc",
    "where",
)

pi = PI = 3.141592653589793
half_pi = HALF_PI = 1.5707963267948966
tau = TAU = 6.283185307179586
e = E = 2.718281828459045
phi = PHI = 1.618033988749895
ln2 = LN2 = 0.6931471805599453
ln10 = LN10 = 2.302585092994046
log2e = LOG2E = 1.4426950408889634
log10e = LOG10E = 0.4342944819032518
inf = INF
nan = NAN = _akc.NAN


def _of_float(function):
    return lambda x: for_caller(elementary(function, x))


sqrt = _of_float(_akc.sqrt)
floor = _of_float(_akc.floor)
ceil = _of_float(_akc.ceil)
trunc = _of_float(_akc.trunc)
rint = _of_float(_akc.rint)
sin = _of_float(_elementary.sin)
cos = _of_float(_elementary.cos)
tan = _of_float(_elementary.tan)
atan = _of_float(_elementary.atan)
sinh = _of_float(_elementary.sinh)
cosh = _of_float(_elementary.cosh)
tanh = _of_float(_elementary.tanh)
exp = _of_float(_elementary.exp)
log = _of_float(_elementary.log)
log2 = _of_float(_elementary.log2)
log10 = _of_float(_elementary.log10)
cbrt = _of_float(_elementary.cbrt)
erf = _of_float(_elementary.erf)
erfc = _of_float(_elementary.erfc)


def atan2(y, x):
    return for_caller(elementary(_elementary.atan2, y, x))


def pow(x, y):
    base, exponent = floats(x, y)
    return for_caller(base**exponent)


def _round_away(x):
    whole = _akc.trunc(x)
    return select(fabs(x - whole) >= 0.5, whole + _akc.copysign(cast(1, x), x), whole)


def _within_one(x):
    """At the ends the slope of an inverse sine is infinite, and Warp takes it as 0."""
    return select(fabs(x) < 1, x, with_derivative(smallest(largest(x, cast(-1, x)), cast(1, x)), 0))


round = _of_float(_round_away)
frac = _of_float(lambda x: x - _akc.trunc(x))
asin = _of_float(lambda x: _elementary.asin(_within_one(x)))
acos = _of_float(lambda x: _elementary.acos(_within_one(x)))
radians = _of_float(lambda x: x * (pi / 180))
degrees = _of_float(lambda x: x * (180 / pi))


def _on_each(function, x):
    return each(function, x) if is_fixed(x) else for_caller(function(*unified(x)))


def magnitude(x):
    signed = select(x < 0, -x, x)
    return with_derivative(fabs(x), signed) if dtype_kind(x) == "f" else signed


def abs(x):
    return _on_each(magnitude, x)


def sign(x):
    return _on_each(lambda y: cast(select(y < 0, -1, 1), y), x)


def step(x):
    return _on_each(lambda y: cast(y < 0, y), x)


def nonzero(x):
    return _on_each(lambda y: cast(y != 0, y), x)


def smallest(a, b):
    return select((a < b) | (b != b), a, b) if dtype_kind(a) == "f" else _akc.smaller(a, b)


def largest(a, b):
    return select((a > b) | (b != b), a, b) if dtype_kind(a) == "f" else _akc.larger(a, b)


def _extreme(choose, a, b):
    if b is None:
        if not is_fixed(a):
            refuse(TypeError, "wp.min and wp.max take two values, or one vector")
        best = a._items[0]
        for x in a._items[1:]:
            best = choose(best, x)
        return for_caller(best)
    if is_fixed(a):
        return each_pair("wp.min or wp.max", lambda x, y: choose(*unified(x, y)), a, b)
    return for_caller(choose(*unified(a, b)))


def min(a, b=None):
    return _extreme(smallest, a, b)


def max(a, b=None):
    return _extreme(largest, a, b)


def clamp(x, low, high):
    if is_fixed(x):
        return min(max(x._type()(low), x), x._type()(high))
    x, low, high = unified(x, low, high)
    return for_caller(smallest(largest(low, x), high))


def where(cond, value_if_true, value_if_false):
    a, b = value_if_true, value_if_false
    if kind_of(a) == "number" and kind_of(b) == "number":
        return for_caller(select(cond, *unified(a, b)))
    if kind_of(a) != kind_of(b) or (is_fixed(a) and a._axes is not b._axes):
        refuse(TypeError, f"wp.where needs two values of one type, not {type_name(a)} and {type_name(b)}")
    return select(cond, a, b)


def lerp(a, b, t):
    if is_fixed(a):
        return each_pair("wp.lerp", lambda x, y: _between(*floats(x, y, t)), a, b)
    return for_caller(_between(*floats(a, b, t)))


def _between(a, b, t):
    return a * (1 - t) + b * t


def smoothstep(a, b, x):
    a, b, x = floats(a, b, x)
    t = smallest(largest(cast(0, x), (x - a) / (b - a)), cast(1, x))
    return for_caller(t * t * (3 - 2 * t))


def _operator(symbol):
    return lambda a, b: for_caller(combine(symbol, a, b))


add = _operator("+")
sub = _operator("-")
mul = _operator("*")
div = _operator("/")
mod = _operator("%")
floordiv = _operator("//")


def neg(x):
    return -x


def _for_any(test, x):
    found = False
    for number in x._items if is_fixed(x) else floats(x):
        found |= test(number)
    return bool(found)


def isnan(a):
    return _for_any(lambda x: x != x, a)


def isinf(a):
    return _for_any(lambda x: fabs(x) == INF, a)


def isfinite(a):
    return not _for_any(lambda x: not fabs(x) < INF, a)
