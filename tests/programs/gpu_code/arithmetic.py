"""Arithmetic and loop nests that the GPU back end rewrites. The sizes come from an array, so that none is a constant."""

import numpy as np
from numba import njit, prange

sizes = np.array([7, 45, 3, 1, 0, 2**31 - 1, 2**32, 2**62 + 11, 2**63 - 1])
rows, columns = int(sizes[0]), int(sizes[1])


def show(x):
    print(" ".join([str(value) for value in x.ravel()]))


def fresh(*shape):
    size = 1
    for extent in shape:
        size *= extent
    return (np.arange(size) * 37 % 101).reshape(shape)


def quotients(x, divisor):
    return x // divisor + (x % divisor) * np.uint64(3)


words = np.array([0, 1, 6, 7, 2**31, 2**32 - 1, 2**62 + 10, 2**63 - 1, -(2**63), -46, -1]).astype(np.uint64)
for divisor in sizes:
    show(quotients(words, np.uint64(divisor)))
show(quotients(words, words[-1]))


@njit(parallel=True)
def near_the_limit(small, out):
    for i in prange(len(small)):
        x = int(small[i])
        out[i, 0] = x + 1
        out[i, 1] = x * 2 - x // -1
        out[i, 2] = (x // 3) % 5 + (x >> 40) + min(x, 5) * max(x, -5)
        out[i, 3] = (x & 0xFFFF) * (x & 0xFFFF)
        if 0 <= x < 1000:
            out[i, 4] = (x * 2_000_000 + 7) // 9 + (x * 3_000_000) % 11
        for j in range(x - 2, x, 1 + (x & 1)):
            out[i, 5] += j
        for j in range(max(x, 2**31 - 9), 2**31 - 1, 5):
            out[i, 6] += j
        while x > 0:
            out[i, 7] += x
            x //= 4


out = np.zeros((7, 8), np.int64)
near_the_limit(np.array([0, 999, -1, 2**31 - 1, -(2**31), 65535, -7], np.int32), out)
show(out)

cube = fresh(rows, columns, 3)
show(cube[::-1, 1:, :2] + cube[0, :-1, 1:])


@njit(parallel=True)
def blend(source, target):
    for i in prange(len(target)):
        for j in range(1, target.shape[1]):
            target[i, j] = (source[i, j - 1] * 3 + source[i, j]) % 1009


@njit(parallel=True)
def running(x):
    for i in prange(len(x)):
        for j in range(1, x.shape[1]):
            x[i, j] += x[i, j - 1]


@njit(parallel=True)
def triangle(x):
    for i in prange(len(x)):
        first = i * 9
        for j in range(first, x.shape[1]):
            x[i, j] += first


@njit(parallel=True)
def volume(x, out):
    for i in prange(len(x)):
        for j in range(1, x.shape[1]):
            for k in range(x.shape[2]):
                out[i, j, k] += x[i, j - 1, k] * k


@njit(parallel=True)
def channels(x):
    for i in prange(len(x)):
        for j in range(x.shape[1]):
            x[i, j, 0], x[i, j, 2] = x[i, j, 2], x[i, j, 0] + x[i, j, 1]


@njit(parallel=True)
def product(a, b, c):
    for i in prange(len(a)):
        for k in range(a.shape[1]):
            for j in range(b.shape[1]):
                c[i, j] = c[i, j] * 2 + a[i, k] * b[k, j]


@njit(parallel=True)
def windows(x, step, width):
    step, width = step & 7, width & 7
    for i in prange(len(x)):
        for j in range(9):
            for k in range(width):
                x[i, j * step + k] = (x[i, j * step + k] * 3 + j) % 1009


x, y = fresh(rows, columns), fresh(rows, columns)
blend(x, y)
blend(y, y)
running(y)
triangle(y)
product(fresh(rows, 4), fresh(4, columns), y)
for step in range(5):
    windows(y, step, rows - 4)
show(y)
other = fresh(rows, columns, 3)
volume(cube, other)
volume(other, other)
channels(other)
show(other)
