"""y += a * x over large float32 arrays: bound by memory bandwidth."""

# tolerance: 1e-5
import time

import numpy as np
from numba import cuda


@cuda.jit
def saxpy(y, x, a):
    i = cuda.grid(1)
    if i < len(y):
        y[i] += a * x[i]


n = 1 << 25
x = cuda.to_device(np.linspace(0.0, 1.0, n).astype(np.float32))
y = cuda.to_device(np.ones(n, dtype=np.float32))

best = 1e9
for rep in range(5):
    start = time.perf_counter()
    saxpy[n // 256, 256](y, x, np.float32(0.5 + rep))
    cuda.synchronize()
    best = min(best, time.perf_counter() - start)
print(f"checksum {y.copy_to_host()[::1001].astype(np.float64).sum():.10e}")
print(f"seconds {best:.9f}")
