"""An iteration cannot see what the one before it left."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    previous = 0.0
    for i in prange(len(x)):
        x[i] -= previous  # error: 'previous' carries a value
        previous = x[i]

f(np.ones(4))
