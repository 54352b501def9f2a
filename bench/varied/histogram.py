"""A weighted histogram in two dimensions, with one partial histogram for each share of the samples."""

import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def histogram(x, y, weights, bins, shares):
    partial = np.zeros((shares, bins, bins))
    for share in prange(shares):
        for i in range(share * len(x) // shares, (share + 1) * len(x) // shares):
            row = int((x[i] + 1.0) / 2.0 * bins)
            column = int((y[i] + 1.0) / 2.0 * bins)
            if 0 <= row < bins and 0 <= column < bins:
                partial[share, row, column] += weights[i]
    return partial.sum(axis=0)


n = 4_000_000
x = 1.05 * np.sin(np.arange(n) * 0.7)
y = 1.05 * np.cos(np.arange(n) * 1.3)
weights = 1.0 + np.arange(n) % 5

best = 1e9
total = 0.0
for rep in range(5):
    start = time.perf_counter()
    counts = histogram(x, y, weights, 60 + rep, 16)
    best = min(best, time.perf_counter() - start)
    total += float((counts * counts).sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
