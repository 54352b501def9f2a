"""The derivatives of the elementary functions."""

from math import pi

import _elementary as base
from _akc import cast, floor, rint, select, sqrt

_LOG_2 = 0.6931471805599453
_LOG_10 = 2.302585092994046
_TWO_BY_ROOT_PI = 1.1283791670955126


def exp(x, y):
    return y


def exp2(x, y):
    return y * _LOG_2


def expm1(x, y):
    return base.exp(x)


def log(x, y):
    return 1 / x


def log2(x, y):
    return 1 / (x * _LOG_2)


def log10(x, y):
    return 1 / (x * _LOG_10)


def log1p(x, y):
    return 1 / (1 + x)


def sin(x, y):
    return base.cos(x)


def cos(x, y):
    return -base.sin(x)


def tan(x, y):
    return 1 + y * y


def asin(x, y):
    return 1 / sqrt((1 - x) * (1 + x))


def acos(x, y):
    return -asin(x, y)


def atan(x, y):
    return 1 / (1 + x * x)


def atan2(y, x, angle):
    square = x * x + y * y
    return x / square, -y / square


def sinh(x, y):
    return base.cosh(x)


def cosh(x, y):
    return base.sinh(x)


def tanh(x, y):
    return (1 - y) * (1 + y)


def asinh(x, y):
    return 1 / base.hypot(x, cast(1, x))


def acosh(x, y):
    return 1 / (sqrt(x - 1) * sqrt(x + 1))


def atanh(x, y):
    return 1 / ((1 - x) * (1 + x))


def pow(x, y, power):
    """x ** 0 and 0 ** y are flat, where the formulas would give 0 * inf."""
    one = cast(1, x)
    return y * base.pow(x, select(y == 0, one, y - 1)), power * base.log(select(x == 0, one, x))


def cbrt(x, y):
    return 1 / (3 * y * y)


def hypot(x, y, length):
    length = select(length == 0, cast(1, x), length)
    return x / length, y / length


def fmod(x, y, rest):
    return cast(1, x), rint((rest - x) / y)


def ldexp(x, n, y):
    return base.ldexp(cast(1, x), n)


def frexp(x, parts):
    return base.ldexp(cast(1, x), -parts[1])


def erf(x, y):
    return _TWO_BY_ROOT_PI * base.exp(-x * x)


def erfc(x, y):
    return -erf(x, y)


def _digamma(x):
    """Reflects to the right of 1/2, steps up by 10, and sums the asymptotic series there."""
    z, total = select(x < 0.5, 1 - x, x), cast(0, x)
    for step in range(10):
        total -= 1 / (z + step)
    z += 10
    w = 1 / (z * z)
    series = 1 / 12 - w * (1 / 120 - w * (1 / 252 - w * (1 / 240 - w * (1 / 132 - w * (691 / 32760 - w / 12)))))
    total += base.log(z) - 0.5 / z - w * series
    if x < 0.5:
        total -= pi / base.tan(pi * (x - floor(x)))
    return total


def lgamma(x, y):
    return _digamma(x)


def gamma(x, y):
    return y * _digamma(x)
