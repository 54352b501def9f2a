"""Finding polynomials by least squares or from their roots, and their roots from them."""

import _akc
from _akc import as_index, complex64, float64, kind_of, promote_types, refuse

from numpy._creation import zeros
from numpy._dtypes import finfo
from numpy._elementwise import sqrt
from numpy._grids import eye, vander
from numpy._native import inexact
from numpy._polynomials import poly1d
from numpy._products import outer
from numpy._shapes import atleast_1d
from numpy.linalg._decompositions import eigvals, lstsq
from numpy.linalg._solving import inv

__all__ = ("poly", "polyfit", "roots")


def _for_rows(factors, a):
    return factors[:, None] if a.ndim == 2 else factors


def _covariance(design, scale, residuals, y, is_scaled):
    base = inv(design.T @ design) / outer(scale, scale)
    if not is_scaled:
        return base if y.ndim == 1 else base[:, :, None]
    if len(design) <= len(scale):
        raise ValueError("the number of data points must exceed order to scale the covariance matrix")
    return (base if y.ndim == 1 else base[:, :, None]) * (residuals / (len(design) - len(scale)))


def polyfit(x, y, deg, rcond=None, full=False, w=None, cov=False):
    x, y, order = inexact(x), inexact(y), as_index(deg) + 1
    if x.ndim != 1 or y.ndim not in (1, 2):
        refuse(TypeError, "expected 1D vector for x" if x.ndim != 1 else "expected 1D or 2D array for y")
    if order < 1:
        raise ValueError("expected deg >= 0")
    if len(x) == 0:
        raise TypeError("expected non-empty vector for x")
    if len(x) != len(y):
        raise TypeError("expected x and y to have same length")
    rcond = len(x) * finfo(x.dtype).eps if rcond is None else rcond
    design = vander(x.astype(promote_types(x, float64), copy=False), order)
    if w is not None:
        w = inexact(w)
        if w.ndim != 1:
            refuse(TypeError, "expected a 1-d array for weights")
        if len(w) != len(y):
            raise TypeError("expected w and y to have the same length")
        design, y = design * w[:, None], y * _for_rows(w, y)
    scale = sqrt((design * design).sum(axis=0))
    design = design / scale
    solution, residuals, rank, s = lstsq(design, y, rcond)
    coefficients = solution / _for_rows(scale, solution)
    if full:
        return coefficients, residuals, rank, s, rcond
    if cov:
        return coefficients, _covariance(design, scale, residuals, y, kind_of(cov) != "str")
    return coefficients


def roots(p):
    """The eigenvalues of the companion matrix, and then the zeros. The type cannot depend on whether they are real."""
    p = inexact(poly1d(p).coeffs)
    degree = len(p) - 1
    found = zeros(degree, p.dtype if _akc.caller_is_numba() else promote_types(p, complex64))
    while degree > 0 and p[degree] == 0:
        degree -= 1
    if degree > 0:
        companion = eye(degree, k=-1, dtype=p.dtype)
        companion[0] = -p[1 : degree + 1] / p[0]
        found[:degree] = eigvals(companion)
    return found


def poly(seq_of_zeros):
    given = inexact(atleast_1d(seq_of_zeros))
    if given.ndim > 2:
        refuse(ValueError, "input must be 1d or non-empty square 2d array.")
    factors = eigvals(given) if given.ndim == 2 else given
    coefficients = zeros(len(factors) + 1, factors.dtype)
    coefficients[0] = 1
    for root in factors:
        coefficients[1:] -= root * coefficients[:-1]
    return coefficients if _akc.dtype_kind(given) == "c" else coefficients.real.copy()
