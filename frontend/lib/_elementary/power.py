"""pow, cbrt and hypot."""

from _akc import (
    INF,
    NAN,
    Float,
    copysign,
    dtype_of,
    fabs,
    float32,
    float64,
    fma,
    primitive,
    rint,
    select,
    sqrt,
)

from _elementary.coefficients import CBRT, CBRT2, EXP2_SHORT, LOG2_SHORT
from _elementary.double_word import add_product, exact_product, square_root
from _elementary.exponential import exp_of_pair
from _elementary.floats import clamp, horner, like, pick, polynomial, power_of_two, round_product, scale
from _elementary.logarithm import atanh_argument, precise_log_reduced, reduce_log


def positive_pow_float32(x: Float, y: Float) -> Float:
    """2**(y * log2(x)), in float64 with short polynomials."""
    k, f, special = reduce_log(x)
    r, _ = atanh_argument(float64(f))
    exponent = clamp(float64(y) * fma(r, horner(r * r, LOG2_SHORT), float64(k + special)), 200.0)
    n = round_product(exponent, 1.0)
    return float32(polynomial(exponent - n, EXP2_SHORT) * power_of_two(n))


def positive_pow(x: Float, y: Float) -> Float:
    """exp(y * log(x)), carried in pairs. Zeros and infinities take their limits, and 0 * inf gives NaN."""
    if dtype_of(x) is float32:
        return positive_pow_float32(x, y)
    k, f, special = reduce_log(x)
    logarithm, logarithm_low = precise_log_reduced(k, f)
    exponent, error = exact_product(y, logarithm + special)
    n, high, low = exp_of_pair(exponent, fma(y, logarithm_low, error))
    return scale(high + low, n)


def signed_pow(x: Float, y: Float, magnitude: Float) -> Float:
    """x**y given positive_pow(|x|, y): the rules for a negative base, and for the cases that C defines as 1."""
    integer = rint(y) == y
    odd = integer & (rint(0.5 * y) != 0.5 * y)
    result = select((y == 0.0) | (x == 1.0) | ((x == -1.0) & integer), 1.0, magnitude)
    result = select(odd, copysign(result, x), result)
    return select((x < 0.0) & (x > -INF) & ~integer, NAN, result)


@primitive
def pow(x: Float, y: Float) -> Float:
    """x**y. The error before the last rounding is under half an ulp, so representable results are exact."""
    result = positive_pow(fabs(x), y)
    # Zero and negative bases are too common for a cold function.
    if (x <= 0.0) | (result != result):
        result = signed_pow(x, y, result)
    return result


@primitive
def cbrt(x: Float) -> Float:
    """The cube root: a polynomial guess, then the series of (1 + e)**(-1/3) in the relative error e of its cube."""
    k, f, special = reduce_log(fabs(x))
    n = round_product(k, 1.0 / 3.0)
    leftover = fma(n, -3.0, k)
    reduced = (1.0 + f) * power_of_two(leftover)
    guess = horner(f, pick(x, CBRT))
    guess = guess * select(leftover < 0.0, CBRT2[0], select(leftover > 0.0, CBRT2[1], like(x, 1.0)))
    square, square_low = exact_product(guess, guess)
    e = fma(guess, square_low, fma(guess, square, -reduced)) / reduced
    root = fma(guess * e, horner(e, (-1.0 / 3.0, 2.0 / 9.0, -14.0 / 81.0)), guess)
    return select(special == 0.0, copysign(root * power_of_two(n), x), x)


def hypot_float64(a: Float, b: Float) -> Float:
    """sqrt(a*a + b*b) for finite a, b >= 0, in pairs, scaled so that the squares stay in range."""
    large, small = select(a > b, a, b), select(a > b, b, a)
    n = select(large > 1e120, 700.0, select(large < 1e-120, -700.0, like(a, 0.0)))
    factor = power_of_two(-n)
    large, small = large * factor, small * factor
    square, square_low = exact_product(large, large)
    total, error = add_product(square, small, small)
    root, root_low = square_root(total, error + square_low)
    return (root + root_low) * power_of_two(n)


@primitive
def hypot(x: Float, y: Float) -> Float:
    """sqrt(x*x + y*y) without undue overflow or underflow. An infinity wins over a NaN."""
    a, b = fabs(x), fabs(y)
    if dtype_of(x) is float32:
        result = float32(sqrt(fma(float64(a), float64(a), float64(b) * float64(b))))
    else:
        result = hypot_float64(a, b)
    return select((a == INF) | (b == INF), INF, result)
