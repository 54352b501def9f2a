"""Cholesky factorisation, a row at a time."""

import time

import numpy as np

N = 400


def cholesky(a):
    lower = np.zeros_like(a)
    for i in range(len(a)):
        for j in range(i):
            lower[i, j] = (a[i, j] - np.dot(lower[i, :j], lower[j, :j])) / lower[j, j]
        lower[i, i] = np.sqrt(a[i, i] - np.sum(lower[i, :i] ** 2))
    return lower


best = 1e9
for _ in range(3):
    a = np.fromfunction(lambda i, j: ((i * 7 + j * 13) % 17) / 17.0, (N, N))
    a = a + a.T + 2 * N * np.eye(N)
    start = time.perf_counter()
    answer = cholesky(a)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
