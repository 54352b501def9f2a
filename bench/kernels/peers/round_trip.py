"""One array to the GPU and one back, as each kernel of the size sweep would need."""

import time

import numpy as np
from numba import cuda

N = 1000

values, out = np.ones(N), np.zeros(N)
best = 1e9
for _ in range(5):
    start = time.perf_counter()
    cuda.to_device(values).copy_to_host(out)
    best = min(best, time.perf_counter() - start)
print(f"checksum {out.sum()}")
print(f"seconds {best:.9f}")
