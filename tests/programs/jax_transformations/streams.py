"""jax.random's streams, with typed and raw keys, at both widths."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import random

np.set_printoptions(precision=3)
key, raw = random.key(42), random.PRNGKey(-7)
first, second = random.split(key)
print(random.key_data(first), raw, random.split(raw, 3), random.fold_in(raw, 5), random.split(key, (2, 3)).shape)
print(random.bits(key, (3,)), random.bits(raw, (2,), jnp.uint8), random.key_data(random.wrap_key_data(raw)))
print(random.uniform(key), random.uniform(raw, (2, 2)).tolist(), random.uniform(key, (3,), jnp.float16))
print(random.uniform(second, (3,), minval=-2.0, maxval=jnp.array([1.0, 5.0, 9.0])))
print(random.normal(key, (6,)), random.normal(first, (100000,)).max(keepdims=True))
print(random.randint(key, (8,), -3, 1000), random.randint(raw, (4,), 0, 256, jnp.uint8), random.randint(key, (), 5, 5))
print(random.bernoulli(key, 0.3, (8,)), random.rademacher(key, (4,)))
print(random.permutation(key, 10), random.permutation(raw, 3000)[:4], random.permutation(key, jnp.eye(3, dtype=int))[0])
weights = jnp.array([0.1, 0.2, 0.3, 0.4])
print(random.choice(key, 10, (4,)), random.choice(key, jnp.arange(5, 10), (3,), False), random.choice(raw, 7))
print(random.choice(key, 4, (6,), p=weights), random.choice(key, 4, (2,), False, weights))
print(random.categorical(key, jnp.log(weights), shape=(8,)), random.categorical(raw, jnp.eye(3)))
for draw in (random.exponential, random.gumbel, random.laplace, random.logistic, random.cauchy):
    print(draw(key, (3,)))
print(random.truncated_normal(key, -1, 2, (3,)), random.multivariate_normal(key, weights[:2], jnp.eye(2) + 1))
print(
    jax.vmap(random.uniform)(random.split(key, 3)), jax.vmap(lambda k: random.randint(k, (2,), 0, 9))(random.split(raw))
)
print(random.key_data(random.split(key, 4).reshape(2, 2)[1, 0]), random.key_data(jnp.stack([first, second])[1]))


def walk(carry, _):
    key, position = carry
    key, used = random.split(key)
    return (key, position + random.normal(used)), position


print(jax.lax.scan(walk, (key, 0.0), length=3)[1], jax.lax.scan(walk, (raw, 0.0), length=3)[1])
np.set_printoptions(precision=12)
jax.config.update("jax_enable_x64", True)
print(
    random.PRNGKey(2**40 + 3), random.uniform(key, (2,)), random.normal(key, (2,)), random.randint(key, (2,), 0, 10**12)
)
