"""jax.lax."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax


def show(name, tree):
    print(name, *(f"{leaf.dtype}{leaf.shape} {checksum(leaf):.3f}" for leaf in jax.tree.leaves(tree)))


def checksum(leaf):
    values = np.asarray(leaf).ravel()
    return np.sum((values.real + 2.0 * values.imag) * np.cos(np.arange(values.size)))


x, n = jnp.sin(jnp.arange(12.0)).reshape(4, 3), jnp.array([7, -7, 6, 0])
show("cond", [lax.cond(flag, lambda a: a + 1, lambda a: -a, x) for flag in x[1, :2] > 0])
show("switch", [lax.switch(i, [jnp.sin, jnp.cos, lambda a: a], x) for i in n[:2]])
show("scan", lax.scan(lambda total, row: (total + row.sum(), {"row": row * total, "total": total}), 0, x))
show("reverse", lax.scan(lambda c, p: (c * p[0] + p[1], c), jnp.ones(3), (x, n), reverse=True))
show("length", lax.scan(lambda c, _: ((c[1], c[0] + c[1]), c[0]), (0, 1), None, length=10))
show("no trips", lax.scan(lambda c, row: (c + row, jnp.outer(c, row)), jnp.zeros(3), x[:0]))
show("weak array", lax.fori_loop(0, 4, lambda i, a: a + x[i], jnp.full(3, 0)))
show(
    "while",
    lax.while_loop(lambda s: s["sum"] < 20, lambda s: {"sum": s["sum"] + s["i"], "i": s["i"] + 1}, {"sum": 0, "i": 0}),
)
show("map", lax.map(lambda row: row.max() * row, x))
show("grad of scan", jax.grad(lambda a: lax.scan(lambda c, row: (jnp.tanh(c * row), c), a[0], a)[1].sum())(x))
show("stop", jax.grad(lambda a: jnp.sum(a * lax.stop_gradient(a)))(x))
show(
    "associative",
    (
        lax.associative_scan(jnp.add, x, True, 1),
        lax.associative_scan(lambda p, q: (p[0] * q[0], q[0] * p[1] + q[1]), (x, x)),
    ),
)
show(
    "slices",
    (
        lax.dynamic_slice(x, (3, -2), (2, 2)),
        lax.dynamic_update_slice(x, jnp.ones((2, 1)), (n[0], 1)),
        lax.slice(x, (1, 0), (4, 3), (2, 1)),
        lax.dynamic_index_in_dim(x, 1, 1, False),
    ),
)
show("orders", (lax.top_k(x, 2), lax.cummax(x, 1), lax.cumsum(x, reverse=True), lax.sort((n, x[:, 0]))))
show("dot", (lax.dot_general(x, x, (((0,), (0,)), ((), ()))), lax.dot_general(x, x, (([1], [1]), ([0], [0])))))
show("integers", (lax.div(n, 2), lax.rem(n, 4), lax.div(n, 0), lax.shift_right_logical(n, 28), lax.clamp(-1, n, 2)))
show(
    "floats",
    (lax.rsqrt(x + 2), lax.round(n * 0.5), lax.rem(x, 0.3), lax.complex(x, 2 * x), lax.select(x > 0, x, x * x)),
)

images, kernel = jnp.sin(jnp.arange(240.0)).reshape(2, 5, 6, 4), jnp.cos(jnp.arange(72.0)).reshape(3, 2, 2, 6)


def convolved(images, kernel):
    return lax.conv_general_dilated(images, kernel, (2, 1), "SAME", None, (1, 2), ("NHWC", "HWIO", "NHWC"), 2)


def pooled(images):
    return lax.reduce_window(images, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "SAME")


show("conv", (convolved(images, kernel), lax.conv_general_dilated(x[None], x.T[:2, :, None], (1,), [(1, 2)], (2,))))
show("pool", (pooled(images), lax.reduce_window(x, 0.0, lax.add, (2, 2), (1, 1), "VALID")))
show("grad of conv", jax.grad(lambda a, k: jnp.sum(pooled(convolved(a, k)) ** 2) / 100, (0, 1))(images, kernel))
