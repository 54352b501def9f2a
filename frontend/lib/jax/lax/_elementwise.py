"""Elementwise primitives. Unlike JAX's, they promote their operands as jax.numpy does."""

import _akc
from _akc import as_jax, cast, dtype_kind, dtype_size, refuse
from numpy._broadcasting import apply

import jax.numpy as jnp
from jax import nn
from jax._values import dtype_from, inexact, numeric, plain, promoted, tagged, to_jax
from jax.numpy._ufuncs import Ufunc
from jax.scipy import special

__all__ = (
    "abs",
    "acos",
    "acosh",
    "add",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitcast_convert_type",
    "bitwise_and",
    "bitwise_not",
    "bitwise_or",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "clamp",
    "complex",
    "conj",
    "convert_element_type",
    "cos",
    "cosh",
    "digamma",
    "div",
    "eq",
    "erf",
    "erf_inv",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "floor",
    "ge",
    "gt",
    "imag",
    "integer_pow",
    "is_finite",
    "le",
    "lgamma",
    "log",
    "log1p",
    "logistic",
    "lt",
    "max",
    "min",
    "mul",
    "ne",
    "neg",
    "nextafter",
    "population_count",
    "pow",
    "real",
    "reciprocal",
    "rem",
    "round",
    "rsqrt",
    "select",
    "select_n",
    "shift_left",
    "shift_right_arithmetic",
    "shift_right_logical",
    "sign",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "sub",
    "tan",
    "tanh",
)

abs = jnp.abs
acos = jnp.acos
acosh = jnp.acosh
add = jnp.add
asin = jnp.asin
asinh = jnp.asinh
atan = jnp.atan
atan2 = jnp.atan2
atanh = jnp.atanh
bitwise_and = jnp.bitwise_and
bitwise_not = jnp.bitwise_not
bitwise_or = jnp.bitwise_or
bitwise_xor = jnp.bitwise_xor
cbrt = jnp.cbrt
ceil = jnp.ceil
conj = jnp.conj
cos = jnp.cos
cosh = jnp.cosh
exp = jnp.exp
exp2 = jnp.exp2
expm1 = jnp.expm1
floor = jnp.floor
imag = jnp.imag
log = jnp.log
log1p = jnp.log1p
nextafter = jnp.nextafter
pow = jnp.pow
real = jnp.real
reciprocal = jnp.reciprocal
sign = jnp.sign
sin = jnp.sin
sinh = jnp.sinh
sqrt = jnp.sqrt
square = jnp.square
tan = jnp.tan
tanh = jnp.tanh
sub = jnp.subtract
mul = jnp.multiply
neg = jnp.negative
max = jnp.maximum
min = jnp.minimum
eq = jnp.equal
ne = jnp.not_equal
lt = jnp.less
le = jnp.less_equal
gt = jnp.greater
ge = jnp.greater_equal
is_finite = jnp.isfinite
integer_pow = jnp.power
shift_left = jnp.left_shift
logistic = nn.sigmoid
erf = special.erf
erfc = special.erfc
erf_inv = special.erfinv
lgamma = special.gammaln
digamma = special.digamma


def _truncated_quotient(a, b):
    if dtype_kind(a) in "fc":
        return a / b
    quotient = a // b
    quotient += cast((quotient * b != a) & ((a < 0) != (b < 0)), a)
    return _akc.select(b == 0, ~cast(0, a), quotient)


def _truncated_remainder(a, b):
    if dtype_kind(a) == "f":
        return _akc.as_host_array(jnp.fmod(tagged(a), tagged(b)))
    return a - _truncated_quotient(a, b) * b


def _nearest_away_from_zero(x):
    whole = _akc.trunc(x)
    return _akc.select(_akc.fabs(x - whole) >= 0.5, whole + _akc.copysign(cast(1, x), x), whole)


def _shifted_as(letter):
    def shift(a, b):
        return cast(
            cast(a, dtype_from(f"{letter}{dtype_size(a)}")) >> cast(b, dtype_from(f"{letter}{dtype_size(a)}")), a
        )

    return shift


div = Ufunc("div", "iufc", numeric, _truncated_quotient)
rem = Ufunc("rem", "iuf", numeric, _truncated_remainder)
rsqrt = Ufunc("rsqrt", "f", inexact, lambda x: 1 / _akc.sqrt(x))
round = Ufunc("round", "f", inexact, _nearest_away_from_zero)
shift_right_logical = Ufunc("shift_right_logical", "iu", numeric, _shifted_as("u"))
shift_right_arithmetic = Ufunc("shift_right_arithmetic", "iu", numeric, _shifted_as("i"))


def complex(x, y):
    dtype, parts = promoted((x, y), inexact)
    if dtype_kind(dtype) != "f" or dtype_size(dtype) < 4:
        refuse(TypeError, f"complex does not accept dtype {_akc.dtype_of(dtype)}")
    return tagged(apply(_akc.make_complex, parts))


def population_count(x):
    x = to_jax(x)
    return jnp.bitwise_count(x.view(f"u{x.itemsize}")).astype(x.dtype)


def clamp(min, x, max):
    return jnp.minimum(jnp.maximum(x, min), max)


def convert_element_type(operand, new_dtype):
    return jnp.astype(operand, new_dtype)


def bitcast_convert_type(operand, new_dtype):
    x, dtype = to_jax(operand), dtype_from(new_dtype)
    if dtype_size(dtype) != x.itemsize:
        refuse(None, "a bitcast to a type of another size is not supported", "use x.view(dtype)")
    return as_jax(apply(lambda element: element.view(dtype), (plain(x, x.dtype),)), False)


def _require_same_shape(name, x, y):
    if jnp.shape(x) != jnp.shape(y):
        raise TypeError(f"{name} cases must have the same shapes, got {jnp.shape(x)} and {jnp.shape(y)}")


def select(pred, on_true, on_false):
    pred = to_jax(pred)
    if dtype_kind(pred) != "b":
        refuse(TypeError, f"select needs a boolean predicate, got {pred.dtype}")
    _require_same_shape("select", on_true, on_false)
    if pred.ndim and pred.shape != jnp.shape(on_true):
        raise TypeError(f"select `which` must be scalar or have the same shape as cases, got {pred.shape}")
    return jnp.where(pred, on_true, on_false)


def select_n(which, *cases):
    chosen = to_jax(cases[0])
    for position in _akc.unrolled(len(cases) - 1):
        _require_same_shape("select_n", chosen, cases[position + 1])
        chosen = jnp.where(to_jax(which) > position, cases[position + 1], chosen)
    return chosen
