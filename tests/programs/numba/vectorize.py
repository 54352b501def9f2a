"""@vectorize: choosing a loop, the ufunc's methods, and calls from compiled code."""
import math

import numpy as np
from numba import boolean, float32, float64, int32, njit, prange, vectorize

np.seterr(all="ignore")


def show(a):
    print(a.dtype, a)


@vectorize([int32(int32, int32), "int64(int64, int64)", float32(float32, float32), (float64, float64)])
def blend(a, b):
    return 2 * a + b


@vectorize(["f8(f8, f8)", "i8(i8, i8)"], identity=0)
def first_that_holds(a, b):
    return a + b


@vectorize(["f8(f8, f8)", "i8(i8, i8)"], target="parallel", identity="reorderable")
def exact_first(a, b):
    return max(a, b)


@vectorize
def halved(x):
    return x / 2


@vectorize(nopython=True, cache=True)
def floored(a, b):
    return a // b


@vectorize([boolean(float64, float64, float64)], fastmath=False)
def between(x, low, high):
    return low <= x < high


@njit
def is_even(n):
    return n % 2 == 0


@vectorize(["uint8(int64)"], target="parallel")
def collatz(n):
    steps = 0
    while n > 1:
        n = n // 2 if is_even(n) else 3 * n + 1
        steps += 1
    return steps


@vectorize(["complex128(float64, float64)"])
def polar(r, angle):
    return complex(r * math.cos(angle), r * math.sin(angle))


@njit(parallel=True)
def in_compiled_code(x, n):
    rows = np.empty(len(x))
    for i in prange(len(x)):
        rows[i] = blend(x[i], 0.5)
    into = np.empty(len(x))
    blend(rows, x, into)
    return blend(x, n), blend(x, 2.0), into, blend(3, 4)


def twice(function, x):
    return function(function(x, x), x)


small, whole, single = np.arange(3, dtype=np.int16), np.arange(3), np.arange(3, dtype=np.float32)
m = np.arange(12).reshape(3, 4)
show(blend(small, 2))
show(blend(small, 2.0))
show(blend(single, 2.0))
show(blend(single, whole))
show(blend(1, 2))
show(blend(True, True))
show(blend(m.T, [1, 2, 3]))
show(blend(whole[:, None], whole[::-1]))
show(blend(whole, whole, dtype=np.float64))
show(first_that_holds(whole, whole))
show(exact_first(whole, 1))
show(exact_first(whole, whole[::-1]))
show(halved(single))
show(halved(3.0))
show(floored(whole, 0))
show(between(m, 2, [[3], [6], [10]]))
show(collatz(np.arange(1, 10)))
show(polar(2, np.array([0.0, 1.0])).round(8))
show(twice(blend, whole))

out = np.full(3, -1.0)
print(blend(whole, 1, out) is out, out)
blend(out, 10, out=(out,))
show(out)
blend(out[:-1], 0, out=out[1:])
show(out)

show(blend.reduce(m))
show(blend.reduce(m, axis=1, keepdims=True))
show(blend.reduce(small, initial=5))
show(blend.accumulate(m, axis=1))
show(blend.outer(small, single))
show(blend.reduceat(m[0], [0, 2, 1]))
show(first_that_holds.reduce(m, axis=None))
show(first_that_holds.reduce(single[:0]))
show(exact_first.reduce(m.reshape(2, 3, 2), axis=(0, 2)))
counts = np.ones(3, np.int64)
blend.at(counts, [0, 2, 0], 1)
show(counts)
print(blend.__name__, blend.nin, blend.nout, blend.identity, first_that_holds.identity, blend.types, blend)
for result in in_compiled_code(single, whole)[:3]:
    show(result)
