"""Decorated code cannot rebind a global."""
from numba import njit

n = 0

@njit
def f():
    global n
    n += 1  # error: cannot rebind the global 'n'

f()
