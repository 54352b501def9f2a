"""Elementary functions of complex64 and complex128 values, for cmath and NumPy."""

import _elementary as real
from _akc import INF, copysign, dtype_of, fabs, float32, larger, make_complex, select, smaller
from _akc import sqrt as real_sqrt


def exp(z):
    size = real.exp(z.real)
    vanishes = (size == 0) & ~(fabs(z.imag) < INF)
    return make_complex(
        select(vanishes, size, size * real.cos(z.imag)),
        select(z.imag == 0, z.imag, select(vanishes, size, size * real.sin(z.imag))),
    )


def sqrt(z):
    x, y = z.real, z.imag
    # Scaling keeps the sum from overflowing, or from losing digits among the subnormals.
    extreme = 2.0**60 if dtype_of(x) is float32 else 2.0**500
    largest = larger(fabs(x), fabs(y))
    scale = select(largest > extreme, dtype_of(x)(0.25), select(largest < 1 / extreme, dtype_of(x)(extreme), 1))
    major = real_sqrt((fabs(x) * scale + real.hypot(x * scale, y * scale)) / 2) / real_sqrt(scale)
    minor = select(major == 0, major, fabs(y) / (2 * major))
    if fabs(y) == INF:
        return make_complex(fabs(y), y)
    return make_complex(select(x >= 0, major, minor), copysign(select(x >= 0, minor, major), y))


def log(z):
    size = real.hypot(z.real, z.imag)
    high, low = larger(fabs(z.real), fabs(z.imag)), smaller(fabs(z.real), fabs(z.imag))
    # Near the unit circle the logarithm is small, and rounding `size` would lose its digits.
    magnitude = real.log1p((high - 1) * (high + 1) + low * low) / 2 if 0.71 <= size <= 1.73 else real.log(size)
    return make_complex(magnitude, real.atan2(z.imag, z.real))


def sin(z):
    return make_complex(real.sin(z.real) * real.cosh(z.imag), real.cos(z.real) * real.sinh(z.imag))


def cos(z):
    return make_complex(real.cos(z.real) * real.cosh(z.imag), -real.sin(z.real) * real.sinh(z.imag))
