"""An adaptive Runge-Kutta integrator that takes its right-hand side as an argument."""
import math
import statistics
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numba import njit


class Status(IntEnum):
    DONE = 0
    TOO_MANY_STEPS = 1


class Tolerance(NamedTuple):
    relative: float = 1e-7
    absolute: float = 1e-10


@njit
def kepler(t, y):
    r3 = math.hypot(y[0], y[1]) ** 3
    return np.array((y[2], y[3], -y[0] / r3, -y[1] / r3))


@njit
def integrate(f, y, t_end, tol, max_steps=10_000):
    t, h, steps = 0.0, 1e-2, []
    while t < t_end:
        if len(steps) >= max_steps:
            return y, steps, Status.TOO_MANY_STEPS
        h = min(h, t_end - t)
        k1 = f(t, y)
        k2 = f(t + h / 2, y + h / 2 * k1)
        k3 = f(t + 0.75 * h, y + 0.75 * h * k2)
        new = y + h * (2 * k1 + 3 * k2 + 4 * k3) / 9
        error = h * (-5 * k1 + 6 * k2 + 8 * k3 - 9 * f(t + h, new)) / 72
        size = np.linalg.norm(error / (tol.absolute + tol.relative * np.abs(y).max()))
        if size <= 1:
            t, y = t + h, new
            steps.append(h)
        h *= min(4.0, max(0.2, 0.9 * size ** (-1 / 3)))
    return y, steps, Status.DONE


for e in 0.1, 0.6:
    start = np.array([1 - e, 0, 0, math.sqrt((1 + e) / (1 - e))])
    end, steps, status = integrate(kepler, start, math.tau, Tolerance())
    print(f"{e=} {status.name} in {len(steps)} steps, median {statistics.median(steps):.2e}", end=" ")
    print(f"(sd {statistics.stdev(steps):.2e}); closes: {np.allclose(start, end, atol=1e-3)}")
print(integrate(kepler, start, 100.0, Tolerance(relative=1e-9), 50)[2] == Status.TOO_MANY_STEPS)
