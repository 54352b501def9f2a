"""The functions of jax.numpy."""

import jax
import jax.numpy as jnp
import numpy as np
from common import definite, m, n, show, square, v, z

show((jnp.tanh(v), jnp.log1p(abs(v)), jnp.arctan2(v, n), jnp.hypot(v, 1), jnp.logaddexp(v, 0.5), jnp.deg2rad(n), jnp.isnan(v)))
show((m.sum(0), m.prod(1, keepdims=True), m.mean(where=m > 0), m.var(1, ddof=1), jnp.std(n), m.min(1), m.argmax(1), jnp.any(m > 1, 0)))
show((jnp.max(m, where=m < 1, initial=-9), jnp.cumsum(m, 1), jnp.cumprod(v), jnp.diff(n), jnp.trace(square), jnp.allclose(v, v + 1e-9)))
show((jnp.sort(m), jnp.argsort(n), jnp.sort(v, descending=True), jnp.argsort(n, descending=True), jnp.bincount(n, length=4), jnp.bincount(abs(n), v)))
show((jnp.median(m, 1), jnp.percentile(v, 30), jnp.quantile(v, jnp.array([0.1, 0.9])), jnp.average(v, weights=abs(n)), jnp.cov(m)))
show((jnp.unique(n), jnp.unique(n, return_counts=True, size=7), jnp.nonzero(n, size=7), jnp.where(m > 1), jnp.searchsorted(jnp.sort(v), 0.6)))
show((jnp.histogram(v, 3), jnp.interp(v, jnp.array([-1.0, 0.0, 1.0]), v[:3]), jnp.convolve(n, n[:2]), jnp.polyval(v[:3], n)))
show((m.T, m.reshape(3, -1), jnp.expand_dims(v, 0).squeeze(), jnp.broadcast_to(v[0], (2,)), jnp.moveaxis(m[None], 0, 2), jnp.flip(m, 1)))
show((jnp.stack([v, n], 1), jnp.concatenate([m, m + 1], axis=1), jnp.hstack((v[0], 1)), jnp.vstack([x * v for x in n[:2]]), jnp.split(v, 3)))
show((jnp.pad(m, 1), jnp.pad(n, (1, 2), mode="reflect"), jnp.roll(v, 2), jnp.repeat(n, 2), jnp.tile(n[:2], (2, 2)), jnp.append(v, 1)))
show((jnp.diag(n[:2]), jnp.tril(square), jnp.meshgrid(v[:2], n[:3]), jnp.mgrid[0:2, 0:2], jnp.logspace(0, 2, 3), jnp.linspace(v[:2], 3, 3)))
show((v @ v, m @ m.T, jnp.dot(n, v), jnp.vdot(z, z), jnp.outer(n[:2], v[:2]), jnp.tensordot(m, m, 2), jnp.cross(m[0], m[1]), jnp.dot(2, v)))
show((jnp.einsum("ij,kj->ik", m, m), jnp.einsum("ii", square), jnp.kron(n[:2], m), jnp.add.outer(n[:2], v[:2]), jnp.add.reduce(m)))
show((jnp.select([v > 1, v > 0], [v, 1], -1), jnp.nan_to_num(v / 0), jnp.nanmean(jnp.sqrt(v)), jnp.count_nonzero(n), jnp.isclose(n, 2), jnp.trapezoid(v)))
show((jnp.vectorize(lambda a, b: a * b + 1)(m, n[:3]), jnp.vectorize(lambda a, x: a @ x, signature="(n,m),(m)->(n)")(m, m)))
