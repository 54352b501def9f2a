"""Diffusion on a grid whose edges repeat their nearest cell: every index is clamped."""

import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def diffuse(a, b, steps):
    rows, columns = a.shape
    for _ in range(steps):
        for r in prange(rows):
            for c in range(columns):
                around = a[max(r - 1, 0), c] + a[min(r + 1, rows - 1), c]
                around += a[r, max(c - 1, 0)] + a[r, min(c + 1, columns - 1)]
                b[r, c] = a[r, c] + 0.2 * (around - 4.0 * a[r, c])
        a, b = b, a


n = 500
a = (np.arange(n * n) % 97 * 0.01).reshape(n, n)
b = np.zeros_like(a)

best = 1e9
total = 0.0
for _ in range(5):
    start = time.perf_counter()
    diffuse(a, b, 100)
    best = min(best, time.perf_counter() - start)
    total += float((a * a).sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
