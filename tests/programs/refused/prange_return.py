"""Nor can they return."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    for i in prange(len(x)):
        if x[i] > 0:
            return i  # error: or `return`
    return -1

f(np.ones(4))
