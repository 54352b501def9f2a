"""Gauss-Seidel sweeps: a slice for the rows above and below, then a recurrence along the row."""

import time

import numpy as np

N = 300


def relax(u, sweeps):
    n = len(u)
    for _ in range(sweeps):
        for i in range(1, n - 1):
            u[i, 1:-1] = u[i - 1, 1:-1] + u[i + 1, 1:-1] + u[i, 2:]
            for j in range(1, n - 1):
                u[i, j] = 0.25 * (u[i, j] + u[i, j - 1])
    return u


best = 1e9
for _ in range(3):
    u = np.fromfunction(lambda i, j: ((i * 7 + j * 13) % 17) / 17.0, (N, N))
    start = time.perf_counter()
    answer = relax(u, 10)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
