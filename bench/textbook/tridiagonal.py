"""Thomas's algorithm on many tridiagonal systems at once, which lie along the last axis."""

import time

import numpy as np

N = 100


def solve(lower, diagonal, upper, rhs):
    n = rhs.shape[-1]
    factor, x = np.empty_like(rhs), np.empty_like(rhs)
    factor[..., 0] = upper[..., 0] / diagonal[..., 0]
    x[..., 0] = rhs[..., 0] / diagonal[..., 0]
    for k in range(1, n):
        scale = 1 / (diagonal[..., k] - lower[..., k] * factor[..., k - 1])
        factor[..., k] = upper[..., k] * scale
        x[..., k] = (rhs[..., k] - lower[..., k] * x[..., k - 1]) * scale
    for k in range(n - 2, -1, -1):
        x[..., k] -= factor[..., k] * x[..., k + 1]
    return x


best = 1e9
for _ in range(3):
    rhs = np.fromfunction(lambda i, j, k: (i + 2 * j + 3 * k) % 13 / 13.0, (N, N, 60))
    start = time.perf_counter()
    answer = solve(-rhs, 3 + rhs, rhs - 1, rhs)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
