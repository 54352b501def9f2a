"""Polynomials, as vectors of coefficients that start with the highest power."""

import _akc
from _akc import as_index, cast, describe, kind_of, load, make, promote_types, refuse

from numpy._broadcasting import apply, operand
from numpy._creation import arange, asarray, zeros
from numpy._shapes import atleast_1d

__all__ = ("poly1d", "polyadd", "polyder", "polyint", "polymul", "polysub", "polyval")


def _coefficients(p):
    coefficients = p.coeffs if kind_of(p) == "poly1d" else atleast_1d(p)
    if coefficients.ndim != 1:
        refuse(ValueError, f"the coefficients must be a vector, not {describe(coefficients)}")
    return coefficients


def _like(coefficients, *given):
    return poly1d(coefficients) if any(kind_of(p) == "poly1d" for p in given) else coefficients


def polyval(p, x):
    """Horner's rule runs within the element, so the array is read once however long the polynomial is."""
    coefficients, x = _coefficients(p), operand(x)
    dtype = promote_types(x, coefficients)

    def evaluate(point):
        total = cast(0, dtype)
        for i in range(len(coefficients)):
            total = total * cast(point, dtype) + load(coefficients, (i,))
        return total

    return apply(evaluate, (x,))


def _padded(coefficients, length):
    padded = zeros(length, coefficients.dtype)
    padded[length - len(coefficients) :] = coefficients
    return padded


def _combined(symbol, a1, a2):
    first, second = _coefficients(a1), _coefficients(a2)
    length = max(len(first), len(second))
    return _like(_akc.operate(symbol, _padded(first, length), _padded(second, length)), a1, a2)


def polyadd(a1, a2):
    return _combined("+", a1, a2)


def polysub(a1, a2):
    return _combined("-", a1, a2)


def polymul(a1, a2):
    first, second = poly1d(a1).coeffs, poly1d(a2).coeffs
    product = zeros(len(first) + len(second) - 1, promote_types(first, second))
    for i, x in enumerate(first):
        for j, y in enumerate(second):
            product[i + j] += x * y
    return _like(product, a1, a2)


def polyder(p, m=1):
    if as_index(m) < 0:
        raise ValueError("Order of derivative must be positive (see polyint)")
    coefficients = _coefficients(p)
    coefficients = asarray(coefficients, promote_types(coefficients, _akc.int64))
    for _ in range(m):
        coefficients = coefficients[:-1] * arange(len(coefficients) - 1, 0, -1)
    return _like(coefficients, p)


def polyint(p, m=1, k=None):
    if as_index(m) < 0:
        raise ValueError("Order of integral must be positive (see polyder)")
    coefficients, constants = _coefficients(p), atleast_1d(0.0 if k is None else k)
    if len(constants) < m and len(constants) != 1:
        raise ValueError("k must be a scalar or a rank-1 array of length 1 or >m.")
    coefficients = asarray(coefficients, promote_types(promote_types(coefficients, constants), _akc.float64))
    for step in range(m):
        longer = zeros(len(coefficients) + 1, coefficients.dtype)
        longer[:-1], longer[-1] = coefficients / arange(len(coefficients), 0, -1), constants[step % len(constants)]
        coefficients = longer
    return _like(coefficients, p)


class poly1d:
    coeffs: object

    def __new__(cls, c_or_r):
        coefficients, first = _coefficients(c_or_r), 0
        while first < len(coefficients) and coefficients[first] == 0:
            first += 1
        return make(cls, coefficients[first:] if first < len(coefficients) else zeros(1, coefficients.dtype))

    @property
    def c(self):
        return self.coeffs

    coef = coefficients = c

    @property
    def order(self):
        return len(self.coeffs) - 1

    @property
    def roots(self):
        from numpy._fitting import roots

        return roots(self.coeffs)

    r = roots

    def __call__(self, val):
        return polyval(self, val)

    def __getitem__(self, power):
        return self.coeffs[self.order - power] if 0 <= power <= self.order else self.coeffs.dtype(0)

    def __neg__(self):
        return poly1d(-self.coeffs)

    def __operate__(symbol, left, right):
        if symbol in ("+", "-"):
            return _combined(symbol, left, right)
        if symbol == "*":
            return polymul(left, right)
        if symbol == "/" and kind_of(right) == "number":
            return poly1d(left.coeffs / right)

    def __repr__(self):
        return "poly1d" + repr(self.coeffs)[len("array") :]

    def __str__(self):
        refuse(None, "printing a poly1d in NumPy's two lines is not supported", "print its .coeffs")

    def deriv(self, m=1):
        return polyder(self, m)

    def integ(self, m=1, k=0):
        return polyint(self, m, k)
