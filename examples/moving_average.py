"""A function that can be called from the shell, on .npy files or on expressions.

akc examples/moving_average.py --entry=moving_average --arg=signal.npy --arg=5 --out=smooth.npy
akc examples/moving_average.py --entry=moving_average --arg='np.arange(6.0)' --arg=2
"""

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def moving_average(signal, width):
    if not 1 <= width <= len(signal):
        raise ValueError("the width must be between 1 and the signal's length")
    averages = np.empty(len(signal) - width + 1)
    for i in prange(len(averages)):
        total = 0.0
        for k in range(width):
            total += signal[i + k]
        averages[i] = total / width
    return averages


if __name__ == "__main__":
    print(moving_average(np.array([1.0, 4.0, 7.0, 1.0, 1.0, 10.0]), 3))
