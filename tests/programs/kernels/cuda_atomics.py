"""Every atomic operation, on every type that has it, in global and shared memory."""
import numpy as np
from numba import cuda

THREADS = 11


def on_numbers(dtype):
    @cuda.jit
    def kernel(a, x):
        s = cuda.shared.array((2, 3), dtype)
        t = cuda.threadIdx.x
        if t < 6:
            s[t // 3, t % 3] = 50
        cuda.syncthreads()
        cuda.atomic.add(s, (0, 0), x[t])
        cuda.atomic.sub(s, (0, 1), t % 3)
        cuda.atomic.min(s, (0, 2), x[t])
        cuda.atomic.max(s, (1, 0), x[t])
        cuda.atomic.nanmin(s, (1, 1), x[t])
        cuda.atomic.nanmax(s, (1, 2), x[t])
        cuda.atomic.min(a, 6, x[t])
        cuda.atomic.max(a, 7, x[t])
        cuda.atomic.sub(a, -1, t % 2)
        cuda.syncthreads()
        if t < 6:
            cuda.atomic.add(a, t, s[t // 3, t % 3])

    a = np.full(9, 40, dtype)
    x = (np.arange(THREADS) * 37 % 100).astype(dtype)
    x[3] = np.array([-5]).astype(dtype)[0] // 2
    kernel[2, THREADS](a, x)
    print(a.dtype, *a)


def on_bits(dtype):
    @cuda.jit
    def kernel(a, olds):
        s = cuda.shared.array(3, dtype)
        t = cuda.threadIdx.x
        if t < 3:
            s[t] = 12345
        cuda.syncthreads()
        cuda.atomic.and_(s, 0, 32767 - 8 * t)
        cuda.atomic.or_(s, 1, 64 * t)
        cuda.atomic.xor(s, 2, t * t)
        cuda.atomic.and_(a, 3, 255 - t)
        cuda.atomic.or_(a, 4, 256 * t)
        cuda.atomic.xor(a, 5, t * t)
        cuda.atomic.add(olds, 0, cuda.atomic.exch(a, 6, 9))
        cuda.atomic.add(olds, 1, cuda.atomic.cas(a, 7, 99, 2))
        cuda.atomic.add(olds, 2, cuda.atomic.compare_and_swap(a[8:], 98, 2))
        cuda.syncthreads()
        if t < 3:
            a[t] = s[t]

    a, olds = np.full(9, 99, dtype), np.zeros(3, dtype)
    kernel[1, THREADS](a, olds)
    print(a.dtype, *a, *olds)


@cuda.jit
def wrap_round(a):
    cuda.atomic.inc(a, 0, 4)
    cuda.atomic.dec(a, 1, 4)
    cuda.atomic.inc(a, 2, 100)
    cuda.atomic.dec(a, 3, 7)


@cuda.jit
def with_nans(a, x):
    value = x[cuda.threadIdx.x]
    cuda.atomic.min(a, 0, value)
    cuda.atomic.max(a, 1, value)
    cuda.atomic.nanmin(a, 2, value)
    cuda.atomic.nanmax(a, 3, value)
    cuda.atomic.max(a, 4, value)


on_numbers(np.int32)
on_numbers(np.int64)
on_numbers(np.uint32)
on_numbers(np.uint64)
on_numbers(np.float32)
on_numbers(np.float64)
on_bits(np.int32)
on_bits(np.int64)
on_bits(np.uint32)
on_bits(np.uint64)
narrow, wide = np.array([2, 2, 200, 200], np.uint32), np.array([2, 2, 200, 200], np.uint64)
wrap_round[3, THREADS](narrow)
wrap_round[3, THREADS](wide)
print(narrow, wide)
single, double = np.array([np.nan] * 4 + [0], np.float32), np.array([np.nan] * 4 + [0])
with_nans[1, 4](single, np.array([3, np.nan, -2, 1], np.float32))
with_nans[1, 4](double, np.array([3, np.nan, -2, 1]))
print(single, double)
