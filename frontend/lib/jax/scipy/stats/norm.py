"""The normal distribution."""

from jax import numpy as jnp
from jax.scipy import special

__all__ = ("cdf", "isf", "logcdf", "logpdf", "logsf", "pdf", "ppf", "sf")


def _standard(x, loc, scale):
    return jnp.subtract(x, loc) / scale


def logpdf(x, loc=0, scale=1):
    return (jnp.log(2 * jnp.pi * jnp.square(scale)) + jnp.square(_standard(x, loc, scale))) / -2


def pdf(x, loc=0, scale=1):
    return jnp.exp(logpdf(x, loc, scale))


def cdf(x, loc=0, scale=1):
    return special.ndtr(_standard(x, loc, scale))


def logcdf(x, loc=0, scale=1):
    return special.log_ndtr(_standard(x, loc, scale))


def sf(x, loc=0, scale=1):
    return special.ndtr(-_standard(x, loc, scale))


def logsf(x, loc=0, scale=1):
    return special.log_ndtr(-_standard(x, loc, scale))


def ppf(q, loc=0, scale=1):
    return special.ndtri(q) * scale + loc


def isf(q, loc=0, scale=1):
    return loc - special.ndtri(q) * scale
