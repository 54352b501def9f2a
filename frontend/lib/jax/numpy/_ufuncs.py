"""Functions of elements. Most take their function of scalars from NumPy, and only their types from JAX."""

import _akc
import numpy as np
from _akc import (
    as_jax,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    is_constant,
    is_jax_weak,
    is_weak,
    kind_of,
    promote_jax,
    refuse,
    select,
    tuple_length,
    with_derivative,
)
from numpy import _scalar_functions as scalar
from numpy._broadcasting import apply
from numpy._ufunc import _through_float32

from jax._values import (
    common_type,
    element_as,
    has_derivatives,
    inexact,
    moving,
    numeric,
    operand,
    promoting,
    tagged,
    to_jax,
)

__all__ = (
    "abs",
    "absolute",
    "acos",
    "acosh",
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
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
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
    "clip",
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
    "i0",
    "imag",
    "invert",
    "isclose",
    "iscomplex",
    "iscomplexobj",
    "isfinite",
    "isinf",
    "isnan",
    "isneginf",
    "isposinf",
    "isreal",
    "isrealobj",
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
    "nan_to_num",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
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
    "sinc",
    "sinh",
    "spacing",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "true_divide",
    "trunc",
    "unwrap",
    "where",
)


def _same(dtype):
    return dtype


def _truth(dtype):
    return as_jax(_akc.bool_, False)


class Ufunc:
    __name__: str
    _kinds: str  # of the types that it works in
    _rule: object  # gives that type from the operands' common one
    _function: object

    _description = "JAX function"
    _only_reads = True
    nout = 1

    @property
    def nin(self):
        return tuple_length(_akc.parameter_names(self._function))

    def __repr__(self):
        return f"<jnp.ufunc '{self.__name__}'>"

    def _element(self, dtype, elements):
        x = element_as(elements[0], dtype)
        values = (x,) if tuple_length(elements) == 1 else (x, element_as(elements[1], dtype))
        if dtype_size(x) == 2 and dtype_kind(x) == "f" and "e" not in self._kinds:
            return _through_float32(self._function, values)
        return self._function(*values)

    def _apply(self, args):
        operands = (operand(args[0]),) if tuple_length(args) == 1 else (operand(args[0]), operand(args[1]))
        dtype = self._rule(promote_jax(operands[0], operands[-1]))
        if dtype_kind(dtype) not in self._kinds:
            refuse(TypeError, f"{self.__name__} does not accept dtype {dtype_of(dtype)}", "convert with .astype()")
        if kind_of(operands[0]) == "number" and kind_of(operands[-1]) == "number":
            return as_jax(self._element(dtype, operands), is_jax_weak(dtype))
        return as_jax(apply(lambda *elements: self._element(dtype, elements), operands), is_jax_weak(dtype))

    def __call__(self, *args):
        if tuple_length(args) != self.nin:
            refuse(TypeError, f"{self.__name__}() takes {self.nin} positional arguments but {len(args)} were given")
        return self._apply(args)

    def outer(self, A, B):
        A, B = to_jax(A), to_jax(B)
        return self(A[(..., *(None,) * B.ndim)], B)

    def reduce(self, a, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=None):
        from jax.numpy import _reductions

        return _reductions._reduce_with(self.__name__, a, axis, dtype, keepdims, initial, where)

    def accumulate(self, a, axis=0, dtype=None, out=None):
        return tagged(_akc.evaluate(self.__name__, "numpy").accumulate(to_jax(a), axis, dtype or a.dtype))


def _like(model, rule=_same, function=None):
    """The ufunc with the name of one of NumPy's."""
    return Ufunc(model.__name__, model._kinds, rule, model._function if function is None else function)


# ---- Scalar functions whose values or derivatives are not NumPy's


