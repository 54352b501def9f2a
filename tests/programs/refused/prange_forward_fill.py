"""A value that only some iterations replace is still carried."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    last = 0.0
    for i in prange(len(x)):
        if x[i] > 0:
            last = x[i]
        x[i] = last  # error: 'last' carries a value

f(np.ones(4))
