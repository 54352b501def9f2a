# Each public function's docstring is its --sig.
import math

import numpy as np


def axpy(a, x, y):
    "f64, f64[5], f32[5]"
    return a * x + y


def stencil(u):
    "f64[6,6]"
    v = u.copy()
    v[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
    return v


def loops(a, b):
    "f64[3,4], f64[4,2]"
    c = np.zeros((3, 2))
    for i in range(3):
        for j in range(2):
            for k in range(4):
                c[i, j] += a[i, k] * b[k, j]
    return c


def early_return(x):
    "f64[7]"
    for i in range(len(x)):
        if x[i] > 0.5:
            return i
    return -1


def newton(a):
    "f64"
    x = 1.0
    while abs(x * x - abs(a)) > 1e-12:
        x = 0.5 * (x + abs(a) / x)
    return x + math.cos(a)


def masks(x):
    "f64[8]"
    y = x.copy()
    y[y < 0] = 0.0
    return y


def update_of_either(x, y):
    "f64[3], f64[3]"
    a, b = x + 1, y + 1
    first, second = (a, b) if x[0] > y[0] else (b, a)
    first[1] = 7.0
    b[2] += 1.0
    return a, b, first, second
