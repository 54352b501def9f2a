"""Fitting polynomials by least squares."""

from _akc import as_index, float64, kind_of, promote_types, refuse

from numpy._dtypes import finfo
from numpy._elementwise import sqrt
from numpy._grids import vander
from numpy._native import inexact
from numpy._products import outer
from numpy.linalg._decompositions import lstsq
from numpy.linalg._solving import inv

__all__ = ("polyfit",)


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
