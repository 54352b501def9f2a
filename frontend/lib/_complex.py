"""Elementary functions of complex64 and complex128 values, for cmath and NumPy.

Branch cuts and special values follow C99 Annex G. The inverse functions use the formulas of Kahan's "Branch cuts for
complex elementary functions", which do not cancel. Only extreme arguments take a branch, so loops stay vectorised.
"""

import _elementary as real
from _akc import INF, NAN, copysign, fabs, fma, larger, make_complex, primitive, select
from _akc import sqrt as real_sqrt
from _elementary.double_word import exact_product, exact_sum, ordered_sum
from _elementary.floats import like, pick, times_sign
from _elementary.logarithm import log_of_pair
from _elementary.trigonometric import reduce_angle, sin_in_quadrant

HALF_PI = 1.5707963267948966
LN2 = 0.6931471805599453
LOG2_E = 1.4426950408889634
LOG10_E = 0.4342944819032518

# Pairs for pick(): the float32 value, then the float64 value.
EXP_LIMIT = (88.0, 709.0)  # exp is finite up to here
TANH_LIMIT = (11.0, 22.0)  # from here on tanh rounds to 1
LARGE = (1e12, 1e100)  # the square of this, or of its inverse, keeps all its digits
SHRINK = (2.0**-90, 2.0**-700)  # brings a number beyond LARGE within it
SHRINK_EXPONENT = (90.0, 700.0)


@primitive
def sin_cos(x):
    """The sine and cosine of a real number, from one reduction."""
    quadrant, r, r_low = reduce_angle(fabs(x))
    return times_sign(sin_in_quadrant(quadrant, r, r_low), x), sin_in_quadrant(quadrant + 1, r, r_low)


def _is_finite(x):
    return fabs(x) < INF


def _swapped(z):
    return make_complex(z.imag, z.real)


def _scaled(z, factor):
    return make_complex(z.real * factor, z.imag * factor)


def _exp_in_two(x):
    """Two factors of exp(x), which stay finite where only their product with a sine or a cosine does."""
    is_large = x > pick(x, EXP_LIMIT)
    first = real.exp(select(is_large, 0.5 * x, x))
    return first, select(is_large, first, 1.0)


@primitive
def exp(z):
    x, y = z.real, z.imag
    first, second = _exp_in_two(x)
    sine, cosine = sin_cos(y)
    has_no_angle = (fabs(x) == INF) & ~_is_finite(y)
    return make_complex(
        select(has_no_angle, first, first * cosine * second),
        select((y == 0) | (x == -INF) & has_no_angle, copysign(0.0, y), first * sine * second),
    )


def exp2(z):
    return exp(_scaled(z, LN2))


@primitive
def expm1(z):
    x, y = z.real, z.imag
    whole, half_sine = exp(z), real.sin(0.5 * y)
    near_zero = fma(real.expm1(x), real.cos(y), -2.0 * half_sine * half_sine)
    return make_complex(select(x < 1, near_zero, whole.real - 1), whole.imag)


def _moderated(x, y):
    """(a, b, n): the point scaled by 2**-n, so that its squares neither overflow nor vanish."""
    largest, shrink = larger(fabs(x), fabs(y)), like(x, pick(x, SHRINK))
    is_large, is_small = largest > pick(x, LARGE), largest < 1 / pick(x, LARGE)
    factor = select(is_large, shrink, select(is_small, 1 / shrink, 1.0))
    exponent = like(x, pick(x, SHRINK_EXPONENT))
    return x * factor, y * factor, select(is_large, exponent, select(is_small, -exponent, 0.0))


def size(z):
    """The absolute value, within an ulp: quicker than hypot, which nearly always rounds correctly."""
    a, b, n = _moderated(z.real, z.imag)
    shrink = like(a, pick(a, SHRINK))
    root = real_sqrt(fma(a, a, b * b)) * select(n > 0, 1 / shrink, select(n < 0, shrink, 1.0))
    return select((fabs(a) == INF) | (fabs(b) == INF), INF, root)


def direction(z):
    """z / |z|. One infinite part gives its axis, and zero gives zero."""
    a, b, _ = _moderated(z.real, z.imag)
    is_along, is_across = fabs(a) == INF, fabs(b) == INF
    if is_along != is_across:
        return make_complex(select(is_along, copysign(1.0, a), 0.0), select(is_along, 0.0, copysign(1.0, b)))
    radius = real_sqrt(fma(a, a, b * b))
    return make_complex(select(radius == 0, 0.0, a / radius), select(radius == 0, 0.0, b / radius))


def _log_of_size(x, y):
    """The squares are summed as pairs, since near the unit circle the answer is in their last digits."""
    a, b, n = _moderated(x, y)
    first, first_low = exact_product(a, a)
    second, second_low = exact_product(b, b)
    total, error = exact_sum(first, second)
    lows, lows_error = exact_sum(first_low, second_low)
    rest, rest_error = exact_sum(error, lows)
    total, error = ordered_sum(total, rest)
    error += lows_error + rest_error
    return select((fabs(x) == INF) | (fabs(y) == INF), INF, 0.5 * log_of_pair(total, error, 2.0 * n))


@primitive
def log(z):
    return make_complex(_log_of_size(z.real, z.imag), real.atan2(z.imag, z.real))


def log2(z):
    return _scaled(log(z), LOG2_E)


def log10(z):
    return _scaled(log(z), LOG10_E)


