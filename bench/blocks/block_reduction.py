"""The sum of each run of 256 float32 values, by a tree in shared memory."""

import time

import numpy as np
from numba import cuda, float32

THREADS = 256


@cuda.jit
def block_sums(x, sums):
    partial = cuda.shared.array(THREADS, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    partial[t] = x[i] if i < len(x) else float32(0)
    cuda.syncthreads()
    half = cuda.blockDim.x // 2
    while half > 0:
        if t < half:
            partial[t] += partial[t + half]
        cuda.syncthreads()
        half //= 2
    if t == 0:
        sums[cuda.blockIdx.x] = partial[0]


n = 30_000_000
blocks = (n + THREADS - 1) // THREADS
x = cuda.to_device((np.arange(n) % 251).astype(np.float32))
sums = cuda.device_array(blocks, np.float32)

best = 1e9
for _ in range(5):
    start = time.perf_counter()
    block_sums[blocks, THREADS](x, sums)
    cuda.synchronize()
    best = min(best, time.perf_counter() - start)
print(f"checksum {(sums.copy_to_host() * (np.arange(blocks) % 11)).sum():.10e}")
print(f"seconds {best:.6f}")
