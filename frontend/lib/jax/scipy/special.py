"""jax.scipy.special."""

import _akc
import _elementary
from _akc import INF, NAN, cast, float64, select
from _derivatives._elementary import _digamma

from jax import nn
from jax import numpy as jnp
from jax.nn import _of_floats

__all__ = (
    "beta",
    "betaln",
    "digamma",
    "entr",
    "erf",
    "erfc",
    "erfinv",
    "expit",
    "factorial",
    "gamma",
    "gammaln",
    "gammasgn",
    "i0",
    "kl_div",
    "log_ndtr",
    "log_softmax",
    "logit",
    "logsumexp",
    "multigammaln",
    "ndtr",
    "ndtri",
    "rel_entr",
    "softmax",
    "xlog1py",
    "xlogy",
)

_LEFT_OUT = (
    " bernoulli bessel_jn betainc boxcox boxcox1p comb dawsn erfcx exp1 expi expn fresnel gammainc gammaincc hyp1f1 "
    " hyp2f1 i0e i1 i1e loggamma owens_t poch polygamma sici spence sph_harm_y wofz zeta "
)
_ROOT_HALF = 0.7071067811865476
_LOG_ROOT_TAU = 0.9189385332046728


def _advice(name):
    if f" {name} " in _LEFT_OUT:
        return "write its series or its integral with jax.numpy"


def _log_ndtr(x):
    """Far to the left erfc underflows, and the asymptotic series takes over."""
    z = float64(x)
    if z > 0:
        return cast(_elementary.log1p(-0.5 * _elementary.erfc(z * _ROOT_HALF)), x)
    if z > -30:
        return cast(_elementary.log(0.5 * _elementary.erfc(-z * _ROOT_HALF)), x)
    w = 1 / (z * z)
    series = w * (-1 + w * (3 + w * (-15 + w * (105 - w * 945))))
    return cast(-0.5 * z * z - _elementary.log(-z) - _LOG_ROOT_TAU + _elementary.log1p(series), x)


def _lower_quantile(p):
    """Of the normal distribution, for 0 < p <= 1/2: Abramowitz and Stegun's 26.2.22, and then Halley's method."""
    t = _akc.sqrt(-2 * _elementary.log(p))
    z = (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t)) - t
    for _ in range(3):
        step = (0.5 * _elementary.erfc(-z * _ROOT_HALF) - p) / _elementary.exp(-0.5 * z * z - _LOG_ROOT_TAU)
        z -= step / (1 + 0.5 * z * step)
    return z


def _ndtri(p):
    tail = select(p > 0.5, 1 - float64(p), float64(p))
    z = _lower_quantile(tail) if tail > 0 else select(tail == 0, float64(-INF), NAN)
    return cast(select(p > 0.5, -z, z), p)


def _erfinv(y):
    """The last Newton step restores the digits that 1 - y loses near 0."""
    size = select(y < 0, -float64(y), float64(y))
    x = -_ndtri((1 - size) / 2) * _ROOT_HALF
    if size < 0.5:
        x -= (_elementary.erf(x) - size) * 0.886226925452758 * _elementary.exp(x * x)
    return cast(select(y < 0, -x, x), y)


def _relative_entropy(p, q):
    return p * _elementary.log(p / q) if (p > 0) & (q > 0) else cast(select((p == 0) & (q >= 0), 0.0, INF), p)


erf = _of_floats("erf", lambda x: _elementary.erf(x))
erfc = _of_floats("erfc", lambda x: _elementary.erfc(x))
erfinv = _of_floats("erfinv", _erfinv)
gamma = _of_floats("gamma", lambda x: _elementary.gamma(x))
gammaln = _of_floats("gammaln", lambda x: _elementary.lgamma(x))
digamma = _of_floats("digamma", lambda x: cast(_digamma(float64(x)), x))
logit = _of_floats("logit", lambda x: _elementary.log(x / (1 - x)))
ndtr = _of_floats("ndtr", lambda x: 0.5 * _elementary.erfc(-x * _ROOT_HALF))
log_ndtr = _of_floats("log_ndtr", _log_ndtr)
ndtri = _of_floats("ndtri", _ndtri)
xlogy = _of_floats("xlogy", lambda x, y: x * _elementary.log(select((x == 0) & (y <= 0), cast(1, y), y)))
xlog1py = _of_floats("xlog1py", lambda x, y: x * _elementary.log1p(select((x == 0) & (y <= -1), cast(0, y), y)))
rel_entr = _of_floats("rel_entr", _relative_entropy)
expit = nn.sigmoid
i0 = jnp.i0
logsumexp = nn.logsumexp


def softmax(x, /, *, axis=None):
    return nn.softmax(x, axis)


def log_softmax(x, /, *, axis=None):
    return nn.log_softmax(x, axis)


def entr(x):
    return jnp.where(x < 0, -INF, -xlogy(x, x))


def kl_div(p, q):
    return rel_entr(p, q) - p + q


def betaln(a, b):
    return gammaln(a) + gammaln(b) - gammaln(a + b)


def beta(a, b):
    return gammasgn(a) * gammasgn(b) * gammasgn(a + b) * jnp.exp(betaln(a, b))


def factorial(n, exact=False):
    return jnp.where(n < 0, 0, gamma(n + 1))


def gammasgn(x):
    return jnp.where((x < 0) & (jnp.floor(x) % 2 == 1), -1, jnp.ones_like(gammaln(x)))


def multigammaln(a, d):
    return gammaln(jnp.asarray(a)[..., None] - 0.5 * jnp.arange(d)).sum(-1) + d * (d - 1) / 4 * jnp.log(jnp.pi)
