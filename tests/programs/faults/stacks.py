# Code that needs a great deal of stack, or more than there is.
import numpy as np
from numba import cuda, njit, prange


@njit
def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1) % 1_000_000


@njit(parallel=True)
def depths(n):
    total = 0
    for i in prange(64):
        total += depth(n + i % 2)
    return total


@cuda.jit
def roomy(out):
    first, second = cuda.local.array(65536, np.int64), cuda.local.array(65536, np.int64)
    third, fourth = cuda.local.array(65536, np.int64), cuda.local.array(65536, np.int64)
    i = cuda.grid(1)
    first[i] = second[i] = third[i] = fourth[i] = i
    out[i] = first[out[i]] + second[out[i]] + third[out[i]] + fourth[out[i]]


def launch():
    out = np.arange(8)
    roomy[4, 2](out)
    return out.sum()


def launch_at_the_bottom(n):
    try:
        return launch_at_the_bottom(n + 1)
    except RecursionError:
        return launch() + int(np.linalg.det(np.eye(120)))


for function in (depth, depths):
    try:
        print(function(5000))
        print(function(-2))
    except RecursionError:
        print("RecursionError")
print(launch(), launch_at_the_bottom(0))
