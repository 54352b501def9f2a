"""Every way to write the jit decorators, and the other names of the numba module."""
import numba
import numba as nb
import numpy as np
from numba import jit, njit, prange, types
from numba.extending import register_jitable
from numba.typed import List

numba.config.THREADING_LAYER = "workqueue"


def total(a):
    s = 0.0
    for i in prange(len(a)):
        s += a[i]
    return s


a = np.arange(10.0)
print(jit(total)(a), njit()(total)(a), nb.jit(nopython=True, nogil=True, cache=False)(total)(a))
print(njit(total, parallel=True, fastmath=True)(a), njit(boundscheck=True, inline="always")(total)(a))
print(njit(total).py_func(a), njit(total).__name__)


@jit(forceobj=True)
def as_python(x):
    return x + x


@njit
def as_numba(x):
    return x + x


@njit(error_model="numpy")
def ratio(x, y):
    return x / y, x // y


print(as_python(np.float32(0.1)), as_numba(np.int8(100)), ratio(1, 0))


@register_jitable
def halve(x):
    return x / 2


@njit
def casts(x):
    counts = np.zeros(2, dtype=nb.uint8)
    counts[0] = nb.int32(x) + 300
    scale = np.ones(1, types.float32) / types.float32(3)
    return nb.float32(halve(x)), types.int16(x * 40000), nb.boolean(x), nb.uint64(x), counts, scale


print(casts(2.7))


@njit
def evens(items):
    found = List.empty_list(types.float64)
    for item in items:
        if item % 2 == 0:
            found.append(item)
    return found


numbers = List()
for n in range(5):
    numbers.append(n)
print(list(evens(numbers)), list(evens(List([1, 3]))), len(numbers))

limit = numba.get_num_threads()
numba.set_num_threads(1)
print(numba.get_num_threads(), limit == numba.config.NUMBA_NUM_THREADS)
try:
    numba.set_num_threads(0)
except ValueError:
    print("too few threads")
print(numba.typeof(1.5), numba.from_dtype(a.dtype), types.intp, nb.uint16)
