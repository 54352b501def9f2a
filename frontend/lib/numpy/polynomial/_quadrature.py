"""Gaussian quadrature for a symmetric weight, by the method of Golub and Welsch (1969)."""

import numpy as np


def gauss(count, coupling, total):
    """The orthonormal polynomials obey x p[k] = b(k + 1) p[k + 1] + b(k) p[k - 1], where b is the coupling.

    The weights come from the polynomials' values and not from eigenvectors, so that the smallest are accurate too.
    """
    if count <= 0:
        raise ValueError("deg must be a positive integer")
    b = coupling(np.arange(1.0, count))
    nodes = np.linalg.eigvalsh(np.diag(b, -1))
    nodes = (nodes - nodes[::-1]) / 2
    before, now, squares = np.zeros(count), np.ones(count), np.ones(count)
    for k in range(count - 1):
        before, now = now, (nodes * now - b[max(k - 1, 0)] * before) / b[k]
        squares += now * now
    return nodes, total / squares
