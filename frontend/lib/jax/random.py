"""jax.random. A draw is an array expression of its key, so it fuses, and runs on either device."""

import _akc
import _elementary
import numpy as np
from _akc import as_host_array, as_jax, bitcast, cast, dtype_kind, dtype_size, kind_of, refuse, select, uint32, uint64
from numpy._broadcasting import apply
from numpy._left_out import look_up
from numpy._shapes import axis_in
from numpy._views import size_of

import jax.numpy as jnp
from jax import _keys
from jax._keys import bits_at, for_each_position, shape_from, threefry, words_of
from jax._values import dtype_from, frozen, operand, plain, tagged, to_jax
from jax.scipy import special

__all__ = (
    "PRNGKey",
    "bernoulli",
    "bits",
    "categorical",
    "cauchy",
    "choice",
    "exponential",
    "fold_in",
    "gumbel",
    "key",
    "key_data",
    "laplace",
    "logistic",
    "lognormal",
    "multivariate_normal",
    "normal",
    "permutation",
    "rademacher",
    "randint",
    "split",
    "truncated_normal",
    "uniform",
    "wrap_key_data",
)

_ROOT_TWO = 1.4142135623730951

# Giles's polynomials for the inverse error function in single precision, as XLA has them: the middle, and the tails.
_MIDDLE = (
    2.81022636e-08,
    3.43273939e-07,
    -3.5233877e-06,
    -4.39150654e-06,
    0.00021858087,
    -0.00125372503,
    -0.00417768164,
    0.246640727,
    1.50140941,
)
_TAILS = (
    -0.000200214257,
    0.000100950558,
    0.00134934322,
    -0.00367342844,
    0.00573950773,
    -0.0076224613,
    0.00943887047,
    1.00167406,
    2.83297682,
)

_ADVICE = (
    (
        "gamma beta dirichlet chisquare t f loggamma poisson binomial",
        "draw it on the host with np.random, and convert with jnp.asarray()",
    ),
    ("shuffle", "JAX has removed it: use jax.random.permutation"),
    ("KeyArray PRNGKeyArray", "JAX has removed it: use jax.Array"),
)


def _advice(name):
    return look_up(_ADVICE, name)


# ---- Keys


def key(seed):
    return as_jax(_keys.from_seed(seed), False)


def PRNGKey(seed):
    return _keys.raw(_keys.from_seed(seed))


def key_data(keys):
    return _keys.raw(as_host_array(keys)) if _keys.is_typed(keys) else keys


def wrap_key_data(key_bits_array):
    return as_jax(_keys.packed(key_bits_array), False)


def split(key, num=2):
    words = words_of(key)
    return _keys.like(key, for_each_position(lambda position: threefry(words, position), shape_from(num)))


def fold_in(key, data):
    return _keys.like(key, threefry(words_of(key), uint64(uint32(_keys.from_seed(data)))))


def _halves(key):
    words = words_of(key)
    return as_jax(threefry(words, uint64(0)), False), as_jax(threefry(words, uint64(1)), False)


# ---- Uniform draws


def _unsigned(dtype):
    return np.dtype(f"u{dtype_size(dtype)}")


def _type_for(name, dtype, default, kinds):
    dtype = dtype_from(dtype, default)
    if dtype_kind(dtype) not in kinds:
        wanted = "a float" if kinds == "f" else "an integer" if kinds == "iu" else "an unsigned int"
        refuse(ValueError, f"dtype argument to `{name}` must be {wanted} dtype, got {dtype}")
    return dtype


def _shape_for(name, shape, *parameters):
    """The shape of a draw, to which its parameters must broadcast."""
    own = np.broadcast_shapes((), *(np.shape(x) for x in parameters))
    if shape is None:
        return own
    shape = shape_from(shape)
    if np.broadcast_shapes(shape, own) != shape:
        raise ValueError(f"{name} parameter shapes must broadcast to the shape {shape}, but have the shape {own}")
    return shape


def bits(key, shape=(), dtype=None):
    words, dtype = words_of(key), _type_for("bits", dtype, uint64, "u")
    return tagged(for_each_position(lambda position: bits_at(words, position, dtype), shape_from(shape)))


