"""Each op of the kernel model, in each form that lowers differently."""

import numpy as np
from numba import cuda

WEIGHTS = np.array([3, 1, 4, 1, 5])


@cuda.jit
def exchange(x, out):
    t = cuda.threadIdx.x
    out[0, t] = cuda.shfl_sync(-1, x[t], 3)
    out[1, t] = cuda.shfl_up_sync(-1, x[t], 2)
    out[2, t] = cuda.shfl_down_sync(-1, x[t], 5)
    out[3, t] = cuda.shfl_xor_sync(-1, x[t], 9)
    out[4, t] = cuda.popc(cuda.match_any_sync(-1, x[t // 4]))


def check_exchange(dtype, scale):
    t = np.arange(64)
    x, out, lane = (t * scale).astype(dtype), np.zeros((5, 64), dtype), t % 32
    exchange[1, 64](x, out)
    assert np.all(out[0] == x[t - lane + 3])
    assert np.all(out[1] == x[np.where(lane < 2, t, t - 2)])
    assert np.all(out[2] == x[np.where(lane > 26, t, t + 5)])
    assert np.all(out[3] == x[t ^ 9])
    assert np.all(out[4] == 4)


check_exchange(np.int8, -1)
check_exchange(np.int64, 0x123456789AB)
check_exchange(np.float32, 0.3)
check_exchange(np.float64, 0.3)


@cuda.jit
def vote(out):
    t = cuda.threadIdx.x
    out[0, t] = cuda.ballot_sync(cuda.activemask(), t % 3 == 0)
    for turn in range(out.shape[1] // 40):
        out[1, t] += cuda.syncthreads_count(t < 7 + turn)
    out[2, t] = cuda.syncthreads_and(t < 39) + 2 * cuda.syncthreads_or(t == 39)
    cuda.syncwarp()
    cuda.threadfence_block()
    cuda.threadfence()
    cuda.threadfence_system()


out = np.zeros((3, 80), np.int64)
vote[1, 40](out)
assert out[0, 0] == 0x49249249 and out[0, 39] == 0x92 and np.all(out[1, :40] == 15) and np.all(out[2, :40] == 2)


@cuda.jit(device=True)
def update_integers(x, t):
    cuda.atomic.add(x, 0, t)
    cuda.atomic.min(x, 1, t)
    cuda.atomic.max(x, 2, t)
    cuda.atomic.and_(x, 3, t | 6)
    cuda.atomic.or_(x, 4, t)
    cuda.atomic.xor(x, 5, t)
    cuda.atomic.inc(x, 6, 9)
    cuda.atomic.dec(x, 7, 9)
    cuda.atomic.exch(x, 8, 77)
    cuda.atomic.cas(x, 9, 5, 66)


@cuda.jit(device=True)
def update_floats(x, t):
    cuda.atomic.add(x, 0, t)
    cuda.atomic.min(x, 1, t)
    cuda.atomic.nanmax(x, 2, t)


def check_atomics(dtype, update, expected):
    @cuda.jit
    def in_each_space(out):
        t = cuda.threadIdx.x
        shared, local = cuda.shared.array(10, dtype), cuda.local.array(10, dtype)
        local[:] = 5
        if t < 10:
            shared[t] = 5
        cuda.syncthreads()
        update(out[0], t)
        update(shared, t)
        update(out[2] if t < out.shape[1] + 23 else local, t)
        update(local, 1)
        cuda.syncthreads()
        if t < 10:
            out[1, t] = shared[t]
        if t == 0:
            out[3, 0] = local[0]

    out = np.full((4, 10), 5, dtype)
    in_each_space[1, 33](out)
    for row in range(3):
        assert np.all(out[row, : len(expected)] == np.array(expected))
    assert out[3, 0] == 6


check_atomics(np.uint32, update_integers, (533, 0, 32, 4, 63, 37, 8, 2, 77, 66))
check_atomics(np.uint64, update_integers, (533, 0, 32, 4, 63, 37, 8, 2, 77, 66))
check_atomics(np.float32, update_floats, (533, 0, 32))
check_atomics(np.float64, update_floats, (533, 0, 32))


def check_shared_memory(length):
    @cuda.jit
    def reverse(out):
        t = cuda.threadIdx.x
        first, second = cuda.shared.array(length, np.int64), cuda.shared.array(length, np.int32)
        rest, weights = cuda.shared.array(0, np.int16), cuda.const.array_like(WEIGHTS)
        first[t] = first[-1 - t] = t
        second[t] = second[-1 - t] = 100 * t
        rest[t] = rest[-1 - t] = weights[t % 5]
        cuda.syncthreads()
        other = 31 - t
        out[t] = first[other] + first[-1 - other] + second[other] + second[-1 - other] + rest[other] + rest[-1 - other]

    out, other = np.zeros(32, np.int64), 31 - np.arange(32)
    reverse[1, 32, 0, 50000](out)
    assert np.all(out == 2 * (101 * other + WEIGHTS[other % 5]))


check_shared_memory(100)
check_shared_memory(5000)


@cuda.jit
def speak(x, name):
    i = cuda.grid(1)
    print("100%s {}", i, x[i], x[i] / 3, i > 1, "odd" if i % 2 else "even", f"{x[i]:6.2f}", name)


speak[2, 2](np.array([0.1, 1e22, -0.0, np.nan]), "n" * len(out))
