"""The derivatives of the complex functions."""

import _complex as base


def _as_matrix(slope):
    """The real and imaginary parts of the result, by those of the argument."""
    return slope.real, -slope.imag, slope.imag, slope.real


def sin_cos(x, pair):
    return pair[1], -pair[0]


def exp(z, w):
    return _as_matrix(w)


def expm1(z, w):
    return _as_matrix(base.exp(z))


def log(z, w):
    return _as_matrix(1 / z)


def log1p(z, w):
    return _as_matrix(1 / (1 + z))


def sqrt(z, w):
    return _as_matrix(0.5 / w)


def sinh(z, w):
    return _as_matrix(base.cosh(z))


def cosh(z, w):
    return _as_matrix(base.sinh(z))


def tanh(z, w):
    return _as_matrix((1 - w) * (1 + w))


def asin(z, w):
    return _as_matrix(1 / (base.sqrt(1 - z) * base.sqrt(1 + z)))


def acos(z, w):
    return _as_matrix(-1 / (base.sqrt(1 - z) * base.sqrt(1 + z)))


def atanh(z, w):
    return _as_matrix(1 / ((1 - z) * (1 + z)))
