"""QR factorisation by modified Gram-Schmidt, on columns."""

import time

import numpy as np

N = 250


def gram_schmidt(a):
    columns = a.shape[1]
    q = np.zeros_like(a)
    r = np.zeros((columns, columns))
    for k in range(columns):
        r[k, k] = np.sqrt(a[:, k] @ a[:, k])
        q[:, k] = a[:, k] / r[k, k]
        for j in range(k + 1, columns):
            r[k, j] = q[:, k] @ a[:, j]
            a[:, j] -= r[k, j] * q[:, k]
    return q + r


best = 1e9
for _ in range(3):
    a = np.fromfunction(lambda i, j: ((i * 7 + j * 13) % 17) / 17.0, (N, N)) + 10 * np.eye(N)
    start = time.perf_counter()
    answer = gram_schmidt(a)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
