"""A thousand launches on a tiny array: bound by the cost of a launch."""

import time

import numpy as np
from numba import cuda


@cuda.jit
def advance(counters, step):
    i = cuda.grid(1)
    if i < len(counters):
        counters[i] += step + i


counters = cuda.to_device(np.zeros(64, dtype=np.int64))

best = 1e9
for rep in range(5):
    start = time.perf_counter()
    for step in range(1000):
        advance[1, 64](counters, step + rep)
    cuda.synchronize()
    best = min(best, time.perf_counter() - start)
print(f"checksum {counters.copy_to_host().sum()}")
print(f"seconds {best:.9f}")
