"""What the ufuncs do to single elements, which are already in the type of their loop."""

import builtins

import _akc
import _complex
import _elementary
from _akc import (
    INF,
    NAN,
    bitcast,
    cast,
    copysign,
    dtype_kind,
    dtype_size,
    fabs,
    make_complex,
    select,
    uint64,
)
from _arithmetic import absolute, round_scaled

from numpy._limits import iinfo

_LARGEST_MULTIPLIED_POWER = 100


def family(x):
    """The module of the elementary functions for this type."""
    return _complex if dtype_kind(x) == "c" else _elementary


def sqrt(x):
    return _complex.sqrt(x) if dtype_kind(x) == "c" else _akc.sqrt(x)


def size(x):
    return _complex.size(x) if dtype_kind(x) == "c" else absolute(x)


def by_parts(function, x):
    """Applies a function of floats, which leaves integers as they are."""
    if dtype_kind(x) == "c":
        return make_complex(function(x.real), function(x.imag))
    return function(x) if dtype_kind(x) == "f" else x


def less(a, b):
    """NumPy orders complex numbers by their real parts, and then by their imaginary ones."""
    if dtype_kind(a) != "c":
        return a < b
    return select(a.real == b.real, a.imag < b.imag, (a.real < b.real) & (a.imag == a.imag) & (b.imag == b.imag))


def less_equal(a, b):
    return less(a, b) | (a == b) if dtype_kind(a) == "c" else a <= b


def larger(a, b):
    """NumPy's maximum, which lets a NaN through."""
    return select(less(b, a) | (a != a), a, b) if dtype_kind(a) in "fc" else _akc.larger(a, b)


def smaller(a, b):
    return select(less(a, b) | (a != a), a, b) if dtype_kind(a) in "fc" else _akc.smaller(a, b)


def larger_number(a, b):
    return select(less(b, a) | (b != b), a, b)


def smaller_number(a, b):
    return select(less(a, b) | (b != b), a, b)


def worst(dtype, wants_larger):
    """The value that every other is at least as good as."""
    if dtype_kind(dtype) in "iu":
        return cast(iinfo(dtype).min if wants_larger else iinfo(dtype).max, dtype)
    infinity = -INF if wants_larger else INF
    return cast(not wants_larger if dtype_kind(dtype) == "b" else make_complex(infinity, infinity), dtype)


def worst_number(dtype, wants_larger):
    return cast(NAN, dtype) if dtype_kind(dtype) in "fc" else worst(dtype, wants_larger)


def divide(x, y):
    """For complex numbers, Smith's method in NumPy's order of operations, with the roles swapped by selects."""
    if dtype_kind(x) != "c":
        return x / y
    is_flat = fabs(y.real) >= fabs(y.imag)
    major, minor = select(is_flat, y.real, y.imag), select(is_flat, y.imag, y.real)
    is_zero = is_flat & (major == 0)
    ratio = minor / major
    scale = 1 / select(is_zero, 0.0, major + minor * ratio)
    along = select(is_flat, x.real + x.imag * ratio, x.real * ratio + x.imag)
    across = select(is_flat, x.imag - x.real * ratio, x.imag * ratio - x.real)
    return make_complex(select(is_zero, x.real, along) * scale, select(is_zero, x.imag, across) * scale)


def reciprocal(x):
    if dtype_kind(x) in "iu":
        return select(absolute(x) == 1, x, cast(0, x))
    if dtype_kind(x) == "f":
        return 1 / x
    is_flat = fabs(x.imag) <= fabs(x.real)
    major, minor = select(is_flat, x.real, x.imag), select(is_flat, x.imag, x.real)
    ratio = minor / major
    divisor = major + minor * ratio
    return make_complex(select(is_flat, 1.0, ratio) / divisor, -select(is_flat, ratio, 1.0) / divisor)


