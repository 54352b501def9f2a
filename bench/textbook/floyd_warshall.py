"""All shortest paths, with one broadcast for each intermediate vertex."""

import time

import numpy as np

N = 400


def shortest_paths(distances):
    for k in range(len(distances)):
        distances[:] = np.minimum(distances, distances[:, k, None] + distances[k])
    return distances


best = 1e9
for _ in range(3):
    distances = np.fromfunction(lambda i, j: (i * i + 31 * j) % 101 + 1.0, (N, N))
    start = time.perf_counter()
    answer = shortest_paths(distances)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
