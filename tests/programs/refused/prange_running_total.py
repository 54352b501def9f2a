"""A reduction has no value until the loop ends."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def f(x):
    total = 0.0
    for i in prange(len(x)):
        total += x[i]
        x[i] = total  # error: is not a reduction

f(np.ones(4))
