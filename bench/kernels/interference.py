"""Waves from eight sources, summed over a plane: bound by sqrt, exp and sin in float64."""

import math
import time

import numpy as np
from numba import cuda


@cuda.jit
def intensity(image, sources, wavenumber):
    column, row = cuda.grid(2)
    if row < image.shape[0] and column < image.shape[1]:
        height = 0.0
        for s in range(len(sources)):
            dx = column / image.shape[1] - sources[s]
            dy = row / image.shape[0]
            distance = math.sqrt(dx * dx + dy * dy)
            height += math.exp(-distance) * math.sin(wavenumber * distance)
        image[row, column] = height * height


size = 1024
sources = cuda.to_device(np.linspace(0.2, 0.8, 8))
image = cuda.device_array((size, size))

best = 1e9
for rep in range(5):
    start = time.perf_counter()
    intensity[(size // 32, size // 8), (32, 8)](image, sources, 100.0 + rep)
    cuda.synchronize()
    best = min(best, time.perf_counter() - start)
print(f"checksum {image.copy_to_host().sum():.10e}")
print(f"seconds {best:.9f}")
