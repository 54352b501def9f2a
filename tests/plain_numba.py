"""Runs a Numba program as plain Python: decorators do nothing, and a kernel's threads run one after another."""

import contextlib
import io
import sys
import warnings
from types import SimpleNamespace
from unittest import mock

import numpy  # noqa: F401 (it cannot be loaded twice, so it must be there before sys.modules is patched)


def decorator(function=None, **options):
    return function or decorator


class Cuda:
    def __init__(self):
        self.thread = 0
        self.atomic = SimpleNamespace(add=self.atomic_add)

    def jit(self, function):
        return Kernel(self, function)

    def grid(self, rank):
        assert rank == 1
        return self.thread

    def synchronize(self):
        """Each launch has finished by the time that it returns."""

    @staticmethod
    def atomic_add(array, index, value):
        before = array[index]
        array[index] += value
        return before


class Kernel:
    def __init__(self, cuda, function):
        self.cuda, self.function = cuda, function

    def __getitem__(self, shape):
        blocks, threads = shape

        def launch(*args):
            for thread in range(blocks * threads):
                self.cuda.thread = thread
                self.function(*args)

        return launch


def python_output(source):
    """What CPython and NumPy print for a program."""
    numba = SimpleNamespace(njit=decorator, prange=range, cuda=Cuda())
    with (
        mock.patch.dict(sys.modules, numba=numba),
        contextlib.redirect_stdout(io.StringIO()) as output,
        warnings.catch_warnings(action="ignore"),
    ):
        exec(source, {"__name__": "__main__"})
    return output.getvalue()
