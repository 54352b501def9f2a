"""Kepler's equation by Newton's method: each element iterates until it converges."""

import math
import time

import numpy as np
from numba import njit, prange


@njit
def anomaly(mean, eccentricity):
    angle = math.pi
    for _ in range(50):
        step = (angle - eccentricity * math.sin(angle) - mean) / (1.0 - eccentricity * math.cos(angle))
        angle -= step
        if abs(step) < 1e-12:
            break
    return angle


@njit(parallel=True)
def solve(out, mean, eccentricity):
    for i in prange(len(out)):
        out[i] = anomaly(mean[i], eccentricity[i])


n = 400_000
mean = np.arange(n) * 7919 % 6283 * 0.001
eccentricity = np.arange(n) * 31 % 95 * 0.01
out = np.zeros(n)

best = 1e9
total = 0.0
for _ in range(5):
    start = time.perf_counter()
    solve(out, mean, eccentricity)
    best = min(best, time.perf_counter() - start)
    total += float(out.sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
