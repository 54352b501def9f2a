"""NumPy's ufuncs. _loops.py explains the letters after each name."""

from math import pi

import _akc
import _elementary
from _akc import INF, cast, dtype_kind, kind_of

from numpy import _loops
from numpy import _scalar_functions as scalar
from numpy._scalar_functions import by_parts, family
from numpy._ufunc import PairUfunc, ufunc

__all__ = (
    "abs",
    "absolute",
    "add",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "bitwise_and",
    "bitwise_count",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_not",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "deg2rad",
    "degrees",
    "divide",
    "divmod",
    "equal",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "float_power",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "frexp",
    "gcd",
    "greater",
    "greater_equal",
    "heaviside",
    "hypot",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "lcm",
    "ldexp",
    "left_shift",
    "less",
    "less_equal",
    "log",
    "log10",
    "log1p",
    "log2",
    "logaddexp",
    "logaddexp2",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "modf",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "power",
    "rad2deg",
    "radians",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "spacing",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "true_divide",
    "trunc",
    "ufunc",
)


def _new(name, kinds, function, choose=_loops.common):
    return ufunc(name, kinds, function, choose, None, None)


def _binary(name, kinds, function, identity, choose=_loops.common):
    """One that is associative and commutative."""
    return ufunc(name, kinds, function, choose, lambda: identity, lambda dtype: cast(identity, dtype))


def _extreme(name, function, neutral):
    return ufunc(name, "biufc", function, _loops.common, None, neutral)


def _comparison(name, function):
    return ufunc(name, "biufc?", function, _loops.comparison, None, None)


def _pair(name, kinds, function):
    return PairUfunc(name, kinds, function, _loops.common, None, None)


_WITH_SHARED_EXPONENT = _new("power", "iufc", scalar.power_of_scalar)


class _Power(ufunc):
    def _apply(self, operands, out=None):
        base, exponent = operands
        if kind_of(exponent) != "number":
            return ufunc._apply(self, operands, out)
        if dtype_kind(base) in "biu" and dtype_kind(exponent) == "i" and not _akc.caller_is_numba() and exponent < 0:
            if dtype_kind(_akc.promote_elements(base, exponent)) == "i":
                raise ValueError("Integers to negative integer powers are not allowed.")
        return _WITH_SHARED_EXPONENT._apply(operands, out)


# ---- Arithmetic

