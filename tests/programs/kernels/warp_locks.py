# Locks that a warp holds across warp operations, while the other warps of its block spin for them.
import numpy as np
from numba import cuda

ALL = 0xFFFFFFFF


@cuda.jit
def by_first_lane(lock, totals, seen):
    for _ in range(3):
        if cuda.laneid == 0:
            while cuda.atomic.cas(lock, 0, 0, 1) != 0:
                pass
        cuda.syncwarp()
        before = totals[cuda.laneid]
        totals[cuda.laneid] = before + cuda.shfl_xor_sync(ALL, cuda.laneid, 1)
        cuda.threadfence()
        cuda.syncwarp()
        if cuda.laneid == 0:
            cuda.atomic.exch(lock, 0, 0)
        cuda.atomic.add(seen, cuda.laneid, before)


@cuda.jit
def by_vote(lock, totals, seen):
    while cuda.shfl_sync(ALL, cuda.atomic.cas(lock, 0, 0, 1) if cuda.laneid == 0 else 0, 0) != 0:
        pass
    totals[cuda.laneid] += 1
    cuda.threadfence()
    cuda.syncwarp()
    if cuda.laneid == 0:
        cuda.atomic.exch(lock, 0, 0)
    cuda.syncthreads()


lock, totals, seen = np.zeros(1, np.int32), np.zeros(32, np.int64), np.zeros(32, np.int64)
by_first_lane[3, (16, 8)](lock, totals, seen)
print(totals[:4], seen[:4])
by_vote[2, 96](lock, totals, seen)
print(totals[:4])
