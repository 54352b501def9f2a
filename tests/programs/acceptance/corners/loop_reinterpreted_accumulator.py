"""An element that an inner loop updates is the same element through a view of another type."""
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def grow(x, exponents, steps):
    bits = x.view(np.int64)
    for i in prange(len(x)):
        for _ in range(steps):
            x[i] += 1.5
            exponents[i] += bits[i] >> 52

x, exponents = np.arange(19.0), np.zeros(19, np.int64)
grow(x, exponents, 20)
print(x.tolist(), exponents.tolist())
