"""A multiply and an add for each element: bound by the launch when small, and by memory when large."""

import time

import numpy as np
from numba import njit, prange

N = 1000


@njit(parallel=True)
def apply(out, x, scale):
    for i in prange(len(x)):
        out[i] = scale * x[i] + 1.0


x = np.linspace(0.0, 1.0, N)
out = np.zeros(N)
calls = max(1, 1_000_000 // N)  # enough for the clock to see

best = 1e9
for rep in range(5):
    start = time.perf_counter()
    for _ in range(calls):
        apply(out, x, 1.0 + rep)
    best = min(best, (time.perf_counter() - start) / calls)
print(f"checksum {out[:: N // 1000].sum():.10e}")
print(f"seconds {best:.6e}")