def _between(low, high, key, shape, dtype):
    """Random bits fill the fraction of a float in [1, 2)."""
    words, unsigned = words_of(key), _unsigned(dtype)

    def unit(position):
        fraction = bits_at(words, position, unsigned) >> (8 * dtype_size(dtype) - np.finfo(dtype).nmant)
        return bitcast(fraction | bitcast(cast(1, dtype), unsigned), dtype) - 1

    def scaled(u, low, high):
        x = u * (high - low) + low if dtype_size(dtype) == 2 else _akc.fma(u, high - low, low)
        return select(x < low, low, x)

    return apply(scaled, (for_each_position(unit, shape), plain(operand(low), dtype), plain(operand(high), dtype)))


def uniform(key, shape=(), dtype=None, minval=0.0, maxval=1.0):
    dtype = _type_for("uniform", dtype, float, "f")
    return tagged(_between(minval, maxval, key, _shape_for("uniform", shape, minval, maxval), dtype))


def randint(key, shape, minval, maxval, dtype=None):
    """Two words of bits are reduced modulo the span, which leaves very little bias."""
    dtype = _type_for("randint", dtype, int, "iu")
    unsigned, limits = uint64 if dtype_size(dtype) == 8 else uint32, np.iinfo(dtype)
    shape, keys = _shape_for("randint", shape, minval, maxval), _halves(key)

    def clipped(bound):
        bound = cast(bound, _akc.int64) if dtype_kind(bound) != "u" else bound
        return cast(select(bound < limits.min, limits.min, select(bound > limits.max, limits.max, bound)), dtype)

    def draw(upper, lower, minval, maxval):
        low, high = clipped(minval), clipped(maxval)
        span = cast(high, unsigned) - cast(low, unsigned) + cast(maxval > limits.max, unsigned)
        span = select(maxval <= minval, cast(1, unsigned), span)

        def reduced(x):
            return select(span == 0, x, x % span)

        half = reduced(cast(1, unsigned) << 4 * dtype_size(unsigned))
        return low + cast(reduced(reduced(upper) * reduced(half * half) + reduced(lower)), dtype)

    words = tuple(as_host_array(bits(half, shape, unsigned)) for half in keys)
    return tagged(apply(draw, (*words, as_host_array(operand(minval)), as_host_array(operand(maxval)))))


def bernoulli(key, p=0.5, shape=None):
    p = to_jax(p)
    if dtype_kind(p) != "f":
        refuse(TypeError, f"bernoulli probability `p` must have a floating dtype, got {p.dtype}")
    return uniform(key, _shape_for("bernoulli", shape, p), p.dtype) < p


def rademacher(key, shape=(), dtype=None):
    return (2 * bernoulli(key, 0.5, shape).astype(int) - 1).astype(dtype_from(dtype, int))


# ---- Functions of a uniform draw


def _inverse_erf(x):
    if dtype_size(x) == 8:
        return as_host_array(special.erfinv(tagged(x)))
    y = _akc.float32(x)
    w = -_elementary.log1p(-y * y)
    is_middle = w < 5
    w, total = select(is_middle, w - 2.5, _akc.sqrt(w) - 3), _akc.float32(0)
    for middle, tail in zip(_MIDDLE, _TAILS):
        total = _akc.fma(total, w, select(is_middle, _akc.float32(middle), _akc.float32(tail)))
    return cast(total * y, x)


def _inside_unit_ball(key, shape, dtype):
    return _between(np.finfo(dtype).epsneg - 1, 1, key, shape_from(shape), dtype)


def normal(key, shape=(), dtype=None):
    dtype = dtype_from(dtype)
    if dtype_kind(dtype) == "c":
        real, imag = tuple(normal(half, shape, np.finfo(dtype).dtype) for half in _halves(key))
        return (real + 1j * imag) / _ROOT_TWO
    dtype = _type_for("normal", dtype, float, "f")
    return tagged(apply(lambda u: _inverse_erf(u) * _ROOT_TWO, (_inside_unit_ball(key, shape, dtype),)))


def truncated_normal(key, lower, upper, shape=None, dtype=None):
    dtype = _type_for("truncated_normal", dtype, float, "f")
    lower, upper = jnp.asarray(lower, dtype), jnp.asarray(upper, dtype)
    shape = _shape_for("truncated_normal", shape, lower, upper)
    u = _between(special.erf(lower / _ROOT_TWO), special.erf(upper / _ROOT_TWO), key, shape, dtype)
    low, high = tuple(
        tagged(np.nextafter(frozen(x), cast(end, dtype))) for x, end in ((lower, np.inf), (upper, -np.inf))
    )
    return jnp.clip(tagged(apply(_inverse_erf, (u,))) * _ROOT_TWO, low, high)


