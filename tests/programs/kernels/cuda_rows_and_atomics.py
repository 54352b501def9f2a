"""Rows and slices inside kernels, and atomic additions."""
import numpy as np
from numba import cuda


@cuda.jit(device=True)
def dot(u, v):
    total = 0.0
    for x, y in zip(u, v):
        total += x * y
    return total


@cuda.jit
def product(a, b, out):
    i, j = cuda.grid(2)
    if i < out.shape[0] and j < out.shape[1]:
        out[i][j] = dot(a[i], b[:, j])


@cuda.jit
def running_windows(signal, table):
    i = cuda.grid(1)
    if i < len(table):
        row, window = table[i], signal[i : i + 3][::-1]
        row[:] = -1
        for k, value in enumerate(window):
            row[k] = value
        row[-1] = len(window)


a, b, out = np.arange(12.0).reshape(4, 3), np.arange(6.0).reshape(3, 2) - 2, np.zeros((4, 2))
product[(2, 1), (2, 2)](a, b, out)
print(out, np.allclose(out, a @ b))
table = np.zeros((5, 4), np.int16)
running_windows[1, 8](np.arange(5) ** 2, table)
print(table)


@cuda.jit
def tally(values, counts, pairs, total, next_free, kept):
    for i in range(cuda.grid(1), len(values), cuda.gridsize(1)):
        value = values[i]
        cuda.atomic.add(counts, value, 1)
        cuda.atomic.add(pairs, (value % 2, -1 - i % 3), 0.5)
        cuda.atomic.add(pairs[1], 0, 1)
        cuda.atomic.sub(total, 0, int(value))
        if value == 4:
            kept[cuda.atomic.add(next_free, 0, 1)] = i


values = (np.arange(60) ** 2 % 7).astype(np.uint8)
counts, pairs, total = np.zeros(7, np.uint32), np.zeros((2, 3), np.float32), np.zeros(1)
next_free, kept = np.zeros(1, np.int64), np.zeros(60, np.int64)
tally[3, 8](values, counts, pairs, total, next_free, kept)
print(counts, pairs, total, sorted(kept[: next_free[0]].tolist()))
