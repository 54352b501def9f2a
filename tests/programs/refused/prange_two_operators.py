"""A reduction has one operator."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    total = 0.0
    for i in prange(len(x)):
        total = total * 0.5 + x[i]  # error: is not a reduction
    return total

f(np.ones(4))
