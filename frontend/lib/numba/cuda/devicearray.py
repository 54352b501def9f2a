"""Numba also gives cudadrv.devicearray this shorter name."""

from numba.cuda.cudadrv.devicearray import *
