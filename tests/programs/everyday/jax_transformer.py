"""One causal attention block, trained with Adam to copy its input."""
import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import random


class Adam(NamedTuple):
    step: jax.Array
    m: dict
    v: dict


def init(key, vocab=7, width=8):
    shapes = {"embed": (vocab, width), "qkv": (width, 3 * width), "out": (width, vocab)}
    keys = random.split(key, len(shapes))
    return {name: 0.3 * random.normal(k, shape) for k, (name, shape) in zip(keys, shapes.items())}


def layer_norm(x, eps=1e-5):
    return (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + eps)


def forward(params, tokens, heads):
    x = params["embed"][tokens]
    T, D = x.shape
    q, k, v = (part.reshape(T, heads, -1) for part in jnp.split(layer_norm(x) @ params["qkv"], 3, axis=-1))
    scores = jnp.einsum("thd,shd->hts", q, k) / jnp.sqrt(D // heads)
    scores = jnp.where(jnp.tril(jnp.ones((T, T), bool)), scores, -jnp.inf)
    return (x + jnp.einsum("hts,shd->thd", jax.nn.softmax(scores), v).reshape(T, D)) @ params["out"]


def loss_fn(params, batch):
    logits = jax.vmap(functools.partial(forward, params, heads=2))(batch)
    picked = jnp.take_along_axis(jax.nn.log_softmax(logits), batch[..., None], -1)
    return -picked.mean(), {"accuracy": jnp.mean(logits.argmax(-1) == batch)}


@jax.jit
def update(params, state, batch, lr=0.05):
    (loss, metrics), grads = jax.value_and_grad(loss_fn, has_aux=True)(params, batch)
    state = state._replace(
        step=state.step + 1,
        m=jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, state.m, grads),
        v=jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g**2, state.v, grads),
    )
    rate = lr * jnp.sqrt(1 - 0.999**state.step) / (1 - 0.9**state.step)
    return jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v) + 1e-8), params, state.m, state.v), state, loss, metrics


key = random.key(0)
params = init(key)
state = Adam(jnp.zeros((), jnp.int32), *(jax.tree.map(jnp.zeros_like, params) for _ in "mv"))
print(sum(p.size for p in jax.tree.leaves(params)), "parameters", jax.tree.map(jnp.shape, params))
for i in range(11):
    params, state, loss, metrics = update(params, state, random.randint(random.fold_in(key, i), (4, 5), 0, 7))
    if i % 5 == 0:
        print(f"step {i}: loss {float(loss):.3f}", {k: round(v.item(), 2) for k, v in metrics.items()})
