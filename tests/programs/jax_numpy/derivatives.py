"""Each line is a gradient, a derivative along a direction, and the gradient of that."""

import jax
import jax.numpy as jnp
import jax.scipy.linalg
from common import n, show, square, v
from jax import nn
from jax.scipy import special, stats

ties = jnp.array([0.0, 1.0, 1.0, -1.0, 0.5, 0.0])
weights = jnp.arange(1.0, 7.0)


def check(f, x):
    direction = jnp.cos(jnp.arange(x.size)).reshape(x.shape)

    def slope(y):
        return jax.jvp(f, (y,), (direction,))[1]

    show((jax.grad(f)(x), slope(x), jax.grad(slope)(x)))


check(lambda x: (abs(x) + jnp.maximum(x, 1) ** 2 + jnp.clip(x, 0, 0.5) * 3 + nn.relu(x) * 5 + nn.leaky_relu(x) * 7) @ weights, ties)
check(lambda x: x.max() ** 2 + x.reshape(2, 3).min(0) @ weights[:3] + jnp.logaddexp(x, 1).sum() + jnp.where(x > 0, x**3, 0).sum(), ties)
check(lambda x: (nn.sigmoid(x * 90) + nn.softplus(x) + nn.gelu(x) + nn.elu(x) + nn.silu(x)) @ weights, ties)
check(lambda x: nn.softmax(x) @ weights + nn.log_softmax(x.reshape(2, 3))[1, 0] + nn.logsumexp(x) + x.std(), v)
check(lambda x: jnp.sort(x) ** 2 @ weights + jnp.median(x) + jnp.cumsum(x) @ jnp.cumprod(x) + x.prod(), v)
check(lambda x: x[10] ** 2 + x[n % 6] ** 2 @ weights + x.at[n].add(x * x).at[1].multiply(x[0]).at[2:4].set(x[:2]) ** 2 @ weights, v)
check(lambda a: jnp.linalg.solve(a, v[:4]) @ v[2:] + jnp.linalg.inv(a)[0, 1] + jnp.linalg.det(a) / 100, square)
check(lambda a: jax.scipy.linalg.solve_triangular(jnp.linalg.cholesky(a @ a.T), v[:4], lower=True) @ v[2:], square)
check(lambda a: jnp.linalg.eigvalsh(a) @ v[:4] + jnp.linalg.eigh(a)[1][0, 1] ** 2, square)
check(lambda x: abs(jnp.fft.irfft(jnp.fft.rfft(x) ** 2)) @ weights + abs(jnp.fft.fft(x, 5)).sum(), v)
check(lambda x: (special.erf(x) + special.gammaln(x * x) + stats.norm.logcdf(x) + special.erfinv(x / 3)) @ weights, v)
show((jax.grad(lambda x: x[n].sum())(v), jax.grad(jnp.linalg.norm)(v * 0), jax.grad(lambda x: jnp.where(x > 0, jnp.sqrt(x), 0))(v[1])))
