"""A float32 image under a filter whose size is known only at run time."""

# tolerance: 1e-6
import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def convolve(out, image, weights):
    radius = len(weights) // 2
    for y in prange(radius, image.shape[0] - radius):
        for x in range(radius, image.shape[1] - radius):
            level = np.float32(0)
            for dy in range(-radius, radius + 1):
                for dx in range(-radius, radius + 1):
                    level += weights[dy + radius, dx + radius] * image[y + dy, x + dx]
            out[y, x] = level


image = (np.arange(1080 * 1920) * 7919 % 256).astype(np.float32).reshape(1080, 1920)
bell = np.exp(-0.3 * np.arange(-3, 4) ** 2)
weights = (np.outer(bell, bell) / bell.sum() ** 2).astype(np.float32)
out = np.zeros_like(image)

best = 1e9
total = 0.0
for _ in range(5):
    start = time.perf_counter()
    convolve(out, image, weights)
    best = min(best, time.perf_counter() - start)
    total += float(out.astype(np.float64).sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
