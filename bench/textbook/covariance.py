"""A covariance matrix, with one product for each row of its upper triangle."""

import time

import numpy as np

N = 400


def covariance(samples):
    count, variables = samples.shape
    centred = samples - samples.mean(axis=0)
    matrix = np.empty((variables, variables))
    for i in range(variables):
        row = centred[:, i] @ centred[:, i:] / (count - 1)
        matrix[i, i:] = row
        matrix[i:, i] = row
    return matrix


best = 1e9
for _ in range(3):
    samples = np.fromfunction(lambda i, j: np.sin(0.01 * i * (j + 1)), (2 * N, N))
    start = time.perf_counter()
    answer = covariance(samples)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
