"""A convolution layer with a bias and a ReLU, on images with their channels last."""

import time

import numpy as np

N = 48


def layer(images, filters, bias):
    size = len(filters)
    count, height, width, _ = images.shape
    out = np.empty((count, height - size + 1, width - size + 1, len(bias)))
    for y in range(out.shape[1]):
        for x in range(out.shape[2]):
            window = images[:, y : y + size, x : x + size, :, None]
            out[:, y, x] = np.sum(window * filters, axis=(1, 2, 3))
    return np.maximum(out + bias, 0)


best = 1e9
for _ in range(3):
    images = np.sin(np.arange(8 * N * N * 8) * 0.3).reshape(8, N, N, 8)
    filters = np.cos(np.arange(3 * 3 * 8 * 16) * 0.7).reshape(3, 3, 8, 16)
    start = time.perf_counter()
    answer = layer(images, filters, np.linspace(-1, 1, 16))
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
