"""Iterations have no order to break off."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    for i in prange(len(x)):
        if x[i] > 0:
            break  # error: cannot be left by `break`

f(np.ones(4))
