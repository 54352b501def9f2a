"""jax.nn.initializers. An initialiser is a function of a key, a shape and a type."""

from _akc import kind_of, refuse
from numpy._views import size_of

from jax import numpy as jnp
from jax import random

__all__ = (
    "constant",
    "glorot_normal",
    "glorot_uniform",
    "he_normal",
    "he_uniform",
    "kaiming_normal",
    "kaiming_uniform",
    "lecun_normal",
    "lecun_uniform",
    "normal",
    "ones",
    "orthogonal",
    "truncated_normal",
    "uniform",
    "variance_scaling",
    "xavier_normal",
    "xavier_uniform",
    "zeros",
)

_TRUNCATED_DEVIATION = 0.87962566103423978  # of a standard normal variable that is kept within 2 of 0


def _advice(name):
    if name == "delta_orthogonal":
        return "put orthogonal() at the centre of a kernel of zeros"


def _initialiser(draw, default):
    return lambda key, shape, dtype=None: draw(key, tuple(shape), default if dtype is None else dtype)


def zeros(key, shape, dtype=None):
    return jnp.zeros(shape, dtype)


def ones(key, shape, dtype=None):
    return jnp.ones(shape, dtype)


def constant(value, dtype=None):
    return _initialiser(lambda key, shape, dtype: jnp.full(shape, value, dtype or float), dtype)


def uniform(scale=1e-2, dtype=None):
    return _initialiser(lambda key, shape, dtype: random.uniform(key, shape, dtype) * scale, dtype)


def normal(stddev=1e-2, dtype=None):
    return _initialiser(lambda key, shape, dtype: random.normal(key, shape, dtype) * stddev, dtype)


def truncated_normal(stddev=1e-2, dtype=None, lower=-2.0, upper=2.0):
    def draw(key, shape, dtype):
        return random.truncated_normal(key, lower, upper, shape, dtype) * stddev

    return _initialiser(draw, dtype)


def _size_along(shape, axes):
    return size_of(tuple(shape[axis] for axis in (axes if kind_of(axes) == "tuple" else (axes,))))


def variance_scaling(scale, mode, distribution, in_axis=-2, out_axis=-1, batch_axis=(), dtype=None):
    if mode not in ("fan_in", "fan_out", "fan_avg", "fan_geo_avg"):
        raise ValueError(f"invalid mode for variance scaling initializer: {mode}")
    if distribution not in ("truncated_normal", "normal", "uniform"):
        raise ValueError(f"invalid distribution for variance scaling initializer: {distribution}")

    def draw(key, shape, dtype):
        if len(shape) < 2:
            refuse(ValueError, "Can't compute input and output sizes of a weights tensor with fewer than 2 axes")
        each = size_of(shape) / _size_along(shape, batch_axis)
        into, out = each / _size_along(shape, out_axis), each / _size_along(shape, in_axis)
        mean = (into + out) / 2 if mode == "fan_avg" else (into * out) ** 0.5
        deviation = (scale / (into if mode == "fan_in" else out if mode == "fan_out" else mean)) ** 0.5
        if distribution == "uniform":
            return random.uniform(key, shape, dtype, -1) * (3**0.5 * deviation)
        if distribution == "normal":
            return random.normal(key, shape, dtype) * deviation
        return random.truncated_normal(key, -2, 2, shape, dtype) * (deviation / _TRUNCATED_DEVIATION)

    return _initialiser(draw, dtype)


def _scaling(scale, mode, distribution):
    return lambda *args, **named: variance_scaling(scale, mode, distribution, *args, **named)


glorot_normal = xavier_normal = _scaling(1.0, "fan_avg", "truncated_normal")
glorot_uniform = xavier_uniform = _scaling(1.0, "fan_avg", "uniform")
he_normal = kaiming_normal = _scaling(2.0, "fan_in", "truncated_normal")
he_uniform = kaiming_uniform = _scaling(2.0, "fan_in", "uniform")
lecun_normal = _scaling(1.0, "fan_in", "truncated_normal")
lecun_uniform = _scaling(1.0, "fan_in", "uniform")


def orthogonal(scale=1.0, column_axis=-1, dtype=None):
    def draw(key, shape, dtype):
        columns = shape[column_axis]
        rows = size_of(shape) // columns
        q, r = jnp.linalg.qr(random.normal(key, (max(rows, columns), min(rows, columns)), dtype))
        q = q * jnp.sign(r.diagonal())
        axis = column_axis % len(shape)
        matrix = (q.T if rows < columns else q).reshape(*shape[:axis], *shape[axis + 1 :], columns)
        return scale * jnp.moveaxis(matrix, -1, axis)

    return _initialiser(draw, dtype)
