"""sin, cos and tan.

Each writes |x| as quadrant * pi/2 + r with |r| <= pi/4, evaluates both sin(r) and cos(r), and lets the
quadrant choose. r is carried as a pair, since x can lie very close to a multiple of pi/2.
"""

from _akc import (
    INF,
    NAN,
    Float,
    Int,
    cold,
    dtype_of,
    fabs,
    float32,
    float64,
    fma,
    int64,
    mulhi,
    primitive,
    select,
    uint32,
    uint64,
)

from _elementary.coefficients import COS, HALF_PI, INVERSE_PI, SIN, TWO_OVER_PI_WORDS
from _elementary.double_word import add_product, divide, multiply, ordered_sum
from _elementary.floats import SIGN_BIT, from_bits, horner, low_bits, pick, round_product, times_sign, to_bits

# Up to these, three words of pi/2 reduce every argument accurately: 2**17 and 2**40.
SHORT_REDUCTION_LIMIT = (131072.0, 1099511627776.0)


def two_over_pi_window(position: Int) -> Int:
    """The 64 bits of TWO_OVER_PI_WORDS that start `position` bits in."""
    index, shift = int64(position >> 5), position & 31
    leading = (uint64(TWO_OVER_PI_WORDS[index]) << 32) | uint64(TWO_OVER_PI_WORDS[index + 1])
    return (leading << shift) | (uint64(TWO_OVER_PI_WORDS[index + 2]) >> (32 - shift))


def fraction_of_turn(x: Float) -> tuple[Int, Int]:
    """The first 128 bits of the fractional part of x / (2*pi), for a large finite float64."""
    bits = to_bits(x)
    significand = (bits & ((1 << 52) - 1)) | (1 << 52)
    # x/4 is significand * 2**(exponent - 1077), and the table has 64 bits before its point.
    # Earlier bits of 2/pi would add only whole turns.
    position = (bits >> 52) - (1077 - 64)
    middle = two_over_pi_window(position + 64)
    partial = significand * middle
    low = partial + mulhi(significand, two_over_pi_window(position + 128))
    high = significand * two_over_pi_window(position) + mulhi(significand, middle)
    return select(low < partial, high + 1, high), low


@cold
def reduce_huge(x: Float) -> tuple[Int, Float, Float]:
    """reduce_angle for a large float64, by the method of Payne and Hanek."""
    high, low = fraction_of_turn(x)
    quadrant = (high + (1 << 61)) >> 62
    # The 126 bits below the quadrant are a signed fraction of pi/2. Pieces of 52 bits convert exactly.
    unit = 1.0 / (1 << 52)
    first = float64(int64(high << 2) >> 12) * unit
    second = float64(int64(((high & 1023) << 42) | (low >> 22))) * (unit * unit)
    third = float64(int64(low << 42 >> 12)) * (unit * unit * unit)
    fraction, error = ordered_sum(first, second)
    half_pi = pick(x, HALF_PI)
    r, r_low = multiply(fraction, error + third, half_pi[0], half_pi[1])
    return quadrant, select(x == INF, NAN, r), r_low


def reduce_angle(x: Float) -> tuple[Int, Float, Float]:
    """(quadrant, r, r_low) for x >= 0. Only the two low bits of the quadrant have meaning."""
    first, second, third = pick(x, HALF_PI)
    n = round_product(x, 2.0 * pick(x, INVERSE_PI)[0])
    head = fma(n, -first, x)
    # head is exact. Subtracting a rounded product keeps head - r exact too, even under cancellation.
    r = head - n * second
    r_low = fma(n, -third, fma(n, -second, head - r))
    quadrant = low_bits(n, 0)
    if x > pick(x, SHORT_REDUCTION_LIMIT):
        if dtype_of(x) is float32:
            wide_quadrant, wide, _ = reduce_huge(float64(x))
            quadrant, r = uint32(wide_quadrant), float32(wide)
            r_low = float32(wide - float64(r))
        else:
            quadrant, r, r_low = reduce_huge(x)
    return quadrant, r, r_low


def sin_cos_reduced(r: Float, r_low: Float) -> tuple[Float, Float, Float, Float]:
    """The sine and then the cosine of r + r_low, each as a pair that is not normalised."""
    z = r * r
    cosine, error = add_product(1.0, -0.5 * r, r)
    sine_low = fma(r * z, horner(z, pick(r, SIN)), r_low * cosine)
    cosine_low = fma(z * z, horner(z, pick(r, COS)), fma(-r, r_low, error))
    return r, sine_low, cosine, cosine_low


def sin_in_quadrant(quadrant: Int, r: Float, r_low: Float) -> Float:
    """sin(quadrant * pi/2 + r + r_low)."""
    sine, sine_low, cosine, cosine_low = sin_cos_reduced(r, r_low)
    value = select((quadrant & 1) == 0, sine + sine_low, cosine + cosine_low)
    return times_sign(value, from_bits(quadrant << (pick(r, SIGN_BIT) - 1)))


@primitive
def sin(x: Float) -> Float:
    """The sine of x radians."""
    quadrant, r, r_low = reduce_angle(fabs(x))
    return times_sign(sin_in_quadrant(quadrant, r, r_low), x)


@primitive
def cos(x: Float) -> Float:
    """The cosine, which is the sine one quadrant on."""
    quadrant, r, r_low = reduce_angle(fabs(x))
    return sin_in_quadrant(quadrant + 1, r, r_low)


@primitive
def tan(x: Float) -> Float:
    """The tangent: sin(r)/cos(r) in even quadrants and -cos(r)/sin(r) in odd ones, divided as pairs."""
    quadrant, r, r_low = reduce_angle(fabs(x))
    sine, sine_low, cosine, cosine_low = sin_cos_reduced(r, r_low)
    even = (quadrant & 1) == 0
    above, above_low = ordered_sum(select(even, sine, -cosine), select(even, sine_low, -cosine_low))
    below, below_low = ordered_sum(select(even, cosine, sine), select(even, cosine_low, sine_low))
    high, low = divide(above, above_low, below, below_low)
    return times_sign(high + low, x)
