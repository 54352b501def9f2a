"""gamma and lgamma.

Both write gamma(x) as exp(exponent) / divisor, in float64 pairs. The exponent is Stirling's series, which
needs a large argument; the divisor comes from the recurrence or the reflection that gets there.
"""

from _akc import INF, NAN, Float, fabs, float64, floor, fma, primitive, rint, select

from _elementary.coefficients import HALF_PI, INVERSE_PI, LGAMMA, LGAMMA_SLOPE, STIRLING, STIRLING_OFFSET
from _elementary.double_word import add_product, divide, exact_product, exact_sum, multiply, ordered_sum
from _elementary.exponential import exp_of_pair
from _elementary.floats import at_most, like, pick, polynomial, scale
from _elementary.logarithm import precise_log_reduced, reduce_log
from _elementary.trigonometric import sin_cos_reduced

STIRLING_START = 10.0


def log_pair(x: Float, x_low: Float) -> tuple[Float, Float]:
    """The logarithm of a positive finite pair, as a pair."""
    k, f, _ = reduce_log(x)
    high, low = precise_log_reduced(k, f)
    return high, low + x_low / x


def stirling(x: Float, x_low: Float) -> tuple[Float, Float]:
    """lgamma of a pair from STIRLING_START on, as a pair."""
    logarithm, logarithm_low = log_pair(x, x_low)
    factor, factor_low = ordered_sum(x, -0.5)
    product, product_low = multiply(logarithm - 1.0, logarithm_low, factor, factor_low + x_low)
    r = 1.0 / x
    series, series_low = add_product(STIRLING_OFFSET[0], fma(-r * r, x_low, r), polynomial(r * r, STIRLING))
    high, low = ordered_sum(product, series)
    return high, low + (product_low + (series_low + STIRLING_OFFSET[1]))


def sin_pi_over_pi(x: Float) -> tuple[Float, Float]:
    """sin(pi*x) / pi as a normalised pair. Reducing x before multiplying by pi loses nothing."""
    nearest = rint(x)
    offset = select(rint(0.5 * nearest) == 0.5 * nearest, x - nearest, nearest - x)
    near_zero = fabs(offset) <= 0.25
    half_pi, inverse_pi = pick(x, HALF_PI), pick(x, INVERSE_PI)
    r, r_low = multiply(2.0 * select(near_zero, fabs(offset), 0.5 - fabs(offset)), 0.0, half_pi[0], half_pi[1])
    sine, sine_low, cosine, cosine_low = sin_cos_reduced(r, r_low)
    high, low = ordered_sum(select(near_zero, sine, cosine), select(near_zero, sine_low, cosine_low))
    high, low = multiply(high, low, inverse_pi[0], inverse_pi[1])
    return select(offset < 0.0, -high, high), select(offset < 0.0, -low, low)


def gamma_parts(x: Float) -> tuple[Float, Float, Float, Float]:
    """The exponent and then the divisor, as pairs, for finite x away from the poles."""
    argument, argument_low = x, float64(0.0)
    divisor, divisor_low = float64(1.0), float64(0.0)
    reflected = x < -STIRLING_START
    if reflected:
        argument = -x
        sine, sine_low = sin_pi_over_pi(x)
        divisor, divisor_low = multiply(sine, sine_low, argument, 0.0)
    steps = float64(0.0)
    while argument < STIRLING_START:
        divisor, divisor_low = multiply(divisor, divisor_low, argument, argument_low)
        steps = steps + 1.0
        argument, argument_low = exact_sum(x, steps)
    high, low = stirling(argument, argument_low)
    return select(reflected, -high, high), select(reflected, -low, low), divisor, divisor_low


def gamma_float64(x: Float) -> Float:
    """gamma(x). The error before the last rounding is small enough to keep the factorials exact."""
    if fabs(x) < 1e-20:
        return 1.0 / x
    if (x < 0.0) & (floor(x) == x):
        return float64(NAN)
    exponent, exponent_low, divisor, divisor_low = gamma_parts(at_most(x, 200.0))
    n, high, low = exp_of_pair(exponent, exponent_low)
    high, low = divide(high, low, divisor, divisor_low)
    return scale(high + low, n)


def lgamma_near_two(t: Float) -> tuple[Float, Float]:
    """lgamma(2 + t) as a pair, for |t| <= 1/4."""
    slope, slope_low = add_product(LGAMMA_SLOPE[0], t, polynomial(t, LGAMMA))
    high, low = exact_product(t, slope)
    return high, fma(t, slope_low + LGAMMA_SLOPE[1], low)


def lgamma_float64(x: Float) -> Float:
    """lgamma(x). The zeros at 1 and 2 have a series; near the negative zeros only the absolute error is small."""
    if (x == INF) | ((x <= 0.0) & (floor(x) == x)):
        return float64(INF)
    nearest = rint(x)
    if ((nearest == 1.0) | (nearest == 2.0)) & (fabs(x - nearest) <= 0.25):
        exponent, exponent_low = lgamma_near_two(x - nearest)
        divisor, divisor_low = select(nearest == 1.0, x, 1.0), float64(0.0)
    else:
        exponent, exponent_low, divisor, divisor_low = gamma_parts(x)
    logarithm, logarithm_low = log_pair(fabs(divisor), select(divisor < 0.0, -divisor_low, divisor_low))
    high, low = exact_sum(exponent, -logarithm)
    return select(exponent == INF, INF, high + (low + (exponent_low - logarithm_low)))


@primitive
def gamma(x: Float) -> Float:
    """The gamma function."""
    return like(x, gamma_float64(float64(x)))


@primitive
def lgamma(x: Float) -> Float:
    """The logarithm of the magnitude of the gamma function."""
    return like(x, lgamma_float64(float64(x)))