def _complex_power(base, exponent):
    count = _akc.python_int(exponent.real)
    if exponent == 0:
        return cast(1, base)
    if base == 0:
        return cast(select(exponent.real > 0, 0j, make_complex(NAN, NAN)), base)
    if (exponent != count) | (absolute(count) >= _LARGEST_MULTIPLIED_POWER):
        return _complex.power(base, exponent)
    product = base ** absolute(count)
    return divide(cast(1, base), product) if count < 0 else product


def power(base, exponent):
    return _complex_power(base, exponent) if dtype_kind(base) == "c" else base**exponent


def power_of_scalar(base, exponent):
    """NumPy's fast paths, for one exponent that a whole array shares. The tests are alike for every element."""
    if dtype_kind(base) in "fc":
        if exponent == 2:
            return base * base
        if exponent == 0.5:
            return sqrt(base)
        if exponent == -1:
            return reciprocal(base)
    return power(base, exponent)


def fmod(a, b):
    if dtype_kind(a) == "f":
        return _elementary.fmod(a, b)
    return select((a % b != 0) & ((a < 0) != (b < 0)), a % b - b, a % b)


def modf(x):
    whole = _akc.trunc(x)
    return copysign(select(fabs(x) == INF, 0.0, x - whole), x), whole


def frexp(x):
    fraction, exponent = _elementary.frexp(x)
    return fraction, _akc.int32(exponent)


def _magnitude(n):
    """Unsigned, so that the most negative integer has one."""
    return uint64(absolute(_akc.int64(n)) if dtype_kind(n) == "i" else n)


def _unsigned_gcd(a, b):
    a, b = _magnitude(a), _magnitude(b)
    while b != 0:
        a, b = b, a % b
    return a


def gcd(a, b):
    return cast(_unsigned_gcd(a, b), a)


def lcm(a, b):
    return cast(_magnitude(a) // _unsigned_gcd(a, b) * _magnitude(b), a)


def bit_count(n):
    return _akc.uint8(_akc.popcount(_magnitude(n)))


def is_infinite(x):
    return (absolute(x.real) == INF) | (absolute(x.imag) == INF) if dtype_kind(x) in "fc" else False


def is_finite(x):
    return (absolute(x.real) < INF) & (absolute(x.imag) < INF) if dtype_kind(x) in "fc" else True


def sign(x):
    return _complex.direction(x) if dtype_kind(x) == "c" else select(x == x, cast(x > 0, x) - cast(x < 0, x), x)


def heaviside(x, at_zero):
    return select(x == 0, at_zero, select(x != x, x, cast(x > 0, x)))


def _gap(a, b):
    return select(a == b, 0.0, -fabs(a - b))


def logaddexp(a, b):
    return larger(a, b) + _elementary.log1p(_elementary.exp(_gap(a, b)))


def logaddexp2(a, b):
    return larger(a, b) + _complex.LOG2_E * _elementary.log1p(_elementary.exp2(_gap(a, b)))


def nextafter(x, toward):
    """Floats of one sign are in the order of their bits."""
    bits = bitcast(x, _akc.int64 if dtype_size(x) == 8 else _akc.int32 if dtype_size(x) == 4 else _akc.int16)
    tiniest = bitcast(cast(1, bits), x)
    moved = bitcast(select((toward > x) == (x > 0), bits + 1, bits - 1), x)
    moved = select(x == 0, select(toward > 0, tiniest, -tiniest), moved)
    return select((x != x) | (toward != toward), x + toward, select(x == toward, toward, moved))


def spacing(x):
    """The step away from zero; but NumPy's float16 always steps upward."""
    toward = cast(INF, x) if dtype_size(x) == 2 else select(x < 0, cast(-INF, x), cast(INF, x))
    return select(is_infinite(x), NAN, nextafter(x, toward) - x)


def rounded(x, decimals):
    if dtype_kind(x) in "fc":
        return by_parts(lambda part: round_scaled(part, decimals), x)
    return cast(builtins.round(_akc.python_scalar(x), decimals), x)
