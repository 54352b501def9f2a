"""The job of tiled_product.py, in the order of loops that vectorises."""

import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def product(a, b, c):
    for row in prange(a.shape[0]):
        for column in range(b.shape[1]):
            c[row, column] = 0
        for k in range(a.shape[1]):
            factor = a[row, k]
            for column in range(b.shape[1]):
                c[row, column] += factor * b[k, column]


n = 1000
a = (np.arange(n * n) % 13 - 5).astype(np.float32).reshape(n, n)
b = (np.arange(n * n) % 7 - 2).astype(np.float32).reshape(n, n)
c = np.empty((n, n), np.float32)

best = 1e9
for _ in range(5):
    start = time.perf_counter()
    product(a, b, c)
    best = min(best, time.perf_counter() - start)
print(f"checksum {(c.ravel() * (np.arange(n * n) % 11)).sum():.10e}")
print(f"seconds {best:.6f}")
