"""Draws in prange loops. Each line is a name, and the samples' mean, variance and correlation with a neighbouring draw."""
import random

import numpy as np
from numba import njit, prange

N = 20000


@njit
def seed(number):
    np.random.seed(number)
    random.seed(number)


@njit
def in_disc():
    while True:
        x, y = np.random.uniform(-1, 1), np.random.uniform(-1, 1)
        if x * x + y * y < 1:
            return x


@njit(parallel=True)
def inline_draws(out):
    for i in prange(N):
        for j in range(out.shape[2]):
            out[0, i, j] = np.random.random()
            out[1, i, j] = np.random.normal(1, 2)
            out[2, i, j] = np.random.exponential(3)
            out[3, i, j] = np.random.randint(-2, 4)
            out[4, i, j] = random.gauss(0, 1) + random.gauss(0, 1)
            out[5, i, j] = in_disc()


@njit(parallel=True)
def runtime_draws(out):
    for i in prange(N):
        out[0, i, 0], out[0, i, 1] = np.random.poisson(4), np.random.poisson(4)
        out[1, i] = np.random.gamma(3, 2, 2)


def report(names, draw):
    out, again = np.empty((len(names), N, 2)), np.empty((len(names), N, 2))
    draw(out)
    draw(again)
    for k in range(len(names)):
        x, y = out[k] - out[k].mean(), again[k] - again[k].mean()
        neighbours = (x[1:] * x[:-1]).mean(), (x[:, 0] * x[:, 1]).mean(), (x * y).mean()
        print(names[k], out[k].mean(), x.var(), max(abs(c) for c in neighbours) / x.var())


seed(1)
report(("random", "normal", "exponential", "randint", "gauss", "disc"), inline_draws)
report(("poisson", "gamma"), runtime_draws)
