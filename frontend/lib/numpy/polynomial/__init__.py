"""numpy.polynomial: power series, and the nodes of Gaussian quadrature."""

from numpy.polynomial.polynomial import Polynomial

__all__ = ("Polynomial",)


def _advice(name):
    return "akc has the class Polynomial, and the modules polynomial, legendre and hermite"
