"""Tiles, against NumPy."""

import numpy as np
import warp as wp

M, N, K = wp.constant(8), wp.constant(4), 8


@wp.kernel
def product(a: wp.array2d[float], b: wp.array2d[float], c: wp.array2d[float]):
    i, j = wp.tid()
    total = wp.tile_zeros(shape=(M, N), dtype=wp.float32)
    for k in range((a.shape[1] + K - 1) / K):
        left = wp.tile_load(a, shape=(M, K), offset=(i * M, k * K))
        right = wp.tile_load(b, shape=(K, N), offset=(k * K, j * N))
        wp.tile_matmul(left, right, total)
    wp.tile_store(c, total, offset=(i * M, j * N))


@wp.kernel
def rows(a: wp.array2d[float], sums: wp.array2d[float], whole: wp.array[float], lanes: wp.array2d[int]):
    i, lane = wp.tid()
    row = wp.tile_load(a[i], 70)
    total = wp.tile_sum(wp.tile_map(wp.abs, row) * 2.0 - row)
    wp.tile_store(sums[i], total)
    wp.tile_atomic_add(whole, total)
    if lane == 0:
        sums[i, 1] = total[0] + row[3]
    top = wp.tile_max(wp.tile(lane * i))
    lanes[i, lane] = top[0] + wp.untile(wp.tile(lane) + wp.tile_arange(wp.block_dim(), dtype=int))


@wp.kernel
def powers(a: wp.array2d[float], steps: int, out: wp.array3d[float]):
    base = wp.tile_load(a, (4, 4))
    before, now = base, base
    for _ in range(steps):
        before = now
        now = wp.tile_transpose(wp.tile_matmul(now, base))
    for _ in range(steps):
        before, now = now, before
    wp.tile_store(out[0], before)
    wp.tile_store(out[1], now)


@wp.kernel
def wide(a: wp.array2d[float], out: wp.array2d[float]):
    i = wp.tid()
    part = wp.tile_load(a, (5, 40), (i * 5, 35))
    wp.tile_store(out, part - wp.tile_broadcast(wp.tile_sum(part, axis=0), (5, 40)), (i * 5, 0))


rng = np.random.default_rng(1)
x, y = rng.integers(-3, 4, (19, 70)).astype(np.float32), rng.integers(-3, 4, (70, 10)).astype(np.float32)
a, c = wp.array(x), wp.zeros((19, 10))
wp.launch_tiled(product, dim=[3, 3], inputs=[a, wp.array(y), c], block_dim=16)
print(np.array_equal(c.numpy(), x @ y))
sums, whole, lanes = wp.zeros((19, 2)), wp.zeros(1), wp.zeros((19, 32), dtype=int)
wp.launch_tiled(rows, dim=19, inputs=[a, sums, whole, lanes], block_dim=32)
expected = (2 * np.abs(x) - x).sum(axis=1)
print(np.array_equal(sums.numpy(), np.stack([expected, expected + x[:, 3]], axis=1)), whole.numpy()[0] == expected.sum())
print(np.array_equal(lanes.numpy(), 31 * np.arange(19)[:, None] + 2 * np.arange(32)))
out, base = wp.zeros((2, 4, 4)), x[:4, :4]
wp.launch_tiled(powers, dim=1, inputs=[a, 3, out], block_dim=8)
second = ((base @ base).T @ base).T
print(np.array_equal(out.numpy()[1], second), np.array_equal(out.numpy()[0], (second @ base).T))
out, blocks = wp.zeros((15, 35)), x[:15, 35:].reshape(3, 5, 35)
wp.launch_tiled(wide, dim=3, inputs=[a, out], block_dim=32)
print(np.array_equal(out.numpy(), (blocks - blocks.sum(axis=1, keepdims=True)).reshape(15, 35)))
