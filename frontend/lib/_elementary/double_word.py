"""Arithmetic on unevaluated sums `high + low`, which carry about twice the precision of one float.

The methods are Dekker's and Knuth's. A pair is normalised when `low` is within an ulp or so of `high`.
"""

from _akc import Float, fma, sqrt

from _elementary.floats import SMALLEST_NORMAL, at_least, pick


def ordered_sum(large: Float, small: Float) -> tuple[Float, Float]:
    """The rounded sum and its exact error. `large` must be zero or have at least the exponent of `small`."""
    total = large + small
    return total, (large - total) + small


def exact_sum(a: Float, b: Float) -> tuple[Float, Float]:
    """The rounded sum and its exact error, for operands in any order."""
    total = a + b
    b_share = total - a
    return total, (a - (total - b_share)) + (b - b_share)


def exact_product(a: Float, b: Float) -> tuple[Float, Float]:
    """The rounded product and its exact error."""
    product = a * b
    return product, fma(a, b, -product)


def add_product(large: Float, a: Float, b: Float) -> tuple[Float, Float]:
    """large + a*b rounded, and its error. `large` must be zero or outweigh the product."""
    total = fma(a, b, large)
    return total, fma(a, b, large - total)


def add_multiple(small: Float, n: Float, constant: tuple) -> tuple[Float, Float]:
    """small + n*constant, for an integer n and a split constant that outweighs `small`."""
    total = fma(n, constant[0], small)
    return total, fma(n, constant[1], fma(n, constant[0], -total) + small)


def multiply(a: Float, a_low: Float, b: Float, b_low: Float) -> tuple[Float, Float]:
    """The product of two pairs, of which the second is normalised."""
    product, error = exact_product(a, b)
    return product, fma(a_low, b, fma(a, b_low, error))


def divide(a: Float, a_low: Float, b: Float, b_low: Float) -> tuple[Float, Float]:
    """The quotient of two pairs, of which the second is normalised. 1/b must be a normal number."""
    inverse = 1.0 / b
    quotient = a * inverse
    return quotient, fma(-quotient, b_low, fma(-quotient, b, a) + a_low) * inverse


def square_root(a: Float, a_low: Float) -> tuple[Float, Float]:
    """The square root of a normalised pair, by one Newton step."""
    root = sqrt(a)
    return root, (fma(-root, root, a) + a_low) / at_least(root + root, pick(a, SMALLEST_NORMAL))
