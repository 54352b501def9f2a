"""Tools that let one function body serve both float types: bit access, scaling and polynomials."""

from _akc import Float, Int, bitcast, dtype_of, float32, float64, fma, select, uint32, uint64

# Pairs for pick(): the float32 value, then the float64 value.
SIGN_BIT = (31, 63)
FRACTION_BITS = (23, 52)
EXPONENT_BIAS = (127, 1023)
SMALLEST_NORMAL = (1.1754943508222875e-38, 2.2250738585072014e-308)

# Adding 1.5 * 2**FRACTION_BITS rounds a small float to an integer, which the low bits of the sum then hold.
ROUNDER = (12582912.0, 6755399441055744.0)


def pick(x: Float, pair: tuple):
    """The member of a (float32, float64) pair that suits x, chosen at compile time."""
    if dtype_of(x) is float32:
        return pair[0]
    return pair[1]


def like(x: Float, value: Float) -> Float:
    """`value` in the type of x."""
    if dtype_of(x) is float32:
        return float32(value)
    return float64(value)


def to_bits(x: Float) -> Int:
    """The encoding of x, as an unsigned integer of the same width."""
    if dtype_of(x) is float32:
        return bitcast(x, uint32)
    return bitcast(x, uint64)


def from_bits(bits: Int) -> Float:
    """The inverse of to_bits."""
    if dtype_of(bits) is uint32:
        return bitcast(bits, float32)
    return bitcast(bits, float64)


def at_most(x: Float, limit: Float) -> Float:
    """min(x, limit), keeping a NaN in x."""
    return select(x > limit, limit, x)


def at_least(x: Float, limit: Float) -> Float:
    """max(x, limit), keeping a NaN in x."""
    return select(x < limit, limit, x)


def clamp(x: Float, limit: Float) -> Float:
    """x held within [-limit, limit], keeping a NaN."""
    return at_most(at_least(x, -limit), limit)


def times_sign(value: Float, x: Float) -> Float:
    """`value`, negated if the sign bit of x is set."""
    sign_bit = pick(x, SIGN_BIT)
    return from_bits(to_bits(value) ^ (to_bits(x) >> sign_bit << sign_bit))


def round_product(x: Float, factor: Float) -> Float:
    """The integer nearest to x * factor, for products below 2**22 in float32 and 2**51 in float64."""
    rounder = pick(x, ROUNDER)
    return fma(x, factor, rounder) - rounder


def low_bits(n: Float, offset: int) -> Int:
    """An unsigned integer whose low bits are those of n + offset, for a small integer n held in a float."""
    return to_bits(n + (pick(n, ROUNDER) + offset))


def power_of_two(n: Float) -> Float:
    """2**n, for an integer n in the range of normal exponents."""
    return from_bits(low_bits(n, pick(n, EXPONENT_BIAS)) << pick(n, FRACTION_BITS))


def scale(value: Float, n: Float) -> Float:
    """value * 2**n, for an integer n in twice the range of normal exponents.

    Multiplying by two halves of the power lets the last product overflow or underflow as IEEE prescribes.
    """
    shift = pick(n, FRACTION_BITS)
    both = low_bits(n, 2 * pick(n, EXPONENT_BIAS))
    half = both >> 1
    return value * from_bits(half << shift) * from_bits((both - half) << shift)


def horner(x: Float, coefficients: tuple) -> Float:
    """A polynomial, constant term first, by Horner's rule."""
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = fma(total, x, coefficient)
    return total


def polynomial(x: Float, coefficients: tuple) -> Float:
    """A polynomial, constant term first.

    A long one runs as two interleaved chains, which halves its latency. The constant term still goes in
    last, so that only one rounding is as large as the result's.
    """
    if len(coefficients) < 7:
        return horner(x, coefficients)
    square = x * x
    rest = fma(horner(square, coefficients[2::2]), x, horner(square, coefficients[1::2]))
    return fma(rest, x, coefficients[0])
