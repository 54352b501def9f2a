"""erf and erfc."""

from _akc import Float, copysign, fabs, fma, primitive, select

from _elementary.coefficients import ERF_CENTRE, ERF_TAIL, ERFC, EXP2
from _elementary.double_word import add_product, divide, exact_product, exact_sum, multiply
from _elementary.exponential import exp_of_pair
from _elementary.floats import at_most, pick, polynomial, power_of_two, round_product, scale

# From here on erf rounds to 1, and erfc to 0.
ERF_LIMIT = (4.0, 6.0)
ERFC_LIMIT = (10.2, 27.5)


@primitive
def erf(x: Float) -> Float:
    """The error function: an odd polynomial up to 1, and beyond it 1 - 2**P(|x| - 1).

    The subtraction hides most errors of the power, so P is short and the exponential needs no care.
    """
    a = fabs(x)
    if a < 1.0:
        return fma(x, polynomial(x * x, pick(x, ERF_CENTRE)), x)
    exponent = polynomial(at_most(a, pick(x, ERF_LIMIT)) - 1.0, pick(x, ERF_TAIL))
    n = round_product(exponent, 1.0)
    return copysign(fma(-power_of_two(n), polynomial(exponent - n, pick(x, EXP2)), 1.0), x)


@primitive
def erfc(x: Float) -> Float:
    """1 - erf(x), as exp(-x*x) * g / (1 + 2x) for x >= 0. g stays near 1 and is a polynomial in x/(x + 4)."""
    a = at_most(fabs(x), pick(x, ERFC_LIMIT))
    u = a / (a + 4.0)
    g, g_low = add_product(1.0, u, polynomial(u - 0.4375, pick(x, ERFC)))
    square, square_low = exact_product(a, a)
    n, gaussian, gaussian_low = exp_of_pair(-square, -square_low)
    above, above_low = multiply(gaussian, gaussian_low, g, g_low)
    below, below_low = exact_sum(a + a, 1.0)
    high, low = divide(above, above_low, below, below_low)
    result = scale(high + low, n)
    return select(x < 0.0, 2.0 - result, result)
