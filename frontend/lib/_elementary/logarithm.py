"""log, log2, log10 and log1p.

Each writes x as 2**k * (1 + f) with 1 + f between sqrt(1/2) and sqrt(2). In float64, log(1 + f) is then
the series of 2*atanh(r/2) in r = 2f/(2 + f), which converges fast enough to need no table.
"""

from _akc import INF, NAN, Float, copysign, dtype_of, float32, fma, primitive, select

from _elementary.coefficients import LN2, LOG, LOG2_E, LOG10_E, LOG_FLOAT32, LOG_PRECISE, TWELFTH
from _elementary.double_word import add_multiple, add_product, exact_product, exact_sum, multiply, ordered_sum
from _elementary.floats import (
    EXPONENT_BIAS,
    FRACTION_BITS,
    ROUNDER,
    SMALLEST_NORMAL,
    from_bits,
    horner,
    like,
    pick,
    polynomial,
    to_bits,
)

SQRT_HALF_BITS = (0x3F3504F3, 0x3FE6A09E667F3BCD)
SUBNORMAL_SHIFT = 54


def reduce_log(x: Float) -> tuple[Float, Float, Float]:
    """(k, f, special) with x = 2**k * (1 + f).

    `special` is zero for positive finite x. Otherwise it is log(x), and k and f are finite but meaningless.
    """
    shift, bias, sqrt_half = pick(x, FRACTION_BITS), pick(x, EXPONENT_BIAS), pick(x, SQRT_HALF_BITS)
    rounder = like(x, pick(x, ROUNDER))
    origin = rounder + bias
    special = like(x, 0.0)
    if ~((x >= pick(x, SMALLEST_NORMAL)) & (x < INF)):
        special = select(x > 0.0, select(x < INF, special, x), select(x == 0.0, like(x, -INF), NAN))
        origin = origin + SUBNORMAL_SHIFT
        x = x * like(x, 1 << SUBNORMAL_SHIFT)
    # The offset makes the exponent field step at sqrt(2) rather than at 2.
    bits = to_bits(x) + ((bias << shift) - sqrt_half)
    k = from_bits(to_bits(rounder) | (bits >> shift)) - origin
    return k, from_bits((bits & ((1 << shift) - 1)) + sqrt_half) - 1.0, special


def atanh_argument(f: Float) -> tuple[Float, Float]:
    """r = 2f/(2 + f) and the residual of that division, which adds residual/(1 + r/2) to the logarithm."""
    half = 0.5 * f
    r = f / (1.0 + half)
    return r, fma(-r, half, f - r)


def log_reduced(k: Float, f: Float) -> tuple[Float, Float]:
    """log(2**k * (1 + f)) as a pair that is not normalised, good to a fraction of an ulp."""
    if dtype_of(f) is float32:
        high, low = add_multiple(f, k, pick(f, LN2))
        return high, fma(f * f, polynomial(f, LOG_FLOAT32), low)
    r, residual = atanh_argument(f)
    high, low = add_multiple(r, k, pick(f, LN2))
    z = r * r
    return high, fma(r * z, polynomial(z, LOG), fma(residual, fma(r, -0.5, 1.0), low))


def precise_log_reduced(k: Float, f: Float) -> tuple[Float, Float]:
    """log(2**k * (1 + f)) in float64 as a normalised pair, good to about 65 bits.

    pow and gamma need that much, because exp magnifies the relative error of its argument up to 745 times.
    """
    r, residual = atanh_argument(f)
    z, z_low = exact_product(r, r)
    cube, cube_low = exact_product(r, z)
    factor, factor_low = add_product(TWELFTH[0], z, polynomial(z, LOG_PRECISE))
    series, series_low = multiply(cube, fma(r, z_low, cube_low), factor, factor_low + TWELFTH[1])
    series_low = fma(residual, horner(r, (1.0, -0.5, 0.25, -0.125, 0.0625)), series_low)
    linear, linear_low = add_multiple(r, k, pick(f, LN2))
    high, low = ordered_sum(linear, series)
    return high, low + (linear_low + series_low)


def log_of_pair(x: Float, x_low: Float, doublings: Float) -> Float:
    """log((x + x_low) * 2**doublings) for a normalised pair. x_low is ignored when the result is not finite."""
    k, f, special = reduce_log(x)
    high, low = log_reduced(k + doublings, f)
    return select(special == 0.0, high + (low + x_low / x), special)


def scaled_log(x: Float, factor: tuple) -> Float:
    """log(x) times a split constant. Rounding only once keeps the logarithms of exact powers exact."""
    k, f, special = reduce_log(x)
    high, low = log_reduced(k, f)
    high, low = multiply(high, low, factor[0], factor[1])
    return (high + special) + low


@primitive
def log(x: Float) -> Float:
    """The natural logarithm."""
    k, f, special = reduce_log(x)
    high, low = log_reduced(k, f)
    return (high + special) + low


@primitive
def log2(x: Float) -> Float:
    """The logarithm to base 2."""
    return scaled_log(x, pick(x, LOG2_E))


@primitive
def log10(x: Float) -> Float:
    """The logarithm to base 10."""
    return scaled_log(x, pick(x, LOG10_E))


@primitive
def log1p(x: Float) -> Float:
    """log(1 + x), corrected for the rounding of the sum."""
    total, error = exact_sum(x, 1.0)
    return copysign(log_of_pair(total, error, 0.0), x)
