import math

from numba import njit

from . import UNIT


@njit
def area(radius):
    return math.pi * radius * radius * UNIT
