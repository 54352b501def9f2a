"""Decorated code is typed for every value of its arguments, even constant ones."""
import numpy as np
from numba import njit

@njit
def f(flat):
    a = np.ones(3) if flat else np.ones((3, 3))
    return a.sum()  # error: 'a' is a 1-D float64 array on one path and a 2-D

f(True)