add = _binary("add", "biufc", lambda a, b: a + b, 0)
subtract = _new("subtract", "iufc!", lambda a, b: a - b)
multiply = _binary("multiply", "biufc", lambda a, b: a * b, 1)
divide = _new("divide", "fc", lambda a, b: scalar.divide(a, b), _loops.quotient)
floor_divide = _new("floor_divide", "iuf", lambda a, b: a // b)
remainder = _new("remainder", "iuf", lambda a, b: a % b)
fmod = _new("fmod", "iuf", scalar.fmod)
divmod = _pair("divmod", "iuf", lambda a, b: (a // b, a % b))
power = _Power("power", "iufc", scalar.power, _loops.common, None, None)
float_power = _new("float_power", "fc", scalar.power, _loops.double)
negative = _new("negative", "iufc!", lambda x: -x)
positive = _new("positive", "iufc!", lambda x: x)
absolute = _new("absolute", "biufcr", scalar.size)
fabs = _new("fabs", "f", lambda x: _akc.fabs(x))
sign = _new("sign", "iufc!", scalar.sign)
heaviside = _new("heaviside", "f", scalar.heaviside)
conjugate = _new("conjugate", "iufc", lambda x: x.conjugate())
square = _new("square", "iufc", lambda x: x * x)
reciprocal = _new("reciprocal", "iufc", scalar.reciprocal)
sqrt = _new("sqrt", "fc", scalar.sqrt)
cbrt = _new("cbrt", "f", lambda x: _elementary.cbrt(x))
gcd = _binary("gcd", "iu!", scalar.gcd, 0)
lcm = _new("lcm", "iu!", scalar.lcm)

# ---- Exponentials and trigonometry

exp = _new("exp", "fc", lambda x: family(x).exp(x))
exp2 = _new("exp2", "fc", lambda x: family(x).exp2(x))
expm1 = _new("expm1", "fc", lambda x: family(x).expm1(x))
log = _new("log", "fc", lambda x: family(x).log(x))
log2 = _new("log2", "fc", lambda x: family(x).log2(x))
log10 = _new("log10", "fc", lambda x: family(x).log10(x))
log1p = _new("log1p", "fc", lambda x: family(x).log1p(x))
sin = _new("sin", "fc", lambda x: family(x).sin(x))
cos = _new("cos", "fc", lambda x: family(x).cos(x))
tan = _new("tan", "fc", lambda x: family(x).tan(x))
sinh = _new("sinh", "fc", lambda x: family(x).sinh(x))
cosh = _new("cosh", "fc", lambda x: family(x).cosh(x))
tanh = _new("tanh", "fc", lambda x: family(x).tanh(x))
arcsin = _new("arcsin", "fc", lambda x: family(x).asin(x))
arccos = _new("arccos", "fc", lambda x: family(x).acos(x))
arctan = _new("arctan", "fc", lambda x: family(x).atan(x))
arcsinh = _new("arcsinh", "fc", lambda x: family(x).asinh(x))
arccosh = _new("arccosh", "fc", lambda x: family(x).acosh(x))
arctanh = _new("arctanh", "fc", lambda x: family(x).atanh(x))
arctan2 = _new("arctan2", "f", lambda y, x: _elementary.atan2(y, x))
hypot = _binary("hypot", "f", lambda x, y: _elementary.hypot(x, y), 0)
logaddexp = _binary("logaddexp", "f", scalar.logaddexp, -INF)
logaddexp2 = _binary("logaddexp2", "f", scalar.logaddexp2, -INF)
degrees = _new("degrees", "f", lambda x: x * (180 / cast(pi, x)))
radians = _new("radians", "f", lambda x: x * (cast(pi, x) / 180))
rad2deg = _new("rad2deg", "f", degrees._function)
deg2rad = _new("deg2rad", "f", radians._function)

# ---- Bits

bitwise_and = _binary("bitwise_and", "biu", lambda a, b: a & b, -1)
bitwise_or = _binary("bitwise_or", "biu", lambda a, b: a | b, 0)
bitwise_xor = _binary("bitwise_xor", "biu", lambda a, b: a ^ b, 0)
invert = _new("invert", "biu", lambda x: ~x)
left_shift = _new("left_shift", "iu", lambda a, b: a << b)
right_shift = _new("right_shift", "iu", lambda a, b: a >> b)
bitwise_count = _new("bitwise_count", "iu?", scalar.bit_count)

# ---- Comparisons and logic

equal = _comparison("equal", lambda a, b: a == b)
not_equal = _comparison("not_equal", lambda a, b: a != b)
less = _comparison("less", lambda a, b: scalar.less(a, b))
less_equal = _comparison("less_equal", lambda a, b: scalar.less_equal(a, b))
greater = _comparison("greater", lambda a, b: scalar.less(b, a))
greater_equal = _comparison("greater_equal", lambda a, b: scalar.less_equal(b, a))
logical_and = _binary("logical_and", "b?", lambda a, b: a & b, True, _loops.truths)
logical_or = _binary("logical_or", "b?", lambda a, b: a | b, False, _loops.truths)
logical_xor = _binary("logical_xor", "b?", lambda a, b: a ^ b, False, _loops.truths)
logical_not = _new("logical_not", "b?", lambda x: ~x, _loops.truths)
maximum = _extreme("maximum", scalar.larger, lambda dtype: scalar.worst(dtype, True))
minimum = _extreme("minimum", scalar.smaller, lambda dtype: scalar.worst(dtype, False))
fmax = _extreme("fmax", scalar.larger_number, lambda dtype: scalar.worst_number(dtype, True))
fmin = _extreme("fmin", scalar.smaller_number, lambda dtype: scalar.worst_number(dtype, False))

# ---- The parts of floats

isnan = _new("isnan", "biufc?", lambda x: x != x)
isinf = _new("isinf", "biufc?", scalar.is_infinite)
isfinite = _new("isfinite", "biufc?", scalar.is_finite)
signbit = _new("signbit", "f?", lambda x: _akc.copysign(1.0, x) < 0)
copysign = _new("copysign", "f", lambda a, b: _akc.copysign(a, b))
nextafter = _new("nextafter", "fe", scalar.nextafter)
spacing = _new("spacing", "fe", scalar.spacing)
floor = _new("floor", "biuf", lambda x: by_parts(_akc.floor, x))
ceil = _new("ceil", "biuf", lambda x: by_parts(_akc.ceil, x))
trunc = _new("trunc", "biuf", lambda x: by_parts(_akc.trunc, x))
rint = _new("rint", "fc", lambda x: by_parts(_akc.rint, x))
modf = _pair("modf", "f", scalar.modf)
frexp = _pair("frexp", "f", scalar.frexp)
ldexp = _new("ldexp", "fn", lambda x, n: _elementary.ldexp(x, n), _loops.float_and_exponent)

# ---- Other names

abs = absolute
bitwise_invert = bitwise_not = invert
bitwise_left_shift = left_shift
bitwise_right_shift = right_shift
conj = conjugate
mod = remainder
true_divide = divide
