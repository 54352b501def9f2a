"""Where akc's rules part from both CPython's and Numba's. Each line checks the rule that docs/language.md states."""
import math

import numpy as np
from numba import njit, prange

two, sixty_four, lowest = int("2"), int("64"), -(2**63)
assert two**64 == 0 and 3 ** (41 + two) == (3**43 + 2**63) % 2**64 - 2**63
assert 1 << sixty_four == 0 and -5 >> sixty_four == -1
assert lowest // (1 - two) == lowest and lowest * two == 0


def either(flag):
    return 1 if flag else 2.5


assert repr(either(two > 0)) == "1.0"


def root(x):
    return math.sqrt(x)


def add(a, b):
    return a + b


@njit
def callees_follow(x, small):
    return math.isnan(root(x)), add(small, small)


assert callees_follow(-1.0, np.uint8(200)) == (True, 400) and add(np.uint8(100), np.uint8(100)).dtype == np.uint8


@njit(parallel=True)
def divide(out, numerator):
    for i in prange(len(out)):
        out[i] = numerator // i


@njit(parallel=True)
def negate(out):
    for i in prange(len(out)):
        out[i] = -i


out = np.zeros(3)
divide(out, 1.0)
assert out[0] == math.inf
try:
    divide(out, 1)
except ZeroDivisionError:
    negate(out)
assert out[2] == -2
print("as documented")
