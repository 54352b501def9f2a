"""Promotion, weak types, conversions and integer arithmetic."""

import jax
import jax.numpy as jnp
import numpy as np
from common import definite, m, n, show, square, v, z

show((jnp.asarray(2.0), jnp.asarray(2), jnp.asarray(True), jnp.array(2j), jnp.array([1, 2.5]), jnp.float32(2)))
show((jnp.asarray(2.0) * jnp.float16(3), np.float64(2) * jnp.float16(3), jnp.int8(100) + 300, n[0] * 0.5, v[0] * 1j))
show((n + v.astype(jnp.float16), n + v, n.astype(jnp.uint32) + n, n.astype(jnp.uint8) + n.astype(jnp.int8)))
show((n.astype(jnp.int8).sum(), n.astype(jnp.int8).cumsum(), n.astype(jnp.int8).mean(), n.astype(jnp.int8) / 2))
show((jnp.asarray(np.array([2**40 + 5])), jnp.asarray(np.ones(2)), np.ones(6) + v, np.arange(6) * n, jnp.sin(2)))
show((jnp.full(2, 1.5), jnp.full(2, 1), jnp.zeros_like(2.0), jnp.ones_like(n), jnp.full_like(v, 2), jnp.full(2, 1.5) + n[:2]))
show((n // 2, n % 3, n // 0, n % 0, jnp.uint8(7) // 0, -n // -2, v // 0.5, v % -0.75, jnp.fmod(n, 3)))
show((jnp.array([3e10, -3e10, jnp.nan, -1.9, jnp.inf]).astype(jnp.int32), (v * 200).astype(jnp.uint8), jnp.int8(v[2] * 99)))
show((n**2, v**3, v**-2, abs(v) ** 0.5, 2.0**n, n ** n[3], (n > 0) ** 2, z**2))
show(((n > 0) + (n > 2), (n > 0) * 2, (n > 0) & (v > 0), ~(n > 0), (n > 0).sum(), (n > 0).mean(), n << 2, n >> 1, n ^ 5))
show((jnp.where(n > 0, 1, 0), jnp.where(n > 0, 1.0, n), jnp.where(n > 0, v, 0), jnp.maximum(n, 0.5), jnp.clip(n, -1, 2)))
show((z.real, z.imag, abs(z), z.conj(), jnp.angle(z), z / z[0], jnp.exp(z), z.sum(), z.astype(bool), v.imag))
show((jnp.arange(3), jnp.arange(1.0, 2.0, 0.25), jnp.arange(5, 0, -2, jnp.int8), jnp.linspace(0, 1, 4), jnp.eye(2, dtype=int)))
show((jnp.array([v[0], 2, n[0]]), jnp.array([[1, 2], [3, 4]], jnp.float16), jnp.array([v[:2], v[2:4]]), jnp.array([x * 2 for x in n])))
print(jnp.result_type(n, 1.0), jnp.promote_types(jnp.int32, jnp.float16), jnp.promote_types(jnp.uint32, jnp.int8), jnp.float32)
print(jnp.finfo(jnp.float32).eps, jnp.iinfo(n.dtype).max, v.dtype == jnp.float32, jnp.issubdtype(n.dtype, jnp.integer))
print(float(v[1]), int(v[2]), n[0].item(), n.tolist(), bool(v[0]), len(m), f"{v[0]:.2f} {n[1]} {v}", max(n[0], n[1]), sum(n))
print(repr(m), repr(n[0]), repr(jnp.asarray(1)), [n > 0], (v[0], jnp.zeros((0, 2))), repr(jnp.arange(40.0)), repr(jnp.arange(17)))
print(np.asarray(v).dtype, type(np.array(n)), np.sin(v).dtype, np.ones(8)[n[0]], np.arange(8.0)[abs(n)], [5, 6, 7][n[3]], np.mean(v))
show((v.view(jnp.int32), n.astype(float), n.astype("uint8"), jnp.round(v, 1), jnp.sign(n), jnp.floor(n), jnp.sqrt(n[:1])))
host = alias = np.ones(6)
host += v
print(host.dtype, alias)


def default_types():
    return jnp.ones(1).dtype, jnp.arange(2).dtype, (n[0] * 0.5).dtype


print(default_types())
jax.config.update("jax_enable_x64", True)
print(default_types())
show((v * 2.0, n / 2, n.sum(), n.astype(jnp.uint32) + n, np.ones(6) + v, jnp.asarray(1j), jnp.argmax(v), jnp.sin(2), jnp.uint64(1) + n))
