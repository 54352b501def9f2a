"""Gauss-Hermite quadrature."""

from numpy import pi, sqrt
from numpy.polynomial._quadrature import gauss

__all__ = ("hermgauss",)


def hermgauss(deg):
    return gauss(deg, lambda k: sqrt(k / 2), sqrt(pi))
