"""A ring of coupled pendulums, written as array expressions."""

import numpy as np
from measure import compare
from numba import njit


@njit
def energy_after(start, steps):
    angle, speed = start, np.zeros_like(start)
    for _ in range(steps):
        pull = np.sin(np.roll(angle, 1) - angle) + np.sin(np.roll(angle, -1) - angle)
        speed = speed + 0.01 * (pull - 9.8 * np.sin(angle))
        angle = angle + 0.01 * speed
    return np.sum(speed * speed)


compare(energy_after)
