"""Threads that wait for each other: a lock, a flag that a later thread sets, and a relay from the last to the first."""
import numpy as np
from numba import cuda


@cuda.jit
def locked_sum(lock, total):
    while cuda.atomic.cas(lock, 0, 0, 1) != 0:
        pass
    cuda.threadfence()
    total[0] += cuda.grid(1)
    cuda.threadfence()
    cuda.atomic.exch(lock, 0, 0)


@cuda.jit
def hand_over(out):
    flag = cuda.shared.array(2, np.int32)
    t = cuda.threadIdx.x
    flag[t % 2] = 0
    cuda.syncthreads()
    if t < 3:
        while cuda.atomic.add(flag, 0, 0) == 0:
            cuda.nanosleep(10)
        cuda.threadfence_block()
        out[t] = flag[1] + t
    elif t == 40:
        flag[1] = 5
        cuda.threadfence_block()
        cuda.atomic.exch(flag, 0, 1)


@cuda.jit
def relay(turn, order):
    t, n = cuda.threadIdx.x, cuda.blockDim.x
    kept = cuda.local.array(2, np.int64)
    kept[t % 2] = order[-1] + t
    for lap in range(2):
        while cuda.atomic.add(turn, 0, 0) != lap * n + n - 1 - t:
            pass
        order[cuda.atomic.add(turn, 1, 1)] = kept[t % 2] + 10 * lap
        cuda.threadfence_system()
        cuda.atomic.add(turn, 0, 1)


total = np.zeros(1, np.int64)
locked_sum[3, 40](np.zeros(1, np.int32), total)
print(*total)
out = np.zeros(3, np.int64)
hand_over[1, 64](out)
print(*out)
order = np.zeros(9, np.int64)
relay[1, 4](np.zeros(2, np.int32), order)
print(*order[:8])
