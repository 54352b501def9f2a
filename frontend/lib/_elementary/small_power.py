"""Powers whose exponent is a small constant multiple of 1/2, such as x**3 and x**-1.5.

They are multiplied out as pairs and rounded once, so they are as accurate as pow at a fraction of its cost.
"""

from _akc import INF, Float, fabs, fma, int64, is_constant, select

from _elementary.double_word import square_root

LARGEST_EXPONENT = 16


def is_small_exponent(y: Float) -> bool:
    return is_constant(y) and -LARGEST_EXPONENT <= y <= LARGEST_EXPONENT and 2 * y == int64(2 * y) and y not in (0, 1)


def inverse(x: Float, x_low: Float) -> tuple[Float, Float]:
    quotient = 1.0 / x
    residual = fma(-quotient, x, 1.0)
    return quotient, (residual if x_low is None else fma(-quotient, x_low, residual)) * quotient


def product(x: Float, x_low: Float, y: Float, y_low: Float) -> tuple[Float, Float]:
    """A low part may be None, for a number that is exact."""
    high = x * y
    low = fma(x, y, -high)
    low = low if x_low is None else fma(x_low, y, low)
    return high, low if y_low is None else fma(x, y_low, low)


def whole_power(x: Float, x_low: Float, n: int) -> tuple[Float, Float]:
    if n == 1:
        return x, x_low
    half = whole_power(x, x_low, n // 2)
    square = product(*half, *half)
    return product(*square, x, x_low) if n % 2 else square


def small_power(x: Float, y: Float) -> Float:
    """x**y, where is_small_exponent(y). The high part alone is the answer for zeros and infinities."""
    halves = int(2 * y)
    base = square_root(select(x == -INF, INF, x + 0.0), 0.0) if halves % 2 else (x, None)
    high, low = whole_power(*(inverse(*base) if y < 0 else base), abs(halves if halves % 2 else halves // 2))
    return select((fabs(low) < INF) & (high != 0), high + low, high)
