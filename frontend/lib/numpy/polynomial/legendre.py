"""Gauss-Legendre quadrature."""

from numpy import sqrt
from numpy.polynomial._quadrature import gauss

__all__ = ("leggauss",)


def leggauss(deg):
    return gauss(deg, lambda k: k / sqrt(4 * k * k - 1), 2.0)
