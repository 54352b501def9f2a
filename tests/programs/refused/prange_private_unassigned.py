"""A private variable starts each iteration without a value."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    for i in prange(len(x)):
        if i == 0:
            t = 1.0
        x[i] = t  # error: UnboundLocalError

f(np.ones(4))
