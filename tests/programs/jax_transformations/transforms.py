"""jit, vmap and the gradient family, nested in several orders."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np


def show(name, tree):
    print(name, *(f"{leaf.dtype}{leaf.shape} {checksum(leaf):.4f}" for leaf in jax.tree.leaves(tree)))


def checksum(leaf):
    values = np.asarray(leaf).ravel()
    return np.sum((values.real + 2.0 * values.imag) * np.cos(np.arange(values.size)))


x = jnp.sin(jnp.arange(12.0)).reshape(4, 3)
v, w = jnp.array([0.5, -1.0, 2.0]), jnp.cos(jnp.arange(6.0)).reshape(3, 2)


@partial(jax.jit, static_argnames=("axis", "mode"), donate_argnames="unused")
def scaled(a, axis, unused=None, mode="sum"):
    return a.sum(axis) if mode == "sum" else a.max(axis).astype(int)


show("static", [scaled(x, 0), scaled(x, 1, mode="max"), scaled(x, axis=1)])
show("weak", jax.jit(lambda a, b: (a * b, b, 1))(jnp.ones(2, jnp.float16), 2.0))
show("numpy", jax.jit(lambda a: a + 1)(np.arange(3.0)))

show(
    "axes",
    jax.vmap(lambda p, q: {"sum": p["a"] + q, "one": 1.0}, ({"a": 1, "b": None}, None), {"sum": 1, "one": 0})(
        {"a": x, "b": v}, 2.0
    ),
)
show("keywords", jax.vmap(lambda a, scale: a * scale)(x, scale=x[:, 0]))
show("outer", jax.vmap(jax.vmap(jnp.dot, (None, 0)), (0, None))(x, x))
show("products", jax.vmap(lambda a: (a @ w, w.T @ a, jnp.outer(a, a) @ w, a @ jnp.outer(a, a)))(x))
show("softmax", jax.vmap(lambda a: (jax.nn.softmax(a), a.argmax(), jnp.concatenate([a, a[:1]]), a[a.argmin()]))(x))
show("branch", jax.vmap(lambda a: jax.lax.cond(a[0] > 0, lambda: a * 2, lambda: a.at[1].set(5.0)))(x))
show(
    "while",
    jax.vmap(lambda n: jax.lax.while_loop(lambda s: s[0] > 1, lambda s: (s[0] // 2, s[1] + 1), (n, 0)))(
        jnp.arange(1, 9)
    ),
)
show("empty", jax.vmap(lambda a: (jnp.outer(a, v), jax.lax.fori_loop(0, 3, lambda i, b: b * 2, a)))(x[:0]))
show("gather", jax.vmap(lambda i: x[i] + v[i % 3])(jnp.array([3, 0, 1])))
show("unbatched", jax.vmap(lambda a: (a, v), out_axes=(-1, None))(x))


def network(w, a):
    return jnp.sum(jnp.tanh(a @ w) ** 2)


def batch_loss(w):
    return jax.vmap(network, (None, 0))(w, x).mean()


show("grad of vmap", jax.grad(batch_loss)(w))
show("vmap of grad", jax.vmap(jax.grad(network, (0, 1)), (None, 0))(w, x))
show("hessian of vmap", jax.hessian(batch_loss)(w))
show("jvp of grad", jax.jvp(jax.grad(batch_loss), (w,), (w * 2,)))


def pair(p, s):
    return {"u": jnp.sin(p[0]) * p[1], "v": p[0].sum() * s}


show("jacfwd", jax.jacfwd(pair, (0, 1))((v, 2.0), 3.0))
show("jacrev", jax.jacrev(pair, (0, 1))((v, 2.0), 3.0))
show("aux", jax.jacrev(lambda a: (a @ w, a.sum()), has_aux=True)(v))
value, pull = jax.vjp(pair, (v, 2.0), 3.0)
show("vjp", pull(value))
value, push = jax.linearize(jax.checkpoint(jnp.tanh), v)
show("linearize", (value, push(v)))

z = 0.5 + 1.5j
show("complex", (jax.grad(lambda z: jnp.abs(z) ** 3)(z), jax.grad(jnp.sin, holomorphic=True)(z)))
show("complex vjp", jax.vjp(lambda z, r: z * z * r, z, 2.0)[1](1.0 - 2.0j))
show("complex jvp", (jax.jvp(jnp.exp, (z,), (1.0j,)), jax.jacfwd(jnp.exp, holomorphic=True)(v * z)))


@jax.custom_jvp
def softplus(a):
    return jnp.log(1.0 + jnp.exp(a))


@softplus.defjvp
def softplus_rule(primals, tangents):
    return softplus(*primals), 2.0 * tangents[0] * (1.0 - 1.0 / (1.0 + jnp.exp(primals[0])))


slope = jax.grad(softplus)
show(
    "custom_jvp",
    (softplus(1.0), slope(100.0), jax.grad(slope)(0.5), jax.grad(jax.grad(slope))(0.5), jax.vmap(slope)(v)),
)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def clipped(limit, a, b):
    return a * b, b


def clipped_forward(limit, a, b):
    return clipped(limit, a, b), (a, b)


clipped.defvjp(clipped_forward, lambda limit, saved, g: (jnp.clip(g[0] * saved[1], -limit, limit), None))


def clipped_steps(a):
    return jax.lax.scan(lambda c, row: (clipped(0.7, c + row, row[0])[0], c), a, x)[1].sum()


show("custom_vjp", jax.grad(lambda a, b: 3.0 * clipped(2.0, a, b)[0] ** 2, (0, 1))(1.5, 0.5))
show("custom_vjp in loops", (jax.grad(clipped_steps)(v), jax.grad(lambda a: jax.vmap(clipped_steps)(a).sum())(x)))
jax.vmap(lambda a: jax.debug.print("{} {b}", a, b=1))(jnp.arange(3))
with jax.default_device(jax.devices("cpu")[0]):
    show("host", jax.block_until_ready(jax.device_put({"a": np.ones(2)})))
print(jax.eval_shape(jnp.outer, v, x), isinstance(v, jax.Array), scaled.__name__)
