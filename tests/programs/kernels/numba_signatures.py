"""Explicit signatures convert arguments and results."""
import numba as nb
import numpy as np
from numba import float32, float64, int32, int64, njit, types, uint8, void


@njit("float32(float32, float32)")
def third(x, y):
    return (x + y) / 3


@njit(uint8(int64))
def low_byte(x):
    return x


@njit(["int32(int32)", "f8(f8)", "c16(c16)"])
def square(x):
    return x * x


@njit([float32(float32[:]), float64(float64[:])])
def first_third(a):
    return a[0] / 3


@njit(void(float64[:, ::1], float64), nogil=True)
def scale(m, factor):
    m *= factor


@njit(float64[:](float64[:, :], int32))
def column(m, j):
    return m[:, j]


@njit((float64, int64))
def inferred(x, n):
    return x**n


@njit("Tuple((f8, i8))(f8[::1])")
def best(a):
    return int(a.max()), a.argmax()


@njit(types.UniTuple(float64, 2)(types.Array(int64, 1, "C")))
def ends(a):
    return a[0], a[-1]


@njit("f8(UniTuple(f8, 3))")
def first_of_three(t):
    return t[0]


@njit("i8(i8)")
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@njit("boolean(float64, optional(float64))")
def below(x, limit):
    return True if limit is None else x < limit


@njit("int64(unicode_type)")
def length(text):
    return len(text)


@njit("float64()")
def one():
    return 1


m = np.arange(6.0).reshape(2, 3)
transposed = njit(nb.typeof(m.T)(nb.typeof(m)))(lambda m: m.T)
scale(m, 2)
print(third(1, 0.1), low_byte(300), square(np.int32(70000)), square(1.5), square(2j))
print(first_third(np.ones(1, np.float32)), first_third(np.ones(1)))
print(m, column(m, 1), inferred(2, 3), transposed(m).shape)
print(best(m[1]), ends(np.arange(4)), first_of_three((1, 2, 3)))
print(fibonacci(15), below(3, None), below(3, 2), length("four"), one())
