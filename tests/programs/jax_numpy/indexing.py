"""Subscripts and updates, in range and out of it."""

import jax
import jax.numpy as jnp
import numpy as np
from common import definite, m, n, show, square, v, z

show((v[2], v[-1], v[10], v[-10], m[1], m[5, 1], m[:, -1], m[None, ..., ::2], v[n[0]], v[0][None], v[0][...]))
show((v[n], m[:, n[:3]], m[n[2:4], n[2:4]], m[jnp.array([[0], [1]]), jnp.array([2, 0])], v[v > 0], v[np.array([1, 2])]))
show((jnp.take(v, n), jnp.take(n, n), jnp.take(v, n, mode="clip"), jnp.take(v, n, mode="wrap"), jnp.take(m, 1, axis=1)))
show((v.at[9].get(), v.at[9].get(mode="fill"), v.at[n].get(mode="fill", fill_value=-9), m.at[4].get(mode="drop")))
show((v.at[1].set(9), v.at[9].set(9), v.at[-1].add(1), v.at[9].set(9, mode="clip"), m.at[1].multiply(2), m.at[:, 0].set(v[:2]), v))
show((v.at[n].add(1), v.at[n].set(0), v.at[n].multiply(v), v.at[n].min(v), v.at[n].max(v), v.at[n].subtract(v, mode="clip")))
show((m.at[n[2:4] - 1].add(m), m.at[:, n[:3]].add(1), v.at[v > 0].set(0), v.at[1:].set(v[:-1]), v.at[::2].divide(2), v.at[1:3].power(2)))
show((n.at[0].set(2.9), n.at[:2].divide(2), v[0].at[()].set(3), v.at[:2].apply(jnp.exp), z.at[1].add(1j), m.at[0, 1].max(0)))
show((jnp.take_along_axis(m, jnp.array([[2], [5]]), 1), jnp.take_along_axis(m, jnp.argsort(m, 0), 0), [row.sum() for row in m]))
show((jnp.put(v, n[:3], 9, inplace=False), jnp.fill_diagonal(m, 7, inplace=False), jnp.place(v, n > 2, n, inplace=False)))
show(jnp.put_along_axis(m, m.argmax(1, keepdims=True), 0, 1, inplace=False))
show((jax.ops.segment_sum(v, n, 4), jax.ops.segment_max(m, n[2:4]), jax.ops.segment_min(n, n % 2, 3), jax.ops.segment_prod(v, n % 2)))
