"""Hamiltonian Monte Carlo for a logistic regression, with chains under vmap."""
import dataclasses

import jax
import jax.numpy as jnp
import jax.scipy.stats as stats
from jax import lax

jax.config.update("jax_enable_x64", True)


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Chain:
    position: jax.Array
    accepted: jax.Array


data_key, run_key = jax.random.split(jax.random.PRNGKey(4))
X = jax.random.normal(data_key, (40, 2))
y = jax.random.bernoulli(run_key, jax.nn.sigmoid(X @ jnp.array([1.5, -1.0])))


def log_density(w):
    z = X @ w
    return stats.norm.logpdf(w, scale=3.0).sum() + jnp.sum(y * z - jnp.logaddexp(0, z))


def transition(chain, key, size=0.2):
    def leapfrog(_, state):
        q, p = state
        p = p + size / 2 * jax.grad(log_density)(q)
        q = q + size * p
        return q, p + size / 2 * jax.grad(log_density)(q)

    momentum_key, accept_key = jax.random.split(key)
    p0 = jax.random.normal(momentum_key, chain.position.shape)
    q, p = lax.fori_loop(0, 5, leapfrog, (chain.position, p0))
    gain = log_density(q) - log_density(chain.position) - 0.5 * (p @ p - p0 @ p0)
    accept = jnp.log(jax.random.uniform(accept_key)) < gain
    chain = dataclasses.replace(chain, position=jnp.where(accept, q, chain.position), accepted=chain.accepted + accept)
    return chain, chain.position


@jax.jit
@jax.vmap
def run(key):
    return lax.scan(transition, Chain(jnp.zeros(2), jnp.array(0)), jax.random.split(key, 50))


last, samples = run(jax.random.split(run_key, 3))
print("accepted", last.accepted, "mean", jnp.round(samples[:, 10:].mean((0, 1)), 3))
print("Laplace sd", jnp.sqrt(jnp.diag(jnp.linalg.inv(-jax.hessian(log_density)(samples.mean((0, 1)))))).round(3))
