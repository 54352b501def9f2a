"""jax.numpy.linalg, jax.numpy.fft and jax.scipy.linalg."""

import jax.scipy.linalg
import jax
import jax.numpy as jnp
import numpy as np
from common import definite, m, n, show, square, v, z

show((jnp.linalg.solve(square, v[:4]), jnp.linalg.inv(square), jnp.linalg.det(square), jnp.linalg.det(square[:3, :3]), jnp.linalg.cholesky(definite)))
show((jnp.linalg.inv(jnp.array([[1.0, 2.0], [2.0, 4.0]])), jnp.linalg.cholesky(-definite[:2, :2]), tuple(jnp.linalg.slogdet(-square))))
show((jnp.linalg.norm(v), jnp.linalg.norm(m, axis=1), jnp.linalg.norm(n, 1), jnp.linalg.norm(m, jnp.inf), jnp.linalg.norm(z), jnp.linalg.norm(m, "fro")))
show((jnp.linalg.eigvalsh(definite), jnp.linalg.svd(m, compute_uv=False), abs(jnp.linalg.qr(m.T)[1]), jnp.linalg.pinv(m), jnp.linalg.lstsq(m.T, v[:3])))
show((jnp.linalg.matrix_power(square, 3), jnp.fft.fft(v), jnp.fft.irfft(jnp.fft.rfft(v)), jnp.fft.ifft2(m), jnp.fft.fftfreq(4)))
show((jax.scipy.linalg.solve_triangular(square, v[:4]), jax.scipy.linalg.cho_solve(jax.scipy.linalg.cho_factor(definite), square), jax.scipy.linalg.expm(square / 2)))
show((jax.scipy.linalg.toeplitz(n[:3], n[2:]), jax.scipy.linalg.block_diag(m, v[:2]), jnp.fft.hfft(z), jnp.fft.ihfft(v)))
