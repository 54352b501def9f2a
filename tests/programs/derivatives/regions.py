import math

import numpy as np
from numba import njit, prange

TIMES = np.linspace(0.0, 2.0, 40)


@njit(parallel=True)
def fit(x):
    scale = x[0] * x[1]
    total = x[5]
    for i in prange(len(TIMES)):
        total += (scale * math.exp(-x[2] * TIMES[i]) - x[i % 6]) ** 2
    return total


@njit(parallel=True)
def pairs(x):
    forces = np.zeros(len(x))
    for i in prange(len(x)):
        for j in range(len(x)):
            if i != j:
                forces[i] += x[j] / math.sqrt(0.1 + (x[i] - x[j]) ** 2)
    return np.sum(forces**2)


@njit(parallel=True)
def in_place(x):
    y = x.copy()
    for _ in range(3):
        for i in prange(len(y)):
            y[i] = math.sin(y[i]) * x[i]
            if y[i] > 0.5:
                y[i] *= y[i]
    return y.sum()


@njit(parallel=True)
def trajectory(x):
    path = np.zeros((5, len(x)))
    path[0] = x
    for t in range(4):
        for i in prange(len(x)):
            path[t + 1, i] = path[t, i] + 0.2 * math.cos(path[t, i - 1] * path[t, i])
    return np.sum(path**2)


@njit(parallel=True)
def inner_products(x):
    out = np.empty(len(x))
    for i in prange(len(x)):
        power, k = 1.0, 0
        for _ in range(i):
            power *= x[i]
        while k * k < i:
            power = math.sin(power + x[k])
            k += 1
        out[i] = power
    return np.sum(out * out)


@njit(parallel=True)
def rows(x):
    m = np.outer(x, TIMES)
    out = np.empty_like(m)
    for r in prange(len(m)):
        e = np.exp(m[r] - m[r].max())
        out[r] = e / e.sum() * x[r - 1]
    return np.sum(out**2)


@njit(parallel=True)
def largest(x):
    best, product = -1.0, 1.0
    for i in prange(len(x)):
        best = max(best, math.sin(3 * x[i]))
        product *= x[i]
    return best * product


@njit(parallel=True)
def chosen_target(x):
    a, b = x.copy(), x * x
    for i in prange(len(x)):
        target = a if i % 2 else b
        target[i] *= target[i]
    return np.sum(a * b)


@njit(parallel=True)
def changing_list(x):
    weights, total = [1.0], 0.0
    for _ in range(2):
        for i in prange(len(x)):
            total += math.sin(weights[-1] * x[i])
        weights.append(3.0)
    return total


CASES = (fit, pairs, in_place, trajectory, inner_products, rows, largest, chosen_target, changing_list)
