"""Mistakes that are found at run time, with NumPy's messages."""
import numpy as np


def report(action, n):
    try:
        action(n)
        print("no error")
    except (ValueError, IndexError, OverflowError, ZeroDivisionError) as error:
        print(type(error).__name__, str(error).strip())


def assign(target, value):
    target[...] = value


def add_to(target, value):
    target += value


m = np.zeros((2, 3))
report(lambda n: np.zeros((2, -n)), 1)
report(lambda n: np.empty((n, n, n)), 2**40)
report(lambda n: np.linspace(0, 1, -n), 1)
report(lambda n: np.arange(0, 5, n), 0)
report(lambda n: np.array([1, n], np.uint8), 256)
report(lambda n: np.full(2, n, np.int8), 128)
report(lambda n: np.ones(2, np.uint8) + n, -1)
report(lambda n: assign(np.ones(2, np.uint8), n), 300)
report(lambda n: np.arange(3) ** n, -1)
report(lambda n: np.split(m, n, 1), 2)
report(lambda n: m[n], 2)
report(lambda n: m[:, n], -4)
report(lambda n: m[::n], 0)
report(lambda n: m + np.ones(n), 2)
report(lambda n: m + np.ones(n), 1)
report(lambda n: assign(m, np.ones(n)), 4)
report(lambda n: assign(m[0], np.ones((n, 3))), 2)
report(lambda n: add_to(m, np.ones((n, 3))), 3)
report(lambda n: m.reshape(n, n), -1)
report(lambda n: m[:n].max(), 0)
report(lambda n: m[:n].argmin(), 0)
report(lambda n: m[:n].item(), 1)
report(lambda n: m[:n].squeeze(0), 2)
report(lambda n: np.unravel_index(n, m.shape), 6)
report(lambda n: np.concatenate([m for _ in range(n)]), 0)
