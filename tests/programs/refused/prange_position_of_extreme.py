"""The position of an extreme depends on the order of the iterations."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    best, where = 0.0, -1
    for i in prange(len(x)):
        if x[i] > best:  # error: 'best' carries a value
            best, where = x[i], i
    return where

f(np.ones(4))
