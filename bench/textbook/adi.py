"""The heat equation by alternating directions: tridiagonal solves along columns, then along rows."""

import time

import numpy as np

N = 300


def half_step(u, r):
    n = len(u)
    rhs = u[1:-1, 1:-1] + r * (u[1:-1, :-2] - 2 * u[1:-1, 1:-1] + u[1:-1, 2:])
    upper = np.zeros(n)
    forward = np.zeros((n, n - 2))
    forward[0] = u[0, 1:-1]
    for i in range(1, n - 1):
        pivot = 1 + 2 * r + r * upper[i - 1]
        upper[i] = -r / pivot
        forward[i] = (rhs[i - 1] + r * forward[i - 1]) / pivot
    for i in range(n - 2, 0, -1):
        u[i, 1:-1] = forward[i] - upper[i] * u[i + 1, 1:-1]


def adi(u, r, steps):
    for _ in range(steps):
        half_step(u, r)
        half_step(u.T, r)
    return u


best = 1e9
for _ in range(3):
    u = np.fromfunction(lambda i, j: ((i * 7 + j * 13) % 17) / 17.0, (N, N))
    start = time.perf_counter()
    answer = adi(u, 0.7, 20)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
