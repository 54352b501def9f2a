"""exp, exp2 and expm1.

Each writes its result as 2**n * exp(r) with |r| <= log(2)/2. The polynomial for exp(r) is kept as its odd
and even halves, which run in parallel and also serve sinh and cosh.
"""

from _akc import Float, copysign, dtype_of, fabs, float32, fma, primitive, select

from _elementary.coefficients import COSH, LN2, LOG2_E, SINH
from _elementary.double_word import add_product, exact_product, ordered_sum
from _elementary.floats import at_least, at_most, clamp, horner, pick, power_of_two, round_product, scale

# Past these, exp and exp2 have long since overflowed or vanished, yet n is still in range for scale().
EXP_LIMIT = (170.0, 1400.0)
EXP2_LIMIT = (250.0, 2000.0)


def reduce_exp(x: Float) -> tuple[Float, Float, Float]:
    """(n, r, tail) with x = n*log(2) + r + tail. The fma makes r exact, and the tail is tiny."""
    ln2, ln2_low = pick(x, LN2)
    n = round_product(x, pick(x, LOG2_E)[0])
    return n, fma(n, -ln2, x), n * -ln2_low


def cubic_factor(r: Float) -> Float:
    """(exp(r) - 1 - r - r*r/2) / r**3."""
    z = r * r
    return fma(horner(z, pick(r, COSH)), r, horner(z, pick(r, SINH)))


def expm1_reduced(r: Float, tail: Float) -> tuple[Float, Float]:
    """exp(r + tail) - 1 as a pair, in which only the terms from r**3 on are rounded."""
    high, low = add_product(r, 0.5 * r, r)
    low = fma(r * r * r, cubic_factor(r), low)
    return high, low + fma(tail, high + low, tail)


def exp_reduced(r: Float, tail: Float) -> tuple[Float, Float]:
    """exp(r + tail) as a pair."""
    high, low = expm1_reduced(r, tail)
    total, error = ordered_sum(1.0, high)
    return total, error + low


def exp_of_pair(x: Float, x_low: Float) -> tuple[Float, Float, Float]:
    """(n, high, low) with exp(x + x_low) = 2**n * (high + low). x_low is ignored when x is out of range."""
    limit = pick(x, EXP_LIMIT)
    n, r, tail = reduce_exp(clamp(x, limit))
    high, low = exp_reduced(r, tail + select(fabs(x) < limit, x_low, 0.0))
    return n, high, low


@primitive
def exp(x: Float) -> Float:
    """e**x. In float64 the rounding error of 1 + r is recovered, so that most results round correctly."""
    x = clamp(x, pick(x, EXP_LIMIT))
    n, head, _ = reduce_exp(x)
    ln2_low = pick(x, LN2)[1]
    r = fma(n, -ln2_low, head)
    quadratic_factor = fma(cubic_factor(r), r, 0.5)
    if dtype_of(x) is float32:
        return scale(fma(fma(quadratic_factor, r, 1.0), r, 1.0), n)
    linear = 1.0 + r
    error = fma(n, -ln2_low, head - (linear - 1.0))
    return scale(linear + fma(r * r, quadratic_factor, error), n)


@primitive
def exp2(x: Float) -> Float:
    """2**x, as 2**n * exp((x - n) * log(2))."""
    x = clamp(x, pick(x, EXP2_LIMIT))
    ln2, ln2_low = pick(x, LN2)
    n = round_product(x, 1.0)
    r, error = exact_product(x - n, ln2)
    high, low = exp_reduced(r, fma(x - n, ln2_low, error))
    return scale(high + low, n)


@primitive
def expm1(x: Float) -> Float:
    """e**x - 1, as 2**n * ((1 - 2**-n) + expm1(r))."""
    n, r, tail = reduce_exp(at_most(at_least(x, -40.0), pick(x, EXP_LIMIT)))
    high, low = expm1_reduced(r, tail)
    offset, offset_low = ordered_sum(1.0, -power_of_two(-at_most(n, 100.0)))
    total, error = ordered_sum(offset, high)
    return copysign(scale(total + (error + offset_low + low), n), x)
