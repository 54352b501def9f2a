"""Atomics that the CPU turns into reductions or plain stores, and some that it must not, against NumPy."""

import numpy as np
import warp as wp


@wp.kernel
def totals(x: wp.array2d[int], step: int, sums: wp.array[int], most: wp.array[float], never: wp.array[float]):
    i, j = wp.tid()
    sums[step] += 1
    if x[i, j] % 3 == 0:
        return
    for k in range(x[i, j]):
        if k == 4:
            break
        sums[0] += k
    k = int(0)
    while k < j % 3:
        wp.atomic_sub(sums, 1, 2)
        k += 1
    wp.atomic_max(most, 0, float(x[i, j] - i))
    if x[i, j] < 0:
        never[100] += 1.0


@wp.kernel
def spread(a: wp.array[wp.vec2], b: wp.array[wp.vec2], c: wp.array[float]):
    i = wp.tid()
    a[i] += wp.vec2(1.0, 2.0)
    b[i] += wp.vec2(4.0, 8.0)
    c[i] += 1.0
    c[i + 1] += 2.0


@wp.kernel
def read_back(a: wp.array[float], b: wp.array[float]):
    a[0] += 1.0
    b[1] = b[0]


x = np.arange(300 * 170).reshape(300, 170) % 7
sums, most, kept = wp.zeros(3, dtype=int), wp.zeros(1), x % 3 != 0
wp.launch(totals, x.shape, [wp.array(x, dtype=int), -1, sums, most, wp.zeros(1)])
trips = np.minimum(x, 4)
expected = [np.sum(trips * (trips - 1) // 2 * kept), -2 * np.sum(np.arange(170) % 3 * kept), x.size]
print(np.array_equal(sums.numpy(), expected), most)
n = 50000
v, c = wp.zeros(n + 1, dtype=wp.vec2), wp.zeros(n + 1)
wp.launch(spread, n, [v[:n], v[1:], c])
wp.launch(spread, n, [v, wp.zeros_like(v), c])
print(v.numpy().sum(axis=0) / n, c.numpy().sum() / n)
pair = wp.zeros(2)
wp.launch(read_back, 1, [pair, pair])
print(pair)
