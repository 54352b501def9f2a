"""A copy within the GPU's memory, which moves as many bytes as saxpy.py does."""

import time

import numpy as np
from numba import cuda

n = 3 << 24
source = cuda.to_device(np.ones(n, dtype=np.float32))
target = cuda.device_array_like(source)

best = 1e9
for _ in range(5):
    start = time.perf_counter()
    target.copy_to_device(source)
    cuda.synchronize()
    best = min(best, time.perf_counter() - start)
print(f"checksum {target.copy_to_host()[::1001].sum()}")
print(f"seconds {best:.9f}")