def multivariate_normal(key, mean, cov, shape=None, dtype=None):
    mean, cov = jnp.asarray(mean), jnp.asarray(cov)
    shape = np.broadcast_shapes(mean.shape[:-1], cov.shape[:-2]) if shape is None else shape_from(shape)
    draws = normal(key, (*shape, mean.shape[-1]), dtype)
    factor = jnp.linalg.cholesky(cov)
    return mean + (draws @ factor.T if cov.ndim == 2 else (factor @ draws[..., None])[..., 0])


def lognormal(key, sigma=1.0, shape=None, dtype=None):
    return jnp.exp(normal(key, _shape_for("lognormal", shape, sigma), dtype) * sigma)


def exponential(key, shape=(), dtype=None):
    return -jnp.log1p(-uniform(key, shape, dtype))


def _above_zero(key, shape, dtype):
    return uniform(key, shape, dtype, np.finfo(dtype_from(dtype)).tiny)


def gumbel(key, shape=(), dtype=None):
    return -jnp.log(-jnp.log(_above_zero(key, shape, dtype)))


def logistic(key, shape=(), dtype=None):
    u = _above_zero(key, shape, dtype)
    return jnp.log(u) - jnp.log1p(-u)


def laplace(key, shape=(), dtype=None):
    u = tagged(_inside_unit_ball(key, shape, _type_for("laplace", dtype, float, "f")))
    return jnp.sign(u) * jnp.log1p(-jnp.abs(u))


def cauchy(key, shape=(), dtype=None):
    return jnp.tan(np.pi * (uniform(key, shape, dtype, np.finfo(dtype_from(dtype)).eps) - 0.5))


# ---- Choices


def categorical(key, logits, axis=-1, shape=None):
    logits = to_jax(logits)
    axis = axis_in(logits.ndim, axis)
    batch = logits.shape[:axis] + logits.shape[axis + 1 :]
    shape = batch if shape is None else _shape_for("categorical", shape, np.broadcast_to(0, batch))
    place = len(shape) - len(batch) + axis
    noise = gumbel(key, (*shape[:place], logits.shape[axis], *shape[place:]), logits.dtype)
    return jnp.argmax(noise + logits, place)


def _shuffled(key, x, axis):
    """Sorting by random words, often enough that ties do not matter."""
    key = as_jax(words_of(key), False)
    x = x.copy()
    for _ in range(int(np.ceil(3 * np.log(max(1, x.size)) / np.log(4294967295.0)))):
        key, used = _halves(key)
        x = jnp.take_along_axis(x, jnp.argsort(bits(used, x.shape, uint32), axis), axis, "clip")
    return x


def _population(x, name):
    if kind_of(x) == "number" and dtype_kind(x) not in "iu":
        refuse(TypeError, f"{name} needs an integer or an array with at least one dimension")
    return jnp.arange(int(x)) if kind_of(x) == "number" else to_jax(x)


def permutation(key, x, axis=0, independent=False):
    x = _population(x, "permutation")
    if independent or x.ndim == 1:
        return _shuffled(key, x, axis)
    return jnp.take(x, _shuffled(key, jnp.arange(x.shape[axis]), 0), axis, mode="clip")


def _chosen_positions(key, count, shape, replace, p):
    if p is None:
        return randint(key, shape, 0, count) if replace else permutation(key, count)[: size_of(shape)].reshape(shape)
    p = to_jax(p) * 1.0
    if p.shape != (count,):
        raise ValueError(f"p must be None or a 1D vector with the same size as a.shape[axis]: {p.shape} and {count}")
    if replace:
        totals = jnp.cumsum(p)
        return jnp.searchsorted(totals, totals[-1] * (1 - uniform(key, shape, p.dtype))).astype(int)
    scores = gumbel(key, (count,), p.dtype) + jnp.log(p)
    return jnp.argsort(scores, descending=True)[: size_of(shape)].reshape(shape)


def choice(key, a, shape=(), replace=True, p=None, axis=0):
    shape, items = shape_from(shape), None if kind_of(a) == "number" else to_jax(a)
    count = _akc.as_index(a) if items is None else items.shape[axis]
    if count <= 0 and size_of(shape) > 0:
        raise ValueError("a must be greater than 0 unless no samples are taken")
    if not replace and size_of(shape) > count:
        raise ValueError(
            f"Cannot take a larger sample (size {size_of(shape)}) than population (size {count}) when 'replace=False'"
        )
    positions = _chosen_positions(key, count, shape, replace, p)
    return positions if items is None else jnp.take(items, positions, axis, mode="clip")
