"""@stencil: neighbourhoods, borders, outputs and further arguments."""
import numba
import numpy as np
from numba import njit, stencil

REACH = 2


def show(a):
    print(a.dtype, a)


@stencil
def laplacian(a):
    return a[-1, 0] + a[1, 0] + a[0, -1] + a[0, 1] - 4 * a[0, 0]


@stencil(cval=-1.0)
def upwind(a, speed):
    if speed > 0:
        return speed * (a[0] - a[-1])
    return speed * (a[2] - a[0])


@stencil(neighborhood=((-REACH, 0),))
def trailing(a):
    total = 0
    for i in range(-REACH, 1):
        total += a[i]
    return total


@stencil(neighborhood=((-1, 1), (-1, 1)))
def brightest(a):
    return np.max(a[-1:2, -1:2])


@stencil(standard_indexing=("weights",))
def weighted(a, weights, other):
    return a[-1] * weights[0] + a[1] * weights[1] + other[0]


@njit(parallel=True)
def relax(a, steps):
    for _ in range(steps):
        a = a + 0.125 * laplacian(a)
    return a


@njit
def ahead(a):
    return numba.stencil(lambda x: x[1] + x[2])(a)


line = np.arange(7) ** 2
grid = (np.arange(20).reshape(4, 5) ** 2) % 11
show(laplacian(grid))
show(laplacian(grid.T.astype(np.float32)))
show(laplacian(grid[:2]))
show(upwind(line, 0.5))
show(upwind(line, -1.0))
show(trailing(line))
show(brightest(grid))
show(weighted(line, np.array([0.25, 0.75]), np.arange(9)))
show(relax(grid * 1.0, 3))
show(ahead(line))
show(stencil(lambda a: a[0, 0, 1] > a[0, -1, 0])(grid.reshape(2, 2, 5)))
out = np.ones((4, 5), np.int64)
laplacian(grid, out=out)
show(out)
out = np.ones(7)
upwind(line, 1.0, out=out)
show(out)
