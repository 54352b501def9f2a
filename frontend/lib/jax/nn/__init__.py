"""jax.nn. Each activation is one function of an element, written so that the arm not taken has a finite derivative."""

import _akc
import _elementary
from _akc import INF, cast, is_derived, select

from jax import numpy as jnp
from jax._values import frozen, inexact, numeric, promoted, tagged
from jax.numpy._ufuncs import Ufunc, _logaddexp

__all__ = (
    "celu",
    "dot_product_attention",
    "elu",
    "gelu",
    "glu",
    "hard_sigmoid",
    "hard_silu",
    "hard_swish",
    "hard_tanh",
    "identity",
    "leaky_relu",
    "log_sigmoid",
    "log_softmax",
    "logmeanexp",
    "logsumexp",
    "mish",
    "one_hot",
    "relu",
    "relu6",
    "selu",
    "sigmoid",
    "silu",
    "soft_sign",
    "softmax",
    "softplus",
    "squareplus",
    "standardize",
    "swish",
    "tanh",
)


def _advice(name):
    if name in ("scaled_matmul", "scaled_dot_general"):
        return "scale the operands, and use jnp.matmul"


def _of_floats(name, function):
    return Ufunc(name, "f", inexact, function)


def _sigmoid(x):
    """With derivatives, the exponential must not overflow."""
    if not is_derived():
        return 1 / (1 + _elementary.exp(-x))
    small = _elementary.exp(select(x < 0, x, -x))
    return select(x < 0, small, cast(1, x)) / (1 + small)


def _softplus(x):
    return _logaddexp(x, cast(0, x))


def _clamped(x, low, high):
    """With no derivative at either end."""
    return select(x <= low, cast(low, x), select(x >= high, cast(high, x), x))


def _gelu(x):
    return x * (0.5 * (1 + _elementary.tanh(0.7978845608028654 * (x + 0.044715 * (x * x * x)))))


def _elu(x, alpha):
    return select(x > 0, x, alpha * _elementary.expm1(select(x > 0, cast(0, x), x)))


relu = Ufunc("relu", "iuf", numeric, lambda x: select(x <= 0, cast(0, x), x))
relu6 = _of_floats("relu6", lambda x: _clamped(x, 0, 6))
sigmoid = _of_floats("sigmoid", _sigmoid)
softplus = _of_floats("softplus", _softplus)
log_sigmoid = _of_floats("log_sigmoid", lambda x: -_softplus(-x))
silu = swish = _of_floats("silu", lambda x: x * _sigmoid(x))
mish = _of_floats("mish", lambda x: x * _elementary.tanh(_softplus(x)))
selu = _of_floats("selu", lambda x: 1.0507009873554805 * _elu(x, 1.6732632423543772))
soft_sign = _of_floats("soft_sign", lambda x: x / (_akc.fabs(x) + 1))
hard_sigmoid = _of_floats("hard_sigmoid", lambda x: _clamped(x + 3, 0, 6) / 6)
hard_silu = hard_swish = _of_floats("hard_silu", lambda x: x * (_clamped(x + 3, 0, 6) / 6))
hard_tanh = _of_floats("hard_tanh", lambda x: select(x > 1, cast(1, x), select(x < -1, cast(-1, x), x)))
tanh = jnp.tanh


def identity(x):
    return jnp.asarray(x)


def leaky_relu(x, negative_slope=0.01):
    return _of_floats("leaky_relu", lambda a, slope: select(a >= 0, a, slope * a))(x, negative_slope)


def elu(x, alpha=1.0):
    return _of_floats("elu", _elu)(x, alpha)


def celu(x, alpha=1.0):
    return _of_floats("celu", lambda a, scale: scale * _elu(a / scale, 1))(x, alpha)


def squareplus(x, b=4):
    return _of_floats("squareplus", lambda a, width: (a + _akc.sqrt(a * a + width)) / 2)(x, b)


def gelu(x, approximate=True):
    if approximate:
        return _of_floats("gelu", _gelu)(x)
    return _of_floats("gelu", lambda a: 0.5 * a * _elementary.erfc(-a * 0.7071067811865476))(x)


def glu(x, axis=-1):
    first, second = jnp.split(x, 2, axis)
    return first * sigmoid(second)


def _floats(x):
    return tagged(promoted((x,), inexact)[1][0])


def _peak(x, axis, where):
    """It cancels out of every result, so it needs no derivative."""
    return jnp.max(tagged(frozen(x)), axis, keepdims=axis is not None, initial=-INF, where=where)


def _masked(x, where, otherwise):
    return x if where is None else jnp.where(where, x, otherwise)


def softmax(x, axis=-1, where=None):
    x = _floats(x)
    weights = jnp.exp(_masked(x, where, -INF) - _peak(x, axis, where))
    return _masked(weights / weights.sum(axis, keepdims=axis is not None), where, 0)


def log_softmax(x, axis=-1, where=None):
    x = _floats(x)
    shifted = _masked(x, where, -INF) - _peak(x, axis, where)
    return _masked(shifted - jnp.log(jnp.exp(shifted).sum(axis, keepdims=axis is not None)), where, -INF)


def logsumexp(a, axis=None, b=None, keepdims=False, return_sign=False, where=None):
    a = _masked(_floats(a), where, -INF)
    a = a if b is None else jnp.where(jnp.asarray(b) != 0, a, -INF)
    peak = _peak(a.real, axis, None)
    peak = jnp.where(jnp.isfinite(peak), peak, 0)
    total = (jnp.exp(a - peak) if b is None else jnp.exp(a - peak) * b).sum(axis, keepdims=keepdims)
    peak = peak if keepdims or axis is None else jnp.squeeze(peak, axis)
    return (jnp.log(abs(total)) + peak, jnp.sign(total)) if return_sign else jnp.log(total) + peak


def logmeanexp(x, axis=None, where=None, keepdims=False):
    count = jnp.sum(jnp.ones_like(_floats(x)), axis, keepdims=keepdims, where=where)
    return logsumexp(x, axis, None, keepdims, where=where) - jnp.log(count)


def standardize(x, axis=-1, mean=None, variance=None, epsilon=1e-5, where=None):
    mean = jnp.mean(x, axis, keepdims=True, where=where) if mean is None else mean
    variance = jnp.var(x, axis, keepdims=True, where=where) if variance is None else variance
    return (x - mean) / jnp.sqrt(variance + epsilon)


def one_hot(x, num_classes, *, dtype=None, axis=-1):
    x = jnp.asarray(x)
    return jnp.moveaxis((x[..., None] == jnp.arange(num_classes)).astype(dtype), -1, axis)


def dot_product_attention(query, key, value, bias=None, mask=None, *, scale=None, is_causal=False, implementation=None):
    """The last three axes are positions, heads and features. Several heads of queries may share one of keys."""
    query, key, value = _floats(query), _floats(key), _floats(value)
    key, value = tuple(jnp.repeat(part, query.shape[-2] // key.shape[-2], -2) for part in (key, value))
    scores = jnp.einsum("...tnh,...snh->...nts", query, key) * (query.shape[-1] ** -0.5 if scale is None else scale)
    scores, lowest = scores if bias is None else scores + bias, -0.7 * jnp.finfo(scores).max
    scores = _masked(scores, jnp.tri(*scores.shape[-2:], dtype=bool), lowest) if is_causal else scores
    return jnp.einsum("...nts,...snh->...tnh", softmax(_masked(scores, mask, lowest)), value)
