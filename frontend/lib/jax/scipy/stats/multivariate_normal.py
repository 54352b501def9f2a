"""The normal distribution of vectors."""

from jax import numpy as jnp
from jax.scipy.linalg import solve_triangular
from jax.scipy.stats import norm

__all__ = ("logpdf", "pdf")


def logpdf(x, mean, cov, allow_singular=None):
    gap, cov = jnp.subtract(x, mean), jnp.asarray(cov)
    if cov.ndim == 0:
        terms = norm.logpdf(gap, 0, jnp.sqrt(cov))
        return terms.sum(-1) if jnp.ndim(mean) else terms
    factor = jnp.linalg.cholesky(cov)
    whitened = solve_triangular(factor, gap[..., None], lower=True)[..., 0]
    return norm.logpdf(whitened).sum(-1) - jnp.log(factor.diagonal(0, -2, -1)).sum(-1)


def pdf(x, mean, cov):
    return jnp.exp(logpdf(x, mean, cov))
