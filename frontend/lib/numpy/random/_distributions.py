"""The methods that Generator and RandomState have in common. The style of their stream picks the algorithms."""

import _akc
from _akc import INF, describe, dtype_kind, float64, int64, refuse
from _streams import GENERATOR, real

from numpy._broadcasting import operand
from numpy._creation import asarray
from numpy._views import shape_from
from numpy.random._drawing import are_numbers, draw, vector, vectors_like


def _scale(scale):
    scale = real(scale)
    if _akc.copysign(1.0, scale) < 0 and scale == scale:
        raise ValueError("scale < 0")
    return scale


def _as_floats(x):
    x = operand(x)
    return x.astype(float64) if dtype_kind(x) != "c" and x.dtype != float64 else x


class Distributions:
    _stream: object
    _only_reads = True

    # One number from these three is computed in line, so that it can be in a parallel region.

    def uniform(self, low=0.0, high=1.0, size=None):
        if size is not None or not are_numbers((low, high)):
            return draw(self._stream, "uniform", size, low, _as_floats(high) - _as_floats(low))
        width = real(high) - real(low)
        if not _akc.fabs(width) < INF:
            raise OverflowError("high - low range exceeds valid bounds")
        if self._stream.style == GENERATOR and width < 0:
            raise ValueError("high - low < 0")
        return real(low) + width * self._stream.uniform()

    def normal(self, loc=0.0, scale=1.0, size=None):
        if size is None and are_numbers((loc, scale)):
            return real(loc) + _scale(scale) * self._stream.normal()
        return draw(self._stream, "normal", size, loc, scale)

    def exponential(self, scale=1.0, size=None):
        if size is None and are_numbers((scale,)):
            return _scale(scale) * self._stream.exponential()
        return draw(self._stream, "exponential", size, scale)

    def beta(self, a, b, size=None):
        return draw(self._stream, "beta", size, a, b)

    def binomial(self, n, p, size=None):
        if dtype_kind(operand(n)) == "f":
            if not are_numbers((n,)):
                refuse(TypeError, f"the numbers of trials must be integers, not {describe(n)}", "use .astype(int)")
            n = int(n)
        return draw(self._stream, "binomial", size, n, p)

    def chisquare(self, df, size=None):
        return draw(self._stream, "chisquare", size, df)

    def f(self, dfnum, dfden, size=None):
        return draw(self._stream, "f", size, dfnum, dfden)

    def gamma(self, shape, scale=1.0, size=None):
        return draw(self._stream, "gamma", size, shape, scale)

    def geometric(self, p, size=None):
        return draw(self._stream, "geometric", size, p)

    def gumbel(self, loc=0.0, scale=1.0, size=None):
        return draw(self._stream, "gumbel", size, loc, scale)

    def laplace(self, loc=0.0, scale=1.0, size=None):
        return draw(self._stream, "laplace", size, loc, scale)

    def logistic(self, loc=0.0, scale=1.0, size=None):
        return draw(self._stream, "logistic", size, loc, scale)

    def lognormal(self, mean=0.0, sigma=1.0, size=None):
        return draw(self._stream, "lognormal", size, mean, sigma)

    def negative_binomial(self, n, p, size=None):
        return draw(self._stream, "negative_binomial", size, n, p)

    def noncentral_chisquare(self, df, nonc, size=None):
        return draw(self._stream, "noncentral_chisquare", size, df, nonc)

    def pareto(self, a, size=None):
        return draw(self._stream, "pareto", size, a)

    def poisson(self, lam=1.0, size=None):
        return draw(self._stream, "poisson", size, lam)

    def power(self, a, size=None):
        return draw(self._stream, "power", size, a)

    def rayleigh(self, scale=1.0, size=None):
        return draw(self._stream, "rayleigh", size, scale)

    def standard_cauchy(self, size=None):
        return draw(self._stream, "standard_cauchy", size)

    def standard_t(self, df, size=None):
        return draw(self._stream, "standard_t", size, df)

    def triangular(self, left, mode, right, size=None):
        return draw(self._stream, "triangular", size, left, mode, right)

    def vonmises(self, mu, kappa, size=None):
        return draw(self._stream, "vonmises", size, mu, kappa)

    def wald(self, mean, scale, size=None):
        return draw(self._stream, "wald", size, mean, scale)

    def weibull(self, a, size=None):
        return draw(self._stream, "weibull", size, a)

    def zipf(self, a, size=None):
        return draw(self._stream, "zipf", size, a)

    def dirichlet(self, alpha, size=None):
        alpha = vector(alpha, "alpha")
        out = vectors_like(alpha, size, float64)
        self._stream.call("random_dirichlet", alpha, len(alpha), out, out.size)
        return out

    def multinomial(self, n, pvals, size=None):
        if not are_numbers((n,)):
            refuse(None, "multinomial with an array of trials is not supported", "call it for each one")
        pvals = vector(pvals, "pvals")
        out = vectors_like(pvals, size, int64)
        self._stream.call("random_multinomial", int(n), pvals, len(pvals), out, out.size)
        return out

    def _multivariate_normal(self, mean, cov, size, check_valid, tol, method):
        from numpy import allclose, linalg, sqrt

        mean, cov = vector(mean, "mean"), asarray(cov, float64)
        if cov.ndim != 2:
            refuse(ValueError, "cov must be 2 dimensional and square")
        if check_valid not in ("warn", "raise", "ignore") or method not in ("svd", "eigh", "cholesky"):
            refuse(ValueError, "check_valid is 'warn', 'raise' or 'ignore', and method is 'svd', 'eigh' or 'cholesky'")
        if cov.shape != (len(mean), len(mean)):
            raise ValueError("cov must be square, and mean and cov must have same length")
        z = draw(self._stream, "standard_normal", (*(() if size is None else shape_from(size)), len(mean)))
        if method == "cholesky":
            factor = linalg.cholesky(cov).T
        elif method == "eigh":
            values, vectors = linalg.eigh(cov)
            factor = (vectors * sqrt(abs(values))).T
        else:
            left, values, right = linalg.svd(cov)
            factor = sqrt(values)[:, None] * (left.T if self._stream.style == GENERATOR else right)
        if check_valid == "raise" and not allclose(factor.T @ factor, cov, rtol=tol, atol=tol):
            raise ValueError("covariance is not symmetric positive-semidefinite.")
        return mean + z @ factor
