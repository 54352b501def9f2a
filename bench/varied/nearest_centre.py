"""The nearest of many centres to each point, where the number of dimensions is known only at run time."""

import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def assign(labels, points, centres):
    for i in prange(len(points)):
        nearest, least = -1, np.inf
        for c in range(len(centres)):
            squared = 0.0
            for d in range(points.shape[1]):
                gap = points[i, d] - centres[c, d]
                squared += gap * gap
            if squared < least:
                nearest, least = c, squared
        labels[i] = nearest


n, dimensions = 50_000, 12
points = np.sin(np.arange(n * dimensions) ** 2 % 10007 * 0.37).reshape(n, dimensions)
labels = np.zeros(n, dtype=np.int64)

best = 1e9
total = 0.0
for rep in range(5):
    start = time.perf_counter()
    assign(labels, points, points[rep : rep + 128])
    best = min(best, time.perf_counter() - start)
    total += float(labels.sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
