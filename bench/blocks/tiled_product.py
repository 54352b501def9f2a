"""A float32 matrix product, with 16 x 16 tiles in shared memory."""

import time

import numpy as np
from numba import cuda, float32

TILE = 16


@cuda.jit
def product(a, b, c):
    a_tile = cuda.shared.array((TILE, TILE), float32)
    b_tile = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        a_tile[ty, tx] = 0
        b_tile[ty, tx] = 0
        if row < a.shape[0] and start + tx < a.shape[1]:
            a_tile[ty, tx] = a[row, start + tx]
        if column < b.shape[1] and start + ty < b.shape[0]:
            b_tile[ty, tx] = b[start + ty, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += a_tile[ty, k] * b_tile[k, tx]
        cuda.syncthreads()
    if row < c.shape[0] and column < c.shape[1]:
        c[row, column] = total


n = 1000
a = cuda.to_device((np.arange(n * n) % 13 - 5).astype(np.float32).reshape(n, n))
b = cuda.to_device((np.arange(n * n) % 7 - 2).astype(np.float32).reshape(n, n))
c = cuda.device_array((n, n), np.float32)
blocks = (n + TILE - 1) // TILE

best = 1e9
for _ in range(5):
    start = time.perf_counter()
    product[(blocks, blocks), (TILE, TILE)](a, b, c)
    cuda.synchronize()
    best = min(best, time.perf_counter() - start)
print(f"checksum {(c.copy_to_host().ravel() * (np.arange(n * n) % 11)).sum():.10e}")
print(f"seconds {best:.6f}")
