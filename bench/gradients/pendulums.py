"""The gradient of a simulation of coupled pendulums, against the simulation itself.

`akc pendulums.py` prints the two times. STEPS may be changed, to see how memory grows.
"""

import time

import akc
import numpy as np
from numba import njit

COUNT = 256
STEPS = 1000


@njit
def energy_after(start, steps):
    angle, speed = start.copy(), np.zeros_like(start)
    for _ in range(steps):
        for i in range(len(angle)):
            left, right = angle[i - 1], angle[(i + 1) % len(angle)]
            speed[i] += 0.01 * (np.sin(left - angle[i]) + np.sin(right - angle[i]) - 9.8 * np.sin(angle[i]))
        angle += 0.01 * speed
    return np.sum(speed * speed)


@njit
def by_arrays(start, steps):
    angle, speed = start, np.zeros_like(start)
    for _ in range(steps):
        speed = speed + 0.01 * (
            np.sin(np.roll(angle, 1) - angle) + np.sin(np.roll(angle, -1) - angle) - 9.8 * np.sin(angle)
        )
        angle = angle + 0.01 * speed
    return np.sum(speed * speed)


start = np.sin(np.arange(COUNT) * 0.1)
for name, simulate in (("loops", energy_after), ("arrays", by_arrays)):
    forward = backward = 1e9
    for _ in range(5):
        begin = time.process_time()
        energy = simulate(start, STEPS)
        middle = time.process_time()
        gradient = akc.grad(simulate)(start, STEPS)
        forward, backward = min(forward, middle - begin), min(backward, time.process_time() - middle)
    print(f"{name} energy {energy:.9e} slope {gradient.sum():.9e} forward {forward:.6f} gradient {backward:.6f}")
