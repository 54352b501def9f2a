"""Conway's Life on a torus of bytes: every index wraps."""

import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def advance(after, before):
    rows, columns = before.shape
    for r in prange(rows):
        for c in range(columns):
            neighbours = -np.int64(before[r, c])
            for dr in range(-1, 2):
                for dc in range(-1, 2):
                    neighbours += before[(r + dr) % rows, (c + dc) % columns]
            after[r, c] = neighbours == 3 or (neighbours == 2 and before[r, c] == 1)


n = 512
board = (np.arange(n * n) ** 2 % 1000003 % 3 == 0).astype(np.uint8).reshape(n, n)
spare = np.zeros_like(board)

best = 1e9
total = 0.0
for _ in range(5):
    start = time.perf_counter()
    for _ in range(5):
        advance(spare, board)
        advance(board, spare)
    best = min(best, time.perf_counter() - start)
    total += float(board.sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
