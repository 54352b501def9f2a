"""The bit instructions, and what a warp's operations give for each type, in a block whose second warp has 8 lanes."""
import numpy as np
from numba import cuda

ALL = 0xFFFFFFFF


@cuda.jit
def bits(x, out):
    i = cuda.grid(1)
    out[0, i] = cuda.popc(x[i])
    out[1, i] = cuda.clz(x[i])
    out[2, i] = cuda.ffs(x[i])
    out[3, i] = cuda.brev(x[i])


@cuda.jit
def swap_neighbours(x):
    t = cuda.threadIdx.x
    x[t] = cuda.shfl_xor_sync(ALL, x[t], 1)


@cuda.jit
def votes(x, out):
    t = cuda.threadIdx.y * 8 + cuda.threadIdx.x
    out[0, t] = cuda.laneid
    out[1, t] = cuda.lanemask_lt()
    out[2, t] = cuda.ballot_sync(ALL, t % 3 == 1)
    out[3, t] = cuda.eq_sync(ALL, t < 35)
    out[4, t] = cuda.match_any_sync(ALL, x[t])
    members, all_match = cuda.match_all_sync(ALL, x[t])
    out[5, t] = members + 1000 * all_match
    half = 0xFFFF << (cuda.laneid & 16)
    out[6, t] = cuda.shfl_sync(half, t, cuda.laneid & 16)
    out[7, t] = cuda.activemask() >> cuda.laneid & 1


@cuda.jit
def sized_at_launch(x, out):
    first = cuda.shared.array(len(x), np.int64)
    dynamic = cuda.shared.array(0, np.uint8)
    second = cuda.shared.array((2, cuda.blockDim.x), np.int32)
    t = cuda.threadIdx.x
    first[t], second[1, t], dynamic[t] = x[t], 10 * t, 100
    cuda.syncthreads()
    out[t] = first[-1 - t] + second[1, -1 - t] + dynamic[t] * len(dynamic)


for_bits = np.array([0, 1, 96, -1, -2147483648, 123456789])
out = np.zeros((4, 6), np.uint64)
bits[2, 3](for_bits.astype(np.int32), out)
print(*out.ravel())
bits[2, 3](for_bits, out)
print(*out.ravel())


def show_swapped(dtype):
    x = (np.arange(40) * 3).astype(dtype)
    swap_neighbours[1, 40](x)
    print(*x.astype(np.int64))


show_swapped(np.int8)
show_swapped(np.uint32)
show_swapped(np.float32)
show_swapped(np.float64)
lanes = np.zeros((8, 40), np.int64)
votes[1, (8, 5)](np.arange(40) // 16 * 0.5, lanes)
for row in lanes:
    print(*row)
three = np.zeros(3, np.int64)
sized_at_launch[1, 3, 0, 5](np.array([1, 2, 3]), three)
print(*three)
