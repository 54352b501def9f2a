"""A flag takes one value."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    status = 0
    for i in prange(len(x)):
        if x[i] > 1:
            status = 1
        if x[i] < 0:
            status = 2
    return status  # error: 'status' is private

f(np.ones(4))
