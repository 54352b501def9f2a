"""The hyperbolic functions and their inverses.

The direct functions apply an addition theorem to a multiple of log(2), whose hyperbolic functions are
exact, and a small remainder. The inverses take the logarithm of a pair.
"""

from _akc import NAN, Float, copysign, fabs, fma, primitive, select

from _elementary.coefficients import COSH, LN2, LOG2_E, SINH, TANH
from _elementary.double_word import add_product, divide, exact_product, exact_sum, ordered_sum, square_root
from _elementary.exponential import EXP_LIMIT, reduce_exp
from _elementary.floats import at_most, horner, like, pick, power_of_two, round_product, scale
from _elementary.logarithm import log_of_pair

# From here on tanh rounds to 1.
TANH_LIMIT = (9.1, 19.1)


def half_exp_sum(x: Float, sign: float) -> Float:
    """(exp(x) + sign * exp(-x)) / 2 for x >= 0.

    With x = n*log(2) + r and w = sign * 4**-n, that is 2**(n - 1) * ((1 + w)*cosh(r) + (1 - w)*sinh(r)).
    """
    n, r, tail = reduce_exp(at_most(x, pick(x, EXP_LIMIT)))
    w = sign * power_of_two(-2.0 * at_most(n, 40.0))
    even_weight, weight_low = ordered_sum(1.0, w)
    odd_weight = 1.0 - w
    rounded = r + tail
    z = rounded * rounded
    cosh_rest = z * fma(z, horner(z, pick(x, COSH)), 0.5)
    sinh_rest = fma(rounded * z, horner(z, pick(x, SINH)), tail)
    high, low = add_product(even_weight, odd_weight, r)
    low = fma(even_weight, cosh_rest, fma(odd_weight, sinh_rest, low + weight_low))
    return scale(0.5 * (high + low), n)


@primitive
def sinh(x: Float) -> Float:
    """The hyperbolic sine."""
    return copysign(half_exp_sum(fabs(x), -1.0), x)


@primitive
def cosh(x: Float) -> Float:
    """The hyperbolic cosine."""
    return half_exp_sum(fabs(x), 1.0)


@primitive
def tanh(x: Float) -> Float:
    """The hyperbolic tangent.

    With |x| = n*log(2)/2 + r and t = tanh(r), it is (a + b*t)/(b + a*t) for a = 2**n - 1 and b = 2**n + 1.
    The residual of that quotient corrects it.
    """
    magnitude = at_most(fabs(x), pick(x, TANH_LIMIT))
    ln2, ln2_low = pick(x, LN2)
    # The cap keeps a and b exact. It lets r grow, but only where few bits of t still matter.
    n = at_most(round_product(magnitude, 2.0 * pick(x, LOG2_E)[0]), pick(x, (23.0, 52.0)))
    r = fma(n, -0.5 * ln2, magnitude)
    z = r * r
    t_low = fma(r * z, horner(z, pick(x, TANH)), n * (-0.5 * ln2_low))
    t = r + t_low
    power = power_of_two(n)
    a, b = power - 1.0, power + 1.0
    inverse = 1.0 / fma(a, t, b)
    quotient = fma(b, t, a) * inverse
    # As b = a + 2, the residual is (a - quotient*b) + 2t + t*(a - quotient*a), whose first terms cancel.
    residual = fma(t, fma(-quotient, a, a), fma(2.0, t_low, fma(2.0, r, fma(-quotient, b, a))))
    return copysign(fma(residual, inverse, quotient), x)


def log_with_root(x: Float, offset: float) -> Float:
    """log(x + sqrt(x*x + offset)) for x >= 0, which is log(2*x) long before the square can overflow."""
    square, square_low = exact_product(x, x)
    radicand, error = exact_sum(square, offset)
    radicand, error = ordered_sum(radicand, error + square_low)
    root, root_low = square_root(radicand, error)
    total, error = exact_sum(x, root)
    huge = x > 1e10
    return log_of_pair(select(huge, x, total), select(huge, 0.0, error + root_low), select(huge, 1.0, like(x, 0.0)))


def odd_result(magnitude: Float, x: Float) -> Float:
    """Completes asinh or atanh. Near zero they round to x, of which a pair near 1 keeps too few bits."""
    return select(fabs(x) < pick(x, (2e-4, 1e-8)), x, copysign(magnitude, x))


@primitive
def asinh(x: Float) -> Float:
    """The inverse hyperbolic sine."""
    return odd_result(log_with_root(fabs(x), 1.0), x)


@primitive
def acosh(x: Float) -> Float:
    """The inverse hyperbolic cosine."""
    return select(x < 1.0, NAN, log_with_root(x, -1.0))


@primitive
def atanh(x: Float) -> Float:
    """The inverse hyperbolic tangent, log((1 + x)/(1 - x)) / 2."""
    above, above_low = ordered_sum(1.0, fabs(x))
    below, below_low = ordered_sum(1.0, -fabs(x))
    ratio, ratio_low = divide(above, above_low, below, below_low)
    return odd_result(0.5 * log_of_pair(ratio, ratio_low, 0.0), x)
