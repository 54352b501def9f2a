"""Stands in for Numba when CPython works out a program's expected output: the decorators change nothing."""


def jit(function=None, **options):
    return function if callable(function) else lambda function: function


njit = jit
prange = range
