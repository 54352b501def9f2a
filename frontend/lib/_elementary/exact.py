"""fmod, frexp and ldexp, whose results involve no approximation."""

from _akc import INF, NAN, Float, Int, cold, copysign, fabs, float64, fma, int32, int64, primitive, select, trunc

from _elementary.floats import clamp, like, pick, scale
from _elementary.logarithm import reduce_log

# Below these, every integer is a float: 2**24 and 2**53.
EXACT_QUOTIENT_LIMIT = (16777216.0, 9007199254740992.0)

# The base in which long_remainder divides: 2**50.
RADIX = 1125899906842624.0


def short_remainder(a: Float, b: Float) -> Float:
    """a mod b, for a >= 0 and a finite b > 0 whose quotient is below EXACT_QUOTIENT_LIMIT.

    The fma is exact. The rounded quotient can be one too large, which shows as a negative remainder.
    """
    remainder = fma(-trunc(a / b), b, a)
    return select(remainder < 0.0, remainder + b, remainder)


@cold
def long_remainder(a: Float, b: Float) -> Float:
    """a mod b in float64, for a > b >= 0, by long division."""
    if (a == INF) | (b == 0.0):
        return float64(NAN)
    divisor = b
    while divisor * RADIX <= a:
        divisor = divisor * RADIX
    while divisor >= b:
        a = short_remainder(a, divisor)
        divisor = select(divisor > b, divisor * (1.0 / RADIX), 0.0)
    return a


@primitive
def fmod(x: Float, y: Float) -> Float:
    """The remainder of x/y with the quotient truncated, which has the sign of x."""
    a, b = fabs(x), fabs(y)
    remainder = select(a < b, a, short_remainder(a, b))
    if a / b >= pick(x, EXACT_QUOTIENT_LIMIT):
        remainder = like(x, long_remainder(float64(a), float64(b)))
    return copysign(remainder, x)


def split_exponent(x: Float) -> tuple[Float, Float]:
    """frexp, with the exponent in a float."""
    k, f, special = reduce_log(fabs(x))
    ordinary = special == 0.0
    fraction = select(f < 0.0, 1.0 + f, 0.5 * (1.0 + f))
    return select(ordinary, copysign(fraction, x), x), select(ordinary, select(f < 0.0, k, k + 1.0), 0.0)


@primitive
def frexp(x: Float) -> tuple[Float, Int]:
    """(m, e) with x = m * 2**e and 1/2 <= |m| < 1. Zeros, infinities and NaN give (x, 0)."""
    fraction, exponent = split_exponent(x)
    return fraction, int64(int32(exponent))


@primitive
def ldexp(x: Float, n: Int) -> Float:
    """x * 2**n. Scaling from the fraction means that a subnormal result is rounded only once."""
    fraction, exponent = split_exponent(x)
    return scale(fraction, clamp(exponent + like(x, n), pick(x, (200.0, 1200.0))))
