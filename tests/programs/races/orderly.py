"""Threads that share memory without a race."""

import numba
import numpy as np
from numba import cuda, njit, prange


@cuda.jit
def rotate_in_turns(x):
    t = cuda.threadIdx.x
    old, new = cuda.shared.array(64, np.int64), cuda.shared.array(64, np.int64)
    old[t] = x[cuda.grid(1)]
    for _ in range(11):
        cuda.syncthreads()
        new[t] = old[(t + 1) % 64]
        old, new = new, old
    x[cuda.grid(1)] = old[t]


x = np.arange(192)
rotate_in_turns[3, 64](x)
assert x[0] == 11 and x[191] == 138


@cuda.jit
def sum_in_warps(x, sums):
    t = cuda.threadIdx.x
    part = cuda.shared.array(0, np.int64)
    part[t] = x[t]
    gap = 16
    while gap:
        cuda.syncwarp()
        if t % 32 < gap:
            part[t] += part[t + gap]
        gap //= 2
    if t % 32 == 0:
        sums[t // 32] = part[t]


sums = np.zeros(2, np.int64)
sum_in_warps[1, 64, 0, 512](np.arange(64), sums)
assert sums[0] == 496 and sums[1] == 1520


@cuda.jit
def pass_on_between_masks(x):
    t = cuda.threadIdx.x
    if t == 0:
        x[0] = 7
    if t < 2:
        cuda.syncwarp(3)
    if t > 0:
        cuda.syncwarp(6)
    if t == 2:
        x[0] += 1


pass_on_between_masks[1, 3](x)
assert x[0] == 8


@cuda.jit
def overwrite_what_was_shuffled(x):
    total = x[cuda.threadIdx.x]
    for gap in (16, 8, 4, 2, 1):
        total += cuda.shfl_down_sync(-1, total, gap)
    if cuda.threadIdx.x == 0:
        x[5] = total


x = np.arange(32)
overwrite_what_was_shuffled[1, 32](x)
assert x[5] == 496


@cuda.jit
def last_block_adds(parts, done, total):
    t, b = cuda.threadIdx.x, cuda.blockIdx.x
    is_last = cuda.shared.array(1, np.bool_)
    parts[b, t] = b + t
    cuda.threadfence()
    cuda.syncthreads()
    if t == 0:
        is_last[0] = cuda.atomic.add(done, 0, 1) == cuda.gridDim.x - 1
    cuda.syncthreads()
    if is_last[0]:
        for other in range(cuda.gridDim.x):
            cuda.atomic.add(total, 0, parts[other, 39 - t])
        if t == 0:
            done[1] = 1


total = np.zeros(1, np.int64)
last_block_adds[5, 40](np.zeros((5, 40), np.int64), np.zeros(2, np.int32), total)
assert total[0] == 40 * 10 + 5 * 780


@cuda.jit
def add_under_lock(lock, total):
    while cuda.atomic.cas(lock, 0, 0, 1) != 0:
        pass
    cuda.threadfence()
    total[0] += 1
    cuda.threadfence()
    cuda.atomic.exch(lock, 0, 0)


total[0] = 0
add_under_lock[3, 40](np.zeros(1, np.int32), total)
assert total[0] == 120


@cuda.jit
def store_one_value(x, found, out):
    i = cuda.grid(1)
    own = cuda.local.array(4, np.int64)
    own[i % 4] = i
    scale = cuda.shared.array(1, np.int64)
    scale[0] = 3
    out[i] = own[i % 4] * scale[0]
    if x[i] % 2:
        found[0] = True


found, out = np.zeros(1, np.bool_), np.zeros(128, np.int64)
store_one_value[2, 64](np.arange(128), found, out)
assert found[0] and out[127] == 381


@njit
def depth(work, n):
    work[n] = n
    return 0 if n == 0 else 1 + depth(work, n - 1)


@njit(parallel=True)
def private_work(m, found):
    total = 0.0
    for i in prange(len(m)):
        work = np.zeros(i + 1)
        kept = [work, work + 1]
        kept[i % 2][0] = depth(work, i)
        m[i] = m[i, ::-1] + kept[i % 2][0]
        for j in prange(m.shape[1]):
            m[i, j] += 1
        total += m[i].sum()
        found[0] = False
    return total


assert private_work(np.zeros((9, 4)), found) == 180 and not found[0]


@njit(parallel=True)
def count_by_thread(x):
    counts = np.zeros((numba.get_num_threads(), 4), np.int64)
    for i in prange(len(x)):
        counts[numba.get_thread_id(), x[i] % 4] += 1
    return counts.sum()


assert count_by_thread(np.arange(100)) == 100


@njit(parallel=True)
def neighbouring_bytes(x):
    for _ in range(2):
        for i in prange(len(x)):
            x[i] += 1
        for i in prange(len(x)):
            x[-1 - i] *= 2


x = np.zeros(50, np.uint8)
neighbouring_bytes(x)
assert x.sum() == 300
print("done")
