"""A bottom-up merge sort, written out: serial code whose branches cannot be predicted."""

import time

import numpy as np
from numba import njit


@njit
def merge_sort(values):
    n = len(values)
    source, target = values.copy(), np.empty_like(values)
    width = 1
    while width < n:
        for low in range(0, n, 2 * width):
            middle, high = min(low + width, n), min(low + 2 * width, n)
            left, right = low, middle
            for k in range(low, high):
                if left < middle and (right >= high or source[left] <= source[right]):
                    target[k] = source[left]
                    left += 1
                else:
                    target[k] = source[right]
                    right += 1
        source, target = target, source
        width *= 2
    return source


values = np.sin(np.arange(400_000) ** 2 % 1000003 * 1.0)

best = 1e9
total = 0.0
for rep in range(5):
    start = time.perf_counter()
    ordered = merge_sort(values[rep:])
    best = min(best, time.perf_counter() - start)
    total += float(np.abs(ordered[::1000]).sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
