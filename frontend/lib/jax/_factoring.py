"""Factorisations and triangular solves as plain loops, on NumPy's arrays.

Unlike the runtime's, these have derivatives of every order, run inside parallel regions, and give infinities and NaNs
where those raise. Each element is finished by one dot product, so a gradient stores only a multiple of the matrix.
"""

import numpy as np
from _akc import NAN, cast, compiled, load, select, store


def _less_dot(start, left, i, right, j, first, stop):
    """start - left[i, first:stop] @ right[j, first:stop]"""
    for k in range(first, stop):
        start -= load(left, (i, k)) * load(right, (j, k))
    return start


def _size(x):
    return abs(x.real) + abs(x.imag)


@compiled
def _factor(a):
    """Row order[i] of the matrix is that of `lower` times the transpose of `upper`. Also gives the order's sign."""
    n, sign = len(a), 1
    lower, upper, order = np.zeros((n, n), a.dtype), np.zeros((n, n), a.dtype), np.arange(n)
    for j in range(n):
        best, largest = j, _size(cast(0, a.dtype))
        for i in range(n):
            row = load(order, (i,))
            rest = _less_dot(load(a, (row, j)), lower, row, upper, j, 0, min(i, j))
            if i < j:
                store(upper, (j, i), rest)
            else:
                store(lower, (row, j), rest)
                if _size(rest) > largest:
                    best, largest = i, _size(rest)
        chosen = load(order, (best,))
        store(order, (best,), load(order, (j,)))
        store(order, (j,), chosen)
        pivot, sign = load(lower, (chosen, j)), select(best == j, sign, -sign)
        store(upper, (j, j), pivot)
        for i in range(j + 1, n):
            row = load(order, (i,))
            store(lower, (row, j), load(lower, (row, j)) / select(pivot == 0, cast(1, pivot), pivot))
    return lower, upper, order, sign


@compiled
def substitute(triangle, sides, is_lower, has_unit_diagonal):
    """Solves triangle @ x = sides."""
    n, count = sides.shape
    found = np.zeros((count, n), sides.dtype)
    for column in range(count):
        for step in range(n):
            i = select(is_lower, step, n - 1 - step)
            first, stop = select(is_lower, 0, i + 1), select(is_lower, i, n)
            rest = _less_dot(load(sides, (i, column)), triangle, i, found, column, first, stop)
            store(found, (column, i), rest if has_unit_diagonal else rest / load(triangle, (i, i)))
    return found.T


def solve(a, sides):
    lower, upper, order, _ = _factor(a)
    return substitute(upper.T, substitute(lower[order], sides[order], True, True), False, False)


def pivots(a):
    """A vector whose product is the determinant."""
    _, upper, _, sign = _factor(a)
    diagonal = np.diagonal(upper).copy()
    diagonal[:1] *= cast(sign, a.dtype)
    return diagonal


@compiled
def cholesky(a):
    """Of the lower triangle, which is all NaN if the matrix is not positive definite."""
    n, is_definite = len(a), True
    factor = np.zeros((n, n), a.dtype)
    for i in range(n):
        for j in range(i + 1):
            rest = load(a, (i, j))
            for k in range(j):
                rest -= load(factor, (i, k)) * load(factor, (j, k)).conjugate()
            if j < i:
                store(factor, (i, j), rest / load(factor, (j, j)))
            else:
                is_definite &= rest.real > 0
                store(factor, (i, i), np.sqrt(rest.real))
    return np.tril(factor * select(is_definite, cast(1, a.dtype), cast(NAN, a.dtype)))


def over_stack(function, tail, *stacks):
    """Applies a function of matrices, whose result has the shape `tail`, to stacks that broadcast together."""
    shape = np.broadcast_shapes(*(a.shape[:-2] for a in stacks))
    if not shape:
        return function(*stacks)
    stacks = tuple(np.broadcast_to(a, (*shape, *a.shape[-2:])) for a in stacks)
    results = np.empty((*shape, *tail), stacks[0].dtype)
    for index in np.ndindex(shape):
        results[index] = function(*(a[index] for a in stacks))
    return results
