"""jax.nn, jax.scipy.special and jax.scipy.stats."""

from jax import nn
from jax.scipy import special, stats
import jax
import jax.numpy as jnp
import numpy as np
from common import definite, m, n, show, square, v, z

show((nn.relu(v), nn.relu(n), nn.leaky_relu(v), nn.elu(v), nn.gelu(v), nn.gelu(v, False), nn.silu(v), nn.sigmoid(v * 80), nn.softplus(v * 80)))
show((nn.selu(v), nn.celu(v, 2.0), nn.mish(v), nn.log_sigmoid(v), nn.hard_swish(v), nn.hard_tanh(v), nn.soft_sign(v), nn.glu(v), nn.relu6(v * 4)))
show((nn.softmax(m), nn.softmax(m, 0, m > 0), nn.log_softmax(m * 99), nn.logsumexp(m), nn.logsumexp(m, 1), nn.logsumexp(v, b=abs(n)), nn.one_hot(n, 3), nn.standardize(m)))
show((special.erf(v), special.erfinv(v / 2), special.gammaln(abs(v)), special.digamma(v), special.logit(abs(v) / 3), special.xlogy(n, abs(n)), special.betaln(abs(v), 2)))
show((stats.norm.logpdf(v, 1, 2), stats.norm.cdf(v), stats.norm.logcdf(v * 30), stats.norm.ppf(abs(v) / 2), stats.multivariate_normal.logpdf(square, v[:4], definite)))
show((special.beta(v * 0.9, 2), special.multigammaln(abs(v) + 1, 2), nn.dot_product_attention(*(square.reshape(4, 2, 2),) * 3, is_causal=True)))
key, starts = jax.random.key(3), nn.initializers
show((starts.he_normal()(key, (2, 3)), starts.glorot_uniform()(key, (2, 1, 2)), starts.orthogonal()(key, (2, 3)), starts.normal()(key, [2])))
