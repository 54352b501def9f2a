"""The median of each 3 by 3 window of a byte image, by an insertion sort in a scratch array."""

import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def despeckle(out, image):
    for y in prange(1, image.shape[0] - 1):
        window = np.empty(9, dtype=np.uint8)
        for x in range(1, image.shape[1] - 1):
            for k in range(9):
                value = image[y + k // 3 - 1, x + k % 3 - 1]
                at = k
                while at > 0 and window[at - 1] > value:
                    window[at] = window[at - 1]
                    at -= 1
                window[at] = value
            out[y, x] = window[4]


image = (np.arange(600 * 800) ** 2 % 1000003 % 256).astype(np.uint8).reshape(600, 800)
out = np.zeros_like(image)

best = 1e9
total = 0.0
for _ in range(5):
    start = time.perf_counter()
    despeckle(out, image)
    best = min(best, time.perf_counter() - start)
    total += float(out.sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
