"""Decompositions, against NumPy, and what akc takes that Warp refuses or gets wrong."""

import numpy as np
import warp as wp


@wp.kernel
def factor(a: wp.array[wp.mat33], m: wp.array2d[wp.mat33], v: wp.array2d[wp.vec3]):
    i = wp.tid()
    u, sigma, w = wp.mat33(), wp.vec3(), wp.mat33()
    wp.svd3(a[i], u, sigma, w)
    m[0, i], m[1, i], v[0, i] = u, w, sigma
    m[2, i], m[3, i] = wp.qr3(a[i])
    m[4, i], v[1, i] = wp.eig3(a[i] + wp.transpose(a[i]))


@wp.kernel
def lenient(n: int, x: float, out: wp.array[wp.float64]):
    total = 0.0
    for k in range(n):
        total += x * k + 1
    out[0] = total
    out[1] = -7 // n
    out[2] = n**2
    out[3] = wp.float64(x) * 0.1


a = np.random.default_rng(0).normal(size=(6, 3, 3))
a[0], a[1], a[2] = 0, np.eye(3), np.outer([1, 2, 3], [0, 1, -1])
m, v = wp.zeros((5, 6), dtype=wp.mat33), wp.zeros((2, 6), dtype=wp.vec3)
wp.launch(factor, 6, [wp.array(a, dtype=wp.mat33), m, v])
u, w, q, r, vectors = m.numpy()
sigma, values = v.numpy()
print(np.allclose(u * sigma[:, None, :] @ w.mT, a, atol=1e-5), np.allclose(np.linalg.det(u) * np.linalg.det(w), 1))
print(np.allclose(np.abs(sigma), np.linalg.svd(a, compute_uv=False), atol=1e-5))
print(np.allclose(q @ r, a, atol=1e-5), np.allclose(q @ q.mT, np.eye(3), atol=1e-5), np.all(np.tril(r, -1) == 0))
print(np.allclose(vectors * values[:, None, :] @ vectors.mT, a + a.mT, atol=1e-5), np.all(np.diff(values) <= 0))
out = wp.zeros(4, dtype=wp.float64)
wp.launch(lenient, 1, [2, 0.5, out])
print(out.numpy().tolist())