def _floor_divide(a, b):
    """XLA's quotient by zero is -1, which JAX then rounds down."""
    if dtype_kind(a) == "f":
        return a // b
    return select(b == 0, cast(-1, a) - cast((a != 0) & (dtype_kind(a) == "i"), a), a // b)


def _absolute(x):
    if not has_derivatives(x):
        return scalar.size(x)
    carrier = select(x >= 0, x, -x) if dtype_kind(x) == "f" else scalar.size(select(x == 0, cast(1, x), x))
    return with_derivative(scalar.size(x), carrier)


def _shared_at_ties(winner, a, b):
    if dtype_kind(a) != "f" or not has_derivatives(a):
        return winner
    share = select(a == b, cast(0.5, a), cast(a == winner, a))
    return with_derivative(winner, share * a + (1 - share) * b)


def _logaddexp(a, b):
    """Its derivatives are smooth where the two are equal."""
    value = scalar.logaddexp(a, b)
    if not has_derivatives(value):
        return value
    level = with_derivative(value, 0)
    return with_derivative(value, np.log(np.exp(_less_level(a, level)) + np.exp(_less_level(b, level))))


def _less_level(x, level):
    return select(x == level, with_derivative(cast(0, x), x), x - level)


def _whole_power(x, count):
    """By squaring, for a constant count that is not negative."""
    if count < 2:
        return x if count else cast(1, x)
    half = _whole_power(x * x, count // 2)
    return half * x if count % 2 else half


def _constant_power(x, count):
    if count < 0 and dtype_kind(x) in "iu":
        refuse(TypeError, f"Integers cannot be raised to negative powers, got integer_pow({describe(x)}, {count})")
    return scalar.divide(cast(1, x), _whole_power(x, -count)) if count < 0 else _whole_power(x, count)


class _Power(Ufunc):
    def _apply(self, args):
        exponent = args[1]
        if kind_of(exponent) == "number" and is_weak(exponent) and is_constant(exponent):
            if dtype_kind(exponent) == "i":
                return Ufunc("power", "iufc", numeric, lambda x: _constant_power(x, exponent))._apply(args[:1])
        power = Ufunc._apply(self, args)
        return as_jax(power, False) if not is_weak(exponent) and not is_jax_weak(exponent) else power


def _power(x, y):
    return scalar.power(x, y) if dtype_kind(x) != "i" else select(y < 0, cast(0, x), x ** _akc.larger(y, cast(0, y)))


add = _like(np.add)
subtract = _like(np.subtract)
multiply = _like(np.multiply)
divide = true_divide = _like(np.divide, inexact)
floor_divide = _like(np.floor_divide, numeric, _floor_divide)
remainder = mod = _like(np.remainder, numeric)
fmod = _like(np.fmod, numeric)
power = pow = _Power("power", "iufc", numeric, _power)
float_power = _like(np.float_power, inexact)
negative = _like(np.negative)
positive = _like(np.positive)
absolute = abs = _like(np.absolute, _same, _absolute)
fabs = _like(np.fabs, inexact, _absolute)
sign = _like(np.sign)
heaviside = _like(np.heaviside, inexact)
conjugate = conj = Ufunc("conjugate", "biufc", _same, lambda x: x.conjugate())
square = _like(np.square, numeric)
reciprocal = _like(np.reciprocal, inexact)
gcd = _like(np.gcd)
lcm = _like(np.lcm)
maximum = _like(np.maximum, _same, lambda a, b: _shared_at_ties(scalar.larger(a, b), a, b))
minimum = _like(np.minimum, _same, lambda a, b: _shared_at_ties(scalar.smaller(a, b), a, b))
fmax = _like(np.fmax)
fmin = _like(np.fmin)
logaddexp = _like(np.logaddexp, inexact, _logaddexp)
sqrt = _like(np.sqrt, inexact)
cbrt = _like(np.cbrt, inexact)
exp = _like(np.exp, inexact)
exp2 = _like(np.exp2, inexact)
expm1 = _like(np.expm1, inexact)
log = _like(np.log, inexact)
log2 = _like(np.log2, inexact)
log10 = _like(np.log10, inexact)
log1p = _like(np.log1p, inexact)
sin = _like(np.sin, inexact)
cos = _like(np.cos, inexact)
tan = _like(np.tan, inexact)
sinh = _like(np.sinh, inexact)
cosh = _like(np.cosh, inexact)
tanh = _like(np.tanh, inexact)
hypot = _like(np.hypot, inexact)
logaddexp2 = _like(np.logaddexp2, inexact)
degrees = _like(np.degrees, inexact)
radians = _like(np.radians, inexact)
rad2deg = _like(np.rad2deg, inexact)
deg2rad = _like(np.deg2rad, inexact)
signbit = _like(np.signbit, inexact)
copysign = _like(np.copysign, inexact)
nextafter = _like(np.nextafter, inexact)
spacing = _like(np.spacing, inexact)
rint = _like(np.rint, inexact)
arcsin = asin = _like(np.arcsin, inexact)
arccos = acos = _like(np.arccos, inexact)
arctan = atan = _like(np.arctan, inexact)
arcsinh = asinh = _like(np.arcsinh, inexact)
arccosh = acosh = _like(np.arccosh, inexact)
arctanh = atanh = _like(np.arctanh, inexact)
arctan2 = atan2 = _like(np.arctan2, inexact)
floor = _like(np.floor)
ceil = _like(np.ceil)
trunc = _like(np.trunc)
isnan = _like(np.isnan)
isinf = _like(np.isinf)
isfinite = _like(np.isfinite)
equal = _like(np.equal)
not_equal = _like(np.not_equal)
less = _like(np.less)
less_equal = _like(np.less_equal)
greater = _like(np.greater)
greater_equal = _like(np.greater_equal)
bitwise_and = _like(np.bitwise_and)
bitwise_or = _like(np.bitwise_or)
bitwise_xor = _like(np.bitwise_xor)
logical_and = _like(np.logical_and, _truth)
logical_or = _like(np.logical_or, _truth)
logical_xor = _like(np.logical_xor, _truth)
logical_not = _like(np.logical_not, _truth)
invert = bitwise_not = bitwise_invert = _like(np.invert)
left_shift = bitwise_left_shift = _like(np.left_shift, numeric)
right_shift = bitwise_right_shift = _like(np.right_shift, numeric)
bitwise_count = _like(np.bitwise_count, numeric)


def for_symbol(symbol):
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


# ---- Functions that are not ufuncs

real = moving(np.real)
imag = moving(np.imag)
angle = promoting(np.angle, 1, inexact)
sinc = promoting(np.sinc, 1, inexact)
i0 = promoting(np.i0, 1, inexact)
modf = promoting(np.modf, 1, inexact)
frexp = promoting(np.frexp, 1, inexact)
ldexp = promoting(np.ldexp, 1, inexact)
unwrap = promoting(np.unwrap, 1, inexact)
isclose = promoting(np.isclose, 2)
iscomplex = promoting(np.iscomplex)
isreal = promoting(np.isreal)
isposinf = promoting(np.isposinf)
isneginf = promoting(np.isneginf)
iscomplexobj = np.iscomplexobj
isrealobj = np.isrealobj


def divmod(x1, x2, /):
    return floor_divide(x1, x2), remainder(x1, x2)


def round(a, decimals=0, out=None):
    a = to_jax(a)
    return tagged(np.round(a, decimals), is_jax_weak(a))


around = round


def nan_to_num(x, copy=True, nan=0.0, posinf=None, neginf=None):
    return tagged(np.nan_to_num(to_jax(x), True, nan, posinf, neginf))


def clip(arr=None, /, min=None, max=None):
    raised = to_jax(arr) if min is None else maximum(min, arr)
    return raised if max is None else minimum(max, raised)


def where(condition, x=None, y=None, /, *, size=None, fill_value=None):
    if x is None and y is None:
        from jax.numpy._sorting import nonzero

        return nonzero(condition, size=size, fill_value=fill_value)
    if x is None or y is None:
        refuse(ValueError, "Either both or neither of the x and y arguments should be provided to jax.numpy.where")
    operands = (operand(condition), operand(x), operand(y))
    dtype = common_type(*operands[1:])
    chosen = apply(lambda test, a, b: select(test, element_as(a, dtype), element_as(b, dtype)), operands)
    return as_jax(chosen, is_jax_weak(dtype))
