"""A bad index in an assignment through an index array is an error at that line."""
import numpy as np
from numba import njit

@njit
def mark(flags, positions):
    flags[positions] = 1  # error: IndexError

mark(np.zeros(5), np.arange(4))
mark(np.zeros(3), np.arange(4))
