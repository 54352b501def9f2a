"""A seven-point stencil in three dimensions."""

import time

import numpy as np

N = 80


def smooth(u, steps):
    v = u.copy()
    for _ in range(steps):
        v[1:-1, 1:-1, 1:-1] = 0.4 * u[1:-1, 1:-1, 1:-1] + 0.1 * (
            u[:-2, 1:-1, 1:-1]
            + u[2:, 1:-1, 1:-1]
            + u[1:-1, :-2, 1:-1]
            + u[1:-1, 2:, 1:-1]
            + u[1:-1, 1:-1, :-2]
            + u[1:-1, 1:-1, 2:]
        )
        u, v = v, u
    return u


best = 1e9
for _ in range(3):
    u = np.fromfunction(lambda i, j, k: (i * 3 + j * 5 + k * 7) % 11 / 11.0, (N, N, N))
    start = time.perf_counter()
    answer = smooth(u, 30)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
