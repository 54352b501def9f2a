"""A ring of coupled pendulums, written as loops that update arrays in place."""

import numpy as np
from measure import compare
from numba import njit


@njit
def energy_after(start, steps):
    angle, speed = start.copy(), np.zeros_like(start)
    for _ in range(steps):
        for i in range(len(angle)):
            left, right = angle[i - 1], angle[(i + 1) % len(angle)]
            speed[i] += 0.01 * (np.sin(left - angle[i]) + np.sin(right - angle[i]) - 9.8 * np.sin(angle[i]))
        angle += 0.01 * speed
    return np.sum(speed * speed)


compare(energy_after)