@primitive
def log1p(z):
    x, y = z.real, z.imag
    whole = log(make_complex(1 + x, y))
    is_small = (fabs(x) < 0.5) & (fabs(y) < 0.5)
    return make_complex(select(is_small, 0.5 * real.log1p(fma(y, y, fma(x, x, 2 * x))), whole.real), whole.imag)


@primitive
def sqrt(z):
    x, y = z.real, z.imag
    a, b, n = _moderated(x, y)
    shrink = real_sqrt(like(x, pick(x, SHRINK)))
    radius = real_sqrt(fma(a, a, b * b))
    major = real_sqrt(0.5 * (fabs(a) + radius)) * select(n > 0, 1 / shrink, select(n < 0, shrink, 1.0))
    major = select(fabs(x) == INF, INF, major)
    minor = select(major == 0, major, fabs(y) / (2 * major))
    is_upright = fabs(y) == INF
    return make_complex(
        select(is_upright, INF, select(x >= 0, major, minor)),
        select(is_upright, y, copysign(select(x >= 0, minor, major), y)),
    )


def power(base, exponent):
    """The principal value, for a base that is not zero."""
    logarithm = log(base)
    x, y, u, v = logarithm.real, logarithm.imag, exponent.real, exponent.imag
    return exp(make_complex(fma(x, u, -y * v), fma(y, u, select(v == 0, v, x * v))))


def _product(hyperbolic, circular, scale):
    """A zero in either factor wins over an infinity or a NaN in the other."""
    zero = select(
        (hyperbolic != hyperbolic) | (circular != circular), 0.0, times_sign(copysign(0.0, hyperbolic), circular)
    )
    return select((hyperbolic == 0) | (circular == 0), zero, hyperbolic * circular * scale)


def _hyperbolic(z, is_odd):
    x, y = z.real, z.imag
    sine, cosine = sin_cos(y)
    odd, even, scale = real.sinh(x), real.cosh(x), like(x, 1.0)
    if fabs(x) > pick(x, EXP_LIMIT):
        scale = real.exp(0.5 * fabs(x))
        odd, even = copysign(0.5 * scale, x), 0.5 * scale
    along, across = (odd, even) if is_odd else (even, odd)
    has_no_angle = (fabs(x) == INF) & ~_is_finite(y)
    return make_complex(select(has_no_angle, along, _product(along, cosine, scale)), _product(across, sine, scale))


@primitive
def sinh(z):
    return _hyperbolic(z, True)


@primitive
def cosh(z):
    return _hyperbolic(z, False)


@primitive
def tanh(z):
    x, y = z.real, z.imag
    tangent, sine = real.tan(y), real.sinh(x)
    secant_squared = fma(tangent, tangent, 1.0)
    divisor = fma(secant_squared * sine, sine, 1.0)
    along, across = secant_squared * real_sqrt(fma(sine, sine, 1.0)) * sine / divisor, tangent / divisor
    if fabs(x) > pick(x, TANH_LIMIT):
        decay = real.exp(-fabs(x))
        along = select(_is_finite(y) | (fabs(x) == INF), copysign(1.0, x), NAN)
        across = select(
            (fabs(x) == INF) & ~_is_finite(y), copysign(0.0, y), 4 * tangent / secant_squared * decay * decay
        )
    return make_complex(select(x == 0, x, along), select(y == 0, y, across))


def sin(z):
    return _swapped(sinh(_swapped(z)))


def cos(z):
    return cosh(make_complex(-z.imag, z.real))


def tan(z):
    return _swapped(tanh(_swapped(z)))


def _is_large(x, y):
    return (fabs(x) > pick(x, LARGE)) | (fabs(y) > pick(x, LARGE))


def _arc(z, is_sine):
    """The real part of asin or acos, and the imaginary part of asin."""
    x, y = z.real, z.imag
    below, above = sqrt(make_complex(1 - x, -y)), sqrt(make_complex(1 + x, y))
    rise, run = (x, below.real * above.real - below.imag * above.imag) if is_sine else (below.real, above.real)
    factor = like(x, 1.0 if is_sine else 2.0)
    height = real.asinh(below.real * above.imag - below.imag * above.real)
    if _is_large(x, y):
        rise, run = (x, fabs(y)) if is_sine else (fabs(y), x)
        factor, height = like(x, 1.0), copysign(_log_of_size(x, y) + LN2, y)
    return select(x == 0, x if is_sine else like(x, HALF_PI), factor * real.atan2(rise, run)), height


@primitive
def asin(z):
    return make_complex(*_arc(z, True))


@primitive
def acos(z):
    angle, height = _arc(z, False)
    return make_complex(angle, -height)


def asinh(z):
    return _swapped(asin(_swapped(z)))


def acosh(z):
    w = acos(z)
    return make_complex(fabs(w.imag), copysign(w.real, z.imag))


@primitive
def atanh(z):
    x, y = fabs(z.real), z.imag
    along = 0.25 * real.log1p(4 * x / fma(y, y, (1 - x) * (1 - x)))
    across = 0.5 * real.atan2(2 * y, fma(-y, y, (1 - x) * (1 + x)))
    if _is_large(x, y):
        half = real.hypot(0.5 * x, 0.5 * y)
        along = select(half == INF, 0.0, 0.25 * x / half / half)
        across = select((y != y) | (half != half), NAN, copysign(HALF_PI, y))
    elif (x == 1) & (fabs(y) < 1 / pick(x, LARGE)):
        along = 0.5 * (LN2 - real.log(fabs(y)))
    return make_complex(copysign(select(x == 0, x, along), z.real), across)


def atan(z):
    return _swapped(atanh(_swapped(z)))
