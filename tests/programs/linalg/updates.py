"""Products of constant shape, which fuse, beside writes to their operands."""

import numpy as np
from numba import njit, prange

a, x = np.arange(9.0).reshape(3, 3) % 4, np.array([1.0, -2, 3])
x[:] = a @ x
x -= 2 * a.T @ x
a[...] = a @ a.T
a @= a
print(a, x)

doubled = 2 * a
a[0, 0] = 7
print(doubled @ x)
product = a @ a
a[1] = 0
print(0.5 * product)
kept = 3 * a
print(kept @ a, kept)
later = a @ x
x += 1
print(later + x)


@njit(parallel=True)
def turn_in_place(matrices, vectors):
    for i in prange(len(matrices)):
        vectors[i] = matrices[i] @ vectors[i]
        matrices[i] = matrices[i] @ matrices[i]


matrices, vectors = np.arange(80).reshape(5, 4, 4) % 5 - 2.0, np.arange(20.0).reshape(5, 4)
turn_in_place(matrices, vectors)
print(matrices[-1], vectors)
