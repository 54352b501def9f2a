"""LU factorisation in Doolittle's order: a short dot product for each element."""

import time

import numpy as np

N = 300


def lu(a):
    n = len(a)
    for i in range(n):
        for j in range(i):
            a[i, j] = (a[i, j] - a[i, :j] @ a[:j, j]) / a[j, j]
        for j in range(i, n):
            a[i, j] -= a[i, :i] @ a[:i, j]
    return a


best = 1e9
for _ in range(3):
    a = np.fromfunction(lambda i, j: ((i * 7 + j * 13) % 17) / 17.0, (N, N)) + N * np.eye(N)
    start = time.perf_counter()
    answer = lu(a)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
