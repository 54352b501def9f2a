"""The job of block_reduction.py, with a plain loop for each sum."""

import time

import numpy as np
from numba import float32, njit, prange

THREADS = 256


@njit(parallel=True)
def block_sums(x, sums):
    for block in prange(len(sums)):
        total = float32(0)
        for i in range(block * THREADS, min((block + 1) * THREADS, len(x))):
            total += x[i]
        sums[block] = total


n = 30_000_000
blocks = (n + THREADS - 1) // THREADS
x = (np.arange(n) % 251).astype(np.float32)
sums = np.empty(blocks, np.float32)

best = 1e9
for _ in range(5):
    start = time.perf_counter()
    block_sums(x, sums)
    best = min(best, time.perf_counter() - start)
print(f"checksum {(sums * (np.arange(blocks) % 11)).sum():.10e}")
print(f"seconds {best:.6f}")
